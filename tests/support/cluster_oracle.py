"""The clustering rules as they are stated: each centre in turn is compared with all the rest."""

import re

import numpy as np

from reads import Reads


def as_mothur_reads(sequence: str) -> str:
    sequence = re.sub("[^ACGT.-]", "N", sequence.upper())
    if sequence.startswith("-"):
        sequence = re.sub("^-+|-+$", lambda run: "." * len(run[0]), sequence)
    return sequence


def members(reads: Reads, threshold: int = 2, rule: str = "greedy") -> list[list[int]]:
    """The rows of members.tsv, for one read to a line."""
    spell = as_mothur_reads if rule == "mothur" else str
    letters = np.array([list(spell(sequence).encode()) for sequence, _ in reads], dtype=np.uint8)
    if rule == "mothur":
        letters = letters[:, ~np.isin(letters, list(b"-.")).all(axis=0)]
    counts = np.array([count for _, count in reads])
    centres = np.full(len(reads), -1)
    differences = np.zeros(len(reads), dtype=int)
    for centre in np.argsort(-counts, kind="stable"):
        if centres[centre] >= 0:
            continue
        centres[centre] = centre
        rest = np.flatnonzero((centres < 0) & ((counts < counts[centre]) | (rule != "mothur")))
        apart = np.count_nonzero(letters[rest] != letters[centre], axis=1)
        centres[rest[apart <= threshold]] = centre
        differences[rest[apart <= threshold]] = apart[apart <= threshold]
    return np.stack([np.arange(len(reads)) + 1, counts, centres + 1, differences], 1).tolist()


def totals(rows: list[list[int]]) -> list[list[int]]:
    """The rows of clusters.tsv."""
    sums = {}
    for _, count, centre, _ in rows:
        sums[centre] = sums.get(centre, 0) + count
    return [[centre, sums[centre]] for centre in sorted(sums)]
