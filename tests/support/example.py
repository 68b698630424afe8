"""The example's topologies, conformers and energies, and jobs made of them."""

import json
import math
import shutil
from pathlib import Path

import yaml

import harness
from workshop import summary_of, tool

FOLDER = harness.EXAMPLE.parent
JOB = yaml.safe_load((FOLDER / "job.yaml").read_text())
SER = JOB["datasets"][0]
VAL = JOB["datasets"][2]
SER_TYPES = ["N-CX-2C-OH", "C-CX-2C-OH", "CX-2C-OH-HO"]
SER_ELEMENTS = "HCHHCONHCHCHHOHCONHCHHH"
KCAL_PER_HARTREE = 627.509474
# For tests in which any amplitudes will do.
BRIEF = {"population": 20, "generations": 5, "solve": False, "restraint": "none"}
# The objective of the training file.
PLAIN = {"restraint": "none", "relax": False}


def frames_of(name: str, atoms: int = 23) -> list[list[float]]:
    values = [float(word) for word in (FOLDER / f"{name}.mdcrd").read_text().split()[1:]]
    return [values[i : i + 3 * atoms] for i in range(0, len(values), 3 * atoms)]


def hartrees_of(name: str) -> list[float]:
    return [float(word) for word in (FOLDER / f"{name}.xtb.hartree").read_text().split()]


def rows_of(training: str, name: str) -> list[list[float]]:
    lines = training.split(f"\n{name} ")[1].split("\n/")[0].splitlines()[1:]
    return [[float(word) for word in line.split()] for line in lines]


def zeroed_energies(name: str) -> list[float]:
    """sander's, with the example's five types set to zero."""
    return [row[-1] for row in rows_of(harness.EXAMPLE.read_text(), name)]


def old_serine_energies(name: str, periodicities=(1, 2, 3, 4)) -> list[float]:
    """The same, plus ff14SB's terms of these periodicities, from frcmod.ff14SB."""
    old = [
        [0.666, -0.246, 0.401, 0.16],
        [-0.661, -0.218, 0.401, 0.129],
        [0.211, 0.444, 0.267, 0.007],
    ]
    return [
        mm
        + sum(
            abs(series[n - 1]) + series[n - 1] * math.cos(math.radians(n * angle))
            for series, angle in zip(old, angles, strict=True)
            for n in periodicities
        )
        for *angles, _, mm in rows_of(harness.EXAMPLE.read_text(), name)
    ]


def mdcrd(frames) -> str:
    rows = (frame[i : i + 10] for frame in frames for i in range(0, len(frame), 10))
    return "frames\n" + "".join("".join(f"{x:8.3f}" for x in row) + "\n" for row in rows)


def xyz(frames, hartrees, elements=SER_ELEMENTS) -> str:
    lines = []
    for frame, energy in zip(frames, hartrees, strict=True):
        lines += [str(len(elements)), f"E = {energy!r} hartree"]
        for i, element in enumerate(elements):
            lines.append(" ".join([element, *map(repr, frame[3 * i : 3 * i + 3])]))
    return "\n".join(lines) + "\n"


def column(values) -> str:
    return "".join(f"{value!r}\n" for value in values)


def without_none(settings: dict) -> dict:
    return {key: value for key, value in settings.items() if value is not None}


class Project:
    """A scratch copy of the example. By default, jobs fit serine's types to ser_alpha."""

    def __init__(self, folder: Path):
        self.folder = Path(shutil.copytree(FOLDER, folder / "project"))
        self.runs = 0

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text)
        return name

    def job(self, dataset: dict | None = None, **settings: object) -> Path:
        """`dataset` changes the keys of ser_alpha. A value of None is left out."""
        datasets = [without_none(SER | (dataset or {}))]
        whole = {"fit": [{"types": SER_TYPES}], "datasets": datasets, **BRIEF, **settings}
        return harness.write_job(self.folder / "test.yaml", without_none(whole))

    def training(self, dataset: dict | None = None, **settings: object) -> str:
        return tool("ga-prep", "--training", self.job(dataset, **settings)).stdout

    def run(self, job: Path) -> Path:
        self.runs += 1
        out = self.folder.with_name(f"out{self.runs}")
        tool("ga-run", job, "-o", out, "--device", "cpu")
        return out

    def summary(self, dataset: dict | None = None, **settings: object) -> dict:
        return summary_of(self.run(self.job(dataset, **settings)))

    def warnings(self, dataset: dict | None = None, **settings: object) -> str:
        return json.dumps(self.summary(dataset, **settings)["warnings"])

    def refusal(self, dataset: dict | None = None, **settings: object) -> str:
        output = self.folder / "refused.bin"
        done = tool("ga-prep", self.job(dataset, **settings), "-o", output, status=1)
        assert not output.exists()
        return done.stderr
