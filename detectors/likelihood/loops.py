# cython: language_level=3, cdivision=True, cpow=True, auto_pickle=False
"""Runs the stages on inputs, and makes answers of what they find.

Cython compiles this file and the stages into one module; without a C compiler they run as they are.
"""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter

import cython
from cython import Py_ssize_t as index
from cython import cclass, cfunc, declare, double, nogil

from . import large
from .detection import SURE, Alternative, Detection
from .stages.basics import BIT, UNICODE, UTF8
from .stages.declarations import name_key
from .stages.decoding import MOST_CODES, utf8_spans
from .stages.reader import GROUP_SIZE, HOLDS_UTF8, NEEDS_MODEL, OUTRIGHT, Reader, new_tuple
from .stages.rivals import MOST_RIVALS
from .stages.tables import Model
from .stages.trigrams import fill_slots

__all__ = ["GROUP_SIZE", "IS_COMPILED", "Engine", "Model", "fill_slots", "name_key", "ranked"]

IS_COMPILED = cython.compiled
BLOCK_BYTES = declare(index, large.BLOCK_BYTES)
COST = declare(object, itemgetter(1))


@cclass
class Engine:
    """Runs the stages, and leaves the rest to a subclass."""

    model: Model | None  # until an input needs it
    odd_starts: bytes
    outright: list  # by codec: the answer when it has no rival, or None if that is for `weigh` to say
    idle: list  # readers that no thread is using

    def __init__(self, odd_starts: bytes, outright: list) -> None:
        self.model, self.odd_starts, self.outright, self.idle = None, odd_starts, outright, []

    def load_model(self) -> Model:
        raise NotImplementedError

    def detect_large(self, read: large.Read) -> Detection:
        raise NotImplementedError

    def weigh(self, data: bytes, readings: list, unexplained: float, holds_utf8: bool) -> Detection:
        raise NotImplementedError

    def detect(self, data: bytes) -> Detection:
        """The answer for an input of any size."""
        if len(data) > BLOCK_BYTES:
            return self.detect_large(large.reading(data))
        return self.detect_whole(data)

    @cython.ccall
    def detect_whole(self, data: bytes) -> Detection:
        """The answer from all of the input, with working memory of a few times its size."""
        reader: Reader = self.take_reader(len(data))
        reader.read(data, data, len(data), 0)
        found = self.answer(reader, 0, data)
        self.idle.append(reader)
        return found

    def detect_group(self, group: Sequence[bytes]) -> list:
        """What `detect` gives for each of up to GROUP_SIZE inputs. Other threads can run meanwhile."""
        # A list cannot be read without the GIL, so its items are borrowed. This copy keeps them alive.
        kept: list = [one if type(one) is bytes else bytes(memoryview(one)) for one in group]
        count: index = len(kept)
        if count > GROUP_SIZE:
            raise ValueError(f"A group has at most {GROUP_SIZE} inputs.")
        inputs = declare(cython.p_void[64])  # C arrays need GROUP_SIZE spelt as a number
        addresses = declare(cython.p_const_uchar[64])
        sizes = declare(index[64], [0] * 64)
        if not cython.compiled:
            inputs = addresses = kept
        longest: index = 0
        k: index
        for k in range(count):
            data: bytes = kept[k]
            if cython.compiled:
                inputs[k], addresses[k] = cython.cast(cython.p_void, data), data
            sizes[k] = len(data) if len(data) <= BLOCK_BYTES else 0
            longest = max(longest, sizes[k])
        reader: Reader = self.take_reader(longest)
        with nogil:
            for k in range(count):
                reader.read(cython.cast(bytes, inputs[k]), addresses[k], sizes[k], k)
        found = [self.answer(reader, k, kept[k]) if sizes[k] else self.detect(kept[k]) for k in range(count)]
        self.idle.append(reader)
        return found

    def readings(self, data: bytes) -> list:
        """How the data reads as narrow text. One that wins outright costs nothing."""
        self.need_model()
        reader: Reader = self.take_reader(len(data))
        reader.read(data, data, len(data), 0)
        found: list = reader.readings(0)
        self.idle.append(reader)
        return found

    def utf8_spans(self, data: bytes, by_word: bool) -> list:
        return utf8_spans(self.need_model(), data, by_word)

    def text_cost(self, text: str, noise: double) -> float:
        """The cost of a text's first few hundred characters in whatever language, relative to `noise`."""
        self.need_model()
        reader: Reader = self.take_reader(0)
        count: index = min(len(text), MOST_CODES)
        k: index
        for k in range(count):
            reader.rivals.decoder.codes[k] = min(ord(text[k]), 0xFFFF)
        reader.trigrams.score(reader.rivals.decoder.codes, count)
        cost: double = reader.trigrams.cost_in(UNICODE, -noise, -noise)
        self.idle.append(reader)
        return cost

    @cfunc
    def need_model(self) -> Model:
        if self.model is None:
            self.model = self.load_model()
        return self.model

    @cfunc
    def take_reader(self, size: index) -> Reader:
        reader: Reader
        try:
            reader = self.idle.pop()
            if size <= reader.capacity and reader.model is self.model:
                return reader
        except IndexError:
            pass
        capacity = max(size, min(2 * size + 2**16, BLOCK_BYTES))
        return Reader(capacity, self.odd_starts, self.outright[UTF8] is not None, self.model)

    @cfunc
    def answer(self, reader: Reader, number: index, data: bytes) -> Detection:
        report: index = reader.reports[number]
        if report == NEEDS_MODEL:
            self.need_model()
            return self.detect_whole(data)
        if report == OUTRIGHT and self.outright[reader.codecs[number * MOST_RIVALS]] is not None:
            return self.outright[reader.codecs[number * MOST_RIVALS]]
        if report:
            return self.weigh(
                data, reader.readings(number), reader.unexplained[number], bool(report & HOLDS_UTF8)
            )
        return ranked(reader.readings(number), reader.unexplained[number])


@cython.ccall
def ranked(readings: list, unexplained: double) -> Detection:
    """The cheapest reading, with its posterior. If all fit badly, the chance that none is right takes it."""
    if not readings:
        return Detection(None, 0.0)
    readings.sort(key=COST)
    least: double = min(readings[0][1], unexplained)
    total: double = 2.0 ** ((least - unexplained) / BIT)
    cost: double
    for reading in readings:
        cost = reading[1]
        total += 2.0 ** ((least - cost) / BIT)
    chances: list = []
    for reading in readings:
        if not chances or (reading[0] and not reading[2]):
            cost = reading[1]
            chance: double = 2.0 ** ((least - cost) / BIT) / total
            chances.append(new_tuple(Alternative, (reading[0], SURE * chance)))
    best = chances.pop(0)
    return new_tuple(Detection, (best[0], best[1], tuple(chances)))
