"""Every back end must give the clusters on which a GPU and the CPU agreed.

To record them, on a machine with a GPU: GAPIPE_CONFIRM=1 pytest tests/kernels -k gpu_and_cpu
"""

import hashlib
import json
import os
from pathlib import Path

import pytest

import harness
import reads
from parity import SANITIZERS, confirm, require, sanitize

CONFIRMED = Path(__file__).with_name("confirmed_clusters.json")

# Name: the reads, the threshold and the rule. The GPU has work only after the first 4,096 reads.
CASES = {
    "families": (lambda: reads.families(20_000, 593), 2, "greedy"),
    "mothur": (lambda: reads.families(20_000, 65, "ACGTacgtN--."), 3, "mothur"),
    "star": (lambda: reads.star(20_000, 100), 2, "greedy"),
    "ragged": (lambda: reads.ragged(10_000, 300), 2, "greedy"),
    "equal reads": (lambda: reads.families(10_000, 30), 0, "greedy"),
    "barcodes": (lambda: reads.unrelated(12_289, 8), 1, "greedy"),
    "no index": (lambda: reads.unrelated(10_000, 24), 11, "greedy"),
    "many segments": (lambda: reads.families(5000, 700, edits=30), 20, "greedy"),
    "one read": (lambda: [("A", 1)], 2, "greedy"),
}


@pytest.fixture
def gpu():
    require("--device=gpu")


@pytest.fixture(params=CASES)
def case(request, tmp_path):
    """A case's name and its command."""
    make, threshold, rule = CASES[request.param]
    path = tmp_path / "reads.txt"
    path.write_text(reads.as_lines(make()))
    flags = ["-d", threshold, "--rule", rule, "-o", os.devnull, "--members", "-"]
    return request.param, [harness.BIN / "ga-cluster", path, *flags]


def digest(*command):
    return hashlib.sha256(harness.run(*command).stdout.encode()).hexdigest()


def test_cpu_gives_the_confirmed_clusters(case):
    name, command = case
    found = {digest(*command, "--device=cpu", f"--threads={threads}") for threads in (1, 3)}
    assert found == {json.loads(CONFIRMED.read_text())[name]}


def test_gpu_and_cpu_agree(gpu, case):
    name, command = case
    found = digest(*command, "--device=gpu")
    assert found == digest(*command, "--device=cpu")
    confirm(CONFIRMED, name, found)


def test_the_gpu_resumes_from_saves(gpu, tmp_path):
    path = tmp_path / "reads.txt"
    path.write_text(reads.as_lines(reads.star(20_000, 100)))
    for device, interval in [("gpu", "0.000001"), ("cpu", "1h")]:
        variables = [f"DEVICE={device}", f"SAVE_EVERY={interval}"]
        harness.make(tmp_path / device, *variables, problem="cluster", input=path)
    found = [(tmp_path / device / "members.tsv").read_bytes() for device in ("gpu", "cpu")]
    assert found[0] == found[1]


@pytest.mark.parametrize("tool", SANITIZERS)
@pytest.mark.parametrize("case", ["star", "no index"], indirect=True)
def test_compute_sanitizer_is_clean(gpu, case, tool):
    sanitize(tool, *case[1])
