"""Tours on every back end, against the digests in confirmed_tsp.json. See test_parity.py."""

import json
from pathlib import Path

import pytest

from parity import SANITIZERS, confirm_checkpoints, digest_checkpoints, sanitize_search
from tsplib import COORDINATE_TYPES, clustered_instance, random_instance

CONFIRMED = Path(__file__).with_name("confirmed_tsp.json")
SMALL = {"population": 21, "islands": 2, "generations": 12, "epoch": 8, "migration": {"every": 5}}
SWAPPING = {"every": 1, "migrants": 1, "topology": "random"}

# Name: (the instance, the job).
CASES = {kind: (random_instance(kind, 150), SMALL) for kind in COORDINATE_TYPES} | {
    "one city": (random_instance("EUC_2D", 1), SMALL),
    "five cities": (random_instance("GEO", 5), SMALL),
    "matrix": (random_instance("UPPER_ROW", 300, scale=2**31), SMALL),
    "clusters": (clustered_instance(15, 30, 1000), SMALL),
    "coincident": (clustered_instance(5, 400, 0), SMALL | {"population": 5}),
    "5000 cities": (random_instance("EUC_2D", 5000, scale=1e5), SMALL | {"population": 6}),
    "until stalled": (random_instance("EUC_2D", 120), {}),
    "shards": (random_instance("ATT", 100), SMALL | {"shards": 3, "seed": 2**53 - 1}),
    "many islands": (
        random_instance("EUC_2D", 60),
        {"population": 5, "islands": 600, "migration": SWAPPING, "stop_on_agreement": True},
    ),
}


@pytest.fixture(params=CASES)
def case(request, tmp_path):
    instance, settings = CASES[request.param]
    path = tmp_path / "cities.tsp"
    path.write_text(instance.text())
    return request.param, settings | {"problem": "tsp", "input": path}


@pytest.mark.parametrize("threads", [1, 2])
def test_cpu_gives_the_confirmed_files(case, threads, tmp_path):
    name, job = case
    found = digest_checkpoints(tmp_path / "cpu", job, "DEVICE=cpu", f"THREADS={threads}")
    assert found == json.loads(CONFIRMED.read_text())[name]


def test_gpu_and_cpu_agree(case, tmp_path):
    confirm_checkpoints(CONFIRMED, *case, tmp_path)


@pytest.mark.parametrize("tool", SANITIZERS)
@pytest.mark.parametrize("case", ["GEO", "matrix"], indirect=True)
def test_compute_sanitizer_is_clean(case, tool, tmp_path):
    sanitize_search(tool, tmp_path, case[1] | {"epoch": 2, "population": 5})
