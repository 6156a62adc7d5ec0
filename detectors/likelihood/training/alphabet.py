"""What all languages share. Classes of characters, and how common each is in its class."""

import string
import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np

from encbench.detectors.likelihood.layout import BEYOND, BIT, CASES, PLANE

# The first class that holds a character is its class. The rest are OTHER_LETTER, SYMBOL or UNUSED.
CLASSES = {
    "S": "\0-/:-@[-`{-\x7f",  # folded to a space
    "D": "0-9",
    "A": "A-Za-z",
    "N": "\xa0-\xa0\u2000-\u200f\u202a-\u202f",  # other spaces, and marks of direction
    "Q": "«-«»-»‐-―‘-‟‹-›…-…´-´",  # quotes and dashes
    "E": "À-ÖØ-öø-ɏḀ-ỿ",
    "M": "\u0300-\u036f",
    "G": "Ά-ΆΈ-ώ",
    "C": "Ѐ-ӿ",
    "I": "\u0591-\u05f4",
    "R": "\u0600-\u06ff",
    "T": "\u0e01-\u0e5b",
    "B": "─-▟",
    "P": "\u3000-\u3004\u3008-\u301f・-・！-／：-＠［-｀｛-～",
    "F": "０-９Ａ-Ｚａ-ｚ",
    "H": "ぁ-ゞ",
    "K": "ァ-ヾ",
    "W": "｡-ﾟ",
    "Z": "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff",
    "O": "가-힣",
}
OTHER_LETTER, SYMBOL, UNUSED = "L", "Y", "X"
CLASS_NAMES = "".join(sorted([*CLASSES, OTHER_LETTER, SYMBOL, UNUSED]))

# Code pages older than the comma forms write Romanian with cedillas, and Persian with Arabic letters.
SAME_LETTER = dict(zip("şţŞŢİیک", "șțșțiيك", strict=True))
# National standards put their commonest characters first: (codec, first code, last code).
COMMON_RANGES = (
    ("gb2312", b"\xa1\xa1", b"\xd7\xfe"),
    ("euc_jp", b"\xa1\xa1", b"\xcf\xfe"),
    ("big5", b"\xa1\x40", b"\xc6\x7e"),
    ("euc_kr", b"\xa1\xa1", b"\xc8\xfe"),
)
# Of a word's ASCII characters, these may instead be the second byte of a character.
ODD_IN_A_WORD = {"_": 5, "\\": 6, **dict.fromkeys("[]{}|", 8), **dict.fromkeys("@^`~", 10), "\x7f": 16}
# What the last of a run of cases costs, in every language: in " lU", none, lower and upper.
CASE_BITS = {" U": 1, " l": 1, " UU": 3, "UUl": 7, "lU": 10}


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)


def costs_of(probabilities: np.ndarray) -> np.ndarray:
    return np.rint(-BIT * np.log2(probabilities))


@cache
def folded_codes() -> np.ndarray:
    """Each character in lower case, with a space for ASCII punctuation and 0 for a digit."""

    def fold(character: str) -> str:
        if character.isascii() and not character.isalpha():
            return "0" if character.isdigit() else " "
        return SAME_LETTER.get(character) or character.lower()

    return code_points("".join(map(fold, map(chr, range(PLANE)))))


@cache
def class_codes() -> np.ndarray:
    """Each character's class, as its place in CLASS_NAMES."""
    by_category = {"L": OTHER_LETTER, "M": OTHER_LETTER, "C": UNUSED}
    names = np.array([by_category.get(unicodedata.category(chr(code))[0], SYMBOL) for code in range(PLANE)])
    names[code_points("ªºµ\xad\uffff")] = SYMBOL
    for name, ranges in reversed(CLASSES.items()):
        for first, last in zip(ranges[::3], ranges[2::3], strict=True):
            names[ord(first) : ord(last) + 1] = name
    return np.searchsorted(list(CLASS_NAMES), names)


@cache
def case_codes() -> np.ndarray:
    """Each character's case, as its place in CASES."""
    cases = np.array(
        [CASES.index("U" if c.isupper() else "l" if c.islower() else " ") for c in map(chr, range(PLANE))]
    )
    cases[~np.isin(class_codes(), list(map(CLASS_NAMES.index, "AEGC")))] = 0
    cases[ord("ß")] = 0  # it stays as it is among capitals
    return cases


def case_cost(run: str) -> int:
    return BIT * sum(bits for ending, bits in CASE_BITS.items() if run.endswith(ending))


def shares_in_class(counts: Iterable[np.ndarray]) -> np.ndarray:
    """P(folded character | its class) in an unknown language, from each language's counts."""
    floor = np.full(PLANE, 0.01)
    for codec, first, last in COMMON_RANGES:
        written = [chr(code).encode(codec, "ignore") for code in range(PLANE)]
        floor += [len(code) == 2 and (1 if first <= code <= last else 0.1) for code in written]
    floor[:0x180] += 1
    floor *= folded_codes() == np.arange(PLANE)

    def within_class(weights: np.ndarray, least_total: float = 0) -> np.ndarray:
        return weights / np.maximum(np.bincount(class_codes(), weights)[class_codes()], least_total)

    # A language has a say in a class as far as it uses that class.
    seen = sum(within_class(one, 0.02 * one.sum()) for one in counts)
    return within_class(within_class(np.asarray(seen) ** 0.8, 1e-9) + 0.02 * within_class(floor))


@cache
def unfolding_costs() -> np.ndarray:
    """The cost of what folding hides, case aside: which digit or mark a character is."""
    costs = np.zeros(PLANE)
    costs[code_points(string.digits)] = costs_of(np.array(0.1))
    for character, bits in ODD_IN_A_WORD.items():
        costs[ord(character)] = bits * BIT
    costs[BEYOND] = 10 * BIT
    return costs
