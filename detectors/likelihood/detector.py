"""From bytes to an answer: what the loops leave open, batches, and large inputs."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from encbench.detectors.threads import in_groups

from . import large, structure
from .candidates import CODECS, LEGACY_ENCODINGS, MULTI_BYTE, variants
from .damage import Damage, bad_bytes, between, cut_bytes, legacy_parts
from .detection import SURE, Detection, Reading
from .layout import BIT, SHORT_WIDE_BYTES
from .loops import GROUP_SIZE, Engine, Model, ranked
from .model import PREFERRED_CREDIT, Tables, model_of, shipped_tables

LEGACY = tuple(codec for encoding in LEGACY_ENCODINGS for codec in variants(encoding))
# The codecs that read ASCII as it is, in order of preference.
NARROW = ("ascii", "utf-8", *LEGACY)
UTF8 = ("utf-8", "utf-8-sig")
SUPPORTED = frozenset(NARROW).union(
    *structure.MARKS.values(), *structure.ESCAPES.values(), structure.EBCDIC_PRIORS
)
SINGLE_BYTE = frozenset(LEGACY).difference(*map(variants, MULTI_BYTE))

UNLIKELY = 24 * BIT  # a wide or EBCDIC reading that costs this much is not worth listing
FOREIGN_PART = 16 * BIT  # the rarity of a line or word of UTF-8 in legacy text
# A mark or an escape is believed with one bad place in this many bytes.
BYTES_PER_BAD_PLACE = 40


class Detector(Engine):
    """Chooses among the `allowed` codecs, with better odds for the `preferred` languages and codecs."""

    def __init__(
        self,
        allowed: frozenset[str] = SUPPORTED,
        preferred: frozenset[str] = frozenset(),
        tables: Callable[[], Tables] = shipped_tables,
    ) -> None:
        self._allowed, self._preferred = allowed, preferred
        self._tables = tables  # not loaded for ASCII or UTF-8
        # What to call ASCII and UTF-8 when their own names are not allowed.
        stand_ins = {
            "ascii": (*NARROW, "utf-8-sig", *sorted(one for one in allowed if "2022" in one)),
            "utf-8": UTF8,
        }
        self._names = {
            codec: next((name for name in stand_ins.get(codec, (codec,)) if name in allowed), None)
            for codec in CODECS
        }
        self._wide, self._ebcdic = (
            {
                codec: priors[codec] - PREFERRED_CREDIT * (codec in preferred)
                for codec in sorted(priors, key=lambda codec: codec not in preferred)
                if codec in allowed
            }
            for priors in (structure.WIDE_PRIORS, structure.EBCDIC_PRIORS)
        )
        # Not all ASCII is valid ISO-2022, so that stand-in is checked in `weigh`.
        outright = [
            Detection(name, SURE) if name and "2022" not in name else None for name in self._names.values()
        ]
        super().__init__(structure.ODD_STARTS, outright)

    def detect_batch(self, batch: Sequence[bytes]) -> list[Detection]:
        """What `detect` gives for each input, on several cores."""
        return in_groups(self.detect_group, batch, GROUP_SIZE)

    def detect_large(self, read: large.Read) -> Detection:
        """Judge an excerpt, then check the answer against the whole, a block at a time."""
        block = read(0, large.BLOCK_BYTES)
        if not read(large.BLOCK_BYTES, 1):
            return self.detect_whole(block)

        def bad(codec: str) -> Iterator[Damage]:
            return bad_bytes(large.blocks(read), codec, skips_ascii=codec in NARROW or codec in UTF8)

        found = self.detect_whole(block[: large.OPENING_BYTES])
        if found.encoding in NARROW or found.confidence < 0.5:
            excerpt = large.excerpt(read)
            found = self.detect_whole(excerpt)
            if found.encoding and (missed := list(islice(bad(found.encoding), 20))):
                found = self.detect_whole(
                    b"\n".join([*(large.around(read, one.start) for one in missed), excerpt])
                )
            elif not found.damage:
                return _with_alternatives(found, bad)
        if found.encoding is None:
            return found
        codec = found.encoding
        foreign: list[Damage] = []
        if found.is_mixed or (codec in UTF8 and any(bad(codec))):
            for start, block in large.whole_lines(read):
                parts = () if block.isascii() else self._foreign_parts(block, codec)
                foreign += (Damage(start + one.start, start + one.end, one.encoding) for one in parts)
        return _with_alternatives(found, bad).with_damage(foreign, bad(codec))

    def load_model(self) -> Model:
        return model_of(self._tables(), self._allowed, self._preferred)

    def weigh(self, data: bytes, readings: list[Reading], unexplained: float, holds_utf8: bool) -> Detection:
        """The answer for an input that may be more than the loops' `readings` of it as narrow text."""
        if structure.has_signature(data):
            return Detection(None, SURE)
        if announced := self._announced(data):
            return announced
        odd = structure.odd_controls(data)
        if structure.is_binary(data, odd):
            readings = [structure.binary_reading(data)]
        else:
            readings = [
                one._replace(encoding=name) for one in readings if (name := self._names[one.encoding or ""])
            ]
        fits = any(reading.encoding and reading.cost <= 0 for reading in readings)
        others = structure.ebcdic_readings(data, self.text_cost, self._ebcdic)
        if not fits or 0 in data or len(data) <= SHORT_WIDE_BYTES or structure.starts_oddly(data):
            others += structure.wide_readings(data, self.text_cost, self._wide)
        if not fits and any(one.encoding for one in readings) and structure.are_varied(odd):
            readings.append(Reading(None, 0))
        readings += (reading for reading in others if reading.cost < UNLIKELY)
        if not readings:
            last_resorts = (codec for codec in sorted(self._allowed) if cut_bytes(data, codec) == 0)
            readings = [Reading(codec, 2 * unexplained) for codec in islice(last_resorts, 1)]
        found = ranked(readings, unexplained)
        is_damaged = any(
            one.is_damaged or "2022" in (one.encoding or "")
            for one in readings
            if one.encoding == found.encoding
        )
        if found.encoding and (is_damaged or (holds_utf8 and found.encoding in NARROW)):
            return self._with_damage(found, data, is_damaged)
        return found

    def _announced(self, data: bytes) -> Detection | None:
        """The codec that a mark or an escape calls for and that finds the least damage, if that is little."""
        most = 1 + len(data) // BYTES_PER_BAD_PLACE
        counts = {}
        # ISO-2022 is ASCII up to its first escape, and its codecs are slow.
        escaped = data[max(data.find(0x1B), 0) :] if data.isascii() else data
        for codec in structure.announced(data):
            if codec in self._allowed:
                if cut_bytes(escaped if "2022" in codec else data, codec) is not None:
                    return Detection(codec, SURE)
                # "~{" is ordinary punctuation too, so only HZ that is sound is believed.
                if codec != "hz":
                    counts[codec] = sum(1 for _ in islice(bad_bytes([data], codec), most + 1))
        if min(counts.values(), default=most + 1) > most:
            return None
        return self._with_damage(Detection(min(counts, key=counts.__getitem__), SURE), data)

    def _with_damage(self, found: Detection, data: bytes, is_damaged: bool = True) -> Detection:
        foreign = self._foreign_parts(data, found.encoding or "")
        if not (foreign or is_damaged):
            return found
        if foreign and found.encoding not in UTF8:
            # The foreign parts have had a say in the answer that they should not have.
            rest = self.detect_whole(b"".join(between(data, foreign)))
            if rest.encoding in LEGACY:
                found = Detection(rest.encoding, rest.confidence)
        return found.with_damage(foreign, bad_bytes([data], found.encoding or ""))

    def _foreign_parts(self, data: bytes, codec: str) -> list[Damage]:
        """The parts in a legacy encoding if `codec` is UTF-8, and the parts in UTF-8 if it is a legacy one."""
        if codec in UTF8:
            parts = list(legacy_parts(data))
            sample = b"".join(data[one.start : one.end] + b"\n" for one in parts)
            # A stray byte reads as something in most code pages, but seldom fits the letters around it.
            best = min(self.readings(sample), key=lambda reading: reading.cost, default=None)
            if best is None or best.cost > 0 or best.encoding not in LEGACY:
                return []
            return [one._replace(encoding=best.encoding) for one in parts]
        if codec not in NARROW or not self._names["utf-8"]:
            return []

        def reads_better_as_utf8(part: bytes) -> bool:
            as_legacy = self.text_cost(part[:200].decode(codec, "replace") + " ", 0)
            return self.text_cost(part[:200].decode("utf-8", "ignore") + " ", 0) + FOREIGN_PART < as_legacy

        spans = self.utf8_spans(data, by_word=codec in SINGLE_BYTE)
        return [Damage(start, end, "utf-8") for start, end in spans if reads_better_as_utf8(data[start:end])]


def _with_alternatives(found: Detection, bad: Callable[[str], Iterator[Damage]]) -> Detection:
    """The answer without damage, and with only the alternatives that decode the whole input."""
    return Detection(*found[:2], tuple(one for one in found.alternatives if not any(bad(one.encoding))))
