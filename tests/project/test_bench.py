"""The benchmark's own logic; its timings are not judged here."""

import sys
from xml.etree import ElementTree

import pytest

import harness
from benchmark.plot import BOTTOM, LEFT, RIGHT, TOP, draw
from benchmark.rig import Rig
from harness import run

BENCH = (sys.executable, "-B", harness.ROOT / "tests/bench.py")


def test_a_section_runs_alone_and_lists_the_misses_that_it_marks():
    table, misses = run(*BENCH, "checkpoints", "--scale=0.1").stdout.split("Targets missed: ")
    assert table.count("\n== ") == 1
    assert "\ndiverse, 1 " in table
    assert int(misses.split()[0]) == table.count("MISS")


def test_only_a_target_that_is_not_met_is_marked_and_listed(tmp_path):
    rig = Rig(tmp_path, devices={}, peers=None, repeats=1, scale=1, plot=None)
    assert rig.verdict("reading", 4, "3 or more", met=True) == "3 or more"
    assert rig.verdict("writing", 2, "3 or more", met=False) == "MISS 3 or more"
    assert rig.misses == ["writing: 2, not 3 or more"]


def test_an_unknown_section_is_refused():
    assert "choose from" in run(*BENCH, "speed", status=2).stderr


def test_the_plot_is_logarithmic_on_both_axes():
    svg = ElementTree.fromstring(draw({"one": [(0.1, 10), (1, 0.01)]}, goal=0.01))
    points = svg.find("{*}polyline").get("points").replace(",", " ").split()
    expected = [LEFT, TOP + (BOTTOM - TOP) / 4, (LEFT + RIGHT) / 2, BOTTOM]
    assert [float(value) for value in points] == pytest.approx(expected, abs=0.1)
