# cython: language_level=3
"""The constants and small steps that several stages share."""

from __future__ import annotations

from array import array
from typing import Any

import cython
from cython import Py_ssize_t as index
from cython import bint, cfunc, declare, exceptval, nogil, schar, short
from cython import ulonglong as uint64

from encbench.detectors.likelihood import candidates, layout

# Compiled code cannot read Python's variables without the GIL.
BIT = declare(index, layout.BIT)
BARRED = declare(index, layout.BARRED)
UTF8 = declare(index, candidates.CODECS.index("utf-8"))
UNICODE = declare(index, candidates.ENCODINGS.index("utf-8"))  # the legacy encodings come before it
HIGH_BITS = declare(uint64, 0x8080_8080_8080_8080)
ALL_BITS = declare(uint64, 2**64 - 1)
GOLDEN_RATIO = declare(uint64, 0x9E37_79B9_7F4A_7C15)


def zeros(kind: str, count: int) -> Any:
    return array(kind, [0]) * count


@cfunc
@nogil
@exceptval(check=False)
def hashed(key: uint64) -> uint64:
    """Fibonacci hashing (Knuth, The Art of Computer Programming, 6.4). The high bits are the good ones."""
    return key * GOLDEN_RATIO & ALL_BITS


@cfunc
@nogil
@exceptval(check=False)
def is_letter(byte: index) -> bint:
    return 0x61 <= byte | 0x20 <= 0x7A


@cfunc
@nogil
@exceptval(check=False)
def is_break(byte: index) -> bint:
    """No multi-byte character holds one of these bytes, but for a few rare ones in Johab."""
    return byte < 0x30 or 0x3A <= byte <= 0x3F


@cfunc
@nogil
@exceptval(check=False)
def add_rows(
    table: schar[::1], columns: index, rows: cython.int[::1], start: index, end: index, sums: short[::1]
) -> cython.void:
    """Add the table's rows[start:end], at most 256, to the sums. The list must be padded to a multiple of four."""
    touched: schar = 0
    at: index
    k: index
    # The table is larger than the processor's cache. A first look at each row lets the waits overlap.
    for at in range(start, end):
        for k in range(0, columns + 63, 64):
            touched |= table[rows[at] * columns + min(k, columns - 1)]
    sums[columns] = touched
    for at in range(start, end, 4):
        a: index = rows[at] * columns
        b: index = rows[at + 1] * columns
        c: index = rows[at + 2] * columns
        d: index = rows[at + 3] * columns
        for k in range(columns):
            sums[k] += table[a + k] + table[b + k] + table[c + k] + table[d + k]
