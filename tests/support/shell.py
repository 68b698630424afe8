"""What a person's shell has and does."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

import pytest


def need(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def completions(set_up: str, tools: Path, folder: Path, lines: Iterable[str]) -> list[list[str]]:
    """Types each line into bash and has it insert every completion. Gives the last word and those
    inserted after it; the last word typed, if nothing was offered."""
    keys = f"{set_up}\n"
    for line in lines:
        # Readline's Escape-* inserts the completions, and Control-A goes to the line's start.
        keys += f"{line}\x1b*\x01echo \n"
    done = subprocess.run(
        ["bash", "--norc", "-i"],
        input=keys,
        env={"PATH": f"{tools}:{os.environ['PATH']}", "HISTFILE": "", "INPUTRC": os.devnull},
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
        start_new_session=True,
    )
    offered = []
    for line, echoed in zip(lines, done.stdout.splitlines(), strict=True):
        words = echoed.split()
        offered.append(sorted(words[line.count(" ") :]) or words[-1:])
    return offered
