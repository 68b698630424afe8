"""Files of every format version keep opening. Never regenerate a fixture; add one beside it."""

import gzip
import re
import shutil

import pytest

import harness
import manual
import oracle
from oracle import Population
from problem_file import untagged
from workshop import summary_of, tool

V1 = harness.ROOT / "tests/fixtures/v1"
V2 = harness.ROOT / "tests/fixtures/v2"
V3 = harness.ROOT / "tests/fixtures/v3"
V4 = harness.ROOT / "tests/fixtures/v4"
PROBLEM, CHECKPOINT = V1 / "problem.bin", V1 / "g000000005-s0000.pop.gz"
TRAINING = (V1 / "tiny.train").read_text()


def stored_score():
    population = Population.read(CHECKPOINT)
    return population.true_score(TRAINING, population.best())


def check_resumed(out):
    summary = summary_of(out)
    assert (summary["generations"], summary["evaluations"]) == (10, (2 + 10) * 8 * 2)
    expected = oracle.frcmod_score(TRAINING, out / "fit.frcmod")
    assert summary["score"] == pytest.approx(expected, abs=1e-10)
    assert summary["score"] < stored_score()


def test_they_report_the_right_score(shop):
    summary = summary_of(shop.report(CHECKPOINT, problem=PROBLEM))
    assert summary["generations"] == 5
    assert summary["score"] == pytest.approx(stored_score(), abs=1e-7)


def test_they_resume(shop):
    resumed = shop.produce("ga-evolve", PROBLEM, "--job", V1 / "job.yaml", "--from", CHECKPOINT)
    check_resumed(shop.report(resumed, problem=PROBLEM))


def test_a_run_directory_resumes_from_them(tmp_path):
    (tmp_path / "pop").mkdir()
    shutil.copy(PROBLEM, tmp_path)
    shutil.copy(CHECKPOINT, tmp_path / "pop")
    tool("ga-run", V1 / "job.yaml", "-o", tmp_path)
    assert (tmp_path / "pop" / CHECKPOINT.name).read_bytes() == CHECKPOINT.read_bytes()
    check_resumed(tmp_path)


@pytest.mark.parametrize("folder", [V1, V2], ids=["v1", "v2"])
def test_their_jobs_compile_to_the_same_data_and_hash(shop, folder):
    image = shop.prep(folder / "job.yaml").read_bytes()
    assert untagged(image) == (folder / "problem.bin").read_bytes()


def test_version_4_holds_what_version_3_did():
    assert untagged((V4 / "problem.bin").read_bytes()) == (V3 / "problem.bin").read_bytes()


def test_version_4_opens_with_a_population_of_version_3_s_problem(shop):
    old, new = (shop.report(V3 / "solution.pop.gz", problem=v / "problem.bin") for v in (V3, V4))
    assert (new / "fit.frcmod").read_bytes() == (old / "fit.frcmod").read_bytes()
    assert summary_of(new) == summary_of(old)


def test_version_2_keeps_its_start_rows_and_fixed_gene(shop):
    path = shop.produce("ga-evolve", V2 / "problem.bin", "--job", V2 / "job.yaml")
    population = Population.read(path)
    (rows,) = population.islands()
    assert {row.genes for row in rows} == {("0.5", "-0.25"), ("1.5", "2")}
    terms = oracle.gene_terms([*population.names[2:], "N-CX-2C-OH:1"], [*rows[0].genes, -0.3])
    summary = summary_of(shop.report(path, problem=V2 / "problem.bin"))
    assert summary["score"] == pytest.approx(sum(oracle.dataset_scores(TRAINING, terms)), abs=1e-10)


def test_version_3_keeps_every_part_beside_the_solver_s_file_and_the_sources(shop):
    out = shop.report(V3 / "solution.pop.gz", problem=V3 / "problem.bin")
    stored, afresh = summary_of(out), shop.new()
    tool("ga-run", V3 / "job.yaml", "-o", afresh)
    for key in ("score", "objective", "base_score", "test_score", "amplitudes", "bound"):
        assert stored[key] == pytest.approx(summary_of(afresh)[key], abs=1e-6)
    assert (stored["bound"], stored["held_out"]) == (0.51009079, 0.6600461489275096)
    assert stored["protocols"] == {"alpha": "computed", "beta": "computed"}
    assert "val_alpha.xtb.hartree\t3\t0\tfit" in (out / "conformers.tsv").read_text()
    shop.produce("ga-evolve", V3 / "problem.bin", "--job", V3 / "job.yaml")  # needs the bound


@pytest.mark.parametrize("sealed", [True, False])
def test_old_seals_vouch_for_an_edit_that_the_run_went_on_from(tmp_path, sealed):
    """The fixture is V1's job, run again after an edit of its first checkpoint."""
    out = shutil.copytree(harness.ROOT / "tests/fixtures/run", tmp_path / "out")
    if not sealed:
        shutil.rmtree(out / "seals")
    tool("ga-run", V1 / "job.yaml", "-o", out)
    assert (out / "superseded").exists() != sealed
    assert summary_of(out)["generations"] == 10


# The source that defines each format's versions, and where a file states its own.
FORMATS = {
    "`problem.bin`": ("lib/engine/problem/file.c", 8),
    "`problem.bin.sources`": ("lib/engine/problem/sources.c", 0),
    "Population": ("lib/engine/population/header.c", None),
    "Batch": ("lib/engine/run/batches.c", 8),
    "Seal": ("lib/engine/run/reconcile.c", 0),
}


def version_of(name, offset):
    data = (harness.ROOT / "tests/fixtures" / name).read_bytes()
    if offset is None:
        return int(re.search(rb"# version: (\d+)", gzip.decompress(data))[1])
    return int.from_bytes(data[offset : offset + 4], "little")


@pytest.mark.parametrize("name", FORMATS)
def test_the_manual_names_a_fixture_of_every_version(name):
    source, offset = FORMATS[name]
    defined = re.findall(r"_VERSION = (\d+)", (harness.ROOT / source).read_text())
    page = manual.prose(harness.ROOT / "docs/compatibility.md")
    ((versions, fixtures),) = re.findall(rf"^\| \[?{name}\S* \| (.*) \| (.*) \|$", page, re.M)
    assert versions.split(", ") == defined
    assert [str(version_of(file, offset)) for file in re.findall("`(.*?)`", fixtures)] == defined
