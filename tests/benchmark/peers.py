"""The peers in GAPIPE_SHARED. They are compiled and loaded in the background; one that cannot be
says why, and its figures are then None."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import harness

# The peers for the CPU have no portable form.
SIMD_FLAGS = {"avx512": ["-march=native"], "avx2": ["-march=native", "-mno-avx512f"]}


class Sample(NamedTuple):
    generations: int
    seconds: float
    best: float


class Peers:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.wanted = False
        self.processes: dict[str, subprocess.Popen[str]] = {}

    def __enter__(self) -> "Peers":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes.values():
            process.kill()
            process.wait()

    def start(self, lane_sort: bool, warp_sort: bool, torch: bool, relax: set[str]) -> None:
        """`relax` names the devices for which to build relax_lanes.cpp."""
        self.wanted = True
        if harness.SHARED is None:
            print("No peers are run: GAPIPE_SHARED is not set")
            return
        folder = harness.SHARED / "reference"
        for simd, flags in SIMD_FLAGS.items() if lane_sort else ():
            name = f"lane_sort.{simd}"
            source = folder / "lane_sort.c"
            self.launch(name, "cc", "-O3", *flags, source, "-lm", "-o", self.scratch / name)
        if warp_sort:
            source, program = folder / "warp_sort.cu", self.scratch / "warp_sort"
            self.launch("warp_sort", "nvcc", "-O3", "-arch=native", source, "-o", program)
        lanes = ["-O3", "-DREAL=float", folder / "relax_lanes.cpp", "-o"]
        for simd, flags in SIMD_FLAGS.items() if "CPU" in relax else ():
            name = f"relax_lanes.{simd}"
            self.launch(name, "c++", *flags, "-fno-math-errno", *lanes, self.scratch / name)
        if "GPU" in relax:
            name = "relax_lanes.gpu"
            self.launch(name, "nvcc", "-arch=native", "-x", "cu", *lanes, self.scratch / name)
        if torch:
            server = Path(__file__).with_name("torch_server.py")
            self.launch("PyTorch", sys.executable, "-B", server, folder / "torch_ga.py")

    def launch(self, name: str, *command: object) -> None:
        try:
            with (self.scratch / f"{name}.log").open("w") as log:
                self.processes[name] = subprocess.Popen(
                    [str(word) for word in command],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    text=True,
                )
        except OSError as failure:
            print(f"{name} is skipped: {failure}")

    def give_up(self, name: str) -> None:
        self.processes.pop(name).communicate()
        lines = (self.scratch / f"{name}.log").read_text().splitlines()
        print(f"{name} is skipped:", *lines[-3:], sep="\n  ")

    def output(self, name: str, *arguments: int, stdin: str = "") -> str | None:
        """What a compiled peer prints."""
        if name in self.processes and self.processes[name].wait() != 0:
            self.give_up(name)
        if name not in self.processes:
            return None
        return harness.run(self.scratch / name, *arguments, stdin=stdin).stdout

    def torch(self, training: Path, population: int, seconds: float) -> list[Sample] | None:
        """The course of PyTorch's generation loop, run for about this long."""
        process = self.processes.get("PyTorch")
        if not (process and process.stdin and process.stdout):
            return None
        try:
            print(json.dumps([str(training), population, seconds]), file=process.stdin, flush=True)
            return [Sample(*sample) for sample in json.loads(process.stdout.readline())]
        except (OSError, ValueError):
            self.give_up("PyTorch")
            return None
