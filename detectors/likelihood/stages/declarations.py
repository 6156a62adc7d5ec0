# cython: language_level=3
"""Finds the encoding that an input says it is in."""

from __future__ import annotations

import cython
from cython import Py_ssize_t as index
from cython import cfunc, declare, exceptval, inline, nogil, uchar
from cython import ulonglong as uint64

from .basics import hashed, is_letter
from .tables import Model

DECLARED_WITHIN = declare(index, 2048)


@cfunc
@inline
@nogil
@exceptval(check=False)
def is_key(data: bytes, at: index) -> uchar:
    """Whether "rset" of charset, "odin" of coding, or "age[" of TeX's usepackage[ is here, in any case."""
    first: uchar = data[at] | 0x20
    second: uchar = data[at + 1] | 0x20
    third: uchar = data[at + 2] | 0x20
    fourth: uchar = data[at + 3] | 0x20
    return (
        (first == 0x72) & (second == 0x73) & (third == 0x65) & (fourth == 0x74)
        | (first == 0x6F) & (second == 0x64) & (third == 0x69) & (fourth == 0x6E)
        | (first == 0x61) & (second == 0x67) & (third == 0x65) & (fourth == 0x7B)
    )


@cython.ccall
@nogil
@exceptval(check=False)
def name_key(data: bytes, at: index, end: index) -> uint64:
    """A hash of the letters and digits of the encoding's name that follows a key."""
    key: uint64 = 0
    k: index
    while at < end and data[at] in b" \t=:\"'\\":
        at += 1
    for k in range(at, end):
        byte: uchar = data[k]
        if is_letter(byte) or 0x30 <= byte <= 0x39:
            key = hashed(key ^ (byte | 0x20))
        elif byte not in b"-_":
            break
    return key


@cfunc
@nogil
@exceptval(check=False)
def encoding_named(model: Model, key: uint64) -> index:
    """The encoding that a name's key stands for, or -1: a binary search."""
    at: index = 0
    left: index = len(model.name_keys)
    while left > 1:
        at += (left >> 1) * (model.name_keys[at + (left >> 1)] <= key)
        left -= left >> 1
    return model.named_encodings[at] if model.name_keys[at] == key else -1


@cfunc
@nogil
@exceptval(check=False)
def declared_encoding(model: Model, data: bytes, size: index) -> index:
    """The first known encoding that the data's head declares, or -1."""
    stop: index = min(size, DECLARED_WITHIN) - 3
    start: index = 0
    at: index
    while start < stop:
        first: uchar = 255
        offset: uchar = 0
        for at in range(start, min(start + 240, stop)):
            unless_key: uchar = offset | is_key(data, at) - 1 & 0xFF
            first = min(first, unless_key)
            offset += 1  # noqa: SIM113 - a counter of one byte keeps the vectors narrow
        start += min(first + 1, 240)
        if first < 255:
            name: uint64 = name_key(data, start + 3 + (data[start - 1] in b"Oo"), min(size, start + 39))
            encoding: index = encoding_named(model, name)
            if encoding >= 0:
                return encoding
    return -1
