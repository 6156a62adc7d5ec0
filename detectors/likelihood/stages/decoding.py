# cython: language_level=3
"""Decodes with the automaton of any narrow codec."""

from __future__ import annotations

import cython
from cython import Py_ssize_t as index
from cython import bint, cclass, cfunc, declare, exceptval, final, nogil, uchar
from cython import ulonglong as uint64
from cython import ushort as uint16

from encbench.detectors.likelihood import layout

from .basics import UTF8, hashed, is_break, zeros
from .evidence import START, Evidence
from .tables import Model

REJECTED = declare(index, layout.REJECTED)
MOST_CODES = declare(index, 512)


@cfunc
@nogil
@exceptval(check=False)
def sound_until(next_states: uchar[::1], first: index, text: uchar[::1], end: index) -> index:
    """A place between characters before which the text has no error. It is `end` if there is none at all.

    Each step of an automaton waits for the last, so eight parts of the text are walked side by side.
    """
    starts = declare(index[9], [0] * 9)
    states = declare(index[8], [0] * 8)
    longest: index = 0
    at: index
    k: index
    starts[8] = end
    for k in range(7, -1, -1):
        starts[k] = START + ((end - START) * k >> 3)
        while text[starts[k] - 1] >= 0x30:  # lower bytes are never part of a longer character
            starts[k] -= 1
        longest = max(longest, starts[k + 1] - starts[k] + 1)
    for at in range(end, end + longest):
        text[at] = 0
    for at in range(longest):
        for k in range(8):
            states[k] = next_states[first + (states[k] << 8) + text[starts[k] + at]]
    for k in range(8):
        if states[k] == REJECTED:
            return starts[k]
    return end


def utf8_spans(model: Model, data: bytes, by_word: bint) -> list:
    """The start and end of each line, or each word, that is valid UTF-8 and is not ASCII."""
    first: index = model.first_state[UTF8] << 8
    spans: list = []
    start: index = 0
    state: index = 0
    bits: index = 0
    at: index
    for at in range(len(data) + 1):
        byte: index = data[at] if at < len(data) else 0x0A
        if is_break(byte) if by_word else byte in (0x0A, 0x0D):
            if bits & 0x80 and state == 0:
                spans.append((start, at))
            start, state, bits = at + 1, 0, 0
        else:
            bits |= byte
            state = model.next_states[first + (state << 8) + byte]
    return spans


@final
@cclass
class Decoder:
    """Holds what its last call found."""

    model: Model
    codes: uint16[::1]  # the characters, if there are at most MOST_CODES
    count: index
    non_ascii: index
    errors: index
    first_error: index
    cut: index  # bytes of an incomplete last character
    key: uint64  # a hash of the characters

    def __init__(self, model: Model) -> None:
        self.model, self.codes = model, zeros("H", MOST_CODES)

    @cfunc
    @nogil
    @exceptval(check=False)
    def decode(self, codec: index, text: uchar[::1], start: index, end: index) -> cython.void:
        """Decode text[start:end], skipping a byte at each error. It gives up when errors abound."""
        first: index = self.model.first_state[codec] << 8
        state: index = 0
        code: index = 0
        at: index = start
        count: index = 0
        non_ascii: index = 0
        key: uint64 = 0
        self.errors = self.first_error = 0
        while at < end:
            code += self.model.addends[first + (state << 8) + text[at]]
            state = self.model.next_states[first + (state << 8) + text[at]]
            at += 1
            if state == 0:
                self.codes[count & MOST_CODES - 1] = code
                count += 1
                non_ascii += code > 127
                key = hashed(key ^ code)
                start, code = at, 0
            elif state == REJECTED:
                self.errors += 1
                self.first_error = self.first_error or start
                key = hashed(key + 1)
                start += 1
                if codec != UTF8 and self.errors > 64 + (non_ascii >> 2):
                    start = end
                at, state, code = start, 0, 0
        self.count, self.non_ascii, self.key, self.cut = count, non_ascii, key, end - start

    @cfunc
    @nogil
    @exceptval(check=False)
    def check(self, codec: index, evidence: Evidence, is_varied: bint) -> cython.void:
        """As `decode` for all the evidence, but quicker. Codecs that read it alike get the same key.

        No two multi-byte codecs read varied evidence alike, so its sound part is not decoded, and is
        counted as a character in eight bytes.
        """
        start: index = START
        if self.model.is_single_byte(codec):
            # One of each byte value tells as much as the whole.
            self.decode(codec, evidence.values, 0, evidence.list_values())
            self.first_error = 0
            return
        if is_varied:
            start = sound_until(
                self.model.next_states, self.model.first_state[codec] << 8, evidence.text, evidence.end
            )
        self.decode(codec, evidence.text, start, evidence.end)
        self.non_ascii += (start - START) >> 3
        self.key ^= codec * is_varied
