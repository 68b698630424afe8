"""The population file: what is written, what may be edited, and what is refused."""

import gzip
import re
import struct
import zlib

import pytest

import harness
from oracle import Population
from workshop import TRAINING, flip_bit, results_of, summary_of, tool

JOB = {"islands": 2, "seed": 5}


@pytest.fixture
def path(shop):
    return shop.evolve(**JOB)


@pytest.fixture
def population(path):
    return Population.read(path)


def refusal(shop, bad):
    """Every reader must refuse the file, and in the same words."""
    messages = {
        shop.refuse(name, shop.problem, *option, bad).removeprefix(name)
        for name, *option in [("ga-report",), ("ga-migrate",), ("ga-evolve", "--from")]
    }
    (message,) = messages
    assert bad.name in message
    return message


def test_header_names_and_checksum(shop, population):
    header = population.header
    assert (header["format"], header["version"]) == ("gapipe-population", 1)
    assert (header["shard"], header["generation"]) == (0, 10)
    assert header["problem_hash"] == shop.problem.read_bytes()[12:16][::-1].hex()
    assert JOB.items() <= header["settings"].items()
    assert not {"generations", "epoch", "input"} & set(header["settings"])
    assert "edited" not in header
    assert str(shop.folder) not in population.body()
    genes = [f"{first}-CT-CT-OH:{n}" for first in ("Aa", "Ab") for n in (1, 2, 3, 4)]
    assert population.names == ["island", "score", *genes]
    assert population.last == population.checksum_line()


def test_a_history_too_large_to_plot_is_refused(shop, population):
    population.head[-1] = "#   - [10, 1.7e308, 1]"
    message = refusal(shop, population.write(shop.new()))
    assert f":{len(population.head)}: expected generation 10 and a score" in message


def test_each_island_is_best_first_with_true_scores(population):
    assert [row[0] for row in population.cells] == ["0"] * 20 + ["1"] * 20
    for island in population.islands():
        scores = [row.score for row in island]
        assert scores == sorted(scores)
        expected = [population.true_score(TRAINING, row) for row in island]
        assert scores == pytest.approx(expected, abs=1e-5)


def test_genes_have_all_the_digits_of_a_float(population):
    for gene in (cell for row in population.cells for cell in row[2:]):
        assert f"{struct.unpack('f', struct.pack('f', float(gene)))[0]:.9g}" == gene


def test_a_file_of_several_gzip_members_is_whole(shop):
    path = shop.evolve(population=8000, generations=0)
    population = Population.read(path)
    assert len(population.cells) == 8000
    assert population.last == population.checksum_line()
    assert shop.produce("ga-migrate", shop.problem, path).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_plain_text_is_read_and_is_no_edit(shop, path, ending):
    plain = shop.write("plain.pop", gzip.decompress(path.read_bytes()).replace(b"\n", ending))
    assert tool("ga-migrate", shop.problem, plain, "-o", shop.folder / "copy").stderr == ""
    assert (shop.folder / "copy").read_bytes() == path.read_bytes()


def test_a_false_score_does_not_win(shop, path, population):
    # First in its island, so that the order is right and only the checksum betrays the edit.
    population.cells[0][1:] = ["0"] + ["9"] * 8
    population.cells[20][1:] = ["0"] + ["-9"] * 8
    edited = population.write(shop.folder / "edited.pop")
    honest = min(island[1] for island in population.islands())
    said = tool("ga-report", shop.problem, edited, "-o", shop.folder / "out").stderr
    assert "edited" in said
    expected = population.true_score(TRAINING, honest)
    assert summary_of(shop.folder / "out")["score"] == pytest.approx(expected, abs=1e-6)
    for again in [
        shop.evolve("--from", edited, **JOB),
        shop.produce("ga-migrate", shop.problem, edited),
    ]:
        rescored = Population.read(again)
        assert rescored.best() == honest
        assert [island[-1].genes[0] for island in rescored.islands()] == ["9", "-9"]


def test_a_better_genome_pasted_in_wins(shop, population):
    good = Population.read(shop.evolve(generations=200)).best()
    population.cells[-1][2:] = good.genes
    out = shop.report(population.write(shop.folder / "edited.pop"))
    expected = population.true_score(TRAINING, good)
    assert expected < population.best().score - 0.01
    assert summary_of(out)["score"] == pytest.approx(expected, abs=1e-6)


def test_far_off_genomes_do_not_wrap_round_into_good_scores(shop, population):
    population.cells[0][2:] = ["256"] * 8
    population.cells[1][2:] = ["256", "-256"] * 4
    edited = population.write(shop.folder / "edited.pop")
    worst = Population.read(shop.produce("ga-migrate", shop.problem, edited)).islands()[0][-2:]
    for row in worst:
        assert row.genes[0] == "256"
        assert row.score == pytest.approx(population.true_score(TRAINING, row), rel=1e-5)


def test_shuffled_rows_and_spoilt_scores_change_no_result(shop, path, population):
    population.cells = [[row[0], "NA", *row[2:]] for row in reversed(population.cells)]
    edited = population.write(shop.folder / "edited.pop")
    assert results_of(shop.report(edited)) == results_of(shop.report(path))


def test_other_numerics_still_open_and_are_rescored(shop, path, population):
    population.head = [re.sub(r"numerics: \d+", "numerics: 999", line) for line in population.head]
    population.cells[0][1] = "0"
    population.last = population.checksum_line()
    other = population.write(shop.folder / "other.pop")
    assert shop.produce("ga-migrate", shop.problem, other).read_bytes() == path.read_bytes()


DAMAGE = {
    "empty": (lambda data: b"", "truncated"),
    "half": (lambda data: data[: len(data) // 2], "truncated"),
    "no gzip trailer": (lambda data: data[:-8], "truncated"),
    "one byte short": (lambda data: data[:-1], "truncated"),
    "no last member": (lambda data: data[: data.rindex(data[:8])], "truncated"),
    "plain, cut between rows": (lambda data: gzip.decompress(data)[:-23], "truncated"),
    "plain, cut in a row": (lambda data: gzip.decompress(data)[:-60], "truncated|columns"),
    "bit in the header": (lambda data: flip_bit(data, 100), "damaged|truncated"),
    "bit in the rows": (lambda data: flip_bit(data, len(data) // 2), "damaged|truncated"),
    "bit in the trailer": (lambda data: flip_bit(data, len(data) - 6), "damaged"),
    "zeros": (lambda data: bytes(len(data)), "NUL"),
}


@pytest.mark.parametrize(("spoil", "cause"), DAMAGE.values(), ids=DAMAGE)
def test_damage_is_refused(shop, path, spoil, cause):
    assert re.search(cause, refusal(shop, shop.write("bad.pop.gz", spoil(path.read_bytes()))))


@pytest.mark.parametrize("gene", ["nan", "inf", "1e30", "-1e39", "0,5", "x"])
def test_a_bad_gene_is_refused_by_line_and_column(shop, population, gene):
    population.cells[7][4] = gene
    message = refusal(shop, population.write(shop.folder / "bad.pop"))
    assert f"bad.pop:{population.line_of(7)}: column 5 (Aa-CT-CT-OH:3) is '{gene}'" in message


EDITS = {
    "cell deleted": (lambda p: p.cells[3].pop(), "found 9"),
    "cell added": (lambda p: p.cells[3].append("1"), "found 11"),
    "unknown island": (lambda p: p.cells.insert(0, ["2", *p.cells[0][1:]]), "column 1"),
    "column moved": (lambda p: p.names.append(p.names.pop(2)), "column 3"),
    "header stripped": (lambda p: p.head.clear(), "ga-pop import"),
    "last line stripped": (lambda p: setattr(p, "last", ""), "ga-pop import"),
    "newer version": (
        lambda p: setattr(p, "head", [s.replace("version: 1", "version: 3") for s in p.head]),
        "upgrade",
    ),
}


@pytest.mark.parametrize(("edit", "cause"), EDITS.values(), ids=EDITS)
def test_an_edit_that_breaks_the_table_is_refused(shop, population, edit, cause):
    edit(population)
    assert cause in refusal(shop, population.write(shop.folder / "bad.pop"))


def test_a_population_of_other_data_is_refused(shop):
    other = shop.prep(shop.write("other.in", harness.synthetic_training([12, 9], 2, seed=2)))
    assert "another problem" in refusal(shop, shop.evolve(problem=other))


def members_of(data):
    """Splits a gzip stream by inflating it, without heed to what its members say of themselves."""
    while data:
        stream = zlib.decompressobj(31)
        text = stream.decompress(data)
        yield data[: len(data) - len(stream.unused_data)], text
        data = stream.unused_data


def member_of(text):
    """As schemas/population.md lays one out."""
    body = zlib.compress(text)[2:-4] + struct.pack("<II", zlib.crc32(text), len(text))
    extra = b"GA" + struct.pack("<HII", 8, 24 + len(body), text.count(b"\n"))
    return b"\x1f\x8b\x08\x04\0\0\0\0\0\x03" + struct.pack("<H", len(extra)) + extra + body


@pytest.fixture
def large(shop):
    return shop.evolve(population=2500, islands=3, generations=1)


def test_members_state_their_size_and_lines(large):
    members = list(members_of(large.read_bytes()))
    assert len(members) > 5
    for packed, text in members:
        assert packed[:16] == member_of(text)[:16]
        assert struct.unpack("<II", packed[16:24]) == (len(packed), text.count(b"\n"))
    assert harness.run("gzip", "-dc", large).stdout.encode() == b"".join(t for _, t in members)


@pytest.mark.parametrize("threads", [1, 3])
def test_neither_threads_nor_members_change_a_byte(shop, large, threads):
    joined = shop.write("joined.pop.gz", gzip.compress(gzip.decompress(large.read_bytes()), 1))
    for source in (large, joined):
        copy = shop.produce("ga-migrate", shop.problem, source, "--threads", threads)
        assert copy.read_bytes() == large.read_bytes()


def test_clones_are_stored_once(shop):
    population = Population.read(shop.evolve(population=2000, generations=0))
    population.cells = [population.cells[0]] * 2000
    clones = shop.produce("ga-migrate", shop.problem, population.write(shop.folder / "clones.pop"))
    assert clones.stat().st_size < len(population.body()) / 20


def swap_rows(text):
    first, second, rest = text.split(b"\n", 2)
    return b"\n".join([second, first, rest])


SPOILT_BLOCKS = {
    "bad cell": lambda text: text.replace(b"\n", b"x\n", 1),
    "cell out of range": lambda text: text[: text.rindex(b"\t")] + b"\t1e30\n",
    "empty cell": lambda text: text[: text.rindex(b"\t")] + b"\t\n",
    "cell added": lambda text: text.replace(b"\n", b"\t1\n", 1),
    "row dropped": lambda text: text[text.index(b"\n") + 1 :],
    "rows swapped": swap_rows,
    "other island": lambda text: b"0" + text[1:],
}


@pytest.mark.parametrize("spoil", SPOILT_BLOCKS.values(), ids=SPOILT_BLOCKS)
def test_members_with_true_checksums_are_judged_as_their_text(shop, large, spoil):
    texts = [text for _, text in members_of(large.read_bytes())][:-1]
    texts[3] = spoil(texts[3])
    texts.append(b'# checksum: "%08x"\n' % zlib.crc32(b"".join(texts)))
    outcomes = []
    for data in (b"".join(map(member_of, texts)), b"".join(texts)):
        path, copy = shop.write("spoilt.pop", data), shop.new()
        done = tool("ga-migrate", shop.problem, path, "-o", copy, status=None)
        outcomes.append((done.returncode, done.stderr, copy.exists() and copy.read_bytes()))
    assert outcomes[0] == outcomes[1]
    assert "spoilt.pop" in outcomes[0][1]


def test_a_member_lost_or_appended_is_an_edit(shop, large):
    members = [packed for packed, _ in members_of(large.read_bytes())]
    for changed in (members[:2] + members[3:], [*members, members[2]]):
        path = shop.write("changed.pop.gz", b"".join(changed))
        assert "was edited" in tool("ga-migrate", shop.problem, path, "-o", shop.new()).stderr
