"""Test molecules, built by tleap and measured by sander, and the probe that shows lib/chem.

To record tests/fixtures/amber again, from the top directory:

    PYTHONPATH=tests python3 -B tests/support/molecules.py AMBER_PREFIX
"""

import gzip
import json
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import harness

FIXTURES = harness.ROOT / "tests/fixtures/amber"
SER = harness.ROOT / "pipelines/examples/torsion/ser.prmtop"
VAL = SER.with_name("val.prmtop")

FF14SB = "source leaprc.protein.ff14SB\n"
SERINE = "m = sequence {ACE SER NME}\n"
RECIPES = {
    "ser": FF14SB + SERINE,
    "val": FF14SB + "m = sequence {ACE VAL NME}\n",
    "phases": FF14SB + "loadamberparams phases.frcmod\n" + SERINE,
    "ff19sb": "source leaprc.protein.ff19SB\nm = sequence {ACE PRO PHE GLY NME}\n",
    # Wildcard torsions and impropers, a nitrile, and rings of three and six. The frcmod is stored
    # because AmberTools 26's `parmchk2 -s gaff2` reads gaff.dat or gaff2.dat by chance.
    "gaff2": "source leaprc.gaff2\nloadamberparams benzamide.frcmod\nm = loadmol2 benzamide.mol2\n",
    "glycam": "source leaprc.GLYCAM_06j-1\nm = sequence {OME 4YB 0LB}\n",
}

# sander's Python interface gives every digit, where its mdout has four decimals.
SANDER = """
import json, sys, numpy, sander
frames = numpy.array(json.load(sys.stdin))
options = sander.gas_input(6)
options.cut = 999
names = "bond angle dihedral cmap vdw_14 elec_14 vdw elec tot".split()
results = []
with sander.setup(sys.argv[1], frames[0], None, options):
    for frame in frames:
        sander.set_positions(frame)
        energy, _ = sander.energy_forces()
        results.append({name: getattr(energy, name) for name in names})
json.dump(results, open("energies.json", "w"))
"""


def frcmod(*lines):
    return "\n".join(["a title", "DIHE", *lines, "", ""])


def tleap(amber, folder, name, recipe):
    """Saves the unit `m` of the recipe as NAME.prmtop and NAME.inpcrd."""
    for source in ("benzamide.mol2", "benzamide.frcmod", "phases.frcmod"):
        (folder / source).write_bytes((FIXTURES / source).read_bytes())
    (folder / "leap.in").write_text(f"{recipe}saveamberparm m {name}.prmtop {name}.inpcrd\nquit\n")
    assert "Errors = 0" in harness.run(amber / "tleap", "-f", "leap.in", cwd=folder).stdout
    return folder / f"{name}.prmtop"


def distorted_frames(prmtop, count):
    """tleap's geometry, then `count` copies with every coordinate moved by up to 0.4 angstroms."""
    lines = prmtop.with_suffix(".inpcrd").read_text().splitlines()[2:]
    start = [float(line[at : at + 12]) for line in lines for at in range(0, len(line), 12)]
    draw = random.Random(1).uniform
    sizes = [0.4 * (i / count) ** 2 for i in range(count + 1)]
    return [[round(x + draw(-size, size), 4) for x in start] for size in sizes]


def sander(amber, prmtop, frames):
    command = [amber / "python", "-B", "-c", SANDER, prmtop.name]
    harness.run(*command, cwd=prmtop.parent, stdin=json.dumps(frames))
    return json.loads(prmtop.with_name("energies.json").read_text())


def stored(name):
    """The path of a recorded topology."""
    return {"ser": SER, "val": VAL}.get(name, FIXTURES / f"{name}.prmtop.gz")


def recorded(name):
    """Frames, and sander's energies of them."""
    rows = [json.loads(line) for line in (FIXTURES / f"{name}.jsonl").read_text().splitlines()]
    return [row["xyz"] for row in rows], [row["sander"] for row in rows]


def run_probe(arguments, frames):
    command = [harness.BUILD / "tests/prmtop_probe", *arguments]
    raw = b"".join(struct.pack(f"{len(frame)}d", *frame) for frame in frames)
    return subprocess.run(command, input=raw, capture_output=True, check=False)


def probe(*arguments, frames=()):
    done = run_probe(arguments, frames)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*arguments, frames=()):
    done = run_probe(arguments, frames)
    assert done.returncode == 1, done.stderr
    return done.stderr.decode(errors="replace")


def record(amber):
    for name, recipe in RECIPES.items():
        with tempfile.TemporaryDirectory() as folder:
            prmtop = tleap(amber, Path(folder), name, recipe)
            if stored(name).parent == FIXTURES:
                stored(name).write_bytes(gzip.compress(prmtop.read_bytes(), mtime=0))
            frames = distorted_frames(prmtop, 3)
            energies = sander(amber, prmtop, frames)
        rows = [{"sander": e, "xyz": xyz} for e, xyz in zip(energies, frames, strict=True)]
        (FIXTURES / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve() / "bin")
