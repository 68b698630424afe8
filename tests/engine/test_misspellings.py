"""A misspelt key, value, flag or command gets the nearest right one."""

import re

import pytest
import yaml

from harness import BIN, ROOT, run
from workshop import tool

POP_COMMANDS = ["info", "view", "check", "diff", "edit", "set", "merge", "import"]
COMMANDS = [
    *([path.name] for path in sorted(BIN.glob("ga-*")) if path.name not in ("ga-pop", "ga-gena")),
    *(["ga-pop", command] for command in POP_COMMANDS),
]


def slip(word: str) -> str:
    """The word with its second letter doubled."""
    return word[:2] + word[1:]


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_every_flag_in_a_help_text_is_suggested(tmp_path, command):
    lines = re.findall(r"^ +-.*?(?=\S  |$)\S?", tool(*command, "--help").stdout, re.MULTILINE)
    flags = set(re.findall(r"(?<= )--([a-z][a-z-]+)", "\n".join(lines)))
    assert "output" in flags or command == ["ga-pop", "edit"]
    for flag in flags:
        done = tool(*command, f"--{slip(flag)}=1", status=2, cwd=tmp_path)
        assert f"did you mean '--{flag}'?" in done.stderr


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("ga-run a -o b -device cpu", "--device"),
        ("ga-run a -o b --max_time 5", "--max-time"),
        ("ga-run a -o b --shrad 1", "--shard"),
        ("ga-run a -o b --device gup", "gpu"),
        ("ga-run a -o b --stage reprot", "report"),
        ("ga-evolve a --simd avx-512", "avx512"),
        ("ga-pop veiw a", "view"),
        ("ga-pop dift a b", "diff"),
        ("ga-slurm stauts a", "status"),
        ("ga-slurm cancle a", "cancel"),
        ("ga-slurm a -o b --device GPU", "gpu"),
        ("ga-slurm a -o b --dryrun", "--dry-run"),
        ("ga-gena --devcie gpu", "--device"),
        ("ga-gena --thread=2", "--threads"),
    ],
)
def test_slips_on_the_command_line(tmp_path, line, meant):
    assert f"did you mean '{meant}'?" in tool(*line.split(), status=2, cwd=tmp_path).stderr


@pytest.mark.parametrize(
    "line", ["ga-run --colour", "ga-run a --device", "ga-run -z", "ga-pop x", "ga-slurm --colour"]
)
def test_nothing_far_fetched_is_suggested(tmp_path, line):
    assert "did you mean" not in tool(*line.split(), status=2, cwd=tmp_path).stderr


def test_every_setting_is_suggested(shop):
    tool("ga-prep", shop.job(keep=2, target=0), "--run", shop.folder / "out")
    settings = yaml.safe_load((shop.folder / "out/run-settings.yaml").read_text())
    assert len(settings) > 10
    for key, value in settings.items():
        assert f"did you mean '{key}'?" in shop.refuse("ga-prep", shop.job(**{slip(key): value}))
        for inner in value if isinstance(value, dict) else []:
            message = shop.refuse("ga-prep", shop.job(**{key: {slip(inner): 1}}))
            assert f"did you mean '{key}.{inner}'?" in message


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("problem: knapsak", "knapsack"),
        ("algorithm: swram", "swarm"),
        ("solve: flase", "false"),
        ("restraint: aut", "auto"),
        ("migration: {topology: rnig}", "ring"),
        ("genetic: {crossover: one_point}", "one-point"),
        ("max-amplitude: 3", "max_amplitude"),
        ("pop: 3", "population"),
        ("inptu: a", "input"),
        ("keap: 3", "keep"),  # not gap, which is also within two slips
    ],
)
def test_slips_in_a_job(shop, text, meant):
    message = shop.refuse("ga-prep", shop.write("job.yaml", f"input: small.train\n{text}\n"))
    assert re.search(rf"job\.yaml:2: .*did you mean '{meant}'\?", message)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("hartree", "hartre"), ("coordinates", "coords"), ("periodicities", "periodicites")],
)
def test_slips_in_a_dataset(shop, right, wrong):
    example = ROOT / "pipelines/examples/torsion"
    for path in example.glob("[sv]*"):
        (shop.folder / path.name).symlink_to(path)
    text = re.sub(rf"(?<!\.){right}", wrong, (example / "job.yaml").read_text())
    assert f"did you mean '{right}'?" in shop.refuse("ga-prep", shop.write("job.yaml", text))


def test_a_slip_in_a_knapsack_recipe(shop):
    job = shop.job(problem="knapsack", input=None, generate={"capasity": 5})
    assert "did you mean 'capacity'?" in shop.refuse("ga-prep", job)


@pytest.mark.parametrize(("wrong", "meant"), [("nGens", "nGen"), ("nFG_", "nFg"), ("pMtu", "pMut")])
def test_slips_in_a_parmfile(shop, wrong, meant):
    parmfile = shop.write("parmfile", f"pSize=10\nnGen=1\n{wrong}=1\n")
    done = tool("ga-gena", "-i", shop.training, "-p", parmfile, "--device", "cpu")
    assert re.search(rf"parmfile:3: .*did you mean '{meant}'\?", done.stderr)


def test_a_slip_in_a_variable_of_the_makefile(shop, monkeypatch):
    monkeypatch.delenv("MAKELEVEL", raising=False)
    said = run(*shop.make_command(shop.new(), "-n", "THREAD=1", "SIMD=portable")).stderr
    assert re.search(r"ignored THREAD; .* THREADS ", said)
    assert run(*shop.make_command(shop.new(), "-n", "THREADS=1")).stderr == ""
