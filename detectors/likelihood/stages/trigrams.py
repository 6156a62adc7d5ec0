# cython: language_level=3
"""What a text costs under the languages' models of character trigrams.

Each model is interpolated, and rewritten so that a text's cost is a sum of rows, with a column for each language.
A gram's weight is the cost of backing off from it, less what it gains over backing off itself.
"""

from __future__ import annotations

import math
from array import array

import cython
from cython import Py_ssize_t as index
from cython import cclass, cfunc, declare, double, exceptval, final, nogil, short
from cython import ulonglong as uint64
from cython import ushort as uint16

from encbench.detectors.likelihood import layout

from .basics import BARRED, BIT, add_rows, hashed, zeros
from .decoding import MOST_CODES
from .tables import Model

LANGUAGE_COLUMNS = declare(index, layout.LANGUAGE_COLUMNS)
CLASS_COUNT = declare(index, layout.CLASS_COUNT)
ZERO_ROW = declare(index, layout.ZERO_ROW)
BACKOFF = declare(uint64, layout.BACKOFF)
SLOT_BITS = declare(index, layout.SLOT_BITS)
TWO_CHARACTERS = declare(uint64, 2**32 - 1)
# log2(1 + 2**-x) as a cost, for x in sixteenths of a bit.
LOG_SUMS = declare(double[::1], array("d", [BIT * math.log2(1 + 2 ** (-x / 16)) for x in range(256)]))


@cfunc
@nogil
@exceptval(check=False)
def either(first: double, second: double) -> double:
    """The cost of one event or the other: a log-sum-exp, from a table."""
    gap: double = abs(first - second) * 16 / BIT
    return min(first, second) - (LOG_SUMS[cython.cast(index, gap)] if gap < 256 else 0)


@cfunc
@nogil
@exceptval(check=False)
def home_of(key: uint64) -> index:
    return hashed(key) >> 64 - SLOT_BITS


@cfunc
@nogil
@exceptval(check=False)
def fingerprint_of(key: uint64) -> uint64:
    """Sixteen bits of the key's hash that `home_of` does not use."""
    return hashed(key) >> 48 - SLOT_BITS & 0xFFFF


@cfunc
@nogil
@exceptval(check=False)
def slot_of(slots: cython.uint[::1], key: uint64) -> index:
    """The slot for a key, by linear probing. It is 0, or the key's fingerprint and then a row."""
    at: index = home_of(key)
    while slots[at] and slots[at] >> 16 != fingerprint_of(key):
        at = at + 1 & (1 << SLOT_BITS) - 1
    return at


def fill_slots(slots: cython.uint[::1], keys: uint64[::1], rows: uint16[::1]) -> None:
    k: index
    for k in range(len(keys)):
        slots[slot_of(slots, keys[k])] = fingerprint_of(keys[k]) << 16 | rows[k]


@final
@cclass
class Trigrams:
    """Holds the cost in each language of the text that it last scored."""

    model: Model
    costs: cython.int[::1]
    grams: uint64[::1]
    rows: cython.int[::1]
    sums: short[::1]

    def __init__(self, model: Model) -> None:
        self.model, self.costs, self.sums = (
            model,
            zeros("i", LANGUAGE_COLUMNS),
            zeros("h", LANGUAGE_COLUMNS + 1),
        )
        self.grams, self.rows = zeros("Q", MOST_CODES), zeros("i", 4 * MOST_CODES)

    @cfunc
    @nogil
    @exceptval(check=False)
    def row(self, key: uint64) -> index:
        found: index = self.model.slots[slot_of(self.model.slots, key)]
        return found & 0xFFFF if found else ZERO_ROW

    @cfunc
    @nogil
    @exceptval(check=False)
    def score(self, codes: uint16[::1], count: index) -> cython.void:
        """Score a text that follows a space."""
        last_class: index = self.model.character_traits[0x20] >> 8 & 0xFF
        gram: uint64 = 0x20_0020
        cases: index = 0
        for_cases: index = 0
        column: index
        k: index
        for k in range(count):
            traits: index = self.model.character_traits[codes[k]]
            self.grams[k] = gram = (gram << 16 | traits >> 16) & BACKOFF - 1
            cases = (cases << 2 | traits & 3) & 63
            for_cases += self.model.case_costs[cases]
            self.rows[4 * k] = self.model.character_rows[codes[k]]
            self.rows[4 * k + 1] = last_class * CLASS_COUNT + (traits >> 8 & 0xFF)
            last_class = traits >> 8 & 0xFF
            # As in `add_rows`, a first look at the slots lets the waits for memory overlap.
            self.rows[4 * k + 2] = self.model.slots[home_of(gram)] & 1
            self.rows[4 * k + 3] = self.model.slots[home_of(gram & TWO_CHARACTERS)] & 1
        for k in range(count):
            self.rows[4 * k + 2] = self.row(self.grams[k])
            self.rows[4 * k + 3] = self.row(self.grams[k] & TWO_CHARACTERS)
        # The first space is a context, and the last characters are none.
        first: index = self.row(BACKOFF | 0x20) * LANGUAGE_COLUMNS
        last: index = self.row(BACKOFF | gram & 0xFFFF) * LANGUAGE_COLUMNS
        last_two: index = self.row(BACKOFF | gram & TWO_CHARACTERS) * LANGUAGE_COLUMNS
        for column in range(LANGUAGE_COLUMNS):
            self.costs[column] = for_cases + self.model.weights[first + column]
            self.costs[column] -= self.model.weights[last + column] + self.model.weights[last_two + column]
        for k in range(0, 4 * count, 256):
            add_rows(self.model.weights, LANGUAGE_COLUMNS, self.rows, k, min(k + 256, 4 * count), self.sums)
            for column in range(LANGUAGE_COLUMNS):
                self.costs[column] += self.sums[column]
                self.sums[column] = 0

    @cfunc
    @nogil
    @exceptval(check=False)
    def cost_in(self, encoding: index, latin_script: double, other_script: double) -> double:
        """The cost of the text under a mixture of the encoding's languages, with tempered likelihoods.

        The last two arguments are added to the cost in each language that has such a script.
        """
        mixture: double = BARRED
        cooling: double = 1 / self.model.temperature
        candidate: index
        for candidate in range(
            self.model.first_candidate[encoding], self.model.first_candidate[encoding + 1]
        ):
            language: index = self.model.language_of[candidate]
            cost: double = other_script if self.model.in_other_script[language] else latin_script
            mixture = either(
                mixture, (cost + self.costs[language]) * cooling + self.model.candidate_priors[candidate]
            )
        return mixture
