"""The energy that the minimiser should descend, in double precision, and its differences.

It is lib/chem/mm's in vacuum, which test_mm_energy.py holds to sander's and which shares no code
with the kernels, plus the terms that are written out here.
"""

import math

import numpy as np

import molecules
import relaxing
from relaxing import numbers

OBC = {"obc1": (0.8, 0, 2.909125), "obc2": (1, 0.8, 4.85)}
CLAMP = 0.999  # sander's, on the cosine of an angle


def solvation(prmtop, solvent, frames):
    """The generalised Born energy of Onufriev, Bashford and Case."""
    radii, screens, charges = (np.array(numbers(prmtop, f)) for f in ("RADII", "SCREEN", "CHARGE"))
    xyz, itself = frames.reshape(len(frames), -1, 3), np.eye(len(radii))
    distances = np.linalg.norm(xyz[:, :, None] - xyz[:, None], axis=-1)
    rho, s, r = (radii - 0.09)[:, None], screens * (radii - 0.09), distances + itself
    low, up = 1 / np.maximum(rho, abs(r - s)), 1 / (r + s)
    shells = low - up + (r - s * s / r) * (up**2 - low**2) / 4 + np.log(up / low) / (2 * r)
    shells += 2 * (1 / rho - low) * (rho < s - r)
    psi = (rho * shells * (rho < r + s) * (1 - itself)).sum(-1) / 2
    alpha, beta, gamma = OBC[solvent]
    born = 1 / (1 / rho.T - np.tanh(alpha * psi - beta * psi**2 + gamma * psi**3) / radii)
    products = born[:, :, None] * born[:, None]
    f = np.sqrt(distances**2 + products * np.exp(-(distances**2) / (4 * products)))
    return -(1 - 1 / 78.5) / 2 * (np.outer(charges, charges) / f).sum((1, 2))


class Angles:
    """Every angle of a topology in each of some frames."""

    def __init__(self, prmtop, frames):
        rows = numbers(prmtop, "ANGLES_INC_HYDROGEN") + numbers(prmtop, "ANGLES_WITHOUT_HYDROGEN")
        rows = np.array(rows, int).reshape(-1, 4)
        self.atoms, kinds = rows[:, :3].T // 3, rows[:, 3] - 1
        xyz = np.reshape(frames, (len(frames), -1, 3))
        self.bonds = u, v = [xyz[:, end] - xyz[:, self.atoms[1]] for end in self.atoms[::2]]
        self.cosines = (u * v).sum(-1) / np.sqrt((u * u).sum(-1) * (v * v).sum(-1))
        self.rests = np.array(numbers(prmtop, "ANGLE_EQUIL_VALUE"))[kinds]
        stiffnesses = np.array(numbers(prmtop, "ANGLE_FORCE_CONSTANT"))[kinds]
        # Past the clamp sander's energy is flat, but its forces keep the slope dE/dcos.
        slopes = -2 * stiffnesses * (math.acos(-CLAMP) - self.rests) / math.sqrt(1 - CLAMP**2)
        self.past_the_clamp = slopes * np.minimum(self.cosines + CLAMP, 0)


def sanders_gradients(prmtop, frames, forces):
    """Past the clamp, sander also puts the clamped cosine into dcos/dx. That leaves a force of
    about 0.1 kcal/mol/A along each bond, which belongs to no energy, and is taken out here."""
    angles = Angles(prmtop, frames)
    gradients = -np.reshape(forces, (len(frames), -1, 3))
    for ends, bonds in zip(angles.atoms[::2], angles.bonds, strict=True):
        stray = (angles.past_the_clamp / (bonds * bonds).sum(-1))[..., None] * bonds
        np.subtract.at(gradients, (slice(None), ends), stray)
        np.add.at(gradients, (slice(None), angles.atoms[1]), stray)
    return gradients.reshape(len(frames), -1)


def force_field(prmtop, solvent, frames):
    vacuum = [energy["tot"] for energy in molecules.probe("energy", prmtop, frames=frames.tolist())]
    extra = solvation(prmtop, solvent, frames) if solvent in OBC else 0
    return vacuum + Angles(prmtop, frames).past_the_clamp.sum(1) + extra


def dihedrals(frames, atoms):
    return np.array([relaxing.dihedral(frame, atoms) for frame in frames.tolist()])


def differences(energy, frames, coordinates=None, step=1e-5):
    """The derivatives of each frame's energy by some of its coordinates, or by all."""
    frames = np.array(frames)
    moves = step * np.eye(frames.shape[1])[coordinates or slice(None)]
    moved = frames[:, None, None] + np.stack([moves, -moves], axis=1)
    energies = energy(moved.reshape(-1, frames.shape[1])).reshape(moved.shape[:3])
    return (energies[..., 0] - energies[..., 1]) / (2 * step)
