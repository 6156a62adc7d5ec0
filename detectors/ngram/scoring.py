# cython: language_level=3, cdivision=True
"""The inner loop of `ngram`. Cython compiles this file; without a compiler it runs as it is.

The n-grams around each non-ASCII character are hashed to cells of one table of weights (the hashing
trick: Weinberger et al. 2009), and the character's value is the sum of those weights. A line's height is
the highest sum of the values of up to four such characters in a row. All sums are of whole numbers, so
the compiled and the plain file give the same scores.
"""

from array import array
from collections.abc import Sequence

import cython

COMPILED = cython.compiled

CELLS = 2**20
CODE_POINTS = 0x20000  # later ones all count as the last
LATIN_END = 0x250  # of the Latin blocks
FINE_BITS = 7  # a character's class is its coarse class, shifted by this, plus a finer one
LONGEST_RUN = 4
MOST_NGRAMS = 8 + 12  # of its neighbours, and of its spelling. C arrays need these spelt as numbers below

# The compiled loops cannot read Python's variables without the GIL.
_LAST_CELL = cython.declare(cython.uint, CELLS - 1)
_LAST_CODE = cython.declare(cython.uint, CODE_POINTS - 1)
_LATIN_END = cython.declare(cython.uint, LATIN_END)
_FINE_BITS = cython.declare(cython.uint, FINE_BITS)
_GOLDEN_RATIO = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)  # 2**64 / phi
_LOWEST = cython.declare(cython.int, -(2**20))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _cell(
    shape: cython.ulonglong,
    a: cython.ulonglong,
    b: cython.ulonglong,
    c: cython.ulonglong,
    d: cython.ulonglong,
) -> cython.uint:
    """Fibonacci hashing (Knuth, TAOCP 6.4) of up to four symbols, and of a number for the n-gram's shape."""
    key: cython.ulonglong = (shape << 59) + (d << 45) + (c << 32) + (b << 17) + a
    return (key * _GOLDEN_RATIO >> 44) & _LAST_CELL


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _code(text: str, at: cython.Py_ssize_t, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.uint:
    """The code point at a place in the line text[start:end], or a space outside it."""
    if at < start or at >= end:
        return 32
    # Compiled, a character is already its number, and `ord` would need the GIL.
    code: cython.uint = cython.cast(cython.Py_UCS4, text[at]) if cython.compiled else ord(text[at])
    return code if code < _LAST_CODE else _LAST_CODE


@cython.cfunc
@cython.inline
def _exact(line: object) -> str:
    """Compiled code takes no subclass of str, such as NumPy's."""
    if type(line) is str:
        return line
    if not isinstance(line, str):
        raise TypeError(f"ngram takes a str, not {type(line).__name__}. Decode bytes first.")
    return str.__str__(line)


@cython.final
@cython.cclass
class Scorer:
    """Scores lines from 0 to 1. It is never changed, so threads may share it.

    `classes` has a class for each code point, and `letters` a case-folded form for each below LATIN_END.
    A height of `limit` scores a half. Reading stops at `limit + margin`, which scores 1.
    """

    _classes = cython.declare(cython.const[cython.ushort][::1])
    _letters = cython.declare(cython.const[cython.ushort][::1])
    _weights = cython.declare(cython.const[cython.schar][::1])
    _limit: cython.int
    _margin: cython.int

    def __init__(
        self, classes: memoryview, letters: memoryview, weights: memoryview, limit: int, margin: int
    ) -> None:
        # The loops do not check their indexes.
        if (len(classes), len(letters), len(weights)) != (CODE_POINTS, LATIN_END, CELLS) or margin < 1:
            raise ValueError("The model's tables are not of the sizes that ngram needs.")
        self._classes, self._letters, self._weights = classes, letters, weights
        self._limit, self._margin = limit, margin

    def score(self, line: object) -> float:
        """The score of a str."""
        text: str = _exact(line)
        return self._scaled(self._highest_run(text, 0, len(text))[0])

    def damage_at(self, line: object) -> int | None:
        """Where the highest run of a str ends, if that scores a half or more."""
        text: str = _exact(line)
        height, at = self._highest_run(text, 0, len(text))
        return at if height >= self._limit else None

    def scores(self, lines: Sequence[str]) -> list:
        """The score of each line. Other threads run meanwhile."""
        heights: cython.int[::1] = self.heights(list(lines))
        return [self._scaled(heights[row]) for row in range(len(heights))]

    def heights(self, lines: list) -> array:
        """The height of each line, as far as it was read."""
        text: str = "".join(lines)
        count: cython.Py_ssize_t = len(lines)
        ends: cython.longlong[::1] = array("q", bytes(8 * count + 8))
        found = array("i", bytes(4 * count))
        heights: cython.int[::1] = found
        row: cython.Py_ssize_t
        for row in range(count):
            ends[row + 1] = ends[row] + len(lines[row])
        if ends[count] != len(text):
            raise ValueError("The lines changed while they were being read.")
        with cython.nogil:
            for row in range(count):
                heights[row] = self._highest_run(text, ends[row], ends[row + 1])[0]
        return found

    def cells(self, line: str) -> bytes:
        """For training: MOST_NGRAMS cells for each non-ASCII character, as uint32. Unused ones are CELLS."""
        found = array("I", [CELLS]) * (MOST_NGRAMS * len(line))
        rows: cython.uint[::1] = found
        cells = cython.declare(cython.uint[12], [0] * 12)
        at: cython.Py_ssize_t
        column: cython.int
        filled: cython.Py_ssize_t = 0
        width: cython.Py_ssize_t = MOST_NGRAMS
        last: cython.uint = 0
        second_last: cython.uint = 0
        end: cython.Py_ssize_t = len(line)
        for at in range(end):
            here: cython.uint = _code(line, at, 0, end)
            if here > 127:
                self._neighbour_ngrams(_code(line, at - 1, 0, end), here, _code(line, at + 1, 0, end), cells)
                for column in range(8):
                    rows[filled + column] = cells[column]
                if here < _LATIN_END:
                    self._spelling_ngrams(line, at, 0, end, last, second_last, cells)
                    for column in range(12):
                        rows[filled + 8 + column] = cells[column]
                filled += width
                last, second_last = here, last
        return found[:filled].tobytes()

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _scaled(self, height: cython.int) -> cython.double:
        if height == _LOWEST:
            return 0.0
        excess: cython.double = height - self._limit
        # Both pieces give a half at the limit, and have the same slope there.
        if excess < 0:
            return 0.5 * self._margin / (self._margin - excess)
        return min(0.5 + 0.5 * excess / self._margin, 1.0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _highest_run(
        self, text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> tuple[cython.int, cython.Py_ssize_t]:
        """The height of the line text[start:end], and the index of the run's last character."""
        cells = cython.declare(cython.uint[12], [0] * 12)
        at: cython.Py_ssize_t
        column: cython.int
        value: cython.int
        last: cython.uint = 0
        second_last: cython.uint = 0
        highest: cython.int = _LOWEST
        highest_at: cython.Py_ssize_t = start
        # The sums of the last one, two and three values.
        one: cython.int = 0
        two: cython.int = 0
        three: cython.int = 0
        before: cython.uint
        here: cython.uint = 32
        after: cython.uint = _code(text, start, start, end)
        for at in range(start, end):
            before, here, after = here, after, _code(text, at + 1, start, end)
            if here > 127:
                value = 0
                self._neighbour_ngrams(before, here, after, cells)
                for column in range(8):
                    value += self._weights[cells[column]]
                if here < _LATIN_END:
                    self._spelling_ngrams(text, at, start, end, last, second_last, cells)
                    for column in range(12):
                        value += self._weights[cells[column]]
                height: cython.int = value + max(0, one, two, three)
                highest_at = at if height > highest else highest_at
                highest = max(highest, height)
                if highest >= self._limit + self._margin:
                    break
                one, two, three = value, one + value, two + value
                last, second_last = here, last
        return highest, highest_at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _neighbour_ngrams(
        self, before: cython.uint, here: cython.uint, after: cython.uint, cells: cython.p_uint
    ) -> cython.void:
        """Write the 8 cells of a character and its two neighbours, seen as they are or by their classes."""
        fine_before: cython.uint = self._classes[before]
        fine: cython.uint = self._classes[here]
        fine_after: cython.uint = self._classes[after]
        cells[0] = _cell(0, here, 0, 0, 0)
        cells[1] = _cell(1, fine, 0, 0, 0)
        # An ASCII neighbour counts only by its class here, as most pairs with it are too rare to learn.
        cells[2] = _cell(2, here, before if before > 127 else _LAST_CODE + fine_before, 0, 0)
        cells[3] = _cell(3, here, after if after > 127 else _LAST_CODE + fine_after, 0, 0)
        cells[4] = _cell(4, fine, fine_before, 0, 0)
        cells[5] = _cell(5, fine, fine_after, 0, 0)
        cells[6] = _cell(6, fine >> _FINE_BITS, 0, fine_before >> _FINE_BITS, fine_after >> _FINE_BITS)
        cells[7] = _cell(7, here, 0, fine_before >> _FINE_BITS, fine_after >> _FINE_BITS)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _spelling_ngrams(
        self,
        text: str,
        at: cython.Py_ssize_t,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        last: cython.uint,
        second_last: cython.uint,
        cells: cython.p_uint,
    ) -> cython.void:
        """Write the 12 further cells of the Latin character text[at].

        One Latin code page read as another gives ordinary letters. Only the spelling around them tells,
        and the other non-ASCII letters of the line: `last` and `second_last`, or 0 where there are none.
        """
        letter: cython.uint = self._letter(_code(text, at, start, end))
        left: cython.uint = self._letter(_code(text, at - 1, start, end))
        left_2: cython.uint = self._letter(_code(text, at - 2, start, end))
        left_3: cython.uint = self._letter(_code(text, at - 3, start, end))
        right: cython.uint = self._letter(_code(text, at + 1, start, end))
        right_2: cython.uint = self._letter(_code(text, at + 2, start, end))
        right_3: cython.uint = self._letter(_code(text, at + 3, start, end))
        cells[0] = _cell(8, letter, left, right, 0)
        cells[1] = _cell(9, letter, left, left_2, 0)
        cells[2] = _cell(10, letter, right, right_2, 0)
        cells[3] = _cell(11, letter, left, left_2, right)
        cells[4] = _cell(12, letter, right, right_2, left)
        cells[5] = _cell(13, letter, left, left_2, left_3)
        cells[6] = _cell(14, letter, right, right_2, right_3)
        cells[7] = _cell(15, letter, left_2, left_3, 0)
        cells[8] = _cell(16, letter, right_2, right_3, 0)
        cells[9] = _cell(17, letter, self._letter(last), 0, 0)
        cells[10] = _cell(18, letter, self._letter(last), self._letter(second_last), 0)
        cells[11] = _cell(19, letter, self._letter(second_last), 0, 0)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _letter(self, code: cython.uint) -> cython.uint:
        """A Latin character without its case, and any other as its coarse class."""
        if code < _LATIN_END:
            return self._letters[code]
        return _LATIN_END + (self._classes[code] >> _FINE_BITS)
