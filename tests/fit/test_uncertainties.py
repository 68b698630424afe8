"""Standard errors, against rank regression's theory and against repeated experiments."""

import math
import random

import pytest

from scans import dataset, declare, heavy, probe, scattered
from workshop import summary_of

TRUTH = [0.8, -0.5, 0.3]


def errors_of(shop, training, genes, **settings):
    problem = shop.prep(shop.job(input=shop.write("errors.in", training), **settings))
    return [float(line) for line in probe("errors", problem, genes).split()]


def even_scan(rows):
    return [[360 * i / rows - 180] for i in range(rows)]


def laplace(rng):
    return rng.expovariate(1) - rng.expovariate(1)


# tau = 1 / (sqrt(12) x the integral of the squared density)
@pytest.mark.parametrize(
    ("noise", "tau", "slack"),
    [(0.5, 0.5 * math.sqrt(math.pi / 3), 0.04), (laplace, 4 / math.sqrt(12), 0.2)],
)
def test_an_even_scan_has_the_wilcoxon_error(shop, noise, tau, slack):
    training = declare(a="1 2 3") + dataset("s a", even_scan(4000), [TRUTH], noise)
    expected = tau / math.sqrt(4000 / 2)
    assert errors_of(shop, training, TRUTH) == pytest.approx([expected] * 3, rel=slack)


def test_correlated_terms_are_less_certain(shop):
    # cos(x) and cos(x + 30) correlate by cos(30), which makes the errors 1 / sin(30) times larger.
    conformers = [[x, x + 30] for (x,) in even_scan(4000)]
    training = declare(a="1", b="1") + dataset("s a b", conformers, [[1], [1]], 0.5)
    expected = 2 * 0.5 * math.sqrt(math.pi / 3 / 2000)
    assert errors_of(shop, training, [1, 1]) == pytest.approx([expected] * 2, rel=0.04)


def test_molecules_that_share_a_type_pool_what_they_know_of_it(shop):
    labels = "bcde"
    training = declare(a="1", **dict.fromkeys(labels, "1"))
    for seed, label in enumerate(labels):
        conformers = [[x, x + 30] for (x,) in even_scan(2000)]
        training += dataset(f"{label} a {label}", conformers, [[1], [1]], 0.5, seed)
    alone = 0.5**2 * math.pi / 3 / 1000
    shared = alone / (1 - 0.75) / 4
    expected = [math.sqrt(shared), *[math.sqrt(alone + 0.75 * shared)] * 4]
    assert errors_of(shop, training, [1] * 5) == pytest.approx(expected, rel=0.04)


def test_a_heavy_dataset_lends_its_own_noise(shop):
    quiet = dataset("quiet a", even_scan(2000), [[1]], 0.1)
    loud = dataset("loud <1000 a", even_scan(2000), [[1]], 1, seed=2)
    (error,) = errors_of(shop, declare(a="1") + quiet + loud, [1])
    assert error == pytest.approx(math.sqrt(math.pi / 3 / 1000), rel=0.06)


def test_row_weights_count_by_their_effective_number(shop):
    training = declare(a="1") + dataset("s a", even_scan(4000), [[1]], 0.5)
    (error,) = errors_of(shop, training, [1], weights={"s": [1, 0.2, 0, 0] * 1000})
    effective = 1000 * 1.2**2 / 1.04
    assert error == pytest.approx(0.5 * math.sqrt(math.pi / 3 / (effective / 2)), rel=0.06)


def test_a_wild_energy_hardly_changes_them(shop):
    training = declare(a="1 2 3") + dataset("s a", even_scan(60), [TRUTH])
    wild = training.replace(" 0\n", " 500\n", 1)
    assert errors_of(shop, wild, TRUTH) == pytest.approx(errors_of(shop, training, TRUTH), rel=0.15)


def test_undetermined_fixed_and_dropped_genes(shop):
    # The first two types move together, the third is scanned, and only a dataset of weight 0 moves
    # the fourth.
    conformers = [[x, x, y, 60] for x, y in scattered(40, 2)]
    training = declare(a="1", b="1", c="1", d="1")
    training += dataset("s a b c d", conformers, [[1], [0], [1], [0]])
    training += dataset("idle <0 d", even_scan(9), [[0]])

    def kinds(genes, **settings):
        errors = errors_of(shop, training, genes, **settings)
        return [("small" if e < 0.1 else "large") if math.isfinite(e) else str(e) for e in errors]

    assert kinds([1, 0, 1, 0]) == ["inf", "inf", "small", "inf"]
    assert kinds([1, 1, 0], fixed={"Xb-CT-CT-OH:1": 0}) == ["small", "nan", "small", "inf"]
    assert kinds([1, 0, 1, 0], max_terms=2) == ["small", "nan", "small", "nan"]
    assert kinds([0.5, 0.5, 1, 0], restraint=0.01) == ["large", "large", "small", "large"]


def test_a_fit_through_every_point_claims_no_precision(shop):
    training = declare(a="1 2 3") + dataset("s a", [[0], [60], [120], [180]], [TRUTH], noise=0)
    assert min(errors_of(shop, training, TRUTH)) > 0.3


@pytest.mark.parametrize("noise", [0.5, heavy], ids=["normal", "heavy"])
@pytest.mark.parametrize(("rows", "restraint"), [(15, 0), (15, 0.03), (100, 0), (100, 1)])
def test_two_errors_cover_the_truth_about_19_times_in_20(shop, noise, rows, restraint):
    """Each molecule has types of its own, so one job repeats the experiment many times."""
    rng = random.Random(1)
    head, body, truth = "", "", []
    for i in range(100):
        own = [[rng.gauss(0, 1) for _ in range(3)] for _ in "AB"]
        truth += [*own[0], *own[1]]
        for k, atom in enumerate("AB"):
            head += f"-{atom}{i} {atom}{i % 10}-C{i // 10}-CT-OH -{2 * i + k} 1 2 3\n"
        body += dataset(f"m{i} A{i} B{i}", scattered(rows, 2, i), own, noise, i)
    summary = summary_of(shop.fit(head + body, generations=0, restraint=restraint))
    fitted, errors = summary["amplitudes"].values(), summary["uncertainties"].values()
    misses = [abs(a - b) / error for a, b, error in zip(fitted, truth, errors, strict=True)]
    assert 0.62 < sum(miss < 1 for miss in misses) / len(misses) < 0.82
    assert 0.91 < sum(miss < 2 for miss in misses) / len(misses) < 0.995
