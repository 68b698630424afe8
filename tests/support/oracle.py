"""What the results should be, worked out in plain Python that shares nothing with the product."""

import gzip
import itertools
import math
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import yaml

# A torsion type's terms, each (height, phase in degrees, periodicity), as AMBER evaluates them.
Terms = dict[tuple[str, ...], list[tuple[float, float, int]]]

DECLARATION = re.compile(r"[-+](\S+)\s+" + r"\s*-\s*".join([r"([^\s-]{1,2})"] * 4))


def either_way(atoms) -> tuple[str, ...]:
    atoms = tuple(atom.strip() for atom in atoms)
    return max(atoms, atoms[::-1])


def frcmod_terms(text: str) -> Terms:
    terms: Terms = {}
    for line in filter(None, text.splitlines()[2:]):
        divider, height, phase, n = map(float, line[11:].split())
        term = (height / divider, phase, round(abs(n)))
        terms.setdefault(either_way(line[:11].split("-")), []).append(term)
    return terms


def gene_terms(names, genes) -> Terms:
    """For problems in which no two types share a gene, since a name gives only one type."""
    terms: Terms = {}
    for name, gene in zip(names, genes, strict=True):
        atoms, n = name.split(":")
        terms.setdefault(either_way(atoms.split("-")), []).append((float(gene), 0, int(n)))
    return terms


def mean_pair_error(residuals) -> float:
    gaps = [abs(a - b) for a, b in itertools.combinations(residuals, 2)]
    return math.fsum(gaps) / len(gaps)


def dataset_scores(training: str, terms: Terms) -> list[float]:
    """The weighted score of each dataset. A type with no terms has no energy."""
    types, body = {}, []
    for line in training.splitlines():
        if not body and (declared := DECLARATION.match(line)):
            types[declared[1]] = either_way(declared.groups()[1:])
        elif line.strip():
            body.append(line.split())
    scores = []
    for is_end, lines in itertools.groupby(body, lambda words: words[0].startswith("/")):
        if is_end:
            continue
        (_, *header), *rows = lines
        weight = float(header[0][1:]) if header[0].startswith("<") else 1
        columns = [terms.get(types[word], []) for word in header if word[0] not in "<>"]
        residuals = []
        for *angles, qm, mm in (map(float, row) for row in rows):
            energy = sum(
                height * (1 + math.cos(math.radians(n * angle - phase)))
                for angle, column in zip(angles, columns, strict=True)
                for height, phase, n in column
            )
            residuals.append(qm - mm - energy)
        scores.append(weight * mean_pair_error(residuals))
    return scores


def frcmod_score(training: str, frcmod: Path) -> float:
    return sum(dataset_scores(training, frcmod_terms(frcmod.read_text())))


class Row(NamedTuple):
    score: float
    genes: tuple[str, ...]


@dataclass
class Population:
    """A population file, as its header lines, a table of cells under names, and a last line."""

    head: list[str]
    names: list[str]
    cells: list[list[str]]
    last: str

    @classmethod
    def read(cls, path: Path) -> "Population":
        *lines, last = gzip.decompress(path.read_bytes()).decode().splitlines()
        head = list(itertools.takewhile(lambda line: line.startswith("#"), lines))
        names, *cells = (line.split("\t") for line in lines[len(head) :])
        return cls(head, names, cells, last)

    @property
    def header(self) -> dict:
        return yaml.safe_load("\n".join(line[2:] for line in self.head))

    def islands(self) -> list[list[Row]]:
        groups = itertools.groupby(self.cells, lambda row: row[0])
        return [[Row(float(row[1]), tuple(row[2:])) for row in rows] for _, rows in groups]

    def best(self) -> Row:
        return min(island[0] for island in self.islands())

    def true_score(self, training: str, row: Row) -> float:
        return sum(dataset_scores(training, gene_terms(self.names[2:], row.genes)))

    def line_of(self, row: int) -> int:
        return len(self.head) + 2 + row

    def body(self) -> str:
        lines = [*self.head, *("\t".join(row) for row in [self.names, *self.cells])]
        return "\n".join(lines) + "\n"

    def checksum_line(self) -> str:
        return f'# checksum: "{zlib.crc32(self.body().encode()):08x}"'

    def write(self, path: Path) -> Path:
        """As an editor would: plain text, with the last line left as it was."""
        path.write_text(self.body() + self.last + "\n")
        return path


def philox(counter: list[int], seed: int) -> list[int]:
    """Philox4x32-10, of Salmon et al., SC 2011."""
    word = 2**32
    high, low = divmod(seed, word)
    for _ in range(10):
        a, b = divmod(0xD2511F53 * counter[0], word)
        c, d = divmod(0xCD9E8D57 * counter[2], word)
        counter = [c ^ counter[1] ^ low, d, a ^ counter[3] ^ high, b]
        low, high = (low + 0x9E3779B9) % word, (high + 0xBB67AE85) % word
    return counter


BETWEEN_ISLANDS, BETWEEN_SHARDS = 4, 5  # the purposes under which migrants are drawn


def after_migration(peers: list[list[Row]], own: int, header: dict, purpose: int, island: int):
    """The sorted rows of `peers[own]` after an exchange; `island` is its number across shards."""
    settings = header["settings"]
    topology, count = settings["migration"]["topology"], settings["migration"]["migrants"]
    others = peers[:own] + peers[own + 1 :]
    arrivals = []
    if topology == "ring":
        arrivals = peers[own - 1][:count]
    elif topology == "all":
        others.sort(key=lambda rows: rows[0].score)
        arrivals = list(itertools.chain(*zip(*others, strict=True)))[:count]
    elif topology == "random":
        for slot in range(count):
            draws = philox([purpose << 24, slot, header["generation"], island], settings["seed"])
            arrivals.append(others[draws[0] * len(others) >> 32][draws[1] * count >> 32])
    return sorted(peers[own][: len(peers[own]) - len(arrivals)] + arrivals)
