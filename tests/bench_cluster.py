#!/usr/bin/env python3
"""Prints the seconds that ga-cluster takes, files included, on each device and beside mothur.

With GAPIPE_SHARED set, the amplicons come from the public generator; without it, from the tests'.
"""

import argparse
import os
import resource
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import harness
import reads

COLUMNS = 593
REPEATS = 3


def amplicons(count: int) -> reads.Reads:
    if harness.SHARED is None:
        return reads.families(count, COLUMNS)
    generator = harness.SHARED / "data/sequences/make_reads.py"
    return reads.parse_lines(harness.run(sys.executable, "-B", generator, count, COLUMNS, 1).stdout)


# Name: the reads and the threshold.
SETS: dict[str, tuple[Callable[[], reads.Reads], int]] = {
    "50k": (lambda: amplicons(50_000), 2),
    "500k": (lambda: amplicons(500_000), 2),
    "ragged": (lambda: reads.ragged(200_000, COLUMNS), 2),
    "star": (lambda: reads.star(300_000, COLUMNS), 2),
    "loose": (lambda: reads.families(60_000, COLUMNS, edits=150), 60),
}


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name: str, folder: Path, *command: object, once: bool = False) -> None:
    """Prints the medians of a few runs, or of fewer if they are long."""
    elapsed: list[float] = []
    used: list[float] = []
    while len(elapsed) < (1 if once else REPEATS) and sum(elapsed) < 6:
        shutil.rmtree(folder / "out", ignore_errors=True)
        start, start_used = time.monotonic(), processor_time()
        harness.run(*command, cwd=folder)
        elapsed.append(time.monotonic() - start)
        used.append(processor_time() - start_used)
    print(f"{name:32}{statistics.median(elapsed):9.2f}{statistics.median(used):9.2f}", flush=True)


def compare_with_mothur(name: str, folder: Path, given: reads.Reads) -> None:
    command = reads.write_for_mothur(given, folder)
    files = ["reads.fasta", "--counts=reads.count_table", "-o", "a.fasta", "--counts-out=a.table"]
    flags = ["--members=members.tsv", "--rule=mothur", "--device=cpu", "--threads=1"]
    measure(f"{name}, mothur rule, 1 thread", folder, harness.BIN / "ga-cluster", *files, *flags)
    settings = {"input": "reads.fasta", "counts": "reads.count_table", "rule": "mothur"}
    job = harness.write_job(folder / "job.yaml", {"problem": "cluster", **settings})
    pipeline = [harness.BIN / "ga-run", job, "-o", "out", "--device=cpu", "--threads=1"]
    measure(f"{name}, the same by ga-run", folder, *pipeline)
    if shutil.which("mothur") and len(given) <= 50_000:
        measure(f"{name}, mothur itself", folder, "mothur", command, once=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", action="append", choices=SETS, help="default: all")
    devices = {"1 thread": ["--device=cpu", "--threads=1"]}
    devices[f"{len(os.sched_getaffinity(0))} threads"] = ["--device=cpu"]
    if not harness.why_not("--device=gpu"):
        devices |= {"GPU": ["--device=gpu"], "auto": []}
    print(f"{'':32}{'elapsed':>9}{'CPU':>9}")
    for name in parser.parse_args().set or SETS:
        make, threshold = SETS[name]
        given = make()
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "reads.txt").write_text(reads.as_lines(given))
            command = [
                harness.BIN / "ga-cluster",
                "reads.txt",
                "-d",
                threshold,
                "-o",
                "centres.txt",
            ]
            for device, flags in devices.items():
                measure(f"{name}, {device}", folder, *command, *flags)
            if name.endswith("k"):
                compare_with_mothur(name, folder, given)


if __name__ == "__main__":
    main()
