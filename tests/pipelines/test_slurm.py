"""ga-slurm on a real, one-node Slurm. Set GAPIPE_SLURM=1 to run these, as root."""

import os
import re
import socket
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pytest

from awkward import ALL_AT_ONCE, Layout
from harness import BIN, BUILD, checkpoints, run
from workshop import SMALL_JOB, results_of, tool

pytestmark = pytest.mark.skipif(
    os.environ.get("GAPIPE_SLURM") != "1", reason="GAPIPE_SLURM is not 1"
)

SHORT = {"shards": 3, "epoch": 10, "generations": 30}
# Epochs that last long enough to be interrupted.
SLOW = {"shards": 3, "population": 2000, "epoch": 5000, "generations": 15000}
ENDLESS = {"shards": 2, "population": 2000, "epoch": 10**6, "generations": 10**6}


def free_ports() -> int:
    """The first of two free ports in a row on loopback."""
    while True:
        with socket.socket() as first, socket.socket() as second:
            first.bind(("127.0.0.1", 0))
            port = first.getsockname()[1]
            try:
                second.bind(("127.0.0.1", port + 1))
            except (OSError, OverflowError):
                continue
            return port


@pytest.fixture(scope="module")
def cluster(request):
    """Slurm's state directory. Its path must be short, which pytest's are not."""
    assert os.environ.get("GAPIPE_SHARED"), "GAPIPE_SLURM needs GAPIPE_SHARED, for slurm-up.sh"
    script = request.getfixturevalue("shared") / "slurm-up.sh"
    with tempfile.TemporaryDirectory(prefix="slurm") as state, pytest.MonkeyPatch.context() as env:
        for name in [name for name in os.environ if name.startswith(("SLURM_", "SBATCH_"))]:
            env.delenv(name)
        env.setenv("SLURM_CONF", f"{state}/slurm.conf")
        env.setenv("SLURM_UP_PORT", str(free_ports()))
        try:
            run("bash", script, state)
            yield Path(state)
        finally:
            run("bash", script, state, "stop")


@pytest.fixture(autouse=True)
def empty_queue(cluster, no_gpu):
    yield
    run("scancel", "--partition=test")
    drain()


def wait_for(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 120
    while True:
        jobs = queued()
        if condition():
            return
        assert jobs and time.monotonic() < deadline, f"waited in vain for {what}:\n{jobs}"
        time.sleep(0.05)


def queued() -> str:
    return run("squeue", "--noheader").stdout


def drain() -> None:
    wait_for(lambda: not queued(), "an empty queue")


def states(job: str) -> set[str]:
    return set(run("squeue", "-h", "--states=all", "--format=%T", "-j", job).stdout.split())


def submit(job: Path, out: Path, *flags: str) -> list[str]:
    return tool("ga-slurm", job, "-o", out, *flags).stdout.split()


def logs(out: Path) -> str:
    return "".join(path.read_text() for path in sorted(out.glob("slurm/*.log")))


def assert_local_result(shop, out: Path, settings: dict) -> None:
    assert (out / "summary.json").exists(), logs(out)
    local = shop.make("-j3", "THREADS=1", **settings)
    assert checkpoints(out) == checkpoints(local)
    assert results_of(out) == results_of(local)


def is_searching(out: Path) -> bool:
    """Whether a ga-evolve of this run has used a tenth of a second, and so is past its start."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            fields = (process / "stat").read_text().split()
            if fields[1] == "(ga-evolve)" and (process / "cwd").resolve() == out:
                return int(fields[13]) > os.sysconf("SC_CLK_TCK") / 10
        except (OSError, IndexError):
            continue
    return False


def test_a_chain_cancelled_midway_and_resubmitted_gives_the_local_result(shop):
    job, out = shop.job(**SLOW), shop.folder / "a b %j 100% $HOME 'q' \"d\""
    first = submit(job, out, "-t", "10", "-p", "test")
    assert len(first) == 4
    assert "still in the queue" in tool("ga-slurm", job, "-o", out, status=1).stderr
    assert "PENDING" in tool("ga-slurm", "status", out).stdout
    wait_for(lambda: states(first[0]) == {"COMPLETED"} and is_searching(out), "the second epoch")
    tool("ga-slurm", "cancel", out)
    assert queued() == ""
    assert 3 <= len(checkpoints(out)) < 9
    assert (out / f"slurm/shard-{first[0]}_2.log").exists()
    done = {path: path.stat().st_mtime_ns for path in out.glob("pop/*.pop.gz")}

    assert len(submit(job, out)) < 4
    drain()
    assert {path: path.stat().st_mtime_ns for path in done} == done
    assert len(checkpoints(out)) == 9
    assert_local_result(shop, out, SLOW)


def test_a_failed_shard_leaves_nothing_pending(shop):
    out = shop.folder / "back\\slash %j"
    first, *later = submit(shop.job(**SHORT), out, "--device", "gpu")
    drain()
    assert states(first) == {"FAILED"}
    assert [states(job) for job in later] == [{"CANCELLED"}] * 3
    assert "no usable GPU" in logs(out)
    assert "Submit again" in tool("ga-slurm", "status", out).stdout


def test_closing_jobs_submit_more_until_the_run_stalls(shop):
    stall = {"generations": 100, "tolerance": 0.05}
    settings = {"shards": 2, "epoch": 30, "generations": None, "stall": stall}
    out = shop.new()
    submit(shop.job(**settings), out, "--ahead", "2")
    drain()
    assert len(list(out.glob("slurm/close-*.log"))) > 1, logs(out)
    assert_local_result(shop, out, settings)


@pytest.mark.parametrize("flag", ["--single", "--ahead=1"])
def test_the_warning_signal_saves_the_epoch(shop, flag):
    out = shop.new()
    job = submit(shop.job(**ENDLESS), out, flag)[0]
    wait_for(lambda: is_searching(out), "the search to start")
    run("scancel", "--batch", "--signal=USR1", job)
    drain()
    assert re.search(r"ExitCode=75:0", run("scontrol", "show", "job", job).stdout), logs(out)
    assert list(out.glob("partial/*.pop.gz")), logs(out)


def test_the_single_script_can_be_submitted_directly(shop):
    script, out = BUILD / "share/gapipe/slurm/single.sbatch", shop.new()
    arguments = ["--bin", BIN, shop.job(**SHORT), "-o", out.name, "-j", 2]
    run("sbatch", "-c", 2, script, *arguments, cwd=shop.folder)
    drain()
    assert_local_result(shop, out, SHORT)


def test_a_problem_in_batches(shop):
    shop.write("reads.txt", "AAAA 1\nCCCC 2\nAAAC 3\n")
    out = shop.new()
    submit(shop.write("cluster.yaml", "problem: cluster\ninput: reads.txt\n"), out)
    drain()
    assert (out / "clusters.tsv").read_text() == "line\tcount\n2\t2\n3\t4\n", logs(out)


@pytest.mark.parametrize("name", [ALL_AT_ONCE, ALL_AT_ONCE.replace("\\", "")], ids=["all", "most"])
def test_every_directory_may_have_any_name(shop, name):
    """Slurm reads a log's name in one way if it has a backslash, and in another if not."""
    settings = {"generations": 10, "shards": 2}
    layout = Layout(shop.folder / "odd", name, SMALL_JOB | settings)
    run(layout.prefix / "bin/ga-slurm", f"./{layout.job}", "-o", layout.out, cwd=layout.working)
    drain()
    out = layout.working / layout.out
    assert "the results are in" in logs(out)
    assert results_of(out) == results_of(shop.make(**settings))
    assert layout.strays() == []
