"""What lib/chem/scan finds out from frames, against how they are known to have been made."""

import itertools
import json
import subprocess

import numpy as np
import pytest

import harness
import molecules
import turning
from molecules import SER, VAL
from turning import CHI1, CHI2, PHI, PSI, circle, example_frames, read_xyz
from workshop import tool

VAL_CHI1, VAL_BACKBONE = (7, 9, 11, 13), [(5, 7, 9, 21), (7, 9, 21, 23)]


def either_way(dihedrals):
    return {min(tuple(atoms), tuple(atoms)[::-1]) for atoms in dihedrals}


def analyse(prmtop, frames):
    raw = np.float64(len(frames)).tobytes() + np.asarray(frames, float).tobytes()
    command = [harness.BUILD / "tests/scan_probe", prmtop]
    found = json.loads(subprocess.run(command, input=raw, capture_output=True, check=True).stdout)
    return {key: value if key == "kind" else either_way(value) for key, value in found.items()}


def expect(prmtop, frames, kind="optimised", **lists):
    found = analyse(prmtop, frames)
    del found["backbone"]
    wanted = {key: either_way(lists.get(key, [])) for key in ("driven", "restrained", "sampled")}
    assert found == {"kind": kind, **wanted}


def relaxed(folder, prmtop, frames, held):
    (folder / "start.mdcrd").write_text(turning.mdcrd(frames))
    holds = [word for atoms in held for word in ("--hold", ",".join(map(str, atoms)))]
    tool("ga-relax", prmtop, "start.mdcrd", *holds, "--device", "cpu", "-o", "end.xyz", cwd=folder)
    return read_xyz(folder / "end.xyz").round(3)


@pytest.fixture(scope="module")
def serine():
    return turning.serine()


PARTS = {
    "all": slice(None),
    "alternate": slice(None, None, 2),
    "backwards": slice(None, None, -1),
    "a third": slice(8),
    "with gaps": [19, 3, 0, 22, 8, 9, 1, 14, 15, 16, 5, 20, 11, 12, 23, 6],
    "repeated": [*range(24)] * 3,
}


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("name", ["val_alpha", "val_beta"])
def test_a_scan_under_weak_restraints(name, part):
    expect(VAL, example_frames(name)[PARTS[part]], driven=[VAL_CHI1], restrained=VAL_BACKBONE)


@pytest.mark.parametrize("names", [["ser_alpha"], ["ser_beta"], ["ser_alpha", "ser_beta"]], ids=str)
def test_a_sparse_grid_on_one_backbone_or_two(names):
    frames = np.concatenate([example_frames(name) for name in names])
    expect(SER, frames, driven=[CHI1, CHI2], restrained=[PHI, PSI])


@pytest.mark.parametrize("part", [*PARTS.values(), slice(5)], ids=[*PARTS, "five"])
def test_a_free_rotor_only_follows(part):
    frames = read_xyz(turning.SCANS / "free_cf3.xyz.gz")[part]
    expect(turning.SCANS / "free_cf3.prmtop.gz", frames, driven=[(2, 5, 6, 7)])


def test_the_driven_atoms_need_not_be_the_heaviest(serine, tmp_path):
    odd = (10, 9, 11, 12)  # HA-CA-CB-HB2
    frames = relaxed(tmp_path, SER, serine.frames([odd], circle(30, 7)), [odd, PHI, PSI])
    assert analyse(SER, frames)["driven"] == either_way([odd])


def test_a_frozen_neighbour_is_told_from_a_flat_one(tmp_path):
    molecule, aryl, amide = turning.benzamide(), (2, 1, 13, 14), (1, 13, 15, 17)
    starts = molecule.frames([aryl, amide], [(angle, 180) for angle in circle(15)])
    expect(molecule.prmtop, relaxed(tmp_path, molecule.prmtop, starts, [aryl]), driven=[aryl])
    frames = relaxed(tmp_path, molecule.prmtop, starts, [aryl, amide])
    expect(molecule.prmtop, frames, driven=[aryl], restrained=[amide])


@pytest.mark.parametrize("atoms", [(1, 2, 3, 4), (13, 15, 17, 16)], ids=["ring", "improper"])
def test_a_dihedral_that_turns_no_bond(atoms, tmp_path):
    molecule = turning.benzamide()
    angles = round(turning.dihedral(molecule.xyz, atoms)) + np.arange(-20, 21, 5)
    molecule.beyond = lambda *_: [atoms[3] - 1]  # only the last atom is turned
    frames = relaxed(tmp_path, molecule.prmtop, molecule.frames([atoms], angles), [atoms])
    expect(molecule.prmtop, frames, driven=[atoms])


RIGID = {
    "a grid": [*itertools.product(circle(30), circle(60))],
    "three rows": [*itertools.product(circle(15), circle(120, 5))],
    "odd steps": [*itertools.product(circle(360 / 11), circle(360 / 7))],
    "one after the other": [(a, 180) for a in circle(15)] + [(-63, a) for a in circle(20)],
    "in concert": [(a, a) for a in circle(15)],
}


@pytest.mark.parametrize("design", RIGID)
def test_two_rigid_bonds(serine, design):
    found = analyse(SER, serine.frames([CHI1, CHI2], RIGID[design]))
    assert found["kind"] == "rigid"
    assert {atoms[1:3] for atoms in found["driven"]} == {CHI1[1:3], CHI2[1:3]}


@pytest.mark.parametrize(
    "angles",
    [
        circle(1),
        circle(360 / 23),
        np.linspace(0, 100, 8),
        [*circle(15), *circle(15, 4.1)],
        [*circle(15), 7.7],
        [0, 45, 60, 150, 270],
    ],
    ids=["fine", "odd", "odd and short", "two origins", "a stray", "five"],
)
def test_one_rigid_bond(serine, angles):
    expect(SER, serine.frames([CHI2], angles), "rigid", driven=[CHI2])


def test_a_hundred_thousand_frames(serine):
    grid = serine.frames([CHI1, CHI2], [*itertools.product(circle(30), circle(45))])
    expect(SER, np.tile(grid, (1024, 1, 1)), "rigid", driven=[CHI1, CHI2])


@pytest.mark.parametrize("count", [12, 16, 27, 32, 50, 200])
def test_halton_points_are_no_grid(serine, count):
    frames = serine.frames([CHI1, CHI2], turning.halton(count, [2, 3]))
    expect(SER, frames, "rigid", sampled=[CHI1, CHI2])


def test_an_ensemble_of_minima_is_no_scan(serine, tmp_path):
    methyl = (1, 2, 5, 7)
    starts = serine.frames([CHI1, CHI2, methyl], turning.halton(30, [2, 3, 5]))
    found = analyse(SER, relaxed(tmp_path, SER, starts, []))
    bonds = {atoms[1:3] for atoms in found["sampled"]}
    assert (found["kind"], found["driven"]) == ("optimised", set())
    assert CHI1[1:3] in bonds
    assert methyl[1:3] not in bonds


@pytest.mark.parametrize("count", [5, 40])
def test_shaken_frames_are_thermal(serine, count):
    noise = np.random.default_rng(1).normal(0, 0.02, (count, 23, 3))
    expect(SER, serine.xyz + noise, "thermal")


@pytest.mark.parametrize("shake", [1, 2])
def test_frames_from_dynamics_are_thermal(amber, tmp_path, shake):
    prmtop = molecules.tleap(amber, tmp_path, "m", molecules.RECIPES["ser"])
    (tmp_path / "mdin").write_text(
        f"\n&cntrl ntb=0, igb=6, cut=99, ntt=3, gamma_ln=20, temp0=300, ig=1, ntc={shake},\n"
        "nstlim=1000, ntwx=50, ioutfm=0 /\n"
    )
    harness.run(amber / "sander", "-O", "-p", prmtop, "-c", "m.inpcrd", cwd=tmp_path)
    values = (tmp_path / "mdcrd").read_text().split("\n", 1)[1].split()
    found = analyse(prmtop, np.array(values, float).reshape(20, 23, 3))
    assert (found["kind"], found["driven"], found["restrained"]) == ("thermal", set(), set())


@pytest.mark.parametrize("count", [0, 1, 2, 12])
def test_frames_that_never_move_show_nothing(serine, count):
    expect(SER, [serine.xyz] * count, "rigid" if count > 1 else "optimised")


def test_the_backbone_leaves_out_caps_and_prolines_phi():
    assert analyse(SER, [])["backbone"] == {PHI, PSI}
    assert len(analyse(molecules.stored("ff19sb"), [])["backbone"]) == 5  # Pro, Phe and Gly
    assert analyse(molecules.stored("gaff2"), [])["backbone"] == set()


def test_the_public_ligands(shared):
    folders = sorted((shared / "data/ligands").glob("tn*"))
    assert len(folders) == 100
    for folder in folders:
        driven = [int(atom) for atom in (folder / "dihedral.txt").read_text().split(",")]
        frames = read_xyz(folder / "scan.xyz")
        for part in (frames, frames[::2].round(3)):
            expect(folder / "lig.prmtop", part, driven=[driven])


@pytest.mark.parametrize("geometries", ["qm", "relaxed"])
def test_the_public_selenomethionine(shared, geometries):
    folder = shared / "data/residues/mse"
    prmtop = folder / "mse.prmtop"
    names = [name.strip() for name in turning.fields(prmtop.read_text(), "ATOM_NAME")]
    chain = [names.index(name) + 1 for name in ("N", "CA", "CB", "CG", "SE", "CE")]
    chis = [tuple(chain[i : i + 4]) for i in range(3)]
    backbone = analyse(prmtop, [])["backbone"]
    for name in ("alpha", "beta"):
        frames = read_xyz(folder / f"{name}.{geometries}.xyz")
        expect(prmtop, frames, sampled=chis, restrained=backbone)
    for number, chi in enumerate(chis, 1):
        frames = read_xyz(folder / f"scan{number}.{geometries}.xyz")
        expect(prmtop, frames, driven=[chi], restrained=backbone | set(chis) - {chi})
