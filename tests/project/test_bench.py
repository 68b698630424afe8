"""The benchmark's own logic; its timings are not judged here."""

import sys
from xml.etree import ElementTree

import pytest

import harness
from benchmark.plot import BOTTOM, LEFT, RIGHT, TOP, draw
from harness import run

BENCH = (sys.executable, "-B", harness.ROOT / "tests/bench.py")


def test_a_section_runs_alone_and_lists_the_misses_that_it_marks():
    table, misses = run(*BENCH, "checkpoints", "--scale=0.1").stdout.split("Targets missed: ")
    assert table.count("\n== ") == 1
    assert "\ndiverse, 1 " in table
    assert int(misses.split()[0]) == table.count("MISS")


def test_an_unknown_section_is_refused():
    assert "choose from" in run(*BENCH, "speed", status=2).stderr


def test_the_plot_is_logarithmic_on_both_axes():
    svg = ElementTree.fromstring(draw({"one": [(0.1, 10), (1, 0.01)]}, goal=0.01))
    points = svg.find("{*}polyline").get("points").replace(",", " ").split()
    expected = [LEFT, TOP + (BOTTOM - TOP) / 4, (LEFT + RIGHT) / 2, BOTTOM]
    assert [float(value) for value in points] == pytest.approx(expected, abs=0.1)
