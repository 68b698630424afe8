"""The ways in which people, Windows and spreadsheets save a file.

A sample marks what a form may change: `|` parts the cells of a row, and <word> is a keyword. A line
that starts with `=` stays as it is, and one that starts with `?` is a row of names that only the
form of that name keeps.
"""

import gzip
import re
from collections.abc import Callable
from decimal import Decimal

DECIMAL = re.compile(r"(?<![\w.])(\d+\.\d+)(?![\w.])")


def render(sample, join=" ".join, cell=str, keyword=str, after="", names=False):
    lines = []
    for line in sample.splitlines():
        if line.startswith("?") and not names:
            continue
        text = re.sub(r"<(\w+)>", lambda found: keyword(found[1]), line.lstrip("=?"))
        if line and not line.startswith("="):
            text = join([cell(part) for part in text.split("|")]) + after
        lines.append(text + "\n")
    return "".join(lines)


def spreadsheet(sample, separator, quote="", padding=0):
    def cell(text):
        mark = '"' if separator in text or '"' in text else quote
        return mark + text.replace('"', '""') + mark

    return render(sample, separator.join, cell, after=separator * padding)


def fortran(cell):
    return DECIMAL.sub(lambda found: f"{Decimal(found[1]):E}".replace("E", "D"), cell)


def spoil(sample, separator, value):
    """Replaces the last decimal that opens a cell and has another cell after it, or else any."""
    cells = list(re.finditer(r"(?<=\|)-?\d+\.\d+(?=\|)", sample))
    found = (cells or list(re.finditer(r"-?\d+\.\d+", sample)))[-1]
    return render(sample[: found.start()] + value + sample[found.end() :], separator.join)


def split_gzip(sample):
    data = render(sample).encode()
    cut = data.rindex(b"\n", 0, -1) + 1
    return gzip.compress(data[:3]) + gzip.compress(data[3:cut]) + data[cut:]


Form = Callable[[str], str | bytes]

ENCODINGS: dict[str, Form] = {
    "CRLF": lambda s: render(s).replace("\n", "\r\n"),
    "CR": lambda s: render(s).replace("\n", "\r"),
    "BOM": lambda s: "\ufeff" + render(s),
    "UTF-16 LE": lambda s: ("\ufeff" + render(s).replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16 BE gzipped": lambda s: gzip.compress(("\ufeff" + render(s)).encode("utf-16-be")),
    "gzip": lambda s: gzip.compress(render(s).encode()),
    "text after gzip": split_gzip,
    "no final newline": lambda s: render(s).rstrip("\n"),
    "trailing blanks": lambda s: render(s).replace("\n", " \t\n"),
    "Unicode minus": lambda s: re.sub(r"(?<![\w-])-(?=\d)", "\u2212", render(s)),
}
LINES: dict[str, Form] = {
    "blank lines": lambda s: "\n" + render(s, after="\n"),
    "comment lines": lambda s: "# run 2, as sent\n" + render(s, after="\n# checked, 1.5"),
}
WORDS: dict[str, Form] = {
    "tabs": lambda s: render(s, "\t".join),
    "no-break spaces": lambda s: render(s, " \u00a0".join),
    "comments after rows": lambda s: render(s, after=" # a, b; 1.5"),
    "Fortran exponents": lambda s: render(s, cell=fortran),
}
CASE: dict[str, Form] = {"keywords in another case": lambda s: render(s, keyword=str.swapcase)}
TITLES: dict[str, Form] = {
    "title": lambda s: "Results of the second run\n\n" + render(s),
    "row of names": lambda s: render(s, names=True),
}
CELLS: dict[str, Form] = {
    "commas": lambda s: spreadsheet(s, ","),
    "semicolons": lambda s: spreadsheet(s, ";"),
    "quotes": lambda s: spreadsheet(s, ",", '"'),
    "trailing empty cells": lambda s: spreadsheet(s, ",", padding=2) + ",,,\n",
    "trailing tabs": lambda s: spreadsheet(s, "\t", padding=2),
}
FORMS = ENCODINGS | LINES | WORDS | CASE | TITLES | CELLS


def decimal_commas(sample, separator):
    return render(
        sample, separator.join, lambda c: DECIMAL.sub(lambda n: n[1].replace(".", ","), c)
    )


# Each must be refused, with a message that matches.
FAULTS: dict[str, tuple[Form, str]] = {
    "decimal commas": (lambda s: decimal_commas(s, " "), "decimal comma"),
    "decimal commas and semicolons": (lambda s: decimal_commas(s, ";"), "decimal comma"),
    "thousands separator": (lambda s: spoil(s, " ", "1,234.5"), "thousands|decimal comma"),
    "spaced thousands": (lambda s: spoil(s, " ", "1\u202f234.5"), "thousands"),
    "empty cell": (lambda s: spoil(s, ",", ""), "is empty|is missing|is ''"),
    "nan": (lambda s: spoil(s, " ", "nan"), "'nan'"),
    "#N/A": (lambda s: spoil(s, "\t", "#N/A"), "'#N/A'"),
}
