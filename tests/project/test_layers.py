"""Includes point one way, by the layers that docs/architecture.md lists."""

import re

import manual
from harness import ROOT

SOURCES = [
    path.relative_to(ROOT).as_posix()
    for path in manual.files(".c", ".h", ".cu", ".cuh")
    if path.relative_to(ROOT).parts[0] in ("kernels", "lib", "tools")
]


def layers():
    """The number of each folder or file in the table's second column."""
    table = manual.prose(ROOT / "docs/architecture.md")
    rows = re.findall(r"^\| (\d+) \| (.*?) \|", table, re.MULTILINE)
    return {part: int(number) for number, parts in rows for part in re.findall("`(.*?)`", parts)}


LAYERS = layers()


def part_of(path):
    return max((part for part in LAYERS if path.startswith(part)), key=len, default=None)


def test_the_table_and_the_tree_agree():
    assert [path for path in SOURCES if not part_of(path)] == []
    assert {part_of(path) for path in SOURCES} == set(LAYERS)
    problems = {f"lib/problems/{p.name}/" for p in ROOT.glob("lib/problems/*") if p.is_dir()}
    assert problems <= set(LAYERS)


def test_a_file_includes_only_its_own_folder_and_lower_layers():
    crossings = [
        (path, header)
        for path in SOURCES
        for header in re.findall(r'^#include "(.*/.*)"', manual.text_of(ROOT / path), re.MULTILINE)
        if part_of(header) != part_of(path)
    ]
    assert len(crossings) > 500
    assert [(a, b) for a, b in crossings if LAYERS[part_of(b)] >= LAYERS[part_of(a)]] == []
