"""The minimiser's gradients and ga-relax's energies, against sander and central differences."""

import itertools
import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import molecules
import relaxing
from mm_reference import CLAMP, OBC, Angles, differences, dihedrals, force_field, sanders_gradients
from relaxing import IGB, Molecule, Task, Varied, edited, recorded, shaken, stored

FORCE_FIELDS = ["ser", "phases", "ff19sb", "gaff2", "pentyne", "glycam", "ol3", "wet"]
HOLD_STIFFNESS = 1e4


def assert_gradient(found, expected, tolerance=1e-3):
    """In kcal/mol/A. Single precision also leaves an error in proportion to the largest force."""
    assert np.abs(np.subtract(found, expected)).max() < tolerance + 1e-5 * np.abs(expected).max()


def evaluate(molecule, poses, amplitudes=()):
    results = relaxing.probe([Task(molecule, list(pose), amplitudes, 1) for pose in poses])
    assert [result["passes"] for result in results] == [1] * len(poses)
    return results


def assert_like_differences(molecule, frames):
    def energy(many):
        return force_field(molecule.prmtop, molecule.solvent, many)

    results = evaluate(molecule, frames)
    for result, expected in zip(results, differences(energy, frames), strict=True):
        assert_gradient(result["gradient"], expected)
    # The minimiser's energy lacks the constant terms.
    exact = energy(np.array(frames))
    offsets = [result["energy"] for result in results] - exact
    assert np.ptp(offsets) < 1e-3 + 1e-5 * np.abs(exact).max()


def assert_like_sander(molecule, frames, sander):
    gradients = sanders_gradients(molecule.prmtop, frames, sander["forces"])
    for result, expected in zip(evaluate(molecule, frames), gradients, strict=True):
        assert_gradient(result["gradient"], expected)


# --- Force fields and solvents


@pytest.mark.parametrize("solvent", IGB)
@pytest.mark.parametrize("name", FORCE_FIELDS)
def test_central_differences(name, solvent):
    assert_like_differences(Molecule(stored(name), solvent), recorded(name)["frames"][1:])


@pytest.mark.parametrize("solvent", IGB)
@pytest.mark.parametrize("name", relaxing.RECIPES)
def test_recorded_forces(name, solvent):
    record = recorded(name)
    assert_like_sander(Molecule(stored(name), solvent), record["frames"], record[solvent])


@pytest.mark.parametrize(
    ("name", "solvent"), list(zip(FORCE_FIELDS, itertools.cycle(IGB), strict=False))
)
def test_fresh_forces(amber, tmp_path, name, solvent):
    prmtop = molecules.tleap(amber, tmp_path, name, relaxing.RECIPES[name])
    start = molecules.distorted_frames(prmtop, 1)[0]
    frames = [shaken(start, 0.01 * seed, seed) for seed in range(25)]
    sander = relaxing.sander(amber, prmtop, frames, solvent)
    assert_like_sander(Molecule(prmtop, solvent), frames, sander)


@pytest.mark.parametrize("name", ["gaff2", "pentyne"])
def test_the_frames_lie_on_both_sides_of_the_clamp(name):
    angles = Angles(stored(name), recorded(name)["frames"][1:])
    inside, outside = angles.cosines[:, angles.rests > 3]
    assert inside.max() < -CLAMP < outside.min()


@pytest.mark.parametrize("solvent", OBC)
def test_spheres_that_lie_within_others(tmp_path, solvent):
    """Usual radii never come to this. OpenMM agrees here; sander does not."""
    prmtop = edited("ser", tmp_path, RADII=[0.6, 3.5, 1.2], SCREEN=[0.85, 0.95])
    assert_like_differences(Molecule(prmtop, solvent), recorded("ser")["frames"])


# --- Correction maps


def round_the_map(folder, angles):
    """A topology with no contacts to drown the map, frames at each phi and psi of its PHE, and the
    five atoms of those angles."""
    prmtop = edited("ff19sb", folder, CHARGE=[0], LENNARD_JONES_ACOEF=[0], LENNARD_JONES_BCOEF=[0])
    atoms = [(atom[4], atom[0]) for atom in molecules.probe("show", prmtop)["atoms"]]
    chain = [atoms.index(atom) for atom in [(1, "C"), (2, "N"), (2, "CA"), (2, "C"), (3, "N")]]
    start = np.reshape(relaxing.start("ff19sb"), (-1, 3))
    frames = []
    for phi, psi in itertools.product(angles, repeat=2):
        xyz = start.copy()
        for four, degrees in ((chain[:4], phi), (chain[1:], psi)):
            axis, pivot = xyz[four[2]] - xyz[four[1]], xyz[four[2]].copy()
            turn = math.radians(degrees) - relaxing.dihedral(xyz.ravel(), four)
            rotation = Rotation.from_rotvec(turn * axis / np.linalg.norm(axis))
            xyz[four[2] :] = pivot + rotation.apply(xyz[four[2] :] - pivot)
        frames.append(xyz.astype(np.float32).ravel().tolist())
    return prmtop, frames, chain


ON_GRID_LINES = (-180, -179.99, -75, 0, 37, 120, 179.99)


@pytest.mark.parametrize("angles", [range(-176, 180, 15), ON_GRID_LINES], ids=["cells", "lines"])
def test_differences_all_round_the_map(tmp_path, angles):
    prmtop, frames, chain = round_the_map(tmp_path, angles)
    coordinates = [3 * atom + k for atom in chain[::4] for k in range(3)]
    expected = differences(lambda many: force_field(prmtop, "none", many), frames, coordinates)
    results = evaluate(Molecule(prmtop), frames)
    assert_gradient([np.take(result["gradient"], coordinates) for result in results], expected)


def test_sanders_forces_all_round_the_map(amber, tmp_path):
    prmtop, frames, _ = round_the_map(tmp_path, ON_GRID_LINES)
    assert_like_sander(Molecule(prmtop), frames, relaxing.sander(amber, prmtop, frames, "none"))


# --- Holds and amplitudes


@pytest.mark.parametrize("degrees", [0, 0.05, -3, 100, 179])
def test_holds(degrees):
    """Of two propers that share atoms and an improper, each that far from its target."""
    held = ((4, 6, 8, 20), (6, 8, 10, 12), (8, 22, 20, 21))
    prmtop, frame = stored("val"), recorded("val")["frames"][1]
    targets = [relaxing.dihedral(frame, atoms) + math.radians(degrees) for atoms in held]

    def holding(many):
        misses = [dihedrals(many, atoms) - to for atoms, to in zip(held, targets, strict=True)]
        return HOLD_STIFFNESS * (1 - np.cos(misses)).sum(0)

    pose = frame + [f(target) for target in targets for f in (math.cos, math.sin)]
    (found,) = evaluate(Molecule(prmtop, held=held), [pose])
    (free,) = evaluate(Molecule(prmtop), [frame])
    assert found["energy"] == pytest.approx(free["energy"], abs=1e-4)
    assert found["holding"] == pytest.approx(holding(np.array([frame]))[0], rel=1e-5, abs=1e-5)
    (expected,) = differences(
        lambda many: force_field(prmtop, "none", many) + holding(many), [frame]
    )
    assert_gradient(found["gradient"], expected, 1e-2)  # the spring magnifies an angle's rounding


@pytest.mark.parametrize("amplitudes", [(0, 0, 0), (0.75, -1.5, 0.25)])
def test_varied_amplitudes(amplitudes):
    """They replace a term, add one, or are constant. Other propers of the type keep theirs."""
    prmtop, frame = stored("ser"), recorded("ser")["frames"][2]
    varied = (
        Varied((6, 8, 10, 13), 3, 0, 0, 0.5),
        Varied((6, 8, 10, 13), 6, 1, 1, 0),
        Varied((14, 13, 10, 11), 3, 0, 1, -0.25),  # backwards, and of the type of 12,10,13,14
        Varied((5, 4, 6, 8), 2, 1, 2, 0),
        Varied((4, 6, 8, 9), 1, 0, -1, 2),  # it has no terms
    )
    propers = {tuple(p["atoms"]): p["terms"] for p in molecules.probe("show", prmtop)["propers"]}

    def energy(many):
        total = force_field(prmtop, "none", many)
        for atoms, n, sine, amplitude, base in varied:
            wave = np.sin if sine else np.cos
            terms = propers[atoms if atoms in propers else atoms[::-1]]
            old = sum(height * wave(np.radians(phase)) for m, height, phase in terms if m == n)
            new = base + (amplitudes[amplitude] if amplitude >= 0 else 0)
            total += (new - old) * wave(n * dihedrals(many, atoms))
        return total

    (found,) = evaluate(Molecule(prmtop, varied=varied), [frame], amplitudes)
    assert_gradient(found["gradient"], differences(energy, [frame])[0])


# --- The energies that ga-relax reports


def start_energies(prmtop, frames, solvent):
    relaxed = relaxing.relax(prmtop, frames, "--solvent", solvent, status=None)
    return relaxed.column("start_energy")


@pytest.mark.parametrize("solvent", IGB)
@pytest.mark.parametrize("name", [*FORCE_FIELDS, "sodium", "chlorine", "helix102"])
def test_reported_energies_are_sanders(name, solvent):
    found = start_energies(stored(name), recorded(name)["frames"], solvent)
    assert found == pytest.approx(recorded(name)[solvent]["energies"], abs=1e-4)


@pytest.mark.parametrize("solvent", OBC)
def test_reported_energies_with_spheres_within_others(tmp_path, solvent):
    prmtop = edited("ser", tmp_path, RADII=[0.6, 3.5, 1.2], SCREEN=[0.85, 0.95])
    frames = recorded("ser")["frames"]
    expected = force_field(prmtop, solvent, np.array(frames))
    assert start_energies(prmtop, frames, solvent) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kind", ["qm", "relaxed"])
@pytest.mark.parametrize("backbone", ["alpha", "beta"])
def test_phosphoserine_in_solvent(shared, backbone, kind):
    """sander itself misses these energies by up to 5.2e-4 on the stored coordinates."""
    folder = shared / "data/residues/sep"
    expected = np.loadtxt(folder / f"{backbone}.{kind}.mm")
    found = start_energies(folder / "sep.prmtop", folder / f"{backbone}.{kind}.xyz", "obc2")
    assert found == pytest.approx(expected, abs=6e-4)


@pytest.mark.parametrize("solvent", OBC)
def test_phosphoserine_against_sander(amber, shared, solvent):
    prmtop = shared / "data/residues/sep/sep.prmtop"
    files = sorted(prmtop.parent.glob("*.xyz"))
    frames = [frame for path in files for frame in relaxing.frames_of(path.read_text())]
    assert len(frames) == 120
    expected = relaxing.sander(amber, prmtop, frames, solvent)["energies"]
    assert start_energies(prmtop, frames, solvent) == pytest.approx(expected, abs=1e-5)
