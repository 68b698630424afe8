"""The search nears the exact optima, and the solver reaches them(from linear programming)."""

import sys

import pytest

import harness
import oracle
from workshop import summary_of

SER_VAL = 2.23232886
OPTIMA = {
    "cnx": 3.13008334,
    "butane": 0.11239326,
    "mse": 0.21566117,
    "tpomet": 1.19228181,
    "xtb": SER_VAL,
    "xtb.genA": SER_VAL,
    "xtb.tied": SER_VAL,
    "side1": 1.55421525,
    "side15": 23.06518987,
}


def fit_to_optimum(training, out, optimum):
    harness.run("make", "-f", harness.MAKEFILE, f"INPUT={training}", f"OUT={out}")
    summary = summary_of(out)
    assert optimum - 1e-8 <= summary["ga_score"] <= optimum * 1.0001
    assert summary["score"] == pytest.approx(optimum, abs=2e-8)
    assert optimum * (1 - 1e-6) <= summary["bound"] <= min(optimum, summary["objective"])
    assert summary["evaluations"] <= 20_000_000
    return summary["score"]


def test_the_shipped_example(tmp_path):
    score = fit_to_optimum(harness.EXAMPLE, tmp_path, SER_VAL)
    expected = oracle.frcmod_score(harness.EXAMPLE.read_text(), tmp_path / "fit.frcmod")
    assert score == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("name", OPTIMA)
def test_public_set(shared, tmp_path, name):
    training, out = harness.public_set(shared, name, tmp_path), tmp_path / "out"
    score = fit_to_optimum(training, out, OPTIMA[name])
    scorer = [sys.executable, "-B", shared / "reference/torsion.py"]
    reference = harness.run(*scorer, training, out / "fit.frcmod").stdout
    assert score == pytest.approx(float(reference), abs=1e-7)
