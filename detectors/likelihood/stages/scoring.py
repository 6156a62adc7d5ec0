# cython: language_level=3
"""Settles a close call: scores the sample of words as each rival decodes it."""

from __future__ import annotations

from cython import Py_ssize_t as index
from cython import bint, cfunc, declare, double, exceptval, nogil

from encbench.detectors.likelihood import layout

from .basics import BARRED, BIT, UNICODE, UTF8
from .rivals import Rivals
from .trigrams import Trigrams, either
from .words import Words

# The cost of a reading is relative to noise, in which a byte costs this.
NOISE_BYTE = declare(double, 7.5 * BIT)
NOISE_ASCII_BYTE = declare(double, 4 * BIT)
# That none of the readings is right: its prior cost, and what a byte then costs more than noise.
UNEXPLAINED = declare(double, 24 * BIT)
UNEXPLAINED_BYTE = declare(double, 1.5 * BIT)
# The rarity of a bad byte, and of each further one, which must not be cheaper than a rare character.
BAD_BYTE = declare(index, 10 * BIT)
FURTHER_BAD_BYTE = declare(index, 18 * BIT)
# Text in a script without ASCII letters seldom has just one character, or is cut after its first.
LONE_CHARACTER = declare(index, 3 * BIT)
# A short input may be UTF-16 without a NUL, unless it reads this much better than noise.
SHORT_WIDE_BYTES = declare(index, layout.SHORT_WIDE_BYTES)
CLEAR_GAIN = declare(double, 24 * BIT)


@cfunc
@nogil
@exceptval(check=False)
def score_rivals(rivals: Rivals, words: Words, trigrams: Trigrams, declared: index, size: index) -> bint:
    """Add the cost of the words to each rival's handicap. Returns whether the best is surely narrow text, and sound."""
    non_ascii: index = 0
    best: index = 0
    encoding: index
    at: index
    for at in range(words.end):
        non_ascii += words.text[at] >> 7
    noise: double = NOISE_BYTE * non_ascii + NOISE_ASCII_BYTE * (words.end - non_ascii - 1)
    # For a script without ASCII letters and for one with them: -log2 P(an ASCII word is beside a word), and not.
    other_sides: index = 2 * words.count - (words.last_word >= 0) - words.ascii_sides
    other_script: double = BIT * (3.3 * words.ascii_sides + 0.15 * other_sides) - noise
    latin_script: double = BIT * (0.8 * words.ascii_sides + 1.2 * other_sides) - noise
    if non_ascii == 1:
        other_script += LONE_CHARACTER
    for at in range(rivals.count):
        rivals.decoder.decode(rivals.codecs[at], words.text, 1, words.end)
        trigrams.score(rivals.decoder.codes, rivals.decoder.count)
        cost: double = BARRED
        for encoding in range(UNICODE + 1):
            if rivals.encodings[at] >> encoding & 1:
                credit: index = rivals.model.declared_credits[encoding] if encoding == declared else 0
                cost = either(cost, trigrams.cost_in(encoding, latin_script, other_script) - credit)
        if rivals.errors[at] and rivals.decoder.errors:
            cost += BAD_BYTE + FURTHER_BAD_BYTE * (rivals.decoder.errors - 1)
        if rivals.codecs[at] != UTF8 and rivals.decoder.count == 1 and words.end > 2:
            cost += LONE_CHARACTER
        rivals.costs[at] += cost + rivals.cuts[at] * NOISE_BYTE
        if rivals.costs[at] < rivals.costs[best]:
            best = at
    # Binary data and wide characters are dense with non-ASCII bytes, both in words and throughout.
    worst: double = (
        -CLEAR_GAIN if size <= SHORT_WIDE_BYTES else 0 if 3 * non_ascii > words.end else UNEXPLAINED
    )
    return (rivals.costs[best] <= worst or 3 * rivals.evidence.end < size) and not rivals.errors[best]
