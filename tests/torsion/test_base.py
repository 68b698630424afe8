"""The job key `base`, free phases in `start`, and the 1-4 scaling that a result keeps."""

import math

import pytest

import oracle
from molecules import frcmod
from problem_file import stored_rows
from workshop import TIED, TRAINING, summary_of, tool

BASE = """\
a force field
DIHE
Aa-CT-CT-OH    2    1.500    37.0   -1.    SCEE=1.0 SCNB=1.5
Aa-CT-CT-OH    1    0.250   180.0   -3.
Aa-CT-CT-OH    1    0.400     0.0    6.
OH-CT-CT-Ab    1   -0.700     0.0    2.

"""


def test_the_base_is_scored_with_all_of_its_terms(shop):
    summary = summary_of(shop.make(base=shop.write("base.frcmod", BASE)))
    terms = oracle.frcmod_terms(BASE.replace("SCEE=1.0 SCNB=1.5", ""))
    expected = oracle.dataset_scores(TRAINING, terms)
    assert [dataset["base"] for dataset in summary["datasets"]] == pytest.approx(expected)


def test_a_strong_restraint_gives_the_base_back(shop):
    base = shop.write("base.frcmod", frcmod("OH-CT-CT-Ab    2    1.400   180.0    2."))
    out = shop.make(base=base, restraint=1000, population=100, generations=300)
    amplitudes = summary_of(out)["amplitudes"]
    assert amplitudes.pop("Ab-CT-CT-OH:2") == pytest.approx(-0.7, abs=0.02)
    assert list(amplitudes.values()) == pytest.approx([0] * 7, abs=0.02)


def test_missing_types_and_dropped_terms_are_noted(shop):
    base = shop.write("base.frcmod", BASE.replace("OH-CT-CT-Ab", "OH-CT-CT-Zz"))
    said = tool("ga-prep", shop.job(base=base), "-o", shop.new()).stderr
    assert "no entry, so the base is zero, for: Ab-CT-CT-OH\n" in said
    assert "the result will drop: Aa-CT-CT-OH:6\n" in said


def test_the_result_keeps_the_scaling_of_the_base(shop):
    out = shop.make(base=shop.write("base.frcmod", BASE))
    lines = (out / "fit.frcmod").read_text().splitlines()[2:-1]
    assert [line.split()[5:] for line in lines] == [["SCEE=1", "SCNB=1.5"]] * 4 + [[]] * 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (frcmod("CT-CT-CT-CT 1 1 0 3"), "base: it has no entry for any of the fitted types"),
        (TRAINING, "base: this frcmod has no terms under DIHE"),
        (frcmod("Aa-CT-CT-OH 1 x 0 3"), "base:3: expected the height"),
    ],
)
def test_refusals(shop, text, message):
    assert message in shop.refuse("ga-prep", shop.job(base=shop.write("base", text)))


def test_free_phases_start_from_both_parts_of_a_term(shop):
    start = shop.write("from", frcmod("C -CX-2C-OH 2 3 -60 -3", "C -CX-2C-OH 1 1 180 1"))
    job = {"input": shop.write("tied.train", TIED), "phases": "free"}
    image = shop.prep(shop.job(start=start, **job)).read_bytes()
    (row,) = stored_rows(image, genes=6)
    assert row == pytest.approx([0.75, -1, None, -0.75 * math.sqrt(3), 0, None])
