"""Every back end must give the minima in confirmed_relaxations.json.

Record them as test_parity.py describes. The cases are small, because the portable path is slow.
"""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

import harness
import relaxing
from parity import SANITIZERS, confirm, require
from relaxing import VALINE_HOLDS, Molecule, Task, Varied, point, some_frames, stored, with_atom

CONFIRMED = Path(__file__).with_name("confirmed_relaxations.json")

# For ga-relax. Name: the molecule, the solvent, the holds, the frames, and those that fail.
STREAMS = {
    "peroxide": ("peroxide", "none", [(0, 1, 2, 3)], 101, []),
    "valine": ("val", "none", VALINE_HOLDS, 19, []),
    "valine in obc2": ("val", "obc2", VALINE_HOLDS, 3, []),
    "nitrile": ("gaff2", "none", [(1, 0, 12, 14)], 17, []),
    "alkyne in obc1": ("pentyne", "obc1", [], 7, []),
    "correction maps": ("ff19sb", "none", [], 3, []),
    "102 atoms": ("helix102", "none", [], 2, []),
    "failing frames": ("ethane", "obc2", [(2, 0, 1, 5)], 35, [0, 17, 34]),
}


def tasks(name, count, solvent="none", passes=2000, held=(), varied=(), amplitudes=()):
    molecule = Molecule(stored(name), solvent, held, varied)
    poses = [relaxing.pose(frame, held) for frame in some_frames(name, count)]
    return [Task(molecule, pose, amplitudes, passes) for pose in poses]


def overlapping(frame):
    return with_atom(frame, len(frame) // 3 - 1, point(frame, 2))


def mixed():
    """The molecules take turns, and the first task has no energy."""
    kinds = [
        tasks("ser", 3, "obc1", passes=14),
        tasks("sodium", 3, "obc2"),
        tasks("ff19sb", 3, passes=14),
        tasks("chlorine", 3),
        tasks("gaff2", 3, passes=14),
        tasks("wet", 3, passes=14, held=((8, 10, 13, 14),)),
    ]
    first, *rest = (task for turn in zip(*kinds, strict=True) for task in turn)
    return [first._replace(pose=overlapping(first.pose)), *rest]


def amplitude_sets():
    varied = tuple(Varied(VALINE_HOLDS[2], 1 + i // 2, i % 2, i, 0.25) for i in range(4))
    sets = [(i / 8, 1 - i / 4, i % 3 - 1, 0.5) for i in range(21)]
    options = {"held": VALINE_HOLDS[:2], "varied": varied}
    return [task for values in sets for task in tasks("val", 1, amplitudes=values, **options)]


# For the probe. A GPU keeps 102 atoms in shared memory, and spills 525 and all that is with them.
BATCHES = {
    "mixed molecules": mixed,
    "amplitude sets": amplitude_sets,
    "gradients": lambda: [
        task
        for name in ("phases", "ff19sb", "gaff2", "pentyne", "glycam", "ol3")
        for solvent in relaxing.IGB
        for task in tasks(name, 2, solvent, passes=1)
    ],
    "102 atoms in obc2": lambda: tasks("helix102", 2, "obc2", passes=8),
    "525 atoms": lambda: tasks("helix525", 2, passes=8, held=((4, 6, 8, 14),)),
    "525 atoms in obc1": lambda: tasks("helix525", 1, "obc1", passes=2),
    "spilled": lambda: [*tasks("helix525", 1, passes=2), *mixed()[:6]],
}


def output(name, folder, device, threads=1, wrapper=()):
    """`device` is gpu or an instruction set."""
    if name in BATCHES:
        batch = relaxing.batch(BATCHES[name]())
        command = [*wrapper, relaxing.PROBE, device, threads]
        return harness.run(*command, stdin=batch, cwd=harness.ROOT).stdout
    molecule, solvent, held, count, failing = STREAMS[name]
    frames = some_frames(molecule, count)
    frames = [overlapping(frame) if i in failing else frame for i, frame in enumerate(frames)]
    (folder / "in.xyz").write_text(relaxing.xyz_text(stored(molecule), frames))
    flags = ["--device=gpu"] if device == "gpu" else ["--device=cpu", f"--simd={device}"]
    flags += [f"--threads={threads}", f"--solvent={solvent}", *relaxing.hold_flags(held)]
    command = [*wrapper, relaxing.RELAX, stored(molecule), "in.xyz", "--table=table.tsv", *flags]
    text = harness.run(*command, cwd=folder, status=None if failing else 0).stdout
    assert text.count("E = ") == count - len(failing)
    return text + (folder / "table.tsv").read_text()


def digest(*arguments):
    return hashlib.sha256(output(*arguments).encode()).hexdigest()


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("simd", ["portable", "avx2", "avx512"])
@pytest.mark.parametrize("name", STREAMS | BATCHES)
def test_cpu_gives_the_confirmed_minima(name, simd, threads, tmp_path):
    require("--device=cpu", f"--simd={simd}")
    assert digest(name, tmp_path, simd, threads) == json.loads(CONFIRMED.read_text())[name]


@pytest.mark.parametrize("name", STREAMS | BATCHES)
def test_gpu_and_cpu_agree(name, tmp_path):
    require("--device=gpu")
    found = digest(name, tmp_path, "gpu")
    assert found == digest(name, tmp_path, "auto")
    confirm(CONFIRMED, name, found)


@pytest.mark.parametrize(("name", "count"), [("pentyne", 9000), ("helix525", 3)])
def test_the_gpu_agrees_on_more_than_the_portable_path_has_time_for(name, count):
    """More frames than it has warps, so that each takes several; and a whole spilled descent."""
    require("--device=gpu")
    frames = some_frames(name, count)
    gpu, cpu = (relaxing.relax(stored(name), frames, f"--device={d}") for d in ("gpu", "cpu"))
    assert " on gpu " in gpu.log
    same = (gpu.text, gpu.rows) == (cpu.text, cpu.rows)  # too long for pytest to show how not
    assert same


@pytest.mark.parametrize("tool", SANITIZERS)
@pytest.mark.parametrize("name", ["failing frames", "mixed molecules", "amplitude sets", "spilled"])
def test_compute_sanitizer_is_clean(name, tool, tmp_path):
    require("--device=gpu")
    if not shutil.which("compute-sanitizer"):
        pytest.skip("compute-sanitizer is not on PATH")
    log = tmp_path / "sanitizer.log"
    wrapper = ["compute-sanitizer", "--tool", tool, "--log-file", log]
    found = digest(name, tmp_path, "gpu", 1, wrapper)
    assert "SUMMARY: 0 " in log.read_text(), log.read_text()
    assert found == digest(name, tmp_path, "auto")
