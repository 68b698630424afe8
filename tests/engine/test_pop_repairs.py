"""Edits that leave islands with too few or too many rows, made with the shell's own tools."""

import gzip
import math

import pytest

from harness import run
from oracle import Population, philox
from workshop import TRAINING, tool

JOB = {"islands": 3, "seed": 5}


@pytest.fixture
def path(shop):
    return shop.evolve(**JOB)


def through_awk(shop, path, program):
    edited = shop.new(".pop.gz")
    script = 'set -o pipefail; zcat "$1" | awk "$2" | gzip >"$3"'
    run("bash", "-c", script, "bash", path, program, edited)
    return edited


def repaired(shop, edited):
    """With one shard, ga-migrate only reads and writes."""
    output = shop.new(".pop.gz")
    said = tool("ga-migrate", shop.problem, edited, "-o", output).stderr
    population = Population.read(output)
    assert population.header["edited"] is True
    assert population.last == population.checksum_line()
    for island in population.islands():
        expected = sorted(population.true_score(TRAINING, row) for row in island)
        assert [row.score for row in island] == pytest.approx(expected, abs=1e-5)
    return population, said


def starter_gene(seed, generation, island, starter, gene):
    """Box and Muller, from three words."""
    radius, angle, sign, _ = philox([gene, starter, generation, island], seed)
    size = math.sqrt(-2 * math.log(1 - (radius >> 8) / 2**24))
    return (-1 if sign >> 31 else 1) * size * math.cos(math.pi / 2 * (angle >> 8) / 2**24)


def test_a_deleted_island_is_refilled_by_seed_generation_and_island(shop):
    path = shop.evolve("--shard", 1, shards=2, **JOB)
    edited = through_awk(shop, path, "/^#/ || $1 != 1")
    done = tool("ga-pop", "view", edited, "--island", 1, "--problem", shop.problem)
    assert "20 missing rows of island 1 were refilled" in done.stderr
    found = sorted([float(c) for c in row.split()[2:]] for row in done.stdout.splitlines()[1:])
    expected = sorted([starter_gene(5, 10, 4, 40 + r, g) for g in range(8)] for r in range(20))
    assert found == [pytest.approx(genes, abs=1e-4) for genes in expected]


def test_deleted_rows_are_refilled_and_the_rest_stay(shop, path):
    after, said = repaired(shop, through_awk(shop, path, "/^[#i]/ || seen[$1]++ >= 2"))
    assert "6 missing rows of 3 islands" in said
    for old, new in zip(Population.read(path).islands(), after.islands(), strict=True):
        assert len(new) == 20
        assert set(old[2:]) <= set(new)
        assert old[0] not in new


def test_a_file_with_no_rows_is_refilled(shop, path):
    after, _ = repaired(shop, through_awk(shop, path, "/^[#i]/"))
    assert len({row.genes for island in after.islands() for row in island}) == 60


def test_a_run_goes_on_from_the_repaired_rows(shop, path):
    edited = through_awk(shop, path, "/^#/ || $1 != 1")
    whole = shop.produce("ga-migrate", shop.problem, edited)
    runs = [shop.evolve("--from", start, generations=20, **JOB) for start in (edited, whole)]
    assert runs[0].read_bytes() == runs[1].read_bytes()


APPEND = {
    "to plain text": lambda data, rows: gzip.decompress(data) + rows,
    "as a gzip member": lambda data, rows: data + gzip.compress(rows),
    "as text after gzip": lambda data, rows: data + rows,
}


@pytest.mark.parametrize("append", APPEND.values(), ids=APPEND)
def test_an_appended_row_survives_only_if_it_is_good(shop, path, append):
    good = Population.read(shop.evolve(generations=200)).best()
    rows = "1 999 " + " ".join(good.genes) + "\n\n1 0" + " 9" * 8 + "\n"
    after, said = repaired(shop, shop.write("more.pop", append(path.read_bytes(), rows.encode())))
    first, second, third = Population.read(path).islands()
    assert after.islands() == [first, [good, *second[:-1]], third]
    assert "2 surplus rows of island 1 were dropped" in said


@pytest.mark.parametrize("append", APPEND.values(), ids=APPEND)
def test_a_bad_appended_row_is_named(shop, path, append):
    bad = shop.write("bad.pop", append(path.read_bytes(), b"0 0 1 x\n"))
    line = Population.read(path).line_of(61)
    assert f"bad.pop:{line}: column 4" in shop.refuse("ga-migrate", shop.problem, bad)


def test_a_row_moved_to_another_island(shop, path):
    after, said = repaired(shop, through_awk(shop, path, '$1 == "0" && !n++ {$1 = 2} 1'))
    before = Population.read(path).islands()
    assert after.islands()[2] == sorted([before[0][0], *before[2]])[:20]
    assert "1 missing row of island 0" in said
    assert "1 surplus row of island 2" in said


def test_blanks_for_tabs_and_a_false_score(shop, path):
    program = "/^[0-9]/ {$2 = 1; if (!n++) {$2 = 0; $3 = 50}} 1"
    after, _ = repaired(shop, through_awk(shop, path, program))
    before = Population.read(path).islands()
    assert after.islands()[0][:-1] == before[0][1:]
    assert after.islands()[0][-1].genes[0] == "50"


def test_the_mark_of_an_edit_is_kept_without_scoring_again(shop, path):
    marked = shop.produce("ga-migrate", shop.problem, through_awk(shop, path, "/^#/ || $1 != 1"))
    copy = shop.new()
    assert tool("ga-migrate", shop.problem, marked, "-o", copy).stderr == ""
    assert copy.read_bytes() == marked.read_bytes()
