"""What ten times the conformers, genes, population or islands costs."""

import contextlib
import os
import re
import shutil
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import harness
from benchmark.rig import POPULATION, Rig, last_rate, one_dataset, print_row


class Size(NamedTuple):
    conformers: int = 500
    genes: int = 12
    population: int = POPULATION
    islands: int = 1

    def work(self) -> float:
        """For a generation, roughly, in multiples of the smallest size's."""
        per_genome = self.conformers * (1 + self.genes / 40) / 650
        return per_genome * self.population * self.islands / POPULATION


class Cost(NamedTuple):
    milliseconds: float  # for a generation
    megabytes: float  # the host's peak
    gpu_megabytes: float | None


def gpu_megabytes_in_use() -> float:
    query = ("--query-gpu=memory.used", "--format=csv,noheader,nounits")
    return sum(float(used) for used in harness.run("nvidia-smi", *query).stdout.split())


def full_pipe() -> tuple[int, int]:
    """Its reading and writing ends. Whoever writes to it must wait."""
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(writing, bytes(4096))
    os.set_blocking(writing, True)
    return reading, writing


def measure(rig: Rig, device: str, size: Size) -> Cost:
    """Memory is read while ga-evolve waits to write its checkpoint, with its device still open.
    rusage would count Python's memory too."""
    generations = (3000 if device == "GPU" else 60) / size.work()
    command = rig.evolve_command(
        one_dataset(size.conformers, size.genes // 4),
        rig.scaled(generations),
        population=size.population,
        islands=size.islands,
    )
    on_gpu = rig.devices[device] == "gpu" and shutil.which("nvidia-smi")
    before = gpu_megabytes_in_use() if on_gpu else 0
    command += [*rig.flags(device), "-o-"]
    reading, writing = full_pipe()
    with (
        subprocess.Popen(command, stdout=writing, stderr=subprocess.PIPE, text=True) as process,
        open(reading, "rb") as checkpoint,
    ):
        os.close(writing)
        log = ""
        for line in process.stderr or ():
            log += line
            if "done after" in line:
                break
        time.sleep(0.1)  # for it to fetch its rows
        status = Path(f"/proc/{process.pid}/status").read_text()
        used = gpu_megabytes_in_use() - before if on_gpu else None
        checkpoint.read()
    if process.returncode != 0:
        raise AssertionError(log)
    kilobytes = max(int(found) for found in re.findall(r"Vm(?:HWM|RSS):\s+(\d+)", status))
    return Cost(1e-3 * size.population * size.islands / last_rate(log), kilobytes / 1024, used)


def print_step(rig: Rig, name: str, before: Cost, after: Cost) -> None:
    slower = after.milliseconds / before.milliseconds
    memory = after.megabytes / before.megabytes
    if before.gpu_megabytes and after.gpu_megabytes:
        memory = max(memory, after.gpu_megabytes / before.gpu_megabytes)
    verdicts = rig.at_most(f"{name}, time", slower, 15), rig.at_most(f"{name}, memory", memory, 11)
    print_row(name, *after, slower, verdicts[0], memory, verdicts[1])


def print_growth(rig: Rig) -> None:
    """ga-evolve on the GPU and one core, as one size grows tenfold, and tenfold again"""
    print("The start is one dataset of 500 conformers, 12 genes and one island of 2,000.")
    headings = ("ms/generation", "host MB", "GPU MB", "time x", "target", "memory x", "target")
    print_row("device, size", *headings)
    for device in rig.devices:
        start = measure(rig, device, Size())
        print_row(f"{device}, the start", *start)
        for key, smallest in Size()._asdict().items():
            before = start
            for value in (10 * smallest, 100 * smallest):
                after = measure(rig, device, Size(**{key: value}))
                print_step(rig, f"{device}, {key} {value:,}", before, after)
                before = after
