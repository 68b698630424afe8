"""ga-slurm's submissions and refusals, with stand-ins for Slurm's commands."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from awkward import ALL_AT_ONCE, Layout
from harness import BIN, ROOT, checkpoints, run
from workshop import SMALL_JOB, results_of, snapshot, tool

CHAIN = {"shards": 3, "epoch": 10, "generations": 30}
AWKWARD = "a b %j 100% $(touch ran) `touch ran` 'q' \"d\";"

# One program under three names. The queue is a JSON file; nothing in it runs by itself.
STAND_IN = """
import json, os, pathlib, sys
command, arguments = pathlib.Path(sys.argv[0]), sys.argv[1:]
file = command.with_name("queue.json")
jobs = json.loads(file.read_text())
names = [word.removeprefix("--name=") for word in arguments if word.startswith("--name=")]
named = [job for job in jobs if names and f"--job-name={names[0]}" in job["words"]]
fault = os.environ.get("FAULT")
if fault == command.name or (command.name == "sbatch" and fault == f"refuse {len(jobs)}"):
    sys.exit(f"{command.name}: error: refused")
if command.name == "sbatch":
    variables = [name for name in os.environ if name.startswith("SBATCH_")]
    jobs.append({"id": str(100 + len(jobs)), "words": arguments, "env": variables, "queued": True})
    if fault != f"no reply {len(jobs) - 1}":
        print(jobs[-1]["id"] + ";cluster")
elif command.name == "squeue":
    sys.stdout.writelines(job["id"] + "\\n" for job in named if job["queued"])
else:
    for job in jobs:
        job["queued"] &= job not in named and job["id"] not in arguments
file.write_text(json.dumps(jobs))
"""


class Queue:
    def __init__(self, folder: Path):
        folder.mkdir()
        self.file = folder / "queue.json"
        self.file.write_text("[]")
        for name in ("sbatch", "squeue", "scancel"):
            (folder / name).write_text(f"#!{sys.executable} -S{STAND_IN}")
            (folder / name).chmod(0o755)

    def jobs(self) -> list[dict]:
        return json.loads(self.file.read_text())

    def waiting(self) -> list[dict]:
        return [job for job in self.jobs() if job["queued"]]

    def run_next(self, *variables: str, status: int = 0) -> str:
        """Runs the first waiting job as Slurm would, and returns its messages."""
        job = self.waiting()[0]
        command = script_of(job["words"])
        last = int(option(job["words"], "--array", "0-0").split("-")[1])
        for task in range(last + 1):
            ids = [f"SLURM_JOB_ID={job['id']}", f"SLURM_ARRAY_TASK_ID={task}"]
            done = run("env", *ids, *variables, "bash", *command, status=status)
        jobs = [other | {"queued": False} if other == job else other for other in self.jobs()]
        self.file.write_text(json.dumps(jobs))
        return done.stderr


def script_of(words: list[str]) -> list[str]:
    return words[next(at for at, word in enumerate(words) if word.endswith(".sbatch")) :]


def options_of(words: list[str]) -> list[str]:
    return words[: -len(script_of(words))]


def option(words: list[str], name: str, default: str | None = None) -> str | None:
    values = [w.split("=", 1)[1] for w in options_of(words) if w.startswith(name + "=")]
    return values[-1] if values else default


def dry_run(*arguments: object) -> list[list[str]]:
    lines = tool("ga-slurm", "--dry-run", *arguments).stdout.splitlines()
    return [shlex.split(line) for line in lines]


@pytest.fixture(autouse=True)
def queue(tmp_path_factory, monkeypatch, no_gpu):
    made = Queue(tmp_path_factory.mktemp("slurm") / "bin")
    monkeypatch.setenv("PATH", f"{made.file.parent}:{os.environ['PATH']}")
    return made


def test_help_and_version():
    assert "Example: ga-slurm " in tool("ga-slurm", "--help").stdout
    version = tool("ga-run", "--version").stdout.replace("ga-run", "ga-slurm")
    assert tool("ga-slurm", "--version").stdout == version


BAD_USAGE = [
    *["", "a", "a -o", "a -o -", "a b -o c", "a -o b --bogus", "status", "cancel a b"],
    *["cancel a --dry-run", "a -o b --device tpu", "a -o b --ahead 0", "a -o b --grace x"],
    *["a -o b --single --ahead 2", "- -o b --single", "a -o b -t 2", "a -o b -t 0:01:30"],
    *["a -o b -- --qos high", "a -o b -- --array=1", "a -o b -- -Jname", "a -o b -- --time=1"],
]


@pytest.mark.parametrize("line", BAD_USAGE)
def test_bad_usage(tmp_path, queue, line):
    done = tool("ga-slurm", *line.split(), status=2, cwd=tmp_path)
    assert "ga-slurm --help" in done.stderr
    assert list(tmp_path.iterdir()) == queue.jobs() == []


@pytest.mark.parametrize("limit", ["3", "2:08", "0:09:00", "0-1", "1-0:0:0", "0", "UNLIMITED"])
def test_time_limits_that_leave_time_to_work(shop, limit):
    assert option(dry_run(shop.job(), "-o", shop.new(), "-t", limit)[0], "--time") == limit


def test_dry_run_prints_the_chain_and_changes_nothing(shop, queue):
    job = shop.job(**CHAIN)
    before = sorted(shop.folder.rglob("*"))
    lines = dry_run(job, "-o", shop.new())
    assert [option(words, "--array") for words in lines] == ["0-2", "0-2", "0-2", None]
    after = [None, "afterok:JOB1", "afterok:JOB2", "afterok:JOB3"]
    assert [option(words, "--dependency") for words in lines] == after
    assert all("--kill-on-invalid-dep=yes" in words for words in lines[1:])
    assert all("--signal=B:USR1@60" in words for words in lines[:-1])
    assert all("--open-mode=append" in words for words in lines)
    assert sorted(shop.folder.rglob("*")) == before
    assert queue.jobs() == []


def test_dry_run_counts_the_epochs_done_and_refuses_changed_settings(shop):
    out = shop.make(**CHAIN)
    before = snapshot(out)
    assert len(dry_run(shop.job(**CHAIN), "-o", out)) == 1
    assert len(dry_run(shop.job(**CHAIN | {"generations": 50}), "-o", out)) == 3
    refused = tool("ga-slurm", "-n", shop.job(**CHAIN, seed=9), "-o", out, status=1)
    assert "seed" in refused.stderr and str(out) in refused.stderr
    assert snapshot(out) == before


@pytest.mark.parametrize(
    ("generations", "flags", "arrays"), [(None, [], 4), (900, [], 20), (900, ["--ahead=25"], 25)]
)
def test_only_some_epochs_of_a_long_run_are_queued(shop, generations, flags, arrays):
    job = shop.job(epoch=10, generations=generations)
    done = tool("ga-slurm", "-n", job, "-o", shop.new(), *flags)
    assert done.stdout.count("--array=") == arrays
    assert "cannot run sbatch" in done.stderr


def test_resources_reach_every_task_and_no_gpu_the_closing_job(shop, queue, monkeypatch):
    monkeypatch.setenv("SBATCH_GPUS_PER_NODE", "1")
    flags = "-p big -Alab -t 1:00:00 -c4 --gres gpu:1 --gpus=1 --device cpu --ahead 1"
    flags += " --close-partition small -- --mem=2G --mem-per-gpu=1G"
    tool("ga-slurm", shop.job(**CHAIN), "-o", shop.new(), *flags.split())
    queue.run_next()
    monkeypatch.delenv("SBATCH_GPUS_PER_NODE")
    queue.run_next()
    common = {"--account=lab", "--time=1:00:00", "--cpus-per-task=4", "--mem=2G"}
    gpu = {"--gres=gpu:1", "--gpus=1", "--mem-per-gpu=1G", "--gpus-per-node=1"}
    jobs = queue.jobs()
    assert len(jobs) == 4
    for array, closing in (jobs[:2], jobs[2:]):
        assert common | gpu | {"--partition=big"} <= set(options_of(array["words"]))
        assert script_of(array["words"])[-1] == "cpu"
        assert (common | gpu) & set(options_of(closing["words"])) == common
        assert option(closing["words"], "--partition") == "small"
        assert "SBATCH_GPUS_PER_NODE" not in closing["env"]


@pytest.mark.parametrize("flag", ["--ahead=2", "--single"])
def test_awkward_paths_give_the_local_result(shop, queue, monkeypatch, flag):
    monkeypatch.chdir(shop.folder)
    job = shop.job(**CHAIN).rename(AWKWARD + ".yaml")
    printed = tool("ga-slurm", job, "-o", AWKWARD, flag, "--dry-run").stdout
    run("bash", "-ec", printed)
    pasted = queue.jobs()
    queue.file.write_text("[]")
    tool("ga-slurm", job, "-o", AWKWARD, flag)
    assert pasted[0] == queue.jobs()[0]
    assert "%%j 100%% " in option(pasted[0]["words"], "--output")
    monkeypatch.chdir(AWKWARD)
    while queue.waiting():
        queue.run_next()
    out, local = shop.folder / AWKWARD, shop.make(**CHAIN)
    assert checkpoints(out) == checkpoints(local)
    assert results_of(out) == results_of(local)
    assert list(shop.folder.rglob("ran")) == []


@pytest.mark.parametrize("flag", ["--ahead=2", "--single"])
def test_every_directory_may_have_any_name(shop, queue, monkeypatch, flag):
    layout = Layout(shop.folder / "odd", ALL_AT_ONCE, SMALL_JOB | CHAIN)
    monkeypatch.chdir(layout.working)
    command = layout.prefix / "bin/ga-slurm"
    run(command, f"./{layout.job}", "-o", layout.out, flag)
    while queue.waiting():
        queue.run_next()
    assert "Nothing is queued." in run(command, "status", f"./{layout.out}").stdout
    assert results_of(layout.working / layout.out) == results_of(shop.make(**CHAIN))
    assert layout.strays() == []


def test_a_bad_job_submits_nothing(shop, queue):
    done = tool("ga-slurm", shop.job(shards=0), "-o", shop.new(), status=1)
    assert "shards" in done.stderr
    assert queue.jobs() == []


def test_a_queued_run_is_refused_until_cancelled_and_its_copy_is_another_run(shop, queue):
    out, copy = shop.new(), shop.new()
    assert tool("ga-slurm", shop.job(), "-o", out).stdout == "100\n101\n"
    before = snapshot(out)
    done = tool("ga-slurm", shop.job(seed=9), "-o", f"{out}/.", status=1)
    assert "jobs 100 101" in done.stderr and "ga-slurm cancel" in done.stderr
    assert snapshot(out) == before
    assert "100\n101\n" in tool("ga-slurm", "status", out).stdout
    shutil.copytree(out, copy)
    tool("ga-slurm", shop.job(), "-o", copy)
    tool("ga-slurm", "cancel", out)
    assert [job["id"] for job in queue.waiting()] == ["102", "103"]
    status = tool("ga-slurm", "status", out).stdout
    assert status.startswith(tool("ga-status", out).stdout) and "Submit again" in status
    tool("ga-slurm", shop.job(), "-o", out)


@pytest.mark.parametrize(("fault", "made"), [("refuse 2", 2), ("no reply 2", 3), ("squeue", 0)])
def test_a_failed_submission_leaves_nothing_queued(shop, queue, monkeypatch, fault, made):
    monkeypatch.setenv("FAULT", fault)
    assert tool("ga-slurm", shop.job(**CHAIN), "-o", shop.new(), status=1).stdout == ""
    assert len(queue.jobs()) == made
    assert queue.waiting() == []


def test_a_closing_job_that_cannot_submit_says_how_to_go_on(shop, queue):
    command = ["ga-slurm", shop.job(**CHAIN), "-o", shop.new(), "--ahead=1"]
    tool(*command)
    queue.run_next()
    assert "again on a login node" in queue.run_next("FAULT=sbatch", status=1)
    tool(*command, "--ahead=9")
    assert [option(job["words"], "--array") for job in queue.waiting()] == ["0-2", "0-2", None]


def test_it_finds_its_files_in_a_checkout(shop):
    scripts = shutil.copytree(ROOT / "pipelines/slurm", shop.folder / "pipelines/slurm")
    command = [scripts / "ga-slurm", "-n", shop.job(), "-o", shop.new()]
    assert "not built" in run(*command, status=1).stderr
    (shop.folder / "build").symlink_to(BIN.parent)
    assert f" {scripts}/shard.sbatch " in run(*command).stdout


def test_a_problem_in_batches_is_one_array_and_the_closing_job(shop, queue):
    shop.write("reads.txt", "AAAA 1\nCCCC 2\nAAAC 3\n")
    job, out = shop.write("cluster.yaml", "problem: cluster\ninput: reads.txt\n"), shop.new()
    tool("ga-slurm", job, "-o", out)
    assert [option(job["words"], "--array") for job in queue.waiting()] == ["0-0", None]
    queue.run_next()
    queue.run_next()
    assert (out / "clusters.tsv").read_text() == "line\tcount\n2\t2\n3\t4\n"
    assert queue.waiting() == []


@pytest.mark.parametrize(("example", "result"), [("spots", "centres.tsv"), ("swarm", "fit.frcmod")])
def test_swarms_give_the_local_result(shop, queue, example, result):
    settings = {"algorithm": "swarm", "solve": False, **CHAIN}
    if example == "spots":
        path = ROOT / "pipelines/examples/spots/patches.txt"
        settings = {"problem": "spots", "input": path, "shards": 2, "batch": 30}
    out = shop.new()
    tool("ga-slurm", shop.job(**settings), "-o", out)
    while queue.waiting():
        queue.run_next()
    assert (out / result).read_text() == (shop.make(**settings) / result).read_text()


@pytest.mark.parametrize("search", [{}, {"algorithm": "walk", "walk": {"steps": 50}}], ids=str)
def test_knapsacks_give_the_local_result(shop, queue, search):
    path = ROOT / "pipelines/examples/knapsack/cargo.txt"
    settings = {"problem": "knapsack", "input": path, "solve": False, **CHAIN, **search}
    out = shop.new()
    tool("ga-slurm", shop.job(**settings), "-o", out)
    while queue.waiting():
        queue.run_next()
    local = shop.make(**settings)
    assert (out / "solution.txt").read_text() == (local / "solution.txt").read_text()
