"""Training files with known amplitudes, and reviews of amplitudes that a test chooses."""

import math
import random

import harness


def energy(amplitudes, angle):
    """`amplitudes` are by periodicity, from 1."""
    return sum(v * math.cos(math.radians(n * angle)) for n, v in enumerate(amplitudes, 1))


def declare(**periodicities):
    """Label `a` is the type Xa-CT-CT-OH, and so on."""
    return "".join(
        f"-{label} X{label}-CT-CT-OH -{group} {listed}\n"
        for group, (label, listed) in enumerate(periodicities.items())
    )


def dataset(header, conformers, truth, noise=0.1, seed=1):
    """`truth` has each angle's amplitudes. `noise` is a normal's width, or draws from a Random."""
    rng = random.Random(seed)
    lines = [header]
    for angles in conformers:
        error = noise(rng) if callable(noise) else rng.gauss(0, noise)
        lines.append(" ".join(map(repr, [*angles, sum(map(energy, truth, angles)) + error, 0])))
    return "\n".join(lines) + "\n/\n"


def heavy(rng):
    """Student's t with three degrees of freedom, halved."""
    return 0.5 * rng.gauss(0, 1) / math.sqrt(rng.gammavariate(1.5, 2) / 3)


def scattered(rows, columns, seed=0):
    rng = random.Random(f"angles {seed}")
    return [[rng.uniform(-180, 180) for _ in range(columns)] for _ in range(rows)]


def probe(command, problem, genes):
    return harness.run(harness.BUILD / "tests/review_probe", command, problem, *genes).stdout
