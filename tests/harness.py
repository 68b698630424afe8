"""Runs the real programs, for the tests and the benchmark. Standard library only.

GAPIPE_BUILD names the build directory (default: build). GAPIPE_SHARED names the folder of public
data sets and reference programs, which is not part of the project.
"""

import gzip
import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("GAPIPE_BUILD", ROOT / "build")).resolve()
BIN = BUILD / "bin"
MAKEFILE = BUILD / "share/gapipe/ga.mk"
EXAMPLE = ROOT / "pipelines/examples/torsion/ser_val.train"
SHARED = Path(os.environ["GAPIPE_SHARED"]).resolve() if os.environ.get("GAPIPE_SHARED") else None

PUBLIC_FILES = {
    "cnx": "legacy/cnx.in",
    "butane": "legacy/butane.in",
    "mse": "legacy/mse.in",
    "tpomet": "legacy/tpomet.in",
    "xtb": "amber/xtb.train",
    "xtb.genA": "amber/xtb.genA.train",
    "xtb.tied": "amber/xtb.tied.train",
}
GENERATED_RESIDUES = {"side1": 1, "side15": 15}


def run(
    *command: object, status: int | None = 0, cwd: Path | None = None, stdin: str = ""
) -> subprocess.CompletedProcess[str]:
    """Run a command and check its exit status, unless `status` is None."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        input=stdin,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if status is not None and done.returncode != status:
        raise AssertionError(f"{command} exited with {done.returncode}:\n{done.stderr}")
    return done


def write_job(path: Path, settings: Mapping[str, object]) -> Path:
    """JSON is YAML."""
    path.write_text(json.dumps(settings, indent=1, default=str))
    return path


def make(out: Path, *arguments: str, **settings: object) -> subprocess.CompletedProcess[str]:
    """Run a job with these settings through ga.mk. The job file is written beside `out`."""
    job = write_job(out.with_name(out.name + ".yaml"), settings)
    return run("make", "-f", MAKEFILE, f"JOB={job}", f"OUT={out}", *arguments)


def checkpoints(out: Path) -> dict[str, bytes]:
    """Every checkpoint of a run, decompressed, in order of name."""
    return {p.name: gzip.decompress(p.read_bytes()) for p in sorted(out.glob("pop/*.pop.gz"))}


def public_set(shared: Path, name: str, scratch: Path) -> Path:
    """The path of a public training set; generated ones are written into `scratch`."""
    data = shared / "data/torsion"
    if name in PUBLIC_FILES:
        return data / PUBLIC_FILES[name]
    path = scratch / f"{name}.in"
    made = run(sys.executable, "-B", data / "make_sidechains.py", GENERATED_RESIDUES[name], 500, 1)
    path.write_text(made.stdout)
    return path


def synthetic_training(sizes: Sequence[int], types: int = 3, seed: int = 1) -> str:
    """A RAGTAG file with one dataset of each size, and four amplitudes for each torsion type.

    Only random() is used, because its sequence alone is the same in every Python.
    """
    draw = random.Random(seed).random
    amplitudes = [[2 * draw() - 1 for _ in range(4)] for _ in range(types)]
    lines = [
        f"-t{t} {chr(65 + t // 26)}{chr(97 + t % 26)}-CT-CT-OH -{t} 1 2 3 4" for t in range(types)
    ]
    for index, size in enumerate(sizes):
        lines.append(f"set{index} <{1 + index % 3 / 2} " + " ".join(f"t{t}" for t in range(types)))
        for _ in range(size):
            angles = [round(360 * draw() - 180, 3) for _ in range(types)]
            torsion = sum(
                amplitude * math.cos(math.radians(n * angle))
                for angle, series in zip(angles, amplitudes, strict=True)
                for n, amplitude in enumerate(series, 1)
            )
            mm = 10 * draw()
            qm = -250000 + mm + torsion + draw() - 0.5
            lines.append(" ".join(f"{value:.3f}" for value in [*angles, qm, mm]))
        lines.append("/")
    return "\n".join(lines) + "\n"


def why_not(*flags: str) -> str:
    """Why ga-evolve cannot run here with these flags, or "" if it can."""
    with tempfile.TemporaryDirectory() as folder:
        problem = Path(folder, "problem.bin")
        job = write_job(Path(folder, "job.yaml"), {"population": 2, "generations": 0})
        run(BIN / "ga-prep", EXAMPLE, "-o", problem)
        done = run(BIN / "ga-evolve", problem, "--job", job, "-o", folder, *flags, status=None)
    if done.returncode != 0 and not re.search("no usable GPU|lacks that instruction", done.stderr):
        raise AssertionError(done.stderr)
    return done.stderr.strip() if done.returncode != 0 else ""
