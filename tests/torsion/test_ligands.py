"""A sample of the ligand benchmark: --init, ga-run and ga-apply, judged by OpenMM."""

import csv

import pytest

import bench_ligands


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tn005", "tn195", "tn305", "tn400", "tn500"])
def test_a_default_fit_holds_when_the_molecule_moves(name, shared):
    pytest.importorskip("openmm")
    data = shared / "data/ligands"
    with (data / "reference.tsv").open() as table:
        (published,) = (r for r in csv.DictReader(table, delimiter="\t") if r["molecule"] == name)
    result = bench_ligands.measure(data / name)
    assert result.fitted["pair"] <= float(published["relaxed_fit"]) + 0.1
    assert result.unseen < float(published["gaff2_unseen"])
    assert result.rotors_held < float(published["gaff2_rotors_held"])
    assert result.fitted["rmsd"] <= result.base["rmsd"] + 0.03
    assert bench_ligands.is_true(result)
