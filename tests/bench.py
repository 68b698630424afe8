#!/usr/bin/env python3
"""Prints gapipe's figures on torsions, each beside its target and its peers.

With GAPIPE_SHARED set, it uses the public sets and runs the peers: the same GA in PyTorch, and
plain score kernels for GPU and CPU. Without it, it uses synthetic sets of the same shapes. The GPU
targets are for an H100. A figure that misses its target is marked, and is no failure.
"""

import argparse
import sys
import tempfile
import time
import traceback
from pathlib import Path

from benchmark import counters, growth, kernels, pipeline, race, relaxation
from benchmark.peers import Peers
from benchmark.rig import Rig, find_gpu

# In this order, the peers are ready by the time that they are wanted.
SECTIONS = {
    "sweep": kernels.print_sweep,
    "gpu": kernels.print_gpu_rates,
    "shapes": kernels.print_shapes,
    "counters": counters.print_counters,
    "race": race.print_race,
    "auto": pipeline.print_auto,
    "cpu": kernels.print_cpu_rates,
    "relax": relaxation.print_relaxation,
    "relaxed": relaxation.print_relaxed_search,
    "checkpoints": pipeline.print_checkpoint_rates,
    "idle": pipeline.print_idle_make,
    "growth": growth.print_growth,
    "objectives": kernels.print_objectives,
    "solver": pipeline.print_solver_times,
    "fits": pipeline.print_whole_fits,
}


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(
        f"  {name:12} {(section.__doc__ or '').splitlines()[0]}"
        for name, section in SECTIONS.items()
    )
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"sections:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="default: all")
    parser.add_argument("--plot", type=Path, metavar="SVG", help="where to draw the race")
    parser.add_argument("--no-peers", action="store_true", help="time gapipe alone")
    parser.add_argument("--no-cpu", action="store_true", help="only GPU rows in sections with both")
    parser.add_argument("--repeats", type=int, default=1, help="take the median of this many runs")
    parser.add_argument("--scale", type=float, default=1, help="multiply the runs' generations")
    parser.add_argument(
        "--rehearse", action="store_true", help="run the GPU's rows on the CPU, to test this script"
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.sections if name not in SECTIONS]:
        parser.error(f"no section is named {unknown[0]}; choose from {', '.join(SECTIONS)}")
    if arguments.repeats < 1 or not arguments.scale > 0:
        parser.error("--repeats and --scale must be above 0")
    if arguments.plot and arguments.sections and "race" not in arguments.sections:
        parser.error("--plot needs the section race")
    return arguments


def run_section(name: str, rig: Rig) -> bool:
    """A failure is shown, and does not cost the sections after it."""
    print(f"\n== {name}: {(SECTIONS[name].__doc__ or '').splitlines()[0]}")
    start = time.perf_counter()
    try:
        SECTIONS[name](rig)
    except Exception:
        traceback.print_exc()
        return False
    print(f"({time.perf_counter() - start:.0f} s)")
    return True


def main() -> int:
    arguments = parse_arguments()
    names = arguments.sections or list(SECTIONS)
    gpu = "cpu" if arguments.rehearse else find_gpu()
    with tempfile.TemporaryDirectory() as folder, Peers(Path(folder)) as peers:
        devices = ({"GPU": gpu} if gpu else {}) | ({} if arguments.no_cpu else {"CPU": "cpu"})
        if not arguments.no_peers:
            peers.start(
                lane_sort="cpu" in names,
                warp_sort=bool(gpu) and "gpu" in names,
                torch=bool(gpu) and not {"gpu", "shapes", "race"}.isdisjoint(names),
                relax=set(devices) if {"relax", "relaxed"} & set(names) else set(),
            )
        rig = Rig(Path(folder), devices, peers, arguments.repeats, arguments.scale, arguments.plot)
        print(rig.describe())
        failed = [name for name in names if not run_section(name, rig)]
    print(f"\nTargets missed: {len(rig.misses)}", *rig.misses, sep="\n  ")
    if failed:
        print(f"Sections that failed: {', '.join(failed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
