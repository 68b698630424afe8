"""Runs a tool under caps on its memory and CPU time, which other load cannot trip."""

import contextlib
import os
import resource
import signal
import subprocess
import zlib
from pathlib import Path

from harness import BIN

# AddressSanitizer reserves terabytes of addresses, and is several times slower.
SANITIZED = os.environ.get("GAPIPE_SANITIZED") == "1"
MIB = 1 << 20


def capped(
    name: str, *arguments: object, mib: int, seconds: int, **options
) -> subprocess.CompletedProcess[str]:
    def set_caps() -> None:
        limit = seconds * (20 if SANITIZED else 1)
        resource.setrlimit(resource.RLIMIT_CPU, (limit, limit + 1))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_DATA, (mib * MIB, mib * MIB))

    options.setdefault("stdin", subprocess.DEVNULL)
    command = [str(word) for word in (BIN / name, *arguments)]
    done = subprocess.run(
        command,
        preexec_fn=set_caps,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
        timeout=600,
        **options,
    )
    assert done.returncode != -signal.SIGXCPU, f"{name} took over {seconds} s of CPU time"
    return done


def refusal(name: str, *arguments: object, mib: int = 768, seconds: int = 1, **options) -> str:
    """The message of a tool that must give up, and not for want of memory."""
    done = capped(name, *arguments, mib=mib, seconds=seconds, **options)
    assert done.returncode == 1, f"exit status {done.returncode}: {done.stderr[-2000:]}"
    assert "out of memory" not in done.stderr
    return done.stderr


def gzip_member(data: bytes) -> bytes:
    packer = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)
    return packer.compress(data) + packer.flush()


def bomb(head: bytes, unit: bytes) -> bytes:
    """A gzip file of `head`, and then `unit` over and over for about 4 GB."""
    return gzip_member(head) + gzip_member(unit * (MIB // len(unit))) * 4000


@contextlib.contextmanager
def endless(folder: Path, head: bytes, unit: bytes):
    """A pipe that gives `head`, and then `unit` for ever."""
    (folder / "head").write_bytes(head)
    (folder / "unit").write_bytes(unit * (4 * MIB // len(unit)))
    script = "cat head; while cat unit; do :; done"
    with subprocess.Popen(
        ["sh", "-c", script], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as writer:
        yield writer.stdout
