# cython: language_level=3
"""The one pass over a whole input. Later stages work on the non-ASCII bytes that it keeps."""

from __future__ import annotations

import sys

import cython
from cython import Py_ssize_t as index
from cython import cclass, cfunc, declare, exceptval, final, inline, nogil, p_const_uchar, uchar
from cython import ulonglong as uint64

from .basics import HIGH_BITS, zeros

if cython.compiled:
    from cython.cimports.libc.string import memcpy

START = declare(index, 8)  # of the evidence in `Evidence.text`, which has zeros before and after it
PADDING = declare(index, 32)
# What `survey` finds.
NON_ASCII = declare(index, 0x80)
CONTROL = declare(index, 1)
# With four more bytes on either side, a chunk is a whole number of vectors.
CHUNK = declare(index, 504)


@cfunc
@inline
@nogil
@exceptval(check=False)
def eight(data: bytes, address: p_const_uchar, at: index) -> uint64:
    """Eight bytes as one number. `address` is that of the data, which Cython will not take without the GIL."""
    if not cython.compiled:
        return int.from_bytes(data[at : at + 8], sys.byteorder)
    word: uint64 = data[at] | data[at + 7]  # read only for the sake of bounds checks
    memcpy(cython.address(word), address + at, 8)
    return word


@cfunc
@nogil
@exceptval(check=False)
def survey(data: bytes, start: index, end: index) -> index:
    """NON_ASCII if there is such a byte, plus CONTROL if there is a NUL or an escape."""
    bits: uchar = 0
    least: uchar = 1
    at: index
    for at in range(start, end):
        byte: uchar = data[at]
        escape: uchar = byte ^ 0x1B
        bits |= byte
        byte = min(byte, escape)
        least = min(least, byte)
    return bits & NON_ASCII | (least == 0) * CONTROL


@cfunc
@nogil
@exceptval(check=False)
def keep_pieces(
    data: bytes,
    address: p_const_uchar,
    start: index,
    end: index,
    pieces: uint64[::1],
    places: cython.int[::1],
    count: index,
) -> index:
    """Append to `count` pieces those that hold a non-ASCII byte, the byte before one, or the two after."""
    high_bits: uint64 = HIGH_BITS
    at: index
    for at in range(start, end, 8):
        is_kept: index = (eight(data, address, at - 2) | eight(data, address, at + 1)) & high_bits != 0
        pieces[count], places[count] = eight(data, address, at), at
        count += is_kept
    return count


@cfunc
@nogil
@exceptval(check=False)
def note_values(text: uchar[::1], end: index, seen: cython.int[::1], values: uchar[::1]) -> index:
    """As `Evidence.list_values`. `seen` is wide, since stores of single bytes side by side are slower."""
    count: index = 0
    at: index
    k: index
    for k in range(128, 256):
        seen[k] = 0
    for at in range(START, end, 8):
        for k in range(8):
            seen[text[at + k]] = 1
    for k in range(128, 256):
        values[count] = k
        count += seen[k]
    return count


@final
@cclass
class Evidence:
    """An input without its plain ASCII, in pieces of eight bytes. A codec decodes both or neither."""

    text: uchar[::1]
    end: index
    pieces: uint64[::1]  # the same memory as `text`
    places: cython.int[::1]  # where each piece is in the input
    seen: cython.int[::1]
    values: uchar[::1]
    value_count: index  # -1 until `list_values`

    def __init__(self, capacity: int) -> None:
        # `Decoder` may read as far again past the end.
        self.pieces = pieces = zeros("Q", capacity // 4 + PADDING)
        self.text, self.places = memoryview(pieces).cast("B"), zeros("i", capacity // 8 + PADDING)
        self.seen, self.values = zeros("i", 256), zeros("B", 129)

    @cfunc
    @nogil
    @exceptval(check=False)
    def gather(self, data: bytes, address: p_const_uchar, size: index) -> index:
        """Read an input of at most `capacity` bytes, and return its `survey`. The first and last pieces stay."""
        last: index = max(size - 1, 0) >> 3 << 3
        count: index = 1
        found: index = 0
        at: index = 0
        if last:
            self.pieces[1], self.places[1], count = eight(data, address, 0), 0, 2
        while at < size:
            here: index = survey(data, max(at - 4, 0), min(at + CHUNK + 4, size))
            if here & NON_ASCII:
                count = keep_pieces(
                    data, address, max(at, 8), min(at + CHUNK, last), self.pieces, self.places, count
                )
            found |= here
            at += CHUNK
        for at in range(count, count + 1 + (PADDING >> 3)):
            self.pieces[at] = 0
        for at in range(size - last):
            self.text[8 * count + at] = data[last + at]
        self.places[count], self.end, self.value_count = last, 8 * count + size - last, -1
        return found

    @cfunc
    @nogil
    @exceptval(check=False)
    def place(self, at: index) -> index:
        """Where text[at] is in the input."""
        return self.places[at >> 3] + (at & 7)

    @cfunc
    @nogil
    @exceptval(check=False)
    def list_values(self) -> index:
        """Put the distinct non-ASCII bytes in `values`, and return how many there are."""
        if self.value_count < 0:
            self.value_count = note_values(self.text, self.end, self.seen, self.values)
        return self.value_count
