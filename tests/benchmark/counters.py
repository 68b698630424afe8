"""How near each GPU kernel comes to the limits of the chip, by Nsight Compute's counters."""

import csv
import re
import shutil

import harness
from benchmark.kernels import row_name
from benchmark.rig import CNX, SIDE1, SIDE15, Rig, one_dataset, print_row

ROWS = [(CNX, 1), (CNX, 32), (SIDE1, 32), (SIDE15, 8), (one_dataset(50000), 1)]
TIME = "gpu__time_duration.sum"
UNITS = {
    "issue": "sm__issue_active",
    "min/max": "sm__inst_executed_pipe_alu",
    "L1, shared": "l1tex__data_pipe_lsu_wavefronts",
    "L2": "lts__throughput",
}
SHARES = [f"{counter}.avg.pct_of_peak_sustained_elapsed" for counter in UNITS.values()]
KERNELS_PER_GENERATION = 4


def print_counters(rig: Rig) -> None:
    """Each GPU kernel of one generation, and its share of each unit's peak, in percent"""
    if rig.devices.get("GPU") != "gpu" or not shutil.which("ncu"):
        print("This needs a GPU, and ncu on PATH.")
        return
    ncu = ["ncu", "--csv", "--page=raw", "--print-units=base", "--clock-control=none"]
    ncu += ["--cache-control=none", f"--metrics={','.join([TIME, *SHARES])}"]
    ncu += [f"--launch-skip={10 * KERNELS_PER_GENERATION}"]
    ncu += [f"--launch-count={KERNELS_PER_GENERATION}"]
    for shape, islands in ROWS:
        print_row(row_name(rig, shape, islands), "microseconds", *UNITS)
        command = rig.evolve_command(shape, 12, islands=islands)
        output = harness.run(*ncu, *command, "--device=gpu").stdout
        table = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
        for row in list(table)[1:]:  # the first holds the units
            name = re.findall(r"(\w+)[<(]", row["Kernel Name"])[0]
            nanoseconds, *shares = (float(row[key].replace(",", "")) for key in (TIME, *SHARES))
            print_row(f"  {name}", nanoseconds / 1000, *shares)
