"""Runs the PyTorch peer's script for each request on standard input, so that PyTorch starts once.

A request is a line of JSON: the training file, the population and the seconds to run for. The reply
lists the generations, seconds and best score at growing intervals.
"""

import contextlib
import json
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import torch

ENDLESS = 10**9


def run(script: Path, training: str, population: int, seconds: float) -> list[list[float]]:
    """The script counts its generations with range(), from below zero to warm up, and keeps its
    scores in `s`. Lending it another range() times it and ends it, with no change to its text."""
    samples: list[list[float]] = []
    names: dict[str, Any] = {"__name__": "__main__"}

    def generations(first: int) -> Iterator[int]:
        yield from range(first, 0)
        torch.cuda.synchronize()
        start, done = time.perf_counter(), 0
        while not samples or samples[-1][1] < seconds:
            end = done + 1 + done // 6
            yield from range(done, end)
            done = end
            best = float(names["s"].min())  # waits for the GPU
            samples.append([done, time.perf_counter() - start, best])

    def lent_range(*limits: int) -> Iterable[int]:
        return generations(limits[0]) if limits[-1] == ENDLESS else range(*limits)

    names["range"] = lent_range
    sys.argv = [str(script), training, str(population), str(ENDLESS)]
    torch.manual_seed(1)
    with contextlib.redirect_stdout(None):
        exec(compile(script.read_text(), script, "exec"), names)
    names.clear()
    torch.cuda.empty_cache()
    return samples


def main() -> None:
    script = Path(sys.argv[1])
    sys.path.insert(0, str(script.parent))
    for line in sys.stdin:
        print(json.dumps(run(script, *json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
