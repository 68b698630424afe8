"""What the report says of scans: their plots, their molecules and their warnings."""

import itertools
import math
import random
import re

import numpy as np
import pytest

import harness
import molecules
import prmtop_text
import turning
from pages import Plot, conformers_of, facts_of, number, page_of
from scans import dataset, declare
from turning import CHI1, CHI2, circle
from workshop import summary_of, tool

PRMTOP, SCAN = (turning.SCANS / f"free_cf3.{kind}.gz" for kind in ("prmtop", "xyz"))


def run_job(shop, fit, dataset, **settings):
    job = {"fit": fit, "datasets": [{"name": "scan", **dataset}], "search": False, **settings}
    return shop.produce("ga-run", harness.write_job(shop.new(".yaml"), job))


def run_serine(shop, dihedrals, rows, energies, topology=molecules.SER):
    frames = shop.write("s.mdcrd", turning.mdcrd(turning.serine().frames(dihedrals, rows)))
    column = shop.write("s.txt", "".join(f"{energy}\n" for energy in energies))
    files = {"topology": topology, "coordinates": frames, "energies": column}
    dataset = {key: str(path) for key, path in files.items()} | {"unit": "kcal/mol"}
    return run_job(shop, [{"bond": "9-11"}], dataset, keep_base=False, restraint=1)


def test_a_relaxed_scan(shop):
    files = {"topology": str(PRMTOP), "coordinates": str(SCAN)}
    out = run_job(shop, [{"bond": "O1-C2", "scope": "bond"}], files)
    page, rows = page_of(out), conformers_of(out)
    (entry,) = summary_of(out)["datasets"]
    assert [entry[key] for key in ("frames", "solvent", "relaxed")] == ["optimised", "none", True]
    assert entry["held"] == entry["angles"]
    for row, frame in zip(rows, turning.read_xyz(SCAN), strict=True):
        miss = float(row["angle1"]) - turning.dihedral(frame, entry["angles"][0])
        assert math.remainder(miss, 360) == pytest.approx(0, abs=1e-4)

    _, figure = page.part("scans").all("figure")
    plot = Plot(figure)
    for kind, line in zip(["before", "after"], figure.rows()[2:], strict=True):
        energies = [float(row[f"mm_{kind}"]) for row in rows]
        for row, energy in zip(rows, energies, strict=True):
            point = (float(row["angle1"]), energy)
            assert any(plot.shows([vertex], [point]) for vertex in plot.lines(kind)[0])
        rmsds = [float(row[f"rmsd_{kind}"]) for row in rows]
        assert entry[f"rmsd_{kind}"] == pytest.approx(np.mean(rmsds), abs=1e-6)
        assert line[1] == f"{np.ptp(energies):.2f}"
        assert line[4] == f"{np.mean(rmsds):.2f} ({max(rmsds):.2f})"
    assert "MM relaxed, in vacuum" in figure.text
    assert not re.search("Proven |cross-validation", page.text)
    assert facts_of(page)["Restraint"].startswith("0.001 ")
    assert page.part("use").all("pre")[0].text.startswith("ga-apply ")


@pytest.mark.parametrize(
    ("angles", "minima"),
    [(circle(15), [180, -60, 60]), (range(120, 241, 10), [180]), (range(-30, 31, 5), [-30])],
    ids=["whole", "across 180", "a slope"],
)
def test_barriers_and_minima(shop, angles, minima):
    def energy(x):
        return math.cos(math.radians(3 * x)) + 0.3 * math.cos(math.radians(x - 1))

    energies = [*map(energy, angles)]
    _, figure = (
        page_of(run_serine(shop, [CHI1], list(angles), energies)).part("scans").all("figure")
    )
    _, barrier, listed, _ = figure.rows()[1]
    assert barrier == f"{np.ptp(energies):.2f}"
    assert [number(word) for word in listed.replace("°", "").split(", ")] == minima
    plot = Plot(figure)
    expected = [(x, y - min(energies)) for x, y in zip(angles, energies, strict=True)]
    assert plot.shows(plot.dots("qm")[: len(expected)], expected)


def test_two_angles_make_maps(shop):
    grid = [*itertools.product(circle(45), circle(60))]
    energies = [9.5 * (point != (45, -120)) for point in grid]
    out = run_serine(shop, [CHI1, CHI2], grid, energies)
    angles = summary_of(out)["datasets"][0]["angles"]
    lowest = [{CHI1: 45, CHI2: -120}[tuple(atoms)] for atoms in angles]
    maps = page_of(out).part("scans").all("figure", "map")
    assert [figure.rows()[1][0] for figure in maps] == ["QM", "Base", "Fit"]
    assert [number(word) for word in maps[0].rows()[1][2].replace("°", "").split(", ")] == lowest
    low, high = (maps[0].all("path", level)[0].attributes["d"] for level in ("l0", "l9"))
    assert high.count("M") == len(grid) - 1
    left, bottom, right, top, _ = map(float, re.findall(r"\d+", low))
    assert Plot(maps[0]).point((left + right) / 2, (top + bottom) / 2) == pytest.approx(
        lowest, abs=2
    )


def test_a_training_file_is_plotted_where_it_is_one_scan(shop):
    turns = [[x, x + 120, 60] for x in range(0, 360, 15)]
    strays = [[x, 7 * x % 360, 60] for x in range(0, 360, 15)]
    text = "".join(
        dataset(f"{name} a a a", rows, [[1]] * 3)
        for name, rows in [("one", turns), ("two", strays)]
    )
    (figure,) = page_of(shop.solve(declare(a="1") + text)).part("scans").all("figure")
    assert figure.all("figcaption")[0].text.startswith("one")


def test_the_molecule_is_named_and_drawn(shop):
    names = prmtop_text.fields(prmtop_text.SER_TEXT, "ATOM_NAME")
    names[10] = "<b>"
    topology = shop.write(
        "m.prmtop", prmtop_text.with_fields(prmtop_text.SER_TEXT, "ATOM_NAME", names)
    )
    page = page_of(run_serine(shop, [CHI1], circle(30), np.cos(np.radians(circle(30))), topology))
    figure = page.part("scans").all("figure")[0]
    assert "C₆H₁₂N₂O₃ (ACE-SER-NME, neutral)" in figure.text
    assert sorted(label.text for label in figure.all("text", "atom")) == ["<b>", "CA"]
    assert len(figure.all("path", "fitted")) == 1
    strokes = [path.attributes["d"].count("M") for path in figure.all("path")]
    assert sorted(strokes) == [1] * 9 + [2] * 2  # the mark, eight single bonds and two carbonyls


def ligand(shared, name, **more):
    folder = shared / "data/ligands" / name
    bond = "-".join((folder / "dihedral.txt").read_text().split(",")[1:3])
    fit = [{"bond": bond, "scope": "bond", "periodicities": [1, 2, 3, 4, 5, 6]}]
    return fit, {
        "topology": str(folder / "lig.prmtop"),
        "coordinates": str(folder / "scan.xyz"),
        **more,
    }


@pytest.mark.parametrize("name", ["tn040", "tn075", "tn205", "tn385"])
def test_poor_old_terms_are_not_blamed_on_the_data(shop, shared, name):
    summary = summary_of(run_job(shop, *ligand(shared, name)))
    assert (summary["warnings"], summary["verdict"]) == ([], "improved")


@pytest.mark.parametrize("fault", ["units", "do not correlate"])
def test_a_scan_with_wrong_energies_is_still_caught(shop, shared, fault):
    energies = [float(row["qm"]) for row in conformers_of(run_job(shop, *ligand(shared, "tn310")))]
    wrong = (
        [4.184 * x for x in energies] if fault == "units" else random.Random(1).sample(energies, 24)
    )
    column = shop.write("e.txt", "".join(f"{energy}\n" for energy in wrong))
    fit, dataset = ligand(shared, "tn310", energies=str(column), unit="kcal/mol")
    job = harness.write_job(shop.new(".yaml"), {"fit": fit, "datasets": [dataset]})
    assert fault in tool("ga-prep", job, "-o", shop.new()).stderr


def test_a_conformer_that_strays_is_not_to_be_left_out(shop, shared):
    (warning,) = summary_of(run_job(shop, *ligand(shared, "tn255")))["warnings"]
    assert "another minimum" in warning
    assert "exclude" not in warning


def test_terms_that_bend_the_molecule_are_doubtful(shop, shared):
    case = shared / "cases/relaxed/relaxed-worse-ester"
    files = {"topology": str(case / "m.prmtop"), "coordinates": str(case / "scan.xyz")}
    fixed, relaxed = (
        summary_of(run_job(shop, [{"bond": "2-4"}], files, relax=x)) for x in (False, True)
    )
    assert fixed["verdict"] == "doubtful"
    assert re.search("out of shape.*`relax: true`", fixed["warnings"][0])
    assert fixed["datasets"][0]["held"] == []
    assert "out of shape" not in str(relaxed["warnings"])
