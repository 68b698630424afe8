"""problem.bin: eight bytes of magic, a version, tagged sections, and a CRC-32 of all that."""

import random
import struct
import zlib

import pytest

from harness import ROOT
from problem_file import MAGIC, join, one_molecule, sealed, split, text, untagged, word
from relaxed_reference import ESTER
from workshop import flip_bit, summary_of, tool


def refusal(shop, image):
    message = shop.refuse("ga-evolve", shop.write("bad.bin", image), "--job", shop.job())
    assert "bad.bin: " in message
    return message


def test_layout_and_hash(shop):
    stored_hash, name, sections = split(shop.problem.read_bytes())
    assert (name, list(sections)) == ("torsion", ["data", "defaults"])
    assert sections["defaults"] == (0, word(2))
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


# --- The sections of a relaxed fit

RELAXED = ROOT / "tests/fixtures/v4/relaxed"
HASH, NAME, SECTIONS = split((RELAXED / "problem.bin").read_bytes())
MOLECULES = SECTIONS["molecules"][1]
FIELDS, PLACES = one_molecule(MOLECULES, propers=11, rows=24)


def relaxed_with(**changes):
    return join(HASH, NAME, {k: v for k, v in (SECTIONS | changes).items() if v})


def forged(at, value):
    return relaxed_with(molecules=(0, MOLECULES[:at] + value + MOLECULES[at + len(value) :]))


def real(value):
    return struct.pack("<d", value)


def test_layout_of_the_molecules(shop):
    assert split(shop.prep(RELAXED / "job.yaml").read_bytes())[2]["molecules"] == (0, MOLECULES)
    assert [name.rstrip(b"\0").decode() for name in FIELDS["AMBER_ATOM_TYPE"]] == (
        ESTER.topology.types[1:]
    )
    assert sorted(FIELDS["classes"]) == [0] * 9 + [1, 2]
    assert FIELDS["held"] == FIELDS["axes"] == (0, 1, 3, 4)
    assert FIELDS["frames"] == tuple(ESTER.frames.flat)
    assert [FIELDS[name] for name in ("solvent", "kind", "relaxes", "scanned")] == [0, 0, 1, 1]
    digest = 1
    for atom in FIELDS["held"]:
        digest = (1000003 * digest + atom) % 2**32
    assert SECTIONS["relaxation"] == (1, word(digest))
    essential = b"".join(data for is_essential, data in SECTIONS.values() if is_essential)
    assert zlib.crc32(MAGIC + word(1) + text(NAME) + essential) == HASH


FORGERIES = [
    ("molecules", word(2)),
    ("solvent", word(3)),
    ("flags", word(2**31)),
    ("MASS count", word(2**31 - 1)),
    ("MASS kind", word(2)),
    ("MASS", real(float("nan"))),
    ("POINTERS", real(12)),
    ("ATOM_NAME", b"<script>"),
    ("BONDS_INC_HYDROGEN", real(33)),
    ("classes", word(1)),
    ("classes", word(3)),
    ("molecule", word(1)),
    ("kind", word(3)),
    ("relaxes", word(0)),
    ("held count", word(65536)),
    ("held", word(2)),
    ("held", word(11)),
    ("frame count", word(23)),
    ("frames", real(float("inf"))),
    ("axes", word(1)),
    ("angles", real(181)),
]


@pytest.mark.parametrize(("field", "value"), FORGERIES, ids=str)
def test_an_impossible_molecule_under_a_valid_checksum(shop, field, value):
    assert "damaged" in refusal(shop, forged(PLACES[field], value))


@pytest.mark.parametrize(
    "changes",
    [
        {"molecules": None},
        {"molecules": (0, MOLECULES[:-8])},
        {"relaxation": None},
        {"origin": (0, SECTIONS["origin"][1][8:])},
        {"origin": (0, real(float("nan")) * 8)},
        {"classes": (1, word(2) + SECTIONS["classes"][1][4:])},
        {"safeguards": (0, word(2) * 2)},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_a_relaxed_fit_s_sections_must_agree(shop, changes):
    assert "damaged" in refusal(shop, relaxed_with(**changes))


@pytest.mark.parametrize("seed", range(3))
def test_no_value_in_a_molecule_crashes_a_reader(shop, seed):
    draw = random.Random(seed)
    values = [*map(real, [0, -1, 3, 1e9, -1e30, 1e300]), *map(word, [0, 1, 2, 2**31 - 1])]
    for at in list(PLACES.values())[seed::3]:
        problem = shop.write("forged.bin", forged(at, draw.choice(values)))
        for command in (
            ["ga-evolve", problem, "--job", RELAXED / "job.yaml", "--device=cpu"],
            ["ga-solve", problem, "--no-held-out"],
            ["ga-report", problem, RELAXED / "solution.pop.gz"],
        ):
            done = tool(*command, "-o", shop.new(), status=None)
            if done.returncode == 1 and "damaged" in done.stderr:
                break
            assert done.returncode == 0, done.stderr
