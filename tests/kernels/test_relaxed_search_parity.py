"""Every back end must give the checkpoints in confirmed_relaxed_searches.json.

Record them as test_parity.py describes. The jobs are small, because the portable path is slow.
"""

import json
from pathlib import Path

import pytest

import harness
from parity import SANITIZERS, confirm_checkpoints, digest_checkpoints, require, sanitize_search

CONFIRMED = Path(__file__).with_name("confirmed_relaxed_searches.json")
FOLDER = harness.EXAMPLE.parent
CHI1 = {"ser": [7, 9, 11, 14], "val": [7, 9, 11, 13]}


def dataset(name, **keys):
    residue = name.split("_")[0]
    return {
        "name": name,
        "topology": FOLDER / f"{residue}.prmtop",
        "coordinates": FOLDER / f"{name}.mdcrd",
        "energies": FOLDER / f"{name}.xtb.hartree",
        "unit": "hartree",
        "hold": [CHI1[residue]],
    } | keys


def all_but(kept, count):
    return [row for row in range(1, count + 1) if row not in kept]


VALINE = {
    "fit": [{"bond": "CA-CB", "scope": "bond"}],
    "datasets": [dataset("val_beta")],
    "exclude": {"val_beta": all_but((1, 9, 14), 24)},
    "population": 5,
    "generations": 3,
    "epoch": 2,
}
JOBS = {
    "islands": VALINE | {"islands": 2, "migration": {"every": 2, "migrants": 1}},
    "swarm": VALINE | {"algorithm": "swarm"},
    "everything": VALINE
    | {
        "fit": [{"bond": "CA-CB", "periodicities": [1, 3]}],
        "datasets": [dataset("ser_beta", weight=2), dataset("val_beta", solvent="obc2")],
        "exclude": {"ser_beta": all_but((2, 30, 60), 72), "val_beta": all_but((3, 20), 24)},
        "boltzmann": 2000,
        "restraint": 0.03,
        "max_amplitude": 0.7,
        "max_terms": 9,
        "phases": "free",
        "generations": 2,
    },
}


@pytest.mark.parametrize(("simd", "threads"), [("portable", 2), ("avx2", 1), ("avx512", 3)])
@pytest.mark.parametrize("name", JOBS)
def test_cpu_gives_the_confirmed_checkpoints(name, simd, threads, tmp_path):
    require("--device=cpu", f"--simd={simd}")
    variables = ("DEVICE=cpu", f"SIMD={simd}", f"THREADS={threads}")
    found = digest_checkpoints(tmp_path / "out", JOBS[name], *variables)
    assert found == json.loads(CONFIRMED.read_text())[name]


@pytest.mark.parametrize("name", JOBS)
def test_gpu_and_cpu_agree(name, tmp_path):
    confirm_checkpoints(CONFIRMED, name, JOBS[name], tmp_path)


def test_they_agree_from_the_solvers_answer_on_more_genomes_than_one_round_holds(tmp_path):
    require("--device=gpu")
    job = VALINE | {"exclude": {}, "population": 9000, "generations": 2, "held_out": False}
    for device in ("gpu", "cpu"):
        harness.make(tmp_path / device, f"DEVICE={device}", **job)
    same = harness.checkpoints(tmp_path / "gpu") == harness.checkpoints(tmp_path / "cpu")
    assert same


@pytest.mark.parametrize("tool", SANITIZERS)
@pytest.mark.parametrize("name", ["swarm", "everything"])
def test_compute_sanitizer_is_clean(name, tool, tmp_path):
    sanitize_search(tool, tmp_path, JOBS[name] | {"generations": 1})
