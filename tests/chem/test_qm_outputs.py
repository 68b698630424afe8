"""Reading the outputs of ORCA, Gaussian, Psi4 and xtb."""

import pytest

from conformer_files import (
    HARTREE,
    PEROXIDE,
    geometry,
    mdcrd,
    read,
    refusal,
    write,
    xyz_rows,
)
from qm_outputs import BAD, GOOD, ORCA_JOB, XTB_ATOMS, orca, orca_point, xtb


@pytest.fixture
def file(tmp_path):
    return lambda contents, name="job": write(tmp_path / name, contents)


@pytest.mark.parametrize("kind", GOOD)
def test_final_energies_come_with_their_geometries(file, kind):
    text, results = GOOD[kind]
    found = read("conformers", [file(text)])
    assert [point["kcal"] for point in found] == pytest.approx(
        [e * HARTREE for _, e in results], rel=1e-12
    )
    for point, (frame, _) in zip(found, results, strict=True):
        assert point["xyz"] == pytest.approx(geometry(frame), abs=1e-6)
        assert point["elements"] == list(PEROXIDE)


@pytest.mark.parametrize("kind", BAD)
def test_failed_and_unclear_jobs_are_refused(file, kind):
    text, cause = BAD[kind]
    assert cause in refusal("energies", e=[file(text)])


@pytest.mark.parametrize(
    "kind", ["orca relaxed scan", "gaussian relaxed scan", "psi4 relaxed scan", "xtb optimisation"]
)
class TestEachProgram:
    def test_a_job_cut_at_any_line_is_refused(self, file, kind):
        lines = GOOD[kind][0].removesuffix("TOTAL RUN TIME: 0 days\n").splitlines(keepends=True)
        for count in range(2, len(lines)):
            assert "cut off" in refusal("energies", e=[file("".join(lines[:count]))]), count

    def test_other_molecules_are_refused(self, file, kind):
        path = file(GOOD[kind][0])
        assert "atom 3 is O, but the topology's atom 3 is N" in refusal(
            "frames", [path], atoms=(1, 8, 7, 1)
        )
        assert "found 4 atoms, but the topology has 3" in refusal("frames", [path], atoms=(6, 8, 8))

    def test_the_unit_is_hartree(self, file, kind):
        path = file(GOOD[kind][0])
        assert read("energies", e=[path], unit="Eh") == read("energies", e=[path])
        assert "in hartree, but `unit` is eV" in refusal("energies", e=[path], unit="eV")


def test_a_turned_copy_is_one_point_but_a_mirror_image_is_another(file):
    def job(signs):
        xyz = [value * signs[i % 3] for i, value in enumerate(geometry())]
        return orca_point(0, -150).replace(xyz_rows(geometry()), xyz_rows(xyz))

    step = "  TRAJECTORY STEP   1\n"
    assert len(read("frames", [file(orca(job((1, 1, 1)), ORCA_JOB, job((-1, -1, 1))))])) == 1
    assert len(read("frames", [file(orca(job((1, 1, 1)), step, job((1, 1, -1))))])) == 2


def test_places_name_the_lines_that_were_read(file):
    text = GOOD["gaussian mp2"][0]
    (point,) = read("conformers", [file(text)])
    lines = dict(enumerate(text.splitlines(), 1))
    assert "orientation" in lines[int(point["place"].removeprefix("job:"))]
    assert "EUMP2" in lines[int(point["energy_place"].removeprefix("job:"))]


def test_a_job_gives_energies_for_other_coordinates(file):
    frames = file(mdcrd([geometry(2), geometry(3)]), "frames")
    jobs = [file(orca(orca_point(0, -150)), "a"), file(xtb(XTB_ATOMS), "b")]
    first, second = read("conformers", [frames], jobs)
    assert (first["xyz"], first["energy_xyz"]) == (geometry(2), geometry(0))
    assert (second["energy_xyz"], second["kcal"]) == ([], pytest.approx(-9 * HARTREE))


def test_an_xtb_single_point_has_atoms_but_no_geometry(file):
    path = file(xtb(XTB_ATOMS))
    assert "prints no geometry" in refusal("frames", [path])
    assert "atom 2 is O" in refusal("energies", e=[path], atoms=(1, 1, 8, 8))
