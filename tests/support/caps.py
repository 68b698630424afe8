"""Runs a tool under a cap on its memory, and gives it more input than it may read."""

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
    name: str, *arguments: object, mib: int, seconds: int = 600, **options
) -> subprocess.CompletedProcess[str]:
    """`seconds`, of CPU time, only ends a tool that would never stop."""

    def set_caps() -> None:
        limit = seconds * (20 if SANITIZED else 1)
        resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_DATA, (mib * MIB, mib * MIB))

    options.setdefault("stdin", subprocess.DEVNULL)
    command = [str(word) for word in (BIN / name, *arguments)]
    return subprocess.run(
        command,
        preexec_fn=set_caps,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
        timeout=3600,
        **options,
    )


def refusal(name: str, *arguments: object, mib: int = 768, **options) -> str:
    """The message of a tool that must give up, and not for want of memory."""
    done = capped(name, *arguments, mib=mib, **options)
    assert done.returncode == 1, f"exit status {done.returncode}: {done.stderr[-2000:]}"
    assert "out of memory" not in done.stderr
    return done.stderr


def gzip_member(data: bytes) -> bytes:
    packer = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)
    return packer.compress(data) + packer.flush()


def bomb(head: bytes, unit: bytes, mib: int) -> bytes:
    """A gzip file of `head`, and `unit` over and over. A reader that gets through `mib` of that
    meets a broken member, and says that the stream is damaged."""
    member = gzip_member(unit * (MIB // len(unit)))
    return gzip_member(head) + member * mib + b"\x1f\x8b" + b"\xff" * 20


@contextlib.contextmanager
def endless(folder: Path, head: bytes, unit: bytes, mib: int):
    """A pipe that gives `head`, and `unit` over and over. Its reader must stop within `mib`."""
    (folder / "head").write_bytes(head)
    (folder / "unit").write_bytes(unit * (MIB // len(unit)))
    command = ["cat", "head", *["unit"] * (mib + 2)]  # more than a pipe holds is left over
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as writer:
        yield writer.stdout
    assert writer.returncode == -signal.SIGPIPE, f"it read more than {mib} MiB"
