"""Files of format version 1 keep opening. Never regenerate fixtures/v1; add a v2 beside it."""

import shutil

import harness
import oracle
import pytest
from oracle import Population
from workshop import summary_of, tool

V1 = harness.ROOT / "tests/fixtures/v1"
PROBLEM, CHECKPOINT = V1 / "problem.bin", V1 / "g000000005-s0000.pop.gz"
TRAINING = (V1 / "tiny.train").read_text()


def stored_score():
    population = Population.read(CHECKPOINT)
    return population.true_score(TRAINING, population.best())


def check_resumed(out):
    summary = summary_of(out)
    assert (summary["generations"], summary["evaluations"]) == (10, (2 + 10) * 8 * 2)
    expected = oracle.frcmod_score(TRAINING, out / "fit.frcmod")
    assert summary["score"] == pytest.approx(expected, abs=1e-10)
    assert summary["score"] < stored_score()


def test_they_report_the_right_score(shop):
    summary = summary_of(shop.report(CHECKPOINT, problem=PROBLEM))
    assert summary["generations"] == 5
    assert summary["score"] == pytest.approx(stored_score(), abs=1e-7)


def test_they_resume(shop):
    resumed = shop.produce("ga-evolve", PROBLEM, "--job", V1 / "job.yaml", "--from", CHECKPOINT)
    check_resumed(shop.report(resumed, problem=PROBLEM))


def test_a_run_directory_resumes_from_them(tmp_path):
    (tmp_path / "pop").mkdir()
    shutil.copy(PROBLEM, tmp_path)
    shutil.copy(CHECKPOINT, tmp_path / "pop")
    tool("ga-run", V1 / "job.yaml", "-o", tmp_path)
    assert (tmp_path / "pop" / CHECKPOINT.name).read_bytes() == CHECKPOINT.read_bytes()
    check_resumed(tmp_path)
