# cython: language_level=3
"""Chooses the words that tell the rivals apart."""

from __future__ import annotations

import cython
from cython import Py_ssize_t as index
from cython import bint, cclass, cfunc, declare, exceptval, final, nogil, uchar
from cython import ulonglong as uint64

from .basics import hashed, is_break, is_letter, zeros
from .evidence import START, Evidence
from .rivals import Rivals

SAMPLED_WORDS = declare(index, 16)
SAMPLED_BYTES = declare(index, 100)
WORD_BYTES = declare(index, 40)


@cfunc
@nogil
@exceptval(check=False)
def is_amid_ascii(data: bytes, at: index) -> bint:
    """Whether this byte and the four on either side are ASCII."""
    bits: uchar = 0
    k: index
    for k in range(at - 4, at + 5):
        bits |= data[k]
    return bits < 0x80


@cfunc
@nogil
@exceptval(check=False)
def has_ascii_word_beside(data: bytes, size: index, gap: index, step: index) -> bint:
    """Whether a space and two letters come from `gap` on, in the direction of `step`. A comma may intervene."""
    if not (0 <= gap + 2 * step < size):
        return False
    if step > 0:
        gap += data[gap] in b",.:"
    if data[gap] != 0x20:
        return False
    if step < 0:
        gap -= data[gap - 1] in b",.:"
    return 0 <= gap + 2 * step < size and is_letter(data[gap + step]) and is_letter(data[gap + 2 * step])


@final
@cclass
class Words:
    """A sample of distinct words from the input, each after a space."""

    evidence: Evidence
    rivals: Rivals
    text: uchar[::1]
    end: index
    count: index
    ascii_sides: index  # sides of the words on which an ASCII word stands
    last_word: index  # where in the input a word begins that runs to its end, or -1
    keys: uint64[::1]
    is_disputed: uchar[::1]  # by byte value, as is the next
    quotas: uchar[::1]

    def __init__(self, rivals: Rivals) -> None:
        self.evidence, self.rivals, self.keys = rivals.evidence, rivals, zeros("Q", SAMPLED_BYTES)
        self.text, self.is_disputed, self.quotas = [zeros("B", 256) for _ in range(3)]

    @cfunc
    @nogil
    @exceptval(check=False)
    def sample(self, data: bytes, size: index) -> cython.void:
        """Gather the words with an error, those with a byte that single-byte rivals dispute, then others."""
        value_count: index = self.evidence.list_values()
        single_byte: index = -1  # some such rival's codec
        has_multi_byte: bint = False
        disputed: index = 0
        value: index
        rival: index
        k: index
        self.count, self.end, self.ascii_sides, self.last_word = 0, 0, 0, -1
        for k in range(value_count):
            self.is_disputed[self.evidence.values[k]] = False
        for rival in range(self.rivals.count):
            codec: index = self.rivals.codecs[rival]
            if not self.rivals.model.is_single_byte(codec):
                has_multi_byte = True
                if self.rivals.first_errors[rival]:
                    self.add_word(data, size, self.evidence.place(self.rivals.first_errors[rival]))
                continue
            for k in range(value_count if single_byte >= 0 else 0):
                value = self.evidence.values[k]
                code: index = self.rivals.model.single_character(codec, value)
                self.is_disputed[value] |= code != self.rivals.model.single_character(single_byte, value)
            single_byte = codec
        # A word that was met before uses up a quarter as much of a value's quota as a new one.
        quota: index = 4 * (SAMPLED_WORDS // value_count + 1)
        for k in range(value_count):
            value = self.evidence.values[k]
            self.quotas[value] = quota * self.is_disputed[value]
            disputed += self.is_disputed[value]
        self.add_words(data, size, disputed)
        for k in range(value_count):
            value = self.evidence.values[k]
            # Marks on which all agree say nothing of the letters, and would only vote for English.
            is_wanted: bint = has_multi_byte or not disputed or self.is_in_alphabet(single_byte, value)
            self.quotas[value] = quota * (is_wanted and not self.is_disputed[value])
        self.add_words(data, size, value_count - disputed)
        # A word that may be cut comes last, where no space need follow it.
        self.copy_word(data, self.last_word, size if self.last_word >= 0 else -1)

    @cfunc
    @nogil
    @exceptval(check=False)
    def is_in_alphabet(self, codec: index, byte: index) -> bint:
        code: index = self.rivals.model.single_character(codec, byte)
        return self.rivals.model.character_traits[code] & 0xFF != 0 or 0x590 <= code < 0x2000

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_words(self, data: bytes, size: index, wanted: index) -> cython.void:
        """Add words that hold a byte value whose quota lasts, until `wanted` values have used theirs up."""
        done: index = 0
        at: index
        for at in range(START, self.evidence.end if wanted else 0):
            value: index = self.evidence.text[at]
            if self.quotas[value] and self.evidence.place(at) >= done:
                count: index = self.count
                done = self.add_word(data, size, self.evidence.place(at))
                self.quotas[value] -= min(self.quotas[value], 4 if self.count > count else 1)
                wanted -= self.quotas[value] == 0
                if not wanted or self.end > SAMPLED_BYTES:
                    return

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_word(self, data: bytes, size: index, at: index) -> index:
        """Add the word around data[at], if it is new: a repeat proves no more. Returns where it ends."""
        start: index = at
        end: index = at
        before: index = self.end
        key: uint64 = 0
        k: index
        while start and not is_break(data[start - 1]):
            start -= 1
        while end < size and not is_break(data[end]):
            end += 1
        if before > SAMPLED_BYTES:
            return end
        is_whole: bint = self.copy_word(data, start, end)
        for k in range(before, self.end):
            key = hashed(key ^ self.text[k])
        for k in range(self.count):
            if self.keys[k] == key:
                self.end = before
                return end
        self.keys[self.count] = key
        self.count += 1
        if end == size and is_whole:
            self.last_word, self.end = start, before
        self.ascii_sides += has_ascii_word_beside(data, size, start - 1, -1)
        self.ascii_sides += has_ascii_word_beside(data, size, end, 1)
        return end

    @cfunc
    @nogil
    @exceptval(check=False)
    def copy_word(self, data: bytes, start: index, end: index) -> bint:
        """Append a space and data[start:end] to the sample. Returns whether there was room for all of it.

        Identifiers and ruled lines are in no language, so long runs of ASCII and of one symbol are shortened.
        """
        to: index = self.end + 1
        at: index = start
        self.text[self.end] = 0x20
        while at < end and to - self.end <= WORD_BYTES:
            if start + 4 <= at < end - 4 and is_amid_ascii(data, at):
                at += 1
            elif (
                start + 4 <= at < end - 1
                and data[at] == data[at - 2] == data[at - 4]
                and data[at + 1] == data[at - 1] == data[at - 3]
            ):
                at += 2
            else:
                self.text[to] = data[at]
                to += 1
                at += 1
        self.end = to
        return at >= end
