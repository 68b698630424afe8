"""The knapsack walk follows its rule, and reports what its walkers found."""

import collections
import math
from fractions import Fraction

import harness
import knapsacks
from knapsacks import Knapsack
from workshop import summary_of

SACK = Knapsack(10, [(2, 3), (3, 4), (5, 9), (7, 11), (12, 50), (0, 1)])


def walk(shop, sack, steps, **job):
    """A run, and the rows of its last checkpoints."""
    out = shop.new()
    path = shop.write(out.name + ".txt", knapsacks.pisinger_text(sack))
    job |= {"algorithm": "walk", "walk": {"steps": steps}, "solve": False}
    harness.make(out, problem="knapsack", input=path, **job)
    rows = []
    for text in list(harness.checkpoints(out).values())[-job.get("shards", 1) :]:
        names, *cells = (line.split() for line in text.decode().splitlines() if line[0] != "#")
        rows += [dict(zip(names, map(int, row), strict=True)) for row in cells]
    return out, rows


def items_in(row):
    return frozenset(int(name[4:]) for name in row if name.startswith("item") and row[name])


def total(sack, items, side):
    return sum(sack.items[j][side] for j in items)


def chances(sack, steps):
    """The exact distribution of a walk's best items and their step, from the rule as worded."""
    everything = frozenset(range(len(sack.items)))
    states = {(frozenset(), frozenset(), 0): Fraction(1)}
    for step in range(1, steps + 1):
        following = collections.defaultdict(Fraction)
        for (inside, best, when), chance in states.items():
            choices = everything - inside if total(sack, inside, 0) < sack.capacity else inside
            for item in choices:
                now = inside ^ {item}
                fits = total(sack, now, 0) <= sack.capacity
                better = fits and total(sack, now, 1) > total(sack, best, 1)
                following[(now, now, step) if better else (now, best, when)] += chance / len(
                    choices
                )
        states = following
    outcomes = collections.defaultdict(Fraction)
    for (_, best, when), chance in states.items():
        outcomes[best, when] += chance
    return outcomes


def test_walkers_follow_the_rule(shop):
    _, rows = walk(shop, SACK, 7, population=30000, generations=1)
    expected = chances(SACK, 7)
    seen = collections.Counter((items_in(row), row["step"]) for row in rows)
    assert set(seen) <= set(expected)
    chi_square = sum((seen[k] - len(rows) * p) ** 2 / (len(rows) * p) for k, p in expected.items())
    assert chi_square < len(expected) + 4 * math.sqrt(2 * len(expected))


def test_the_first_of_equal_finds_is_kept(shop):
    _, rows = walk(shop, Knapsack(9, [(1, 1), (2, 1), (3, 1)]), 20, population=5, generations=3)
    assert {(row["score"], row["repetition"], row["step"]) for row in rows} == {(3, 1, 3)}
    assert [row["walker"] for row in rows] == list(range(5))


def test_the_report_covers_all_walkers_of_all_shards(shop):
    sack = knapsacks.drawn(45, 1000, 100)
    out, rows = walk(shop, sack, 201, population=35, islands=2, shards=3, generations=4)
    assert len({(row["walker"], row["repetition"]) for row in rows}) == len(rows) == 210
    for row in rows:
        assert total(sack, items_in(row), 0) <= sack.capacity
        assert total(sack, items_in(row), 1) == row["score"]
    best = max(rows, key=lambda row: row["score"])
    assert knapsacks.checked_value(out, sack) == best["score"]

    steps = sorted(row["step"] for row in rows)
    low, median, high = steps[10], steps[104], steps[199]  # ranks 11, 105 and 200 of 210
    text = (out / "solution.txt").read_text()
    assert f"# Best step: 5% = {low}, 50% = {median}, 95% = {high}, best = {best['step']}\n" in text
    assert f"# Best rank: {best['walker']}\n" in text
    summary = summary_of(out)
    assert summary["walk"]["step_percentiles"] == {"5": low, "50": median, "95": high}
    assert summary["evaluations"] == 210 * 4 * 201
