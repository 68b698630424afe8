"""Every back end must give the knapsack populations in confirmed_knapsacks.json.

Record them as test_parity.py describes.
"""

import json
from pathlib import Path

import pytest

import knapsacks
from parity import SANITIZERS, SMALL, TINY, confirm_checkpoints, digest_checkpoints, sanitize_search

CONFIRMED = Path(__file__).with_name("confirmed_knapsacks.json")
WALK = TINY | {"algorithm": "walk", "walk": {"steps": 1001}}
OPERATORS = {"genetic": {"mutation_rate": 0.3, "crossover_rate": 1, "tournament": 5}}
CROWD = {"population": 70001, "generations": 1, "walk": {"steps": 3}}

# Name: (the arguments of knapsacks.drawn; the job).
CASES = {
    "ga": ([100, 1000, 100], SMALL),
    "ga, 64-bit sums": ([333, 10**12, 10**6], SMALL | OPERATORS),
    "ga, 3000 items": ([3000, 1000, 1000, 1, 0.01], TINY),
    "ga, zeros and shards": ([64, 5, 5], SMALL | {"shards": 2, "seed": 2**53 - 1}),
    "ga, none fits": ([5, 1000, 10, 1, 0], TINY),
    "ga, all fit": ([33, 1000, 10, 1, 1], TINY),
    "ga until stalled": ([200, 10**6, 1000], {"stall": {"generations": 30}}),
    "walk": ([100, 1000, 100], WALK),
    "walk, 64-bit sums": ([333, 10**12, 10**6], WALK),
    "walk, most items in shared memory": ([768, 1000, 100], WALK),
    "walk, lists in global memory": ([769, 1000, 100], WALK),
    "walk, zeros and shards": ([64, 5, 5], WALK | {"shards": 2, "seed": 2**53 - 1}),
    "walk, none fits": ([5, 1000, 10, 1, 0], WALK),
    "walk, all fit": ([33, 1000, 10, 1, 1.5], WALK),
    "walk, many walkers": ([9, 100, 10], WALK | CROWD),
}


def job_of(name, folder):
    path = folder / "items.txt"
    path.write_text(knapsacks.pisinger_text(knapsacks.drawn(*CASES[name][0])))
    return CASES[name][1] | {"problem": "knapsack", "input": path}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", CASES)
def test_cpu_gives_the_confirmed_files(name, threads, tmp_path):
    found = digest_checkpoints(
        tmp_path / "cpu", job_of(name, tmp_path), "DEVICE=cpu", f"THREADS={threads}"
    )
    assert found == json.loads(CONFIRMED.read_text())[name]


@pytest.mark.parametrize("name", CASES)
def test_gpu_and_cpu_agree(name, tmp_path):
    confirm_checkpoints(CONFIRMED, name, job_of(name, tmp_path), tmp_path)


@pytest.mark.parametrize("tool", SANITIZERS)
@pytest.mark.parametrize("name", ["ga", "walk", "walk, lists in global memory"])
def test_compute_sanitizer_is_clean(name, tool, tmp_path):
    sanitize_search(tool, tmp_path, job_of(name, tmp_path) | {"epoch": 1})
