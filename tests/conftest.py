import os
from pathlib import Path

import pytest

import harness


@pytest.fixture(scope="session")
def shared():
    """The public data: skipped where it is not configured, a failure where it is wrong."""
    if harness.SHARED is None:
        pytest.skip("GAPIPE_SHARED is not set")
    assert (harness.SHARED / "reference/torsion.py").is_file(), "GAPIPE_SHARED is wrong"
    return harness.SHARED


@pytest.fixture(scope="session")
def amber():
    if not os.environ.get("GAPIPE_AMBER"):
        pytest.skip("GAPIPE_AMBER is not set")
    programs = Path(os.environ["GAPIPE_AMBER"]).resolve() / "bin"
    for name in ("tleap", "sander", "python"):
        assert (programs / name).is_file(), f"GAPIPE_AMBER is wrong: it has no bin/{name}"
    return programs
