"""problem.bin, taken apart and put together as schemas/problem-bin.md describes it."""

import math
import struct
import zlib

MAGIC = b"\x89GAPIPE\n"
BITS = {"data": 0, "options": 2, "steering": 1, "goal": 4, "bound": 8, "details": 16}


def word(value):
    return struct.pack("<I", value)


def text(value):
    return word(len(value)) + value.encode()


def sealed(body):
    return body + word(zlib.crc32(body))


def split(image):
    """The hash, the problem's name, and each section as (essential, bytes)."""
    assert image == sealed(image[:-4])
    assert image[:12] == MAGIC + word(4)
    stored_hash, length = struct.unpack_from("<II", image, 12)
    name, at = image[20 : 20 + length].decode(), 20 + length
    sections = {}
    while at < len(image) - 4:
        (length,) = struct.unpack_from("<I", image, at)
        tag = image[at + 4 : at + 4 + length].decode()
        essential, size = struct.unpack_from("<II", image, at + 4 + length)
        at += 12 + length + size
        sections[tag] = (essential, image[at - size : at])
    return stored_hash, name, sections


def join(stored_hash, name, sections):
    body = MAGIC + word(4) + word(stored_hash) + text(name)
    for tag, (essential, data) in sections.items():
        body += text(tag) + word(essential) + word(len(data)) + data
    return sealed(body)


def untagged(image):
    """The same problem in the oldest of versions 1 to 3 that holds it, less the sections that
    they lack."""
    stored_hash, name, sections = split(image)
    assert not any(essential for tag, (essential, _) in sections.items() if tag not in BITS)
    parts = sum(BITS.get(tag, 0) for tag in sections)
    body = text(name) + b"".join(sections[tag][1] for tag in BITS if tag in sections)
    if parts > 1:
        return sealed(MAGIC + word(3) + word(parts) + body + word(stored_hash))
    old = sealed(MAGIC + word(1 + parts) + body)
    assert old[-4:] == word(stored_hash)
    return old


def stored_rows(image: bytes, genes: int = 3):
    """By schemas/problem-bin.md. None stands for a gene without a value."""
    _, tail = split(image)[2]["steering"]
    fixed, rows = struct.unpack_from("<II", tail)
    assert (fixed, len(tail)) == (0, 8 + 4 * rows * genes)
    table = struct.iter_unpack(f"<{genes}f", tail[8:])
    return [[None if math.isnan(value) else value for value in row] for row in table]


class Reader:
    """Takes fields in turn, and notes where each of a name was last found."""

    def __init__(self, data):
        self.data, self.at, self.places = data, 0, {}

    def take(self, name, form):
        self.places[name] = self.at
        values = struct.unpack_from(f"<{form}", self.data, self.at)
        self.at += struct.calcsize(f"<{form}")
        return values

    def count(self, name):
        return self.take(name, "I")[0]


def one_molecule(data: bytes, propers: int, rows: int):
    """Of a `molecules` section with one dataset: each field's values, and where each starts."""
    reader = Reader(data)
    assert reader.count("molecules") == 1
    found = {"solvent": reader.count("solvent")}
    for _ in range(reader.count("flags")):
        flag = reader.take("flag", f"{reader.count('flag length')}s")[0].decode()
        kind, count = reader.count(f"{flag} kind"), reader.count(f"{flag} count")
        found[flag] = reader.take(flag, "8s" * count if kind == 2 else f"{count}d")
    found["classes"] = reader.take("classes", f"{propers}I")
    found |= {name: reader.count(name) for name in ("molecule", "kind", "relaxes")}
    found["held"] = reader.take("held", f"{4 * reader.count('held count')}I")
    found["frames"] = reader.take(
        "frames", f"{3 * len(found['MASS']) * reader.count('frame count')}d"
    )
    found["axes"] = reader.take("axes", f"{4 * reader.count('axis count')}I")
    found["scanned"] = reader.count("scanned")
    found["angles"] = reader.take("angles", f"{rows * len(found['axes']) // 4}d")
    assert reader.at == len(data)
    return found, reader.places
