import pytest

import harness


@pytest.fixture(scope="session")
def shared():
    """The public data: skipped where it is not configured, a failure where it is wrong."""
    if harness.SHARED is None:
        pytest.skip("GAPIPE_SHARED is not set")
    assert (harness.SHARED / "reference/torsion.py").is_file(), "GAPIPE_SHARED is wrong"
    return harness.SHARED
