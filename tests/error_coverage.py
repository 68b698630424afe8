"""How often the true amplitudes lie within one and two standard errors, over simulated fits.

Usage: GAPIPE_BUILD=build python3 tests/error_coverage.py
"""

import json
import random
import tempfile
from pathlib import Path

import harness
from support.scans import dataset, declare, heavy, scattered

DRAWS = 100
CASES = [  # conformers, types of four amplitudes, restraint
    (15, 1, "none"),
    (15, 2, "none"),
    (15, 3, "none"),
    (15, 3, "auto"),
    (30, 3, "none"),
    (100, 3, "none"),
    (100, 3, 1),
    (500, 3, "none"),
]


def misses(folder, case, noise, seed):
    """Of one fit, in standard errors."""
    rows, types, restraint = case
    rng = random.Random(f"truth {seed}")
    labels = "abc"[:types]
    truth = [[rng.gauss(0, 1) for _ in range(4)] for _ in labels]
    training, problem, solution = folder / "data.in", folder / "problem.bin", folder / "best.pop.gz"
    training.write_text(
        declare(**dict.fromkeys(labels, "1 2 3 4"))
        + dataset(" ".join(["s", *labels]), scattered(rows, types, seed), truth, noise, seed)
    )
    job = harness.write_job(folder / "job.yaml", {"input": training, "restraint": restraint})
    harness.run(harness.BIN / "ga-prep", job, "-o", problem)
    harness.run(harness.BIN / "ga-solve", problem, "-o", solution)
    harness.run(harness.BIN / "ga-report", problem, solution, "-o", folder / "out")
    summary = json.loads((folder / "out/summary.json").read_text())
    return [
        abs(summary["amplitudes"][gene] - value) / summary["uncertainties"][gene]
        for label, amplitudes in zip(labels, truth, strict=True)
        for n, value in enumerate(amplitudes, 1)
        for gene in [f"X{label}-CT-CT-OH:{n}"]
    ]


def main():
    print("| Conformers | Amplitudes | `restraint` | Normal noise | Heavy tails |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            cells = [case[0], 4 * case[1], case[2]]
            for noise in (0.5, heavy):
                found = [
                    m for seed in range(DRAWS) for m in misses(Path(folder), case, noise, seed)
                ]
                shares = (sum(miss < limit for miss in found) / len(found) for limit in (1, 2))
                cells.append(", ".join(f"{share:.0%}" for share in shares))
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
