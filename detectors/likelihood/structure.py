"""What shows without a legacy language model: marks, escapes, signatures, wide characters, EBCDIC, binary data."""

import codecs
import math
import re
from collections.abc import Callable, Iterator, Mapping

from .candidates import UTF8_ODDS
from .damage import cut_bytes
from .detection import Reading
from .layout import BIT

# The codecs that each signature announces, best first. The mark of UTF-32 begins like that of UTF-16.
MARKS: dict[bytes, tuple[str, ...]] = {
    codecs.BOM_UTF8: ("utf-8-sig", "utf-8"),
    codecs.BOM_UTF32_LE: ("utf-32", "utf-32-le"),
    codecs.BOM_UTF32_BE: ("utf-32", "utf-32-be"),
    codecs.BOM_UTF16_LE: ("utf-16", "utf-16-le"),
    codecs.BOM_UTF16_BE: ("utf-16", "utf-16-be"),
    **dict.fromkeys((b"+/v8", b"+/v9", b"+/v+", b"+/v/"), ("utf-7",)),
}
# Each pattern begins with the very byte that its matches do.
ESCAPES = {
    re.compile(b"\x1b" rb"(?:\$[@B]|\$\([DOPQ]|\(I)"): (
        "iso2022_jp",
        "iso2022_jp_ext",
        "iso2022_jp_2",
        "iso2022_jp_2004",
    ),
    re.compile(b"\x1b" rb"\$\)C"): ("iso2022_kr",),
    # Two common characters of GB 2312. Lower-case words between "~{" and "~}" would be rare ones.
    re.compile(rb"~\{(?:(?:[!#0-W][!-~]){2}|[!#0-W][!-~]~\})"): ("hz",),
}
LONGEST_ESCAPE = 6

# How binary formats begin, and for signatures that a text could begin with, what must follow.
_CONTROL_SOON = rb".{0,16}[\0-\x08]"
SIGNATURES = {
    b"%PDF-": rb"\d\.\d\s*[\r\n%]",
    b"\x89PNG\r\n": b"", b"\xff\xd8\xff": rb"[\xc0-\xfe][\0-\x7f]", b"GIF8": _CONTROL_SOON,
    b"II*\0": b"", b"MM\0*": b"", b"8BPS\0": b"", b"RIFF": rb"....(?:WAVE|AVI |WEBP)",
    b"PK\3\4": b"", b"PK\5\6": b"", b"\x1f\x8b\x08": b"", b"BZh": rb"[1-9]1AY&SY", b"\xfd7zXZ\0": b"",
    b"7z\xbc\xaf'\x1c": b"", b"Rar!\x1a\x07": b"", b"(\xb5/\xfd": b"", b"\x04\x22M\x18": b"",
    b"\x7fELF": b"", b"\xca\xfe\xba\xbe\0": b"", b"\xcf\xfa\xed\xfe": rb".\0", b"\0asm\1": b"",
    b"\xd0\xcf\x11\xe0": b"", b"SQLite format 3\0": b"", b"PAR1\x15": b"", b"\x93NUMPY": b"", b"\x89HDF\r\n": b"",
    b"OggS\0": b"", b"fLaC\0": b"", b"ID3": rb"[\2-\4]\0", b"wOF": rb"[F2]" + _CONTROL_SOON,
}  # fmt: skip
_SIGNATURE = re.compile(b"|".join(re.escape(start) + rest for start, rest in SIGNATURES.items()), re.DOTALL)

WIDE_PRIORS = {"utf-16-le": 7 * BIT, "utf-16-be": 8 * BIT, "utf-32-le": 9 * BIT, "utf-32-be": 9 * BIT}
EBCDIC_PRIORS = {
    "cp500": 14 * BIT, "cp037": 14 * BIT, "cp1140": 16 * BIT, "cp273": 16 * BIT,
    "cp1026": 17 * BIT, "cp875": 17 * BIT, "cp424": 17 * BIT,
}  # fmt: skip
HEAD_BYTES = 160
# (text, a cost to subtract) -> the cost of the text in whatever language
TextCost = Callable[[str, float], float]

# Controls that text has no use for. Bells, backspaces, escapes and DOS's end of file are not among them.
ODD_CONTROLS = bytes([*range(1, 7), *range(14, 26), *range(28, 32)])
_ALL_BUT_ODD_CONTROLS = bytes(range(256)).translate(None, ODD_CONTROLS)
_CONTROL = re.compile("[\0-\x08\x0e-\x1f]")
_REPEATED_PAIR = re.compile(rb"([^\0]{2})\1+")
_PUNCTUATION = re.compile("[!-/:-@[-`{-~]")
# Bytes that every EBCDIC code page reads alike.
_EBCDIC_PLAIN = re.sub("[^\\w\\s.,;:()<>+*/%&=?'-]", "", bytes(range(128)).decode()).encode("cp500") + b"\x15"


def _odd_starts() -> bytes:
    """For each first two bytes, whether they may begin a mark, a signature, or an alphabet's letter in UTF-16."""
    table = bytearray(2**16)
    for start in (*MARKS, *SIGNATURES):
        table[int.from_bytes(start[:2])] = 1
    for block in (1, 2, 3, 4, 5, 6, 14, 16):
        table[block::256] = table[block * 256 : block * 256 + 256] = b"\1" * 256
    return bytes(table)


def _byte_costs(bits: dict[bytes, float], otherwise: float) -> bytes:
    return bytes(
        round(BIT * next((bits[some] for some in bits if byte in some), otherwise)) for byte in range(256)
    )


ODD_STARTS = _odd_starts()
_AS_NARROW_TEXT = _byte_costs(
    {
        ODD_CONTROLS: 15,
        b" \n\retaoinsr": 4,
        bytes(range(ord("a"), ord("z") + 1)): 5.5,
        bytes(range(32, 127)): 6.5,
    },
    8,
)
_AS_BINARY = _byte_costs({b"\0": 3}, 8.2)


def starts_oddly(data: bytes) -> bool:
    return bool(ODD_STARTS[int.from_bytes(data[:2])])


def has_signature(data: bytes) -> bool:
    return _SIGNATURE.match(data) is not None


def announced(data: bytes) -> Iterator[str]:
    """The codecs that the data's byte order mark or escape sequences call for."""
    for mark, names in MARKS.items():
        if data.startswith(mark):
            yield from names
    for escape, names in ESCAPES.items():
        # One byte is found many times faster than a pattern.
        if (at := data.find(escape.pattern[0])) >= 0 and escape.search(data, at):
            yield from names


def first_escape(data: bytes) -> int | None:
    return min((found.start() for escape in ESCAPES if (found := escape.search(data))), default=None)


def odd_controls(data: bytes) -> bytes:
    return data.translate(None, _ALL_BUT_ODD_CONTROLS)


def is_binary(data: bytes, odd: bytes) -> bool:
    """Judges data by its `odd_controls`. In text, NULs may separate fields or pad the end, as may one control."""
    data = data.rstrip(b"\0") or data
    if 0 in data:
        return 200 * (len(odd) + data.count(b"\0\0\0")) > len(data)
    return 30 * len(odd) > len(data) and are_varied(odd)


def are_varied(odd: bytes) -> bool:
    return len(set(odd[:200])) > 3


def binary_reading(data: bytes) -> Reading:
    head = data[:HEAD_BYTES]
    return Reading(None, min(0, sum(head.translate(_AS_BINARY)) - sum(head.translate(_AS_NARROW_TEXT))))


def wide_readings(data: bytes, text_cost: TextCost, priors: Mapping[str, float]) -> Iterator[Reading]:
    """UTF-16 and UTF-32 without a byte order mark, judged by the first few characters."""
    # A run of spaces is a run of daggers in UTF-16, and says no more than one does.
    head = _REPEATED_PAIR.sub(rb"\1", data[:HEAD_BYTES])
    for codec, prior in priors.items():
        if (cut := cut_bytes(data, codec)) is not None and (text := head.decode(codec, "ignore")):
            yield Reading(codec, prior + 14 * BIT * cut + _cost(text, head, text_cost))


def ebcdic_readings(data: bytes, text_cost: TextCost, priors: Mapping[str, float]) -> list[Reading]:
    """Each distinct text that an EBCDIC code page gives, judged by its start and by bytes that they dispute."""
    sample = data[:HEAD_BYTES]
    is_plain = 5 * len(sample.translate(None, _EBCDIC_PLAIN)) < len(sample)
    # A few symbols over and over, as in a ruled line, are letters in EBCDIC as in any other code page.
    if (
        data.isascii()
        or len(set(sample)) < 5
        or not (is_plain or sample.count(0x40) > 8 * sample.count(0x20))
    ):
        return []
    values = bytes(sorted(set(data.translate(None, _EBCDIC_PLAIN))))
    for at in (data.find(value, HEAD_BYTES) for value in values[:24]):
        sample += b"\x40" + data[at - 5 : at + 6] if at > 0 else b""
    readings: dict[str, Reading] = {}
    for codec, prior in priors.items():
        if cut_bytes(values, codec) == 0 and values.decode(codec) not in readings:
            text = sample.decode(codec).replace("\x85", "\n")
            readings[values.decode(codec)] = Reading(codec, prior + _cost(text, sample, text_cost))
    return list(readings.values())


def _cost(text: str, written: bytes, text_cost: TextCost) -> float:
    """The text's cost, relative to that of its bytes as narrow text."""
    # The language models take controls and punctuation for spaces, and their priors are those of UTF-8.
    unseen = 24 * len(_CONTROL.findall(text)) + 4 * len(_PUNCTUATION.findall(text)) + math.log2(UTF8_ODDS)
    return text_cost(text, sum(written.translate(_AS_NARROW_TEXT))) + BIT * unseen
