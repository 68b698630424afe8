"""ga-relax as a user sees it, and the batches that only its probe can ask for."""

import csv
import gzip
import itertools
import os
import re
import signal
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import conformer_files
import molecules
import relaxing
from caps import SANITIZED
from conformer_files import geometry, mdcrd, netcdf, pdb_atoms, rst7, write, xyz_frame
from harness import run
from mm_reference import differences, dihedrals, sanders_gradients
from prmtop_text import fields, with_field, with_fields, without
from processes import interrupt, signalled
from qm_outputs import GOOD
from relaxing import (
    RELAX,
    VALINE_HOLDS,
    Molecule,
    Task,
    Varied,
    blocks_of,
    edited,
    numbers,
    point,
    relax,
    some_frames,
    start,
    stored,
    text_of,
    with_atom,
    xyz_text,
)
from workshop import snapshot

VAL, SER, PEROXIDE = stored("val"), stored("ser"), stored("peroxide")
VALINE_SCAN = VAL.with_name("val_alpha.mdcrd")
HYDROXYL = (8, 10, 13, 14)  # serine's CA-CB-OG-HG


def valine_frames():
    return np.array(VALINE_SCAN.read_text().partition("\n")[2].split(), float).reshape(24, -1)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def degrees_between(first, second):
    return np.abs((np.degrees(first - second) + 180) % 360 - 180)


def comments_of(text):
    return [block.splitlines()[1] for block in blocks_of(text)]


# --- Minima


def assert_minima(amber, prmtop, frames, solvent, held=()):
    """sander finds the written energy, and no force but that which the holds bear."""
    relaxed = relax(prmtop, frames, "--solvent", solvent, held=held)
    ends = relaxed.frames
    sander = relaxing.sander(amber, prmtop, ends, solvent)
    tolerance = 1e-4 * max(1, len(ends[0]) / 300)  # sander sums a series for distant spheres
    assert relaxed.column("energy") == pytest.approx(sander["energies"], abs=tolerance)
    assert np.less(relaxed.column("energy"), relaxed.column("start_energy")).all()
    gradients = sanders_gradients(prmtop, ends, sander["forces"])
    for end, gradient in zip(ends, gradients, strict=True):
        turns = [differences(lambda many, a=atoms: dihedrals(many, a), [end])[0] for atoms in held]
        borne = np.linalg.qr(np.reshape(turns, (len(held), len(end))).T)[0]
        size = rms(np.reshape(end, (-1, 3)) - np.reshape(end, (-1, 3)).mean(0))
        assert rms(gradient - borne @ (gradient @ borne)) < 1.2 * max(1e-3, 7e-5 * size)


@pytest.mark.parametrize(
    ("name", "solvent", "held"),
    [
        ("val", "none", VALINE_HOLDS),
        ("val", "obc2", VALINE_HOLDS),
        ("ff19sb", "obc1", ()),
        ("gaff2", "none", [(1, 0, 12, 14)]),
        ("pentyne", "none", ()),
        ("glycam", "obc2", ()),
        ("ol3", "obc2", ()),
        ("wet", "none", [HYDROXYL]),
        ("wet", "obc1", ()),
        ("helix102", "obc2", ()),
    ],
)
def test_results_are_minima(amber, name, solvent, held):
    assert_minima(amber, stored(name), some_frames(name, 6), solvent, held)


@pytest.mark.parametrize("solvent", ["none", pytest.param("obc2", marks=pytest.mark.large)])
def test_five_hundred_atoms(amber, solvent):
    assert_minima(amber, stored("helix525"), [start("helix525")], solvent, [(4, 6, 8, 14)])


@pytest.mark.large
def test_the_largest_molecule(amber, tmp_path):
    prmtop = molecules.tleap(amber, tmp_path, "helix", relaxing.helix("ALA " * 96 + "GLY " * 4))
    frames = molecules.distorted_frames(prmtop, 1)[:1]
    assert len(frames[0]) == 3 * 1000
    assert_minima(amber, prmtop, frames, "none")


def test_held_angles_stay_and_the_table_describes_what_is_written():
    starts, relaxed = valine_frames(), relax(VAL, VALINE_SCAN, held=VALINE_HOLDS)
    ends = np.array(relaxed.frames)
    angles = ["angle_5_7_9_21", "angle_7_9_21_23", "angle_7_9_11_13"]
    rest = ["start_energy", "energy", "rmsd", "gradients", "file"]
    assert list(relaxed.rows[0]) == ["frame", "status", *angles, *rest]
    assert relaxed.column("frame") == list(range(1, 25))
    assert {(row["status"], row["file"]) for row in relaxed.rows} == {("relaxed", str(VALINE_SCAN))}
    for atoms, name in zip(VALINE_HOLDS, angles, strict=True):
        found = dihedrals(ends, atoms)
        assert degrees_between(found, dihedrals(starts, atoms)).max() < 0.1
        assert degrees_between(found, np.radians(relaxed.column(name))).max() < 6e-4

    assert comments_of(relaxed.text) == [f"E = {row['energy']} kcal/mol" for row in relaxed.rows]
    for name, frames in (("start_energy", starts), ("energy", ends)):
        expected = [energy["tot"] for energy in molecules.probe("energy", VAL, frames=frames)]
        assert relaxed.column(name) == pytest.approx(expected, abs=6e-7)


@pytest.mark.parametrize("name", ["val", "gaff2", "chlorine", "ol3"])
def test_the_rmsd_is_of_heavy_atoms_after_superposition(name):
    """A flat molecule and a straight one make its root hard to find."""
    frames = some_frames(name, 3)
    relaxed = relax(stored(name), frames)
    heavy = np.array(numbers(stored(name), "ATOMIC_NUMBER")) > 1
    for *pair, found in zip(frames, relaxed.frames, relaxed.column("rmsd"), strict=True):
        a, b = (np.reshape(frame, (-1, 3))[heavy] for frame in pair)
        a, b = a - a.mean(0), b - b.mean(0)
        u, _, v = np.linalg.svd(a.T @ b)
        turned = a @ u @ np.diag([1, 1, np.sign(np.linalg.det(u @ v))]) @ v
        assert found == pytest.approx(np.sqrt(3) * rms(turned - b), abs=1e-4)


def test_a_frame_may_be_anywhere_and_stays_there():
    frame = valine_frames()[0].reshape(-1, 3)
    moved = Rotation.from_rotvec([1, 2, 0.5]).apply(frame) + np.array([-12345, 2e5, 99.5])
    relaxed = relax(VAL, [frame.ravel().tolist(), moved.ravel().tolist()], held=VALINE_HOLDS)
    assert np.ptp(relaxed.column("energy")) < 1e-4
    centre = np.reshape(relaxed.frames[1], (-1, 3)).mean(0)
    assert centre == pytest.approx(moved.mean(0), abs=0.02)


def test_an_eclipsed_methyl_turns_unless_it_is_held():
    atoms, frame = (2, 0, 1, 5), start("ethane")
    assert relaxing.dihedral(frame, atoms) == 0
    free, held = relax(stored("ethane"), [frame]), relax(stored("ethane"), [frame], held=[atoms])
    assert abs(np.degrees(relaxing.dihedral(free.frames[0], atoms))) == pytest.approx(60, abs=0.1)
    assert held.column("angle_3_1_2_6") == pytest.approx([0], abs=0.01)
    assert 2 < held.column("energy")[0] - free.column("energy")[0] < 4


def test_a_flat_amine_bends_unless_its_improper_is_held():
    atoms, frame = (2, 0, 1, 3), start("methylamine")
    assert abs(relaxing.dihedral(frame, atoms)) == np.pi
    for held, least, most in (([], 100, 140), ([atoms], 179.9, 180)):
        (end,) = relax(stored("methylamine"), [frame], held=held).frames
        assert least < abs(np.degrees(relaxing.dihedral(end, atoms))) <= most


@pytest.mark.parametrize("solvent", relaxing.IGB)
def test_one_atom_and_two(solvent):
    ion = relax(stored("sodium"), [[1, 2, 3]], "--solvent", solvent)
    born = -(1 - 1 / 78.5) * 18.2223**2 / 2 / (numbers(stored("sodium"), "RADII")[0] - 0.09)
    assert ion.column("energy") == pytest.approx([born * (solvent != "none")], abs=1e-6)
    assert ion.frames[0] == pytest.approx([1, 2, 3], abs=0.01)

    pair = relax(stored("chlorine"), [start("chlorine")], "--solvent", solvent)
    length = np.linalg.norm(relaxing.bond(pair.frames[0], 0, 1))
    assert [length] == pytest.approx(numbers(stored("chlorine"), "BOND_EQUIL_VALUE"), abs=1e-5)
    assert re.findall(r"^[A-Z][a-z]", pair.text, re.MULTILINE) == ["Cl", "Cl"]


def test_the_ligands_agree_with_openmm(shared):
    """A floppy molecule can fall into another minimum, so a few may differ."""
    folder, misses = shared / "data/ligands", []
    for row in csv.DictReader((folder / "reference.tsv").read_text().splitlines(), delimiter="\t"):
        ligand = folder / row["molecule"]
        hold = (ligand / "dihedral.txt").read_text().strip()
        done = run(
            RELAX, ligand / "lig.prmtop", ligand / "scan.xyz", "--hold", hold, "--device=cpu"
        )
        texts = (done.stdout, (ligand / "scan.xyz").read_text())
        mm, qm = (np.array(re.findall(r"E = (\S+) kcal/mol", text), float) for text in texts)
        pair_error = np.mean([abs(a - b) for a, b in itertools.combinations(mm - qm, 2)])
        misses.append(abs(pair_error - float(row["gaff2"])))
    assert len(misses) == 100
    assert sum(miss <= 0.05 for miss in misses) >= 92


# --- Frames that fail


def beyond(frame, first, middle, share):
    """The place on the line through two atoms, that share of their distance past the second."""
    step = relaxing.bond(frame, first, middle)
    return [x + share * dx for x, dx in zip(point(frame, middle), step, strict=True)]


def assert_failed(relaxed, index, status, frame):
    assert comments_of(relaxed.text)[index] == f"not relaxed by ga-relax: {status}"
    assert relaxed.frames[index] == pytest.approx(frame, abs=1e-8)
    row = relaxed.rows[index]
    assert row["status"] == status
    assert {row[key] for key in row if key.startswith(("angle", "energy", "rmsd"))} == {"NA"}


SPOILT = {
    "on another atom": (lambda f: with_atom(f, 14, point(f, 0)), "clash", "1:H1 and 2:HG clash"),
    "pressed on one": (
        lambda f: with_atom(f, 16, beyond(f, 4, 5, 1.1)),
        "clash",
        "1:O and 2:O clash",
    ),
    "in nanometres": (lambda f: [x / 10 for x in f], "clash", "seems to be in nanometres"),
    "in bohr": (lambda f: [x * 1.8897 for x in f], "broken", "seems to be in bohr"),
    "torn": (lambda f: with_atom(f, 14, beyond(f, 13, 14, 0.4)), "broken", "bond 2:OG-2:HG is 1.3"),
    "in line": (
        lambda f: with_atom(f, 14, beyond(f, 10, 13, 0.7)),
        "straight",
        "2:CB-2:OG-2:HG is nearly straight",
    ),
}


@pytest.mark.parametrize("case", SPOILT)
def test_a_bad_start_is_named_and_spoils_no_other(case):
    spoil, status, cause = SPOILT[case]
    good, bad = some_frames("ser", 3), spoil(start("ser"))
    relaxed = relax(SER, [good[0], bad, *good[1:]], "-q", held=[HYDROXYL], status=1)
    assert_failed(relaxed, 1, status, bad)
    named, closing = relaxed.log.splitlines()
    assert named.startswith("ga-relax: in.xyz:26: frame 2 is not relaxed: ") and cause in named
    assert "1 of 4 frames could not be relaxed" in closing
    blocks = blocks_of(relaxed.text)
    assert [blocks[0], *blocks[2:]] == blocks_of(relax(SER, good, held=[HYDROXYL]).text)


def ions(folder, count, charge):
    text = text_of(stored("sodium"))
    per_atom = "ATOM_NAME ATOMIC_NUMBER MASS ATOM_TYPE_INDEX NUMBER_EXCLUDED_ATOMS AMBER_ATOM_TYPE "
    per_atom += "EXCLUDED_ATOMS_LIST TREE_CHAIN_CLASSIFICATION JOIN_ARRAY IROTAT RADII SCREEN"
    for flag in per_atom.split():
        text = with_fields(text, flag, fields(text, flag) * count)
    text = with_fields(text, "CHARGE", [f"{18.2223 * charge:.8E}"] * count)
    for index in (0, 10):  # the atoms and their exclusions
        text = with_field(text, "POINTERS", index, count)
    return write(folder / "ions.prmtop", text)


def test_ions_that_fly_apart_do_not_converge(tmp_path):
    prmtop, near, far = ions(tmp_path, 2, 10), [0, 0, 0, 4, 0, 0], [0, 0, 0, 9000, 0, 0]
    relaxed = relax(prmtop, [near, far], status=1)
    assert_failed(relaxed, 0, "unconverged", near)
    assert "frame 1 is not relaxed: it did not converge\n" in relaxed.log
    assert relaxed.column("gradients") == [1040, 1]
    assert blocks_of(relaxed.text)[1] == relax(prmtop, [far]).text


@pytest.mark.parametrize(
    ("name", "sections", "held", "status", "cause"),
    [
        ("ser", {"LENNARD_JONES_ACOEF": [0]}, [], "clash", " clash"),
        ("peroxide", {"CHARGE": [150]}, [], "broken", "the bond "),
        ("peroxide", {"ANGLE_EQUIL_VALUE": [3.1]}, [(0, 1, 2, 3)], "straight", "nearly straight"),
    ],
)
def test_a_frame_that_goes_wrong_on_the_way(tmp_path, name, sections, held, status, cause):
    relaxed = relax(edited(name, tmp_path, **sections), [start(name)], held=held, status=1)
    assert comments_of(relaxed.text) == [f"not relaxed by ga-relax: {status}"]
    assert relaxed.frames[0] == pytest.approx(start(name), abs=1e-8)
    assert re.search(f"frame 1 is not relaxed: once minimised, .*{cause}", relaxed.log)


def test_if_no_frame_is_relaxed_no_file_is_written(tmp_path):
    frames = [[x * 2 for x in start("ser")]] * 25
    relaxed = relax(SER, frames, "-q", "-o", tmp_path / "out.xyz", status=1)
    assert relaxed.log.count("is not relaxed") == 20
    assert relaxed.log.endswith("no frame could be relaxed\n")
    assert relaxed.rows == list(tmp_path.iterdir()) == []


def test_the_output_can_be_read_again_unless_a_frame_failed(tmp_path):
    first = relax(VAL, VALINE_SCAN, held=VALINE_HOLDS)
    path = write(tmp_path / "out.xyz", first.text)
    elements = [int(z) for z in numbers(VAL, "ATOMIC_NUMBER")]
    read = conformer_files.read("conformers", [path], atoms=elements)
    assert [frame["kcal"] for frame in read] == first.column("energy")
    again = relax(VAL, path, held=VALINE_HOLDS)
    assert again.column("start_energy") == first.column("energy")

    write(path, relax(VAL, [start("val"), [x * 2 for x in start("val")]], status=1).text)
    assert "out.xyz:32: ga-relax could not relax this frame" in relax(VAL, path, status=1).log


# --- A result depends on its own frame alone


@pytest.mark.parametrize("solvent", ["none", "obc2"])
def test_neighbours_and_order_change_nothing(solvent):
    def blocks(frames):
        return blocks_of(relax(VAL, frames, "--solvent", solvent, held=VALINE_HOLDS[:1]).text)

    frames = valine_frames().tolist()
    together = blocks(frames)
    order = np.random.default_rng(1).integers(0, 24, 70)
    assert blocks([frames[i] for i in order]) == [together[i] for i in order]
    assert blocks(frames[23:]) == together[23:]


@pytest.mark.parametrize("count", [1024, 1025])
def test_batches_and_threads_change_nothing(tmp_path, count):
    """One thread's batch is 512 of these frames."""
    frames = some_frames("peroxide", count)
    frames[511] = frames[512] = [x * 2 for x in frames[0]]
    plain = relax(PEROXIDE, frames, "--threads=3", "--device=auto", status=1)
    packed = relax(PEROXIDE, frames, "--threads=1", "-o", tmp_path / "out.xyz.gz", status=1)
    assert gzip.decompress((tmp_path / "out.xyz.gz").read_bytes()).decode() == plain.text
    assert packed.rows == plain.rows
    assert packed.column("frame") == list(range(1, count + 1))


CHI = tuple(Varied(VALINE_HOLDS[2], n, 0, n - 1, 0.1) for n in (1, 2, 3))


def test_a_mixed_batch_equals_separate_runs():
    kinds = [
        ("val", Molecule(VAL, held=VALINE_HOLDS[:2], varied=CHI), (0, 0, 0)),
        ("val", Molecule(VAL, held=VALINE_HOLDS[:2], varied=CHI), (1, -0.5, 0.25)),
        ("val", Molecule(VAL, "obc1", varied=CHI), (1, -0.5, 0.25)),
        ("ff19sb", Molecule(stored("ff19sb")), ()),
        ("peroxide", Molecule(PEROXIDE), ()),
    ]
    tasks = [
        Task(molecule, relaxing.pose(frame, molecule.held), amplitudes)
        for name, molecule, amplitudes in kinds
        for frame in some_frames(name, 3)
    ]
    alone = [relaxing.probe([task])[0] for task in tasks]
    assert all(result["converged"] for result in alone)
    assert abs(alone[0]["energy"] - alone[3]["energy"]) > 0.1
    assert relaxing.probe(tasks) == alone
    order = np.random.default_rng(1).integers(0, len(tasks), 40)
    assert relaxing.probe([tasks[i] for i in order]) == [alone[i] for i in order]


def test_a_start_without_an_energy_and_one_out_of_passes():
    frame = start("ser")
    good = Task(Molecule(SER), frame)
    overlapping = good._replace(pose=with_atom(frame, 16, point(frame, 5)))
    none, cut, whole = relaxing.probe([overlapping, good._replace(most_passes=5), good])
    assert (none["energy"], none["converged"], none["passes"]) == (None, False, 1)
    assert (cut["converged"], cut["passes"]) == (False, 5)
    assert cut["energy"] > whole["energy"]
    assert [whole] == relaxing.probe([good])


def test_a_warm_start_takes_few_passes():
    def minima(poses, amplitudes):
        molecule = Molecule(VAL, held=VALINE_HOLDS[:2], varied=CHI)
        results = relaxing.probe([Task(molecule, pose, amplitudes) for pose in poses])
        assert all(result["converged"] for result in results)
        return {key: [result[key] for result in results] for key in results[0]}

    starts = [relaxing.pose(frame, VALINE_HOLDS[:2]) for frame in valine_frames().tolist()]
    first = minima(starts, (0, 0, 0))
    assert minima(first["pose"], (0, 0, 0)) == first | {"passes": [1] * 24}
    warm, cold = (minima(poses, (0.3, -0.3, 0.3)) for poses in (first["pose"], starts))
    # A frame near a ridge may come down on either side of it.
    assert np.median(np.abs(np.subtract(warm["energy"], cold["energy"]))) < 1e-4
    assert np.mean(warm["passes"]) < 0.5 * np.mean(cold["passes"])


# --- Inputs


@pytest.fixture
def long_peroxide(tmp_path):
    """Its bonds are as long as those of conformer_files.geometry."""
    return edited("peroxide", tmp_path, BOND_EQUIL_VALUE=[1.45])


TWO = [geometry(0), geometry(1)]
FORMATS = {
    "xyz": ["".join(map(xyz_frame, TWO))],
    "gzip": [gzip.compress("".join(map(xyz_frame, TWO)).encode())],
    "mdcrd": [mdcrd(TWO)],
    "mdcrd with a box": [mdcrd(TWO, (30, 30, 30))],
    "rst7": [rst7(TWO[0]), rst7(TWO[1], velocities=True)],
    "pdb": ["".join(f"MODEL\n{pdb_atoms(frame)}ENDMDL\n" for frame in TWO)],
    "netcdf": [netcdf(TWO)],
    "netcdf restart and xyz": [netcdf(TWO[:1], restart=True), xyz_frame(TWO[1])],
}


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_bytes(long_peroxide, tmp_path, kind):
    paths = [write(tmp_path / f"in{9 + i}", text) for i, text in enumerate(FORMATS[kind])]
    relaxed = relax(long_peroxide, tmp_path / "in*")
    assert relaxed.text == relax(long_peroxide, TWO).text
    assert [row["file"] for row in relaxed.rows] == [str(paths[0]), str(paths[-1])]


@pytest.mark.parametrize(
    "kind", ["orca relaxed scan", "gaussian relaxed scan", "psi4 relaxed scan", "xtb optimisation"]
)
def test_qm_outputs(long_peroxide, tmp_path, kind):
    text, points = GOOD[kind]
    found = relax(long_peroxide, write(tmp_path / "job.out", text), held=[(0, 1, 2, 3)])
    expected = relax(long_peroxide, [geometry(frame) for frame, _ in points], held=[(0, 1, 2, 3)])
    assert np.array(found.frames) == pytest.approx(np.array(expected.frames), abs=1e-3)


@pytest.mark.parametrize(
    "hold",
    [
        "",
        "7,9,11",
        "7,9,11,13,15",
        "7,9,11,13,",
        "7,9,,13",
        "7 9 11 13",
        "7-9-11-13",
        "-7,9,11,13",
        "7,9,11,1.3",
        "N,CA,CB,CG1",
        "7,9,11,4294967309",
    ],
)
def test_a_hold_that_is_not_four_numbers(hold):
    message = relax(VAL, VALINE_SCAN, f"--hold={hold}", status=2).log
    assert f"--hold must be four atom numbers such as 7,9,11,13, not '{hold}'" in message


@pytest.mark.parametrize(
    ("hold", "cause"),
    [
        ("0,1,2,3", "its atoms are numbered from 1 to 28"),
        ("7,9,11,29", "its atoms are numbered from 1 to 28"),
        ("7,9,11,9", "a dihedral needs four different atoms"),
        ("7,11,9,13", "2:N-2:CB-2:CA-2:CG1 are not bonded in a chain"),
        ("6,8,10,12", "are not bonded in a chain; atoms count from 1"),
    ],
)
def test_a_hold_that_is_no_dihedral(hold, cause):
    relaxed = relax(VAL, VALINE_SCAN, "--hold", hold, status=1)
    assert f"val.prmtop: cannot hold {hold}: " in relaxed.log and cause in relaxed.log
    assert relaxed.text == ""


def test_a_hold_may_have_blanks_or_run_backwards():
    plain, spaced, backwards = (
        relax(VAL, VALINE_SCAN, "--hold", hold)
        for hold in ("7,9,11,13", " 7, 9, 11, 13", "13,11,9,7")
    )
    assert spaced.text == plain.text
    assert backwards.column("energy") == pytest.approx(plain.column("energy"), abs=1e-3)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: without(text, "RADII", "SCREEN"), "it has no RADII, which the solvent needs"),
        (lambda text: with_field(text, "RADII", 1, "0.0"), "atom 2, CH3, has the radius 0 "),
    ],
)
def test_only_the_solvent_needs_radii(tmp_path, edit, cause):
    prmtop = write(tmp_path / "bare.prmtop", edit(text_of(VAL)))
    assert cause in relax(prmtop, VALINE_SCAN, "--solvent=obc2", status=1).log
    assert relax(prmtop, VALINE_SCAN).text == relax(VAL, VALINE_SCAN).text


def test_a_thousand_atoms_are_the_limit(tmp_path):
    grid = [30 * x for place in itertools.product(range(10), repeat=3) for x in place]
    assert relax(ions(tmp_path, 1000, 0), [grid]).rows[0]["status"] == "relaxed"
    message = relax(ions(tmp_path, 1001, 0), [[*grid, -30, 0, 0]], status=1).log
    assert "ions.prmtop: it has 1001 atoms, and at most 1000 can be relaxed" in message


def test_a_gpu_that_is_asked_for_must_be_there(no_gpu):
    relaxed = relax(VAL, VALINE_SCAN, "--device=gpu", status=1)
    assert "no usable GPU" in relaxed.log
    assert (relaxed.text, relaxed.rows) == ("", [])


def test_it_reports_on_standard_error_unless_quiet():
    assert re.fullmatch(
        r"ga-relax: relaxed 24 frames in .* on cpu .*\n", relax(VAL, VALINE_SCAN).log
    )
    assert relax(VAL, VALINE_SCAN, "--quiet").log == ""


# --- Outputs


class Job:
    """Two batches of frames, with outputs from an earlier run."""

    def __init__(self, folder):
        self.folder = folder
        self.prmtop = write(folder / "in.prmtop", text_of(PEROXIDE))
        self.frames = write(folder / "in.xyz", xyz_text(PEROXIDE, [start("peroxide")] * 1000))
        self.out, self.table = write(folder / "out.xyz", "old"), write(folder / "out.tsv", "old")
        self.start = [RELAX, "--device=cpu", "--threads=1", self.prmtop]
        self.command = [*self.start, self.frames, "-o", self.out, "--table", self.table]
        self.before = snapshot(folder)

    def assert_nothing_changed(self):
        assert snapshot(self.folder) == self.before


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


@pytest.mark.parametrize("flag", ["-o", "--table"])
@pytest.mark.parametrize(
    ("frames", "output"), [("in.xyz", "in.prmtop"), ("in.xyz", "./in.xyz"), ("i*.xyz", "in.xyz")]
)
def test_an_input_is_never_overwritten(job, flag, frames, output):
    done = run(*job.start, frames, flag, output, cwd=job.folder, status=1)
    assert f"{output}: this is an input" in done.stderr
    job.assert_nothing_changed()


def test_a_bad_frame_late_in_the_input_leaves_the_old_outputs(job):
    done = run(*job.command, job.table.with_name("in.prmtop"), status=1)
    assert "in.prmtop" in done.stderr
    job.assert_nothing_changed()


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ('ulimit -f 300 && exec "$@"', "out.xyz: cannot write: File too large"),
        ('"$@" --table /dev/full', "/dev/full: cannot write: No space left"),
        ('"$@" --table "$0/missing/out.tsv"', "out.tsv: cannot write: No such file"),
    ],
)
def test_a_failed_write_leaves_the_old_outputs(job, script, cause):
    assert cause in run("sh", "-c", script, job.folder, *job.command, status=1).stderr
    job.assert_nothing_changed()


def test_a_closed_pipe_leaves_no_table(job):
    assert run("sh", "-c", '"$@" -o - | head -n 1', "sh", *job.command).stdout == "4\n"
    job.assert_nothing_changed()


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGKILL"])
def test_a_signal_leaves_the_old_outputs(job, name):
    number = signal.Signals[name]
    command = ["env", "--default-signal", *job.command]
    assert interrupt(*command, at="writing a file", count=3, number=number) == -number
    for path in job.folder.glob(".gapipe-*.tmp") if name == "SIGKILL" else []:
        path.unlink()
    job.assert_nothing_changed()


@pytest.mark.parametrize(
    ("setting", "at"),
    [("--ignore-signal=HUP", "writing a file"), ("--default-signal", "renamed *")],
)
def test_a_signal_under_nohup_or_at_the_very_end_stops_nothing(job, setting, at):
    assert interrupt("env", setting, *job.command, at=at, number=signal.SIGHUP) == 0
    assert len(blocks_of(job.out.read_text())) == job.table.read_text().count("\trelaxed") == 1000


@pytest.mark.skipif(SANITIZED, reason="AddressSanitizer keeps freed memory")
def test_memory_does_not_grow_with_the_frames(job):
    def peak_kilobytes(thousands):
        write(job.frames, xyz_text(PEROXIDE, [start("peroxide")]) * 1000 * thousands)
        with signalled(*job.command, at="renaming *", number=signal.SIGSTOP) as process:
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            status = Path(f"/proc/{process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s+(\d+)", status)[1])

    assert peak_kilobytes(100) - peak_kilobytes(2) < 1000  # ten bytes a frame
