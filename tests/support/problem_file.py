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
    """The same problem in the oldest of versions 1 to 3 that holds it."""
    stored_hash, name, sections = split(image)
    parts = sum(BITS[tag] for tag in sections)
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
