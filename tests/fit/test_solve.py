"""ga-solve finds the optimum and proves it; an independent linear programme is the judge."""

import gzip
import random

import numpy as np
import pytest
from scipy import optimize

import harness
import oracle
from optima import SER_VAL
from programme import SHAPES, random_fit
from workshop import TRAINING, snapshot, summary_of, tool


def solve(shop, fit, **settings):
    """The summary, and the amplitudes in the order of the fit's names."""
    if fit.free_phases:
        settings["phases"] = "free"
    problem = shop.prep(shop.job(input=shop.write("fit.train", fit.training()), **settings))
    solution = shop.produce("ga-solve", problem, "--no-held-out")
    summary = summary_of(shop.report(solution, problem=problem))
    genes = np.array([summary["amplitudes"][name] for name in fit.names()])
    assert summary["score"] == pytest.approx(fit.score(genes), rel=1e-7, abs=1e-6)
    return summary, genes


def assert_proves(summary, optimum):
    """Amplitudes are written to eight decimals, which costs up to about 1e-7."""
    assert summary["objective"] == pytest.approx(optimum, rel=1e-7, abs=3e-7)
    assert optimum * (1 - 1e-6) - 1e-8 <= summary["bound"] <= optimum + 1e-12


@pytest.mark.parametrize("shape", SHAPES)
def test_random_problems(shop, shape):
    for seed in range(8):
        fit = random_fit(seed, shape)
        assert_proves(solve(shop, fit)[0], fit.optimum())


@pytest.mark.parametrize("shape", SHAPES)
def test_max_amplitude(shop, shape):
    for seed, limit in enumerate([0.1, 0.7, 3]):
        fit = random_fit(seed, shape)
        summary, genes = solve(shop, fit, max_amplitude=limit)
        assert_proves(summary, fit.optimum((-limit, limit)))
        assert abs(genes).max() <= limit


@pytest.mark.parametrize("decades", [1, 12])
def test_weights(shop, decades):
    for seed, shape in enumerate(["plain", "tied", "twin angles", "outlier"]):
        fit, draw = random_fit(seed, shape, most_types=2), random.Random(seed)
        for dataset in fit.datasets:
            dataset.row_weights = np.array(
                [0.1 ** (decades * draw.random()) for _ in dataset.angles]
            )
            dataset.row_weights[-1] = 0
        weights = {f"set{i}": list(d.row_weights) for i, d in enumerate(fit.datasets)}
        assert_proves(solve(shop, fit, weights=weights)[0], fit.optimum())


def test_fixed_genes(shop):
    fit = random_fit(3)
    summary, genes = solve(shop, fit, fixed={fit.names()[1]: 0.75})
    assert genes[1] == 0.75
    bounds = [(0.75, 0.75) if g == 1 else (-256, 256) for g in range(len(genes))]
    assert_proves(summary, fit.optimum(bounds))


def restrained_bound(fit, strength, centre):
    """The dual of the restrained problem is a smooth one in a box: any point gives a bound."""
    cells, targets, weights = fit.pairs()

    def negated(u):
        slope = cells.T @ (weights * u)
        genes = centre + slope / (2 * strength)
        gradient = weights * (targets - cells @ genes)
        return -(u @ gradient + slope @ slope / (4 * strength)), -gradient

    start, options = np.zeros(len(targets)), {"ftol": 0, "gtol": 0, "maxiter": 3000}
    bounds = [(-1, 1)] * len(start)
    return -optimize.minimize(negated, start, jac=True, bounds=bounds, options=options).fun


@pytest.mark.parametrize("strength", [0.003, 0.3, 30])
def test_restraint_towards_a_base(shop, strength):
    fit = random_fit(5, most_types=2)
    centre = np.linspace(-1, 1, len(fit.names())).round(3)
    lines = []
    for (t, n), name, value in zip(fit.terms(), fit.names(), centre, strict=True):
        lines.append(f"{name[:11]} 1 {value} 0 {n if n == fit.periodicities[t][-1] else -n}\n")
    base = shop.write("base.frcmod", "title\nDIHE\n" + "".join(lines) + "\n")
    summary, genes = solve(shop, fit, restraint=strength, base=base)
    assert summary["restraint"] == strength
    assert summary["base_score"] == pytest.approx(fit.score(centre), abs=1e-9)
    penalty = strength * ((genes - centre) ** 2).sum()
    assert summary["objective"] == pytest.approx(summary["score"] + penalty, abs=1e-9)
    assert summary["objective"] == pytest.approx(restrained_bound(fit, strength, centre), rel=1e-6)
    assert 0 <= summary["objective"] - summary["bound"] < 1e-6 * summary["objective"]


def test_free_phases(shop):
    for seed in range(4):
        fit = random_fit(seed, free_phases=True)
        assert_proves(solve(shop, fit)[0], fit.optimum())


def test_max_amplitude_limits_the_height_of_a_term_with_a_free_phase(shop):
    fit = random_fit(1, most_types=2, free_phases=True)
    summary, genes = solve(shop, fit, max_amplitude=0.5)
    assert np.hypot(*genes.reshape(2, -1)).max() == pytest.approx(0.5, abs=2e-8)
    inside = 0.5 / np.sqrt(2)
    assert fit.optimum((-0.5, 0.5)) < summary["bound"] < fit.optimum((-inside, inside))
    assert summary["gap"] < 1e-6


@pytest.mark.parametrize("free_phases", [False, True])
@pytest.mark.parametrize("shape", ["plain", "twin angles", "tied"])
def test_max_terms_against_every_subset(shop, shape, free_phases):
    fit = random_fit(11, shape, most_types=2, free_phases=free_phases)
    assert len(fit.terms()) > 3
    for count in (1, 3):
        summary, genes = solve(shop, fit, max_terms=count)
        assert np.count_nonzero(abs(genes.reshape(-1, len(fit.terms()))).sum(axis=0)) <= count
        assert_proves(summary, fit.best_subset(count))


@pytest.mark.parametrize(
    ("name", "count", "optimum"),
    [("mse", 3, 0.48448881), ("mse", 6, 0.30555414), ("tpomet", 3, 1.59534684)],
)
def test_max_terms_where_forward_selection_fails(shop, shared, name, count, optimum):
    training = harness.public_set(shared, name, shop.folder)
    summary = summary_of(shop.make(input=training, max_terms=count))
    assert sum(value != 0 for value in summary["amplitudes"].values()) == count
    assert summary["score"] == pytest.approx(optimum, abs=2e-8)
    assert optimum * (1 - 1e-6) <= summary["bound"] <= optimum


def signed(terms):
    return {abs(n): -height if phase else height for height, phase, n in terms}


def test_a_force_field_s_own_energies_give_it_back(shop, shared):
    folder = shared / "data/torsion/amber"
    out = shop.make(input=folder / "truth.train")
    found, truth = (
        oracle.frcmod_terms(path.read_text())
        for path in (out / "fit.frcmod", folder / "truth.frcmod")
    )
    assert found.keys() == truth.keys()
    for key, terms in truth.items():
        assert signed(found[key]) == pytest.approx(signed(terms), abs=1e-4)


def test_amplitudes_that_nothing_tells_apart_come_out_equal(shop):
    fit = random_fit(2, most_types=2)
    fit.periodicities = [[1, 3], [1, 3]]
    fit.datasets = fit.datasets[:1]
    fit.datasets[0].angles[:, 1] = fit.datasets[0].angles[:, 0]
    _, genes = solve(shop, fit)
    assert genes[:2] == pytest.approx(genes[2:], abs=1e-4)
    assert abs(genes).min() > 0.01


def test_an_offset_to_one_dataset_s_energies_changes_nothing(shop):
    lines, raised = harness.EXAMPLE.read_text().splitlines(), []
    first = next(i for i, line in enumerate(lines) if line.startswith("ser_alpha"))
    for line in lines[first + 1 : first + 73]:
        *angles, qm, mm = line.split()
        raised.append(" ".join([*angles, f"{float(qm) + 1e6:.8f}", mm]))
    before = summary_of(shop.solve("\n".join(lines)))
    after = summary_of(shop.solve("\n".join([*lines[: first + 1], *raised, *lines[first + 73 :]])))
    assert after["problem_hash"] != before["problem_hash"]
    for key in ("score", "bound", "held_out", "amplitudes"):
        assert after[key] == pytest.approx(before[key], abs=1e-7)
    assert after["warnings"] == before["warnings"]


def test_one_wrong_energy_barely_moves_the_fit(shop):
    lines = harness.EXAMPLE.read_text().splitlines()
    *rest, mm = lines[29].split()
    lines[29] = " ".join([*rest, str(float(mm) + 500)])
    out = shop.solve("\n".join(lines))
    on_clean_data = oracle.frcmod_score(harness.EXAMPLE.read_text(), out / "fit.frcmod")
    assert on_clean_data == pytest.approx(SER_VAL, rel=0.005)
    assert any(".train:30" in warning for warning in summary_of(out)["warnings"])


def test_threads_do_not_change_the_file(shop):
    problem = shop.prep(shop.job(restraint="auto", max_terms=5))
    one, three = (shop.produce("ga-solve", problem, "--threads", n) for n in (1, 3))
    assert one.read_bytes() == three.read_bytes()


def test_the_file_is_a_population_of_one_row(shop):
    path = shop.produce("ga-solve", shop.problem, suffix=".pop.gz")
    population = oracle.Population.read(path)
    ((row,),) = population.islands()
    assert row.score == pytest.approx(population.true_score(TRAINING, row), abs=1e-10)
    assert summary_of(shop.make(start=path, generations=0))["ga_score"] == pytest.approx(row.score)
    assert "'start'" in shop.refuse("ga-evolve", shop.problem, "--from", path)
    assert "'start'" in shop.refuse("ga-migrate", shop.problem, path)
    assert "give one" in shop.refuse("ga-report", shop.problem, path, path)
    other = shop.prep(shop.job(restraint=1))
    assert "another problem" in shop.refuse("ga-report", other, path)


def test_the_pipeline_writes_the_better_result(shop):
    out = shop.make()
    summary = summary_of(out)
    assert summary["result_from"] == "solver"
    assert summary["ga_score"] > summary["score"] == summary["objective"] >= summary["bound"]
    assert summary["gap"] == pytest.approx(1 - summary["bound"] / summary["objective"])
    assert oracle.frcmod_score(TRAINING, out / "fit.frcmod") == pytest.approx(summary["score"])

    alone = summary_of(shop.make(out=out, solve=False))
    assert (alone["result_from"], alone["score"]) == ("population", summary["ga_score"])
    assert alone["bound"] is alone["gap"] is alone["held_out"] is None


def test_a_run_without_a_search_can_take_one_up_later(shop):
    out = shop.make(search=False, shards=2)
    summary = summary_of(out)
    assert (summary["ga_score"], summary["evaluations"]) == (None, 0)
    assert not (out / "pop").exists()
    assert tool("ga-status", out, "--brief").stdout == "finished 2 0\n"
    assert summary_of(shop.make(out=out, shards=2)) == summary_of(shop.make(shards=2))
    assert summary["score"] == summary_of(out)["score"]
    assert "neither" in shop.refuse("ga-prep", shop.job(search=False, solve=False))


def test_it_solves_again_only_when_it_must(shop):
    out = shop.make(held_out=False)
    assert summary_of(out)["held_out"] is None
    before = snapshot(out)
    assert snapshot(shop.make(out=out, held_out=False)) == before
    summary = summary_of(shop.make(out=out))
    assert summary["held_out"] > summary["score"]
    solution = out / "solution.pop.gz"
    solution.write_bytes(solution.read_bytes()[:-20])
    assert summary_of(shop.make(out=out)) == summary


def test_an_edited_solution_proves_nothing(shop):
    out = shop.make()
    solution = out / "solution.pop.gz"
    lines = gzip.decompress(solution.read_bytes()).decode().splitlines()
    lines[-2] = "0\t0" + "\t9" * 8
    solution.write_text("\n".join(lines) + "\n")
    assert "was edited" in tool("ga-run", shop.job(), "-o", out).stderr
    summary = summary_of(out)
    assert (summary["result_from"], summary["bound"]) == ("population", None)


def test_nor_does_one_that_ga_pop_changed(shop):
    solution = shop.make() / "solution.pop.gz"
    changed = shop.produce("ga-pop", "set", solution, "Aa-CT-CT-OH:1=9")
    summary = summary_of(shop.report(changed))
    assert summary["amplitudes"]["Aa-CT-CT-OH:1"] == 9
    assert summary["held_out"] is summary["bound"] is None


def test_a_large_objective_is_still_proven_optimal(shop):
    out = shop.solve(TRAINING.replace("<1", "<10000"))
    assert "Proven optimal" in (out / "report.html").read_text()


@pytest.mark.parametrize("shards", [1, 2])
def test_the_search_stops_at_a_gap(shop, shards):
    job = {"population": 100, "generations": 2000, "shards": shards, "epoch": 10, "restraint": 0.01}
    loose, tight = (summary_of(shop.make(gap=gap, **job)) for gap in (0.05, 1e-4))
    assert loose["generations"] < tight["generations"] < 2000
    assert 1 - loose["bound"] / loose["ga_objective"] <= 0.05
    assert 1 - tight["bound"] / tight["ga_objective"] <= 1.1e-4
    assert loose["problem_hash"] == summary_of(shop.make(restraint=0.01))["problem_hash"]
    assert "no bound" in shop.refuse("ga-evolve", shop.problem, "--job", shop.job(gap=0.1))


@pytest.mark.parametrize("weight", [0, 1e-30])
def test_a_wild_first_conformer_without_weight_costs_no_digits(shop, weight):
    fit = random_fit(3)
    dataset = fit.datasets[0]
    dataset.row_weights = np.r_[0, np.ones(len(dataset.angles) - 1)]
    optimum = fit.optimum()
    dataset.energies[0] = 9e11
    weights = {"set0": [weight, *dataset.row_weights[1:]]}
    assert_proves(solve(shop, fit, weights=weights)[0], optimum)
