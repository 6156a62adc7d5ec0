# cython: language_level=3
"""Takes an input through the stages, without the GIL.

1. One pass keeps the non-ASCII bytes and their neighbours, which are checked as UTF-8.
2. The screen sums the costs of a sample of byte pairs under every encoding at once.
3. The best encodings are checked against all the evidence. If they give one text, it wins outright.
4. Otherwise the trigram models score a sample of words as each rival decodes it.
"""

from __future__ import annotations

import cython
from cython import Py_ssize_t as index
from cython import bint, cclass, cfunc, declare, double, exceptval, final, nogil, uchar

from encbench.detectors.likelihood import candidates
from encbench.detectors.likelihood.detection import Reading

from .basics import UNICODE, UTF8, zeros
from .declarations import declared_encoding
from .evidence import CONTROL, NON_ASCII, START, Evidence
from .rivals import MOST_RIVALS, Rivals
from .scoring import UNEXPLAINED, UNEXPLAINED_BYTE, score_rivals
from .tables import Model
from .trigrams import Trigrams
from .utf8 import FEW_CONTINUATIONS, Utf8Marks, is_utf8, may_be_chance
from .words import Words

GROUP_SIZE = 64  # the most inputs that are read with one release of the GIL
CODECS = declare(tuple, candidates.CODECS)
ASCII = declare(index, CODECS.index("ascii"))
# What `Reader.read` reports. With none of these, its readings only need to be ranked.
OUTRIGHT = declare(index, 1)
UNUSUAL = declare(index, 2)  # it may be binary, damaged, or in a codec that does not extend ASCII
HOLDS_UTF8 = declare(index, 4)
NEEDS_MODEL = declare(index, 8)
new_tuple = declare(object, tuple.__new__)  # makes a named tuple without a call into Python


@cfunc
@nogil
@exceptval(check=False)
def may_be_hz(data: bytes, size: index) -> bint:
    least: uchar = 1
    at: index
    for at in range(size - 1):
        escape: uchar = (data[at] ^ 0x7E) | (data[at + 1] ^ 0x7B)
        least = min(least, escape)
    return least == 0


@cfunc
@nogil
@exceptval(check=False)
def may_be_ebcdic(data: bytes, size: index) -> bint:
    """Its space is "@", and it has no use for ASCII's space or line feed."""
    spaces: index = 0
    at: index
    for at in range(min(size, 128)):
        if data[at] == 0x20 or data[at] == 0x0A:
            return False
        spaces += data[at] == 0x40
    return spaces > 0


@final
@cclass
class Reader:
    """The working memory of one thread for inputs of up to `capacity` bytes, and the results for a group."""

    capacity: index
    odd_starts: bytes
    allows_utf8: bint
    evidence: Evidence
    utf8: Utf8Marks
    model: Model | None  # the next three are there only with a model
    rivals: Rivals
    words: Words
    trigrams: Trigrams
    # By input.
    reports: cython.int[::1]
    counts: cython.int[::1]
    unexplained: double[::1]
    # By input and reading.
    codecs: cython.int[::1]
    costs: double[::1]
    errors: cython.int[::1]

    def __init__(self, capacity: int, odd_starts: bytes, allows_utf8: bool, model: Model | None) -> None:
        self.capacity, self.odd_starts, self.allows_utf8, self.model = (
            capacity,
            odd_starts,
            allows_utf8,
            model,
        )
        self.evidence = Evidence(capacity)
        self.utf8 = Utf8Marks(self.evidence, capacity)
        if model is not None:
            self.rivals, self.trigrams = Rivals(model, self.evidence), Trigrams(model)
            self.words = Words(self.rivals)
        self.reports, self.counts, self.unexplained = [zeros(kind, GROUP_SIZE) for kind in "iid"]
        self.codecs, self.costs, self.errors = [zeros(kind, GROUP_SIZE * MOST_RIVALS) for kind in "idi"]

    @cfunc
    @nogil
    @exceptval(check=False)
    def read(self, data: bytes, address: cython.p_const_uchar, size: index, number: index) -> cython.void:
        """Read an input, and keep the results under `number`."""
        found: index = self.evidence.gather(data, address, size)
        report: index = 0
        self.counts[number], self.unexplained[number] = 0, UNEXPLAINED
        if found & CONTROL or (size > 1 and self.odd_starts[data[0] << 8 | data[1]]):
            report = UNUSUAL
        if not found & NON_ASCII:
            self.add_reading(number, ASCII, 0, 0)
            self.reports[number] = report | OUTRIGHT | UNUSUAL * may_be_hz(data, size)
            return
        end: index = self.evidence.end
        if (
            self.allows_utf8
            and is_utf8(self.evidence.text, end)
            and not may_be_chance(self.evidence.text, end)
        ):
            self.add_reading(number, UTF8, 0, 0)
            self.reports[number] = report | OUTRIGHT
        elif self.model is None:
            self.reports[number] = NEEDS_MODEL
        else:
            self.reports[number] = self.judge(
                self.model, data, size, number, report | UNUSUAL * may_be_ebcdic(data, size)
            )

    @cfunc
    @nogil
    @exceptval(check=False)
    def judge(self, model: Model, data: bytes, size: index, number: index, report: index) -> index:
        """Let the legacy encodings and damaged UTF-8 compete, and return the new report."""
        rival: index
        self.rivals.count = 0
        self.utf8.mark()
        if self.allows_utf8 and self.utf8.may_prevail():
            self.rivals.decoder.decode(UTF8, self.evidence.text, START, self.evidence.end)
            characters: index = self.rivals.decoder.non_ascii
            if characters > FEW_CONTINUATIONS and characters >= 4 * self.rivals.decoder.errors:
                self.add_reading(number, UTF8, 0, self.rivals.decoder.errors)
                return UNUSUAL
            if 2 * characters >= self.rivals.decoder.errors:
                self.rivals.add(UTF8, UNICODE, 0)
        declared: index = declared_encoding(model, data, size)
        self.rivals.screen.rank(self.evidence, declared)
        if self.rivals.find() and not report:
            report = OUTRIGHT
        elif self.rivals.count:
            self.words.sample(data, size)
            self.unexplained[number] += UNEXPLAINED_BYTE * self.words.end
            if not score_rivals(self.rivals, self.words, self.trigrams, declared, size):
                report = UNUSUAL
        else:
            return UNUSUAL
        for rival in range(self.rivals.count):
            self.add_reading(
                number, self.rivals.codecs[rival], self.rivals.costs[rival], self.rivals.errors[rival]
            )
        return report | HOLDS_UTF8 * self.utf8.has_sound_part(model.is_single_byte(self.rivals.codecs[0]))

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_reading(self, number: index, codec: index, cost: double, errors: index) -> cython.void:
        at: index = number * MOST_RIVALS + self.counts[number]
        self.codecs[at], self.costs[at], self.errors[at] = codec, cost, errors
        self.counts[number] += 1

    @cfunc
    def readings(self, number: index) -> list:
        return [
            new_tuple(Reading, (CODECS[self.codecs[at]], self.costs[at], self.errors[at] != 0))
            for at in range(number * MOST_RIVALS, number * MOST_RIVALS + self.counts[number])
        ]
