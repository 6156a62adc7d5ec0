# cython: language_level=3
"""Checks the screen's best encodings against all the evidence, and keeps one for each distinct text."""

from __future__ import annotations

import cython
from cython import Py_ssize_t as index
from cython import bint, cclass, cfunc, declare, double, exceptval, final, nogil
from cython import ulonglong as uint64

from .basics import BARRED, BIT, zeros
from .decoding import Decoder
from .evidence import Evidence
from .screening import SAMPLED_PAIRS, Screen
from .tables import Model

MOST_RIVALS = declare(index, 12)
# The best encoding wins outright if every other text is this far behind.
MARGIN = declare(index, 9 * BIT)
# A rival within this may yet win, on a byte that a sample missed or on whole words.
WIDE_MARGIN = declare(index, 14 * BIT)
POOR_FIT = declare(index, 12 * BIT)  # text costs no more on the screen, prior included
# The rarity of a cut last character, of a damaged file, and of a near twin such as Big5-HKSCS.
CUT = declare(index, 8 * BIT)
DAMAGED = declare(index, 13 * BIT)
SECOND_CHOICE = declare(index, 10 * BIT)


@final
@cclass
class Rivals:
    """The texts that an input may be, in the screen's order."""

    model: Model
    evidence: Evidence
    screen: Screen
    decoder: Decoder
    count: index
    codecs: cython.int[::1]
    encodings: uint64[::1]  # a bit for each encoding that gives this text
    keys: uint64[::1]
    costs: double[::1]  # the handicaps, until the words are scored
    errors: cython.int[::1]
    first_errors: cython.int[::1]  # where in the evidence, or 0
    cuts: cython.int[::1]

    def __init__(self, model: Model, evidence: Evidence) -> None:
        self.model, self.evidence, self.screen, self.decoder = model, evidence, Screen(model), Decoder(model)
        self.encodings, self.keys, self.costs = [zeros(kind, MOST_RIVALS) for kind in "QQd"]
        self.codecs, self.errors, self.first_errors, self.cuts = [zeros("i", MOST_RIVALS) for _ in range(4)]

    @cfunc
    @nogil
    @exceptval(check=False)
    def find(self) -> bint:
        """Add the screen's best encodings. Returns whether one text wins outright."""
        limit: index = BARRED >> 1
        outright_from: index = 2 * BARRED  # the cost from which a second text is no threat to the first
        while self.count < MOST_RIVALS - 1:
            best: index = self.screen.take_best()
            cost: index = self.screen.cost
            if cost >= outright_from and self.count == 1:
                return True
            if cost >= limit:
                break
            is_first: bint = self.count == 0
            handicap: index = self.add_codecs(best)
            # Pairs say less about text that they fit badly, and one or two symbols make many that all say the same.
            is_doubted: bint = cost > 0 or 0 < self.evidence.value_count <= 2
            doubt: index = self.screen.pair_count * BIT * (is_doubted + 3 * (handicap >= DAMAGED))
            limit = min(limit, cost + handicap + WIDE_MARGIN + doubt)
            if is_first and handicap == 0 and cost <= POOR_FIT:
                # Pairs of bytes undersell multi-byte text, which therefore starts ahead and needs the wide margin.
                is_seen_whole: bint = self.model.is_single_byte(self.codecs[0]) and not self.screen.is_sampled
                outright_from = cost + doubt + (MARGIN if is_seen_whole else WIDE_MARGIN)
        return False

    @cfunc
    @nogil
    @exceptval(check=False)
    def add_codecs(self, encoding: index) -> index:
        """Add the encoding's first allowed codec, and if that finds damage, a near twin that finds none.

        Returns the least handicap among them, or BARRED if none can be right.
        """
        least: index = BARRED
        is_first: bint = True
        codec: index
        for codec in range(self.model.first_codec[encoding], self.model.first_codec[encoding + 1]):
            if self.model.allows[codec]:
                self.decoder.check(codec, self.evidence, self.screen.pair_count >= SAMPLED_PAIRS)
                whole: index = self.decoder.non_ascii
                # A cut or a stray byte is believed only beside whole characters.
                if whole and self.decoder.errors <= ((whole + 6) >> 3 if is_first else 0):
                    handicap: index = self.add(codec, encoding, 0 if is_first else SECOND_CHOICE)
                    least = min(least, handicap)
                    if not self.decoder.errors:
                        break
                is_first = False
        return least

    @cfunc
    @nogil
    @exceptval(check=False)
    def add(self, codec: index, encoding: index, handicap: index) -> index:
        """Add the text that the decoder has just checked, unless another codec gave it. Returns its handicap."""
        bit: uint64 = 1
        at: index
        handicap += (DAMAGED if self.decoder.errors else 0) + (CUT if self.decoder.cut else 0)
        for at in range(self.count):
            if self.keys[at] == self.decoder.key:
                self.encodings[at] |= bit << encoding
                return handicap
        at = self.count
        self.count += 1
        self.codecs[at], self.encodings[at], self.keys[at] = codec, bit << encoding, self.decoder.key
        self.costs[at], self.errors[at] = handicap, self.decoder.errors
        self.first_errors[at], self.cuts[at] = self.decoder.first_error, self.decoder.cut
        return handicap
