# cython: language_level=3
"""Ranks all legacy encodings at once, by a sample of byte pairs."""

from __future__ import annotations

import cython
from cython import Py_ssize_t as index
from cython import bint, cclass, cfunc, declare, exceptval, final, nogil, short
from cython import ushort as uint16

from encbench.detectors.likelihood import layout

from .basics import BARRED, UNICODE, add_rows, hashed, zeros
from .evidence import START, Evidence
from .tables import Model

SCREEN_COLUMNS = declare(index, layout.SCREEN_COLUMNS)
SYMBOLS = declare(index, len(layout.SYMBOL_BYTES))
SAMPLED_PAIRS = declare(index, 32)
SAMPLED_PIECES = declare(index, 64)  # of four bytes


@final
@cclass
class Screen:
    """Holds the cost of each legacy candidate."""

    model: Model
    cost: index
    pair_count: index
    is_sampled: bint  # whether some evidence did not count
    rows: cython.int[::1]
    taken: uint16[::1]  # a hash table of the pairs so far, in which a pair may oust another
    sums: short[::1]

    def __init__(self, model: Model) -> None:
        self.model, self.sums = model, zeros("h", SCREEN_COLUMNS + 1)
        self.rows, self.taken = zeros("i", SAMPLED_PAIRS + 12), zeros("H", 1024)

    @cfunc
    @nogil
    @exceptval(check=False)
    def rank(self, evidence: Evidence, declared: index) -> cython.void:
        k: index
        self.sample_pairs(evidence)
        for k in range(self.pair_count):
            pair: index = self.rows[k]
            self.taken[hashed(pair) >> 54] = 0
            self.rows[k] = (
                self.model.symbol_of_byte[pair >> 8] * SYMBOLS + self.model.symbol_of_byte[pair & 0xFF]
            )
        for k in range(self.pair_count, self.pair_count + 3):
            self.rows[k] = 0  # two spaces, which cost nothing
        for k in range(SCREEN_COLUMNS):
            self.sums[k] = self.model.screen_priors[k]
        add_rows(self.model.pair_costs, SCREEN_COLUMNS, self.rows, 0, self.pair_count, self.sums)
        if 0 <= declared < UNICODE:
            for k in range(self.model.first_candidate[declared], self.model.first_candidate[declared + 1]):
                self.sums[k] -= self.model.declared_credits[declared]

    @cfunc
    @nogil
    @exceptval(check=False)
    def sample_pairs(self, evidence: Evidence) -> cython.void:
        """List distinct pairs with a non-ASCII byte. The order of the pieces spreads an early stop evenly."""
        pieces: index = (evidence.end - START + 3) >> 2
        stride: index = pieces >> 4 | 1
        count: index = 0
        visited: index = 0
        first: index = 0
        piece: index = 0
        at: index
        while visited < min(pieces, SAMPLED_PIECES) and count < SAMPLED_PAIRS:
            for at in range(START + 4 * piece, min(START + 4 * piece + 4, evidence.end)):
                pair: index = evidence.text[at - 1] << 8 | evidence.text[at]
                pair *= pair & 0x8080 != 0
                self.rows[count] = pair
                count += (self.taken[hashed(pair) >> 54] != pair) & (pair != 0)
                self.taken[hashed(pair) >> 54] = pair
            visited += 1
            piece += stride
            if piece >= pieces:
                first += 1
                piece = first
        self.pair_count, self.is_sampled = count, visited < pieces

    @cfunc
    @nogil
    @exceptval(check=False)
    def take_best(self) -> index:
        """The best encoding, which then leaves the screen, or -1 if none is left. Its cost is put in `cost`."""
        least: short = BARRED
        best: short = SCREEN_COLUMNS
        column: short = 0
        k: index
        for k in range(SCREEN_COLUMNS):
            least = min(least, self.sums[k])
        for k in range(SCREEN_COLUMNS):
            unless_least: short = column | -(self.sums[k] != least) & 0xFF
            best = min(best, unless_least)
            column += 1  # noqa: SIM113 - a counter of two bytes keeps the vectors narrow
        self.cost = least
        if least >= BARRED >> 1:
            return -1
        encoding: index = self.model.encoding_of[best]
        for k in range(self.model.first_candidate[encoding], self.model.first_candidate[encoding + 1]):
            self.sums[k] = BARRED
        return encoding
