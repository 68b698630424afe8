#!/usr/bin/env python3
"""Prints the rates of the whole generation loop, on the GPU if there is one and on the CPU.

With GAPIPE_SHARED set, it uses the public sets and runs the peers beside them: the same GA in
PyTorch, and a plain SIMD score kernel. Without it, it uses synthetic sets of the same shapes.
"""

import argparse
import importlib.util
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import harness

# Conformers in each dataset and torsion types, for when the public set is not at hand.
SHAPES = {
    "cnx": ([464] * 2, 1),
    "side1": ([500] * 2, 8),
    "side15": ([500] * 30, 8),
    "xtb": ([72, 72, 24, 24], 3),
    "5,000 conformers": ([5000], 3),
    "20,000 conformers": ([20000], 4),
    "50,000 conformers": ([50000], 3),
}
POPULATION = 2000
# Set, islands and generations: a few tenths of a second or more on an H100.
GPU_ROWS = [
    ("cnx", 1, 10000),
    ("cnx", 32, 1500),
    ("side1", 32, 1000),
    ("side15", 8, 400),
    ("xtb", 32, 1500),
    ("5,000 conformers", 1, 2000),
    ("50,000 conformers", 1, 100),
]
# What each addition to the objective costs, on a set, islands and GPU generations.
OPTIONS: dict[str, dict[str, object]] = {
    "plain": {},
    "weights": {"boltzmann": 5000},
    "restraint": {"restraint": 0.03},
    "max_terms": {"max_terms": 6},
}
OPTION_ROWS = [("xtb", 32, 1000), ("side1", 32, 300), ("5,000 conformers", 1, 600)]
REPEATS = 3


class Bench:
    """Runs jobs in a scratch directory."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch

    def is_public(self, name: str) -> bool:
        return harness.SHARED is not None and not name.endswith("conformers")

    def label(self, name: str) -> str:
        return name if self.is_public(name) else f"{name} (synthetic)"

    def training(self, name: str) -> Path:
        path = self.scratch / f"{name}.in"
        if path.exists():
            return path
        if harness.SHARED and self.is_public(name):
            return harness.public_set(harness.SHARED, name, self.scratch)
        path.write_text(harness.synthetic_training(*SHAPES[name]))
        return path

    def evolve_command(
        self, name: str, islands: int, generations: int, **options: object
    ) -> list[str]:
        settings = options | {
            "input": self.training(name),
            "population": POPULATION,
            "islands": islands,
            "generations": generations,
            "epoch": generations,
        }
        job = harness.write_job(self.scratch / "job.yaml", settings)
        problem = self.scratch / "problem.bin"
        harness.run(harness.BIN / "ga-prep", job, "-o", problem)
        return [str(harness.BIN / "ga-evolve"), str(problem), "--job", str(job), "-o", os.devnull]

    def rate(
        self, name: str, islands: int, generations: int, *flags: str, **options: object
    ) -> float:
        """Millions of genomes scored per second, as ga-evolve times its loop."""
        return median_rate(*self.evolve_command(name, islands, generations, **options), *flags)

    def peak_megabytes(self, name: str, islands: int) -> float:
        """Read while it waits to write its checkpoint: rusage would count Python's memory too."""
        command = [*self.evolve_command(name, islands, 1), "--device=cpu", "--threads=1", "-qo-"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            process.stdout.read(1)
            status = Path(f"/proc/{process.pid}/status").read_text()
            process.communicate()
        return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024


def last_rate(*command: object) -> float:
    done = harness.run(*command)
    return float(re.findall(r"([\d.e+-]+) M \w+/s", done.stdout + done.stderr)[-1])


def median_rate(*command: object) -> float:
    return statistics.median(last_rate(*command) for _ in range(REPEATS))


def print_gpu_rates(bench: Bench, with_peers: bool) -> None:
    if reason := harness.why_not("--device=gpu"):
        print(f"GPU rates skipped: {reason}")
        return
    print(f"GPU, M genomes/s\n{'set, islands x population':46}  gapipe  PyTorch   ratio")
    for name, islands, generations in GPU_ROWS:
        ours = bench.rate(name, islands, generations, "--device=gpu")
        row = f"{bench.label(name)}, {islands} x {POPULATION}"
        versus = ""
        if with_peers and harness.SHARED and importlib.util.find_spec("torch"):
            peer = harness.SHARED / "reference/torch_ga.py"
            arguments = (bench.training(name), islands * POPULATION, max(20, generations // 10))
            theirs = last_rate(sys.executable, "-B", peer, *arguments)
            versus = f" {theirs:8.2f} {ours / theirs:6.1f}x"
        print(f"{row:46} {ours:7.2f}{versus}", flush=True)


def print_cpu_rates(bench: Bench, with_peers: bool) -> None:
    cores = len(os.sched_getaffinity(0))
    print(f"\nCPU, M datasets/s\n{'set':20} {cores:3} cores   1 core  lane_sort.c   ratio")
    yardstick = bench.scratch / "lane_sort"
    if with_peers and harness.SHARED:
        source = harness.SHARED / "reference/lane_sort.c"
        harness.run("cc", "-O3", "-march=native", source, "-lm", "-o", yardstick)
    for name in ("cnx", "side1"):
        sizes, types = SHAPES[name]
        many, one = (
            len(sizes) * bench.rate(name, 1, 300, "--device=cpu", f"--threads={threads}")
            for threads in (cores, 1)
        )
        versus = ""
        if yardstick.exists():
            theirs = median_rate(yardstick, sizes[0], 4 * types)
            versus = f" {theirs:12.2f} {one / theirs:6.1f}x"
        print(f"{bench.label(name):20} {many:9.2f} {one:8.2f}{versus}", flush=True)


def print_option_rates(bench: Bench) -> None:
    print(f"\nObjectives, M genomes/s\n{'set, device':40}", *(f"{key:>9}" for key in OPTIONS))
    runs = [("cpu", name, 1, 30) for name, _, _ in OPTION_ROWS]
    if not harness.why_not("--device=gpu"):
        runs += [("gpu", *row) for row in OPTION_ROWS]
    for device, name, islands, generations in runs:
        flags = (f"--device={device}", "--threads=1")
        rates = (bench.rate(name, islands, generations, *flags, **o) for o in OPTIONS.values())
        row = f"{bench.label(name)}, {'GPU' if device == 'gpu' else '1 core'}"
        print(f"{row:40}", *(f"{rate:9.3g}" for rate in rates), flush=True)


def timed(*command: object) -> float:
    start = time.perf_counter()
    harness.run(*command)
    return time.perf_counter() - start


def print_solver_times(bench: Bench) -> None:
    print(f"\nga-solve, seconds\n{'set':30} optimum  with held-out  gap")
    problem, solution = bench.scratch / "problem.bin", bench.scratch / "solution.pop.gz"
    for name in ("cnx", "xtb", "side15", "20,000 conformers"):
        harness.run(harness.BIN / "ga-prep", bench.training(name), "-o", problem)
        command = [harness.BIN / "ga-solve", problem, "-o", solution]
        alone, whole = (timed(*command, *flags) for flags in (["--no-held-out"], []))
        harness.run(harness.BIN / "ga-report", problem, solution, "-o", bench.scratch / "solved")
        gap = json.loads((bench.scratch / "solved/summary.json").read_text())["gap"]
        print(f"{bench.label(name):30} {alone:7.3f} {whole:14.3f}  {gap:.0e}", flush=True)


def print_whole_fits(bench: Bench) -> None:
    print(f"\nDefault job, from make to frcmod\n{'set':20} seconds  evaluations  score")
    for name in ("cnx", "xtb", "side1", "side15"):
        out = bench.scratch / f"fit-{name}"
        variables = (f"INPUT={bench.training(name)}", f"OUT={out}")
        start = time.perf_counter()
        done = harness.run("make", "-f", harness.MAKEFILE, *variables)
        seconds = time.perf_counter() - start
        summary = json.loads((out / "summary.json").read_text())
        devices = ", ".join(dict.fromkeys(re.findall(r"running on (\w+)", done.stderr)))
        print(
            f"{bench.label(name):20} {seconds:7.2f} {summary['evaluations']:12,}  "
            f"{summary['ga_score']:.8f} on {devices}",
            flush=True,
        )


def print_memory(bench: Bench) -> None:
    print("\nPeak memory of ga-evolve on the CPU, MB\nset                 1 island  10 islands")
    for name in ("5,000 conformers", "50,000 conformers"):
        one, ten = (bench.peak_megabytes(name, islands) for islands in (1, 10))
        print(f"{name:18} {one:9.1f} {ten:11.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-peers", action="store_true", help="time gapipe alone")
    with_peers = not parser.parse_args().no_peers
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        print_gpu_rates(bench, with_peers)
        print_cpu_rates(bench, with_peers)
        print_option_rates(bench)
        print_solver_times(bench)
        print_whole_fits(bench)
        print_memory(bench)


if __name__ == "__main__":
    main()
