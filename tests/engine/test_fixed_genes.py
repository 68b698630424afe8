"""The job key `fixed`: genes that keep a given value while the others are fitted."""

import math
import struct

import pytest

import oracle
from oracle import Population
from problem_file import split
from workshop import TRAINING, summary_of, table_of

NAMES = [f"A{t}-CT-CT-OH:{n}" for t in "ab" for n in (1, 2, 3, 4)]
# No float32 is within 1e-7 of the second value.
FIXED = {NAMES[1]: -0.25, NAMES[6]: 12.34567891}


def scan(name, label, amplitudes):
    """A dataset whose energies are exactly these amplitudes' cosines."""
    rows = (
        f"{angle} {sum(v * math.cos(math.radians(n * angle)) for n, v in amplitudes.items())} 0\n"
        for angle in range(-170, 180, 25)
    )
    return f"{name} {label}\n{''.join(rows)}/\n"


TWO_SCANS = (
    "-a N -CX-2C-OH -0 1 2\n-t C -CX-2C-OH -0 1 2\n-b CX-2C-OH-HO -1 3\n"
    + scan("one", "a", {1: 1.5, 2: -0.5})
    + scan("two", "b", {3: 2})
)


def test_populations_lack_them_but_are_scored_with_them(shop):
    population = Population.read(shop.evolve(problem=shop.prep(shop.job(fixed=FIXED))))
    free = population.names[2:]
    assert free == [name for name in NAMES if name not in FIXED]
    for row in population.islands()[0]:
        terms = oracle.gene_terms([*free, *FIXED], [*row.genes, *FIXED.values()])
        assert row.score == pytest.approx(sum(oracle.dataset_scores(TRAINING, terms)), rel=1e-5)


def test_results_give_their_exact_values(shop):
    out = shop.make(fixed=FIXED)
    summary = summary_of(out)
    assert list(summary["amplitudes"]) == NAMES
    assert {name: summary["amplitudes"][name] for name in FIXED} == FIXED
    terms = oracle.frcmod_terms((out / "fit.frcmod").read_text())
    assert (0.25, 180, 2) in terms["OH", "CT", "CT", "Aa"]
    assert (12.34567891, 0, 3) in terms["OH", "CT", "CT", "Ab"]
    expected = oracle.frcmod_score(TRAINING, out / "fit.frcmod")
    assert summary["score"] == pytest.approx(expected, abs=1e-10)
    no_torsions = [float(row[3]) for row in table_of(out / "datasets.tsv")[1:]]
    assert no_torsions == pytest.approx(oracle.dataset_scores(TRAINING, {}), abs=1e-8)


def test_a_dataset_with_no_free_gene_adds_a_constant(shop):
    out = shop.fit(TWO_SCANS, fixed={"CX-2C-OH-HO:3": 1}, population=100, generations=200)
    summary = summary_of(out)
    assert list(summary["amplitudes"].values()) == pytest.approx([1.5, -0.5, 1], abs=1e-4)
    left = oracle.mean_pair_error([math.cos(math.radians(3 * a)) for a in range(-170, 180, 25)])
    assert summary["score"] == pytest.approx(left, abs=1e-4)
    assert float(table_of(out / "scores.tsv")[-1][3]) == pytest.approx(left, abs=1e-4)


def test_a_list_takes_values_from_the_first_start_row(shop):
    start = shop.write("start.csv", f"{NAMES[0]},{NAMES[6]}\n1,12.34567891\n2,3\n")
    listed = shop.prep(shop.job(start=start, fixed=[NAMES[6]])).read_bytes()
    assert listed == shop.prep(shop.job(start=start, fixed={NAMES[6]: 12.34567891})).read_bytes()
    assert struct.pack("<IIdIf", 1, 6, 12.34567891, 2, 1) in listed


def test_a_restart_file_still_holds_every_gene(shop):
    start = shop.write("restart", struct.pack("<8f", *range(8)))
    image = shop.prep(shop.job(start=start, fixed=[NAMES[2]])).read_bytes()
    assert split(image)[2]["steering"][1] == struct.pack("<IIdI7f", 1, 2, 2, 1, 0, 1, 3, 4, 5, 6, 7)


def test_spelling_and_order_do_not_change_the_problem_but_values_do(shop):
    def image(fixed):
        return shop.prep(
            shop.job(input=shop.write("two.train", TWO_SCANS), fixed=fixed)
        ).read_bytes()

    usual = image({"N-CX-2C-OH:1": 1, "CX-2C-OH-HO:3": 0})
    assert image({"HO-OH-2C-CX:3": -0.0, "C -CX-2C-OH:1": 1, "N-CX-2C-OH:1": 1}) == usual
    assert image({"N-CX-2C-OH:1": 1, "CX-2C-OH-HO:3": 1e-12}) != usual


@pytest.mark.parametrize("nothing", [{}, []])
def test_fixing_nothing_leaves_the_problem_as_it_was(shop, nothing):
    assert shop.prep(shop.job(fixed=nothing)).read_bytes() == shop.problem.read_bytes()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fixed: 3", "2: fixed must be a map"),
        ("fixd: {}", "2: unknown key 'fixd'; did you mean 'fixed'?"),
        ("fixed:\n  N-CX-2C-OH:1: 0,5", "3: N-CX-2C-OH:1 must be fixed at a number, not '0,5'"),
        ("fixed:\n  N-CX-2C-OH:1: 300", "3: N-CX-2C-OH:1 is fixed at 300, not within +-256"),
        ("fixed:\n  - N-CX-2C-OH:1: 1", "3: fixed must be a map of genes to numbers, or a list"),
        ("fixed:\n  - N-CX-2C-OH:1", "3: a list of fixed genes takes their values from start"),
        ("start: s.csv\nfixed: [N-CX-2C-OH:2]", "3: the start file has no value for N-CX-2C-OH:2"),
        (
            "fixed:\n  N-CX-2C-OH:4: 0",
            "3: no gene is named 'N-CX-2C-OH:4'; the nearest are N-CX-2C-OH:1, N-CX-2C-OH:2\n",
        ),
        ("fixed:\n  chi1: 0", "3: no gene is named 'chi1'; the genes are N-CX-2C-OH:1, "),
        (
            "fixed:\n  N-CX-2C-OH:1: 0\n  C-CX-2C-OH:1: 1",
            "4: C-CX-2C-OH:1 is the gene N-CX-2C-OH:1, already fixed at 0",
        ),
        ("fixed: {N-CX-2C-OH:1: 0, N-CX-2C-OH:2: 0, CX-2C-OH-HO:3: 0}", "2: all 3 genes are fixed"),
        ("start: s.csv\nfixed:" + "\n- N-CX-2C-OH:1" * 1001, "1004: at most 1000 genes"),
    ],
    ids=lambda value: value[:40],
)
def test_refusals(shop, text, message):
    shop.write("two.train", TWO_SCANS)
    shop.write("s.csv", "N-CX-2C-OH:1\n1\n")
    job = shop.write("job.yaml", f"input: two.train\n{text}\n")
    assert f"job.yaml:{message}" in shop.refuse("ga-prep", job)
