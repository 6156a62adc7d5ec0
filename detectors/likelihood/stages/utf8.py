# cython: language_level=3
"""Checks the evidence as UTF-8, which needs no model, and finds UTF-8 inside other text."""

from __future__ import annotations

import cython
from cython import Py_ssize_t as index
from cython import bint, cclass, cfunc, declare, exceptval, final, inline, nogil, schar, uchar
from cython import ulonglong as uint64

from .basics import ALL_BITS, HIGH_BITS, zeros
from .evidence import PADDING, START, Evidence

# A few legacy characters can be valid UTF-8 by chance, but not with more continuation bytes than this.
FEW_CONTINUATIONS = declare(index, 6)


@cfunc
@inline
@nogil
@exceptval(check=False)
def is_due(text: uchar[::1], at: index) -> uchar:
    """Whether the three bytes before call for a continuation byte here."""
    # Each step has a variable of one byte, or the compiler would widen the vectors.
    first: uchar = text[at - 1] | 0x3F
    second: uchar = text[at - 2] | 0x1F
    third: uchar = text[at - 3] | 0x0F
    first = max(first, second)
    first = max(first, third)
    return first == 255


@cfunc
@inline
@nogil
@exceptval(check=False)
def is_misplaced(text: uchar[::1], at: index) -> uchar:
    """Whether a continuation byte is missing here or not due, or the byte is one that UTF-8 never has."""
    top: uchar = text[at] & 0xC0
    even: uchar = text[at] & 0xFE
    byte: schar = text[at] - 0x80
    return is_due(text, at) ^ (top == 0x80) | (even == 0xC0) | (byte >= 0x75)


@cfunc
@inline
@nogil
@exceptval(check=False)
def is_malformed(text: uchar[::1], at: index) -> uchar:
    """Judges a byte by the three before it (Unicode, table 3-7)."""
    # Below A0 a second byte is wrong after E0, and from there on after ED. Likewise 90, F0 and F4.
    as_e0: uchar = text[at] & 0x20
    as_f0: uchar = text[at] & 0x30
    e0_to_ed: uchar = 0x0D
    f0_to_f4: uchar = 0x04
    as_e0, as_f0 = min(as_e0, e0_to_ed), min(as_f0, f0_to_f4)
    as_e0 ^= text[at - 1]
    as_f0 ^= text[at - 1]
    return is_misplaced(text, at) | (as_e0 == 0xE0) | (as_f0 == 0xF0)


@cfunc
@nogil
@exceptval(check=False)
def is_utf8(text: uchar[::1], end: index) -> bint:
    errors: uchar = 0
    start: index
    at: index
    for start in range(START, end, 240):
        for at in range(start, min(start + 240, end)):
            errors += is_malformed(text, at)
        if errors:
            return False
    return True


@cfunc
@nogil
@exceptval(check=False)
def mark_utf8(text: uchar[::1], start: index, end: index, marks: uchar[::1]) -> index:
    """Mark up to 255 bytes: 1 if it continues a character, 0x80 if it is misplaced.

    Returns how many have the first mark, plus 256 for each that has the second.
    """
    continuations: uchar = 0
    errors: uchar = 0
    at: index
    for at in range(start, end):
        top: uchar = text[at] & 0xC0
        is_wrong: uchar = is_misplaced(text, at)
        is_tail: uchar = is_due(text, at) & (top == 0x80)
        marks[at] = -is_wrong & 0x80 | is_tail
        continuations += is_tail
        errors += is_wrong
    return errors << 8 | continuations


@cfunc
@nogil
@exceptval(check=False)
def may_be_chance(text: uchar[::1], end: index) -> bint:
    """Valid UTF-8 is doubted if its few characters are cut, or stand side by side from different blocks.

    Three or more from the Latin blocks are not: that is how garbled text looks, once it is saved as UTF-8.
    """
    is_cut: bint = False
    is_varied: bint = False
    is_latin: bint = True
    continuations: index = 0
    at: index
    for at in range(START, end):
        lead: index = text[at]
        continuations += lead & 0xC0 == 0x80
        if continuations > FEW_CONTINUATIONS:
            return False
        if lead >= 0xC0:
            is_cut |= at + 2 + (lead >= 0xE0) + (lead >= 0xF0) > end
            is_latin &= lead <= 0xC6 or lead in (0xCB, 0xE2)
            if lead <= 0xDF and 0xC2 <= text[at + 2] <= 0xDF:
                # Latin-1 and Cyrillic each take two first bytes.
                is_split: bint = lead in (0xC2, 0xC3, 0xD0, 0xD1)
                is_varied |= lead ^ text[at + 2] > is_split
    return is_cut or (is_varied and not (is_latin and continuations >= 3))


@final
@cclass
class Utf8Marks:
    """How near the evidence comes to UTF-8. A cut last character is no error."""

    evidence: Evidence
    marks: uchar[::1]
    pieces: uint64[::1]  # the same memory as `marks`
    continuations: index
    misplaced: index

    def __init__(self, evidence: Evidence, capacity: int) -> None:
        self.pieces = pieces = zeros("Q", capacity // 8 + PADDING)
        self.evidence, self.marks = evidence, memoryview(pieces).cast("B")

    @cfunc
    @nogil
    @exceptval(check=False)
    def mark(self) -> cython.void:
        """Mark and count the bytes, for the methods below."""
        end: index = self.evidence.end
        at: index
        self.continuations = self.misplaced = 0
        for at in range(end >> 3, (end + PADDING) >> 3):
            self.pieces[at] = 0
        for at in range(START, end, 240):
            found: index = mark_utf8(self.evidence.text, at, min(at + 240, end), self.marks)
            self.continuations += found & 0xFF
            self.misplaced += found >> 8

    @cfunc
    @nogil
    @exceptval(check=False)
    def may_prevail(self) -> bint:
        """Whether it may have half as many characters as bad bytes. Most legacy text does not."""
        return self.continuations and self.misplaced <= self.continuations + min(self.continuations, 16) + 3

    @cfunc
    @nogil
    @exceptval(check=False)
    def has_sound_part(self, trusts_latin: bint) -> bint:
        """Whether, among errors, some 24 bytes are sound, with many characters, a Latin letter or a quotation mark."""
        at: index
        k: index
        for at in range(1, (self.evidence.end + 7) >> 3 if self.misplaced and self.continuations else 0):
            here: uint64 = self.pieces[at]
            if (here != 0) & (here & HIGH_BITS == 0):
                near: uint64 = self.pieces[at - 1] + here + self.pieces[at + 1]
                if (self.pieces[at - 1] | self.pieces[at + 1]) & HIGH_BITS:
                    continue
                # The product's top byte is the sum of all eight.
                if (near * (HIGH_BITS >> 7) & ALL_BITS) >> 56 > FEW_CONTINUATIONS + 1:
                    return True
                for k in range(8 * at, 8 * at + 8 * trusts_latin):
                    lead: index = self.evidence.text[k - 1] * self.marks[k]
                    if 0xC2 <= lead <= 0xC5 or (lead == 0xE2 and self.evidence.text[k] == 0x80):
                        return True
        return False
