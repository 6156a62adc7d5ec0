"""Inputs too large to hold twice, read a block at a time."""

import re
from collections.abc import Callable, Iterator

from .structure import LONGEST_ESCAPE, first_escape

# (start, count) -> that many bytes, or fewer at the end
Read = Callable[[int, int], bytes]

BLOCK_BYTES = 2**20
OPENING_BYTES = 2**16
CONTEXT_BYTES = 512
SAMPLED_BLOCKS = 16
ASCII_BYTES = bytes(range(128))

# In every narrow encoding, a character ends after a byte below "0" and after two ASCII bytes.
_FIRST_END = re.compile(rb"[\0-/]|[\0-\x7f]{2}")
_LAST_END = re.compile(rb".*(?:[\0-/]|[\0-\x7f]{2})", re.DOTALL)


def reading(data: bytes | memoryview) -> Read:
    return lambda start, count: bytes(data[start : start + count])


def blocks(read: Read) -> Iterator[bytes]:
    start = 0
    while block := read(start, BLOCK_BYTES):
        yield block
        start += len(block)


def excerpt(read: Read) -> bytes:
    """The text from where the evidence begins, after a little of that around every non-ASCII value.

    Only its last character can be cut.
    """
    opening = escape = None
    pieces = []
    seen = ASCII_BYTES
    sampled = 0
    for number, block in enumerate(blocks(read)):
        start = number * BLOCK_BYTES
        if block.isascii():
            if escape is None and (0x1B in block or ord("~") in block):
                # The sequence may run over into the next block.
                found = first_escape(block + read(start + BLOCK_BYTES, LONGEST_ESCAPE))
                escape = None if found is None else start + found
            continue
        sampled += 1
        values = _distinct_non_ascii(block if sampled <= SAMPLED_BLOCKS else block.translate(None, seen))
        seen += values.translate(None, seen)
        if opening is None:
            opening = start + block.find(values[0])
        end = 0
        for at in (start + block.find(value) for value in values):
            if at >= end:
                pieces.append(around(read, at))
                end = at + CONTEXT_BYTES // 4
    if opening is None:
        return read(escape or 0, OPENING_BYTES)
    return b"\n".join([*pieces, read(max(opening - CONTEXT_BYTES, 0), OPENING_BYTES)])


def around(read: Read, at: int) -> bytes:
    """Whole characters from either side of a place."""
    piece = read(max(at - CONTEXT_BYTES // 2, 0), CONTEXT_BYTES)
    first, last = _FIRST_END.search(piece), _LAST_END.match(piece)
    return piece[first.end() : last.end()] if first and last else b""


def whole_lines(read: Read) -> Iterator[tuple[int, bytes]]:
    """Blocks that end with a line where they can, each with the place where it starts."""
    start = 0
    while block := read(start, BLOCK_BYTES):
        if len(block) == BLOCK_BYTES:
            block = block[: max(block.rfind(b"\n"), block.rfind(b"\r")) + 1] or block
        yield start, block
        start += len(block)


def _distinct_non_ascii(data: bytes) -> bytes:
    """The non-ASCII byte values in the data, in the order in which they first come."""
    values, rest = b"", data.translate(None, ASCII_BYTES)
    while rest:
        found = bytes(dict.fromkeys(rest[:128]))
        values, rest = values + found, rest.translate(None, found)
    return values
