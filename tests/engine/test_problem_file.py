"""problem.bin: eight bytes of magic, a version, tagged sections, and a CRC-32 of all that."""

import struct
import zlib

import pytest

from harness import ROOT
from problem_file import MAGIC, join, sealed, split, text, untagged, word
from workshop import flip_bit, summary_of, tool


def refusal(shop, image):
    message = shop.refuse("ga-evolve", shop.write("bad.bin", image), "--job", shop.job())
    assert "bad.bin: " in message
    return message


def test_layout_and_hash(shop):
    stored_hash, name, sections = split(shop.problem.read_bytes())
    assert (name, list(sections)) == ("torsion", ["data"])
    assert stored_hash == zlib.crc32(MAGIC + word(1) + text(name) + sections["data"][1])
    assert summary_of(shop.make())["problem_hash"] == f"{stored_hash:08x}"


def with_sections(shop, **changes):
    stored_hash, name, sections = split(shop.problem.read_bytes())
    return join(stored_hash, name, {k: v for k, v in (sections | changes).items() if v})


def test_an_unknown_section_is_passed_over_unless_it_is_essential(shop):
    later = shop.write("later.bin", with_sections(shop, notes=(0, b"abc")))
    assert shop.produce("ga-solve", later).read_bytes() == (
        shop.produce("ga-solve", shop.problem).read_bytes()
    )
    assert "no section 'notes'; upgrade" in refusal(shop, with_sections(shop, notes=(1, b"abc")))


def test_a_section_must_be_just_its_size(shop):
    _, data = split(shop.problem.read_bytes())[2]["data"]
    goal = (1, struct.pack("<dIdI", 1, 0, 0, 0))
    for changes in [
        {"data": None},
        {"data": (1, data[:-8]), "goal": goal},
        {"data": (1, data + bytes(8)), "goal": goal},
        {"goal": (1, goal[1] + bytes(4))},
        {"goal": (2, goal[1])},
    ]:
        assert "damaged" in refusal(shop, with_sections(shop, **changes))


def test_the_search_settings_do_not_enter_it(shop):
    assert shop.prep(shop.job(seed=9, islands=3)).read_bytes() == shop.problem.read_bytes()


@pytest.mark.parametrize("length", [8, 11, 12, 16, 100, -5, -4, -1])
def test_truncated(shop, length):
    assert "truncated" in refusal(shop, shop.problem.read_bytes()[:length])


def test_a_flipped_bit_anywhere_in_the_data(shop):
    image = shop.problem.read_bytes()
    for at in [*range(12, len(image), 37), len(image) - 1]:
        assert "damaged" in refusal(shop, flip_bit(image, at))


def test_data_of_the_wrong_length_under_a_valid_checksum(shop):
    body = shop.problem.read_bytes()[:-4]
    for wrong in [body[:-8], body[:60], body + bytes(8)]:
        assert "damaged" in refusal(shop, sealed(wrong))


def test_a_newer_version_asks_for_an_upgrade(shop):
    image = shop.problem.read_bytes()
    message = refusal(shop, sealed(image[:8] + word(5) + image[12:-4]))
    assert "version 5" in message
    assert "upgrade" in message


def version_2(shop, tail):
    image = untagged(shop.problem.read_bytes())
    return sealed(image[:8] + struct.pack("<I", 2) + image[12:-4] + tail)


def test_layout_of_version_2(shop):
    image = shop.prep(shop.job(fixed={"Ab-CT-CT-OH:1": 0.1, "Aa-CT-CT-OH:2": -2})).read_bytes()
    assert untagged(image) == version_2(shop, struct.pack("<IIdIdI", 2, 1, -2, 4, 0.1, 0))


@pytest.mark.parametrize(
    "tail",
    [
        b"",
        struct.pack("<IIdI", 1, 8, 0, 0),
        struct.pack("<IIdI", 1, 0, float("nan"), 0),
        struct.pack("<IIdIdI", 2, 3, 0, 3, 0, 0),
        struct.pack("<I", 8) + b"".join(struct.pack("<Id", g, 0) for g in range(8)) + bytes(4),
        struct.pack("<II8f", 0, 2**31 - 1, *range(8)),
    ],
    ids=["none", "no such gene", "no value", "twice", "all fixed", "too few rows"],
)
def test_impossible_fixed_genes_or_start_rows_under_a_valid_checksum(shop, tail):
    assert "damaged" in refusal(shop, version_2(shop, tail))


@pytest.mark.parametrize(
    ("kind", "tail"),
    [
        ("tsp", struct.pack("<II9f", 0, 1, *range(2, 11))),
        ("tsp", struct.pack("<II9f", 0, 1, *[1] * 9)),
        ("tsp", struct.pack("<IIdI", 1, 0, 1, 0)),
        ("knapsack", struct.pack("<II5f", 0, 1, 0, 1, 2, 0, 0)),
        ("knapsack", struct.pack("<IIdI", 1, 0, 1, 0)),
        ("spots", struct.pack("<II", 0, 1)),
    ],
    ids=["no such city", "no tour", "fixed city", "no bit", "fixed item", "no genome"],
)
def test_start_rows_must_be_genomes_of_their_problem(shop, kind, tail):
    image = (ROOT / "tests/fixtures" / kind / "problem.bin").read_bytes()
    body = image[12:-4]
    if image[8] == 3:  # the tour's ends with details and a hash
        body = image[16 : image.rindex(b"nine") - 4]
    assert "damaged" in refusal(shop, sealed(image[:8] + struct.pack("<I", 2) + body + tail))
    plain = shop.write("plain.bin", sealed(image[:8] + struct.pack("<I", 1) + body))
    unsteered = tool("ga-evolve", plain, "--job", shop.job(), "-o", shop.new(), status=None)
    assert "damaged" not in unsteered.stderr


def test_a_stored_limit_must_be_one_that_a_job_could_set(shop):
    body = shop.prep(shop.job(max_amplitude=0.375)).read_bytes()[:-4]
    tiny = body.replace(struct.pack("<dI", 0.375, 0), struct.pack("<dI", 1e-300, 0))
    assert "damaged" in refusal(shop, sealed(tiny))


def test_other_files_are_not_taken_for_one(shop):
    for contents in [b"", bytes(100), shop.training.read_bytes(), shop.evolve().read_bytes()]:
        assert "not a problem file" in refusal(shop, contents)
