"""Reads the project's Markdown: its pages, code blocks, links and headings."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import ROOT

FOLDERS = [".ci", "docs", "kernels", "lib", "pipelines", "schemas", "tests", "tools"]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    text: str


def files(*suffixes: str) -> Iterator[Path]:
    for folder in FOLDERS:
        paths = sorted((ROOT / folder).rglob("*"))
        yield from (path for path in paths if path.is_file() and path.suffix in suffixes)


def pages() -> list[Path]:
    return [ROOT / "README.md", *files(".md")]


def text_of(page: Path) -> str:
    return page.read_text(encoding="utf-8")


def blocks(page: Path) -> list[Block]:
    return [Block(*found) for found in FENCED.findall(text_of(page))]


def prose(page: Path) -> str:
    return FENCED.sub("", text_of(page))


def links(page: Path) -> list[str]:
    """The targets of its links and pictures within the project."""
    return [to for to in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in to]


def anchors(page: Path) -> set[str]:
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
