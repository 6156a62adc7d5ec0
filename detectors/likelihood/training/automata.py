"""An automaton for each narrow codec, so that one loop can check and decode them all.

A state is a row with a cell for each byte. A cell holds the next state and an addend. State 0 is between
characters, and the addends on the way back to it sum to the character's code. No byte leaves REJECTED.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate

import numpy as np

from encbench.detectors.likelihood.candidates import CODECS, MULTI_BYTE, variants
from encbench.detectors.likelihood.layout import BEYOND, REJECTED

Row = tuple[tuple[int, int], ...]
WHOLE_OF_UNICODE = ("utf-8", "gb18030")


def decoding_arrays() -> dict[str, np.ndarray]:
    automata = [_automaton(dict(_characters(codec))) for codec in CODECS]
    cells = np.concatenate(automata).reshape(-1, 2)
    return {
        "first_state": np.array(list(accumulate(map(len, automata), initial=0)), np.int32),
        "next_states": cells[:, 0].astype(np.uint8),
        "addend_steps": np.diff(cells[:, 1], prepend=0).astype(np.uint16),
    }


def _characters(codec: str) -> Iterator[tuple[bytes, int]]:
    """Each sequence of bytes that is one character, with its code."""
    sequences = [bytes([byte]) for byte in range(256)]
    if any(codec in variants(encoding) for encoding in MULTI_BYTE):
        pairs = [pair.to_bytes(2) for pair in range(0x8000, 0x10000)]
        # EUC-JP has three bytes after 8F.
        longer = [*pairs, *(b"\x8f" + pair for pair in pairs)]
        sequences += (one for one in longer if not one[:-1].decode(codec, "ignore"))
    if codec in WHOLE_OF_UNICODE:
        sequences += (chr(code).encode(codec, "ignore") for code in range(0x110000))
    for written in sequences:
        try:
            code = ord(written.decode(codec)[0])
        except (UnicodeDecodeError, IndexError):
            continue
        # Telling all of GB 18030's characters of four bytes apart would take more than 256 states.
        yield written, code if len(written) < 4 else BEYOND


def _automaton(characters: Mapping[bytes, int]) -> list[Row]:
    """Codes count from the least that a state leads to, so that states which differ only in that are one."""
    states: dict[Row, int] = {}

    def row_of(endings: Mapping[bytes, int], least: int) -> Row:
        by_byte: defaultdict[int, dict[bytes, int]] = defaultdict(dict)
        for written, code in endings.items():
            by_byte[written[0]][written[1:]] = min(code, BEYOND)
        cells = [(REJECTED, 0)] * 256
        for byte, rest in by_byte.items():
            base = min(rest.values())
            state = 0 if b"" in rest else states.setdefault(row_of(rest, base), len(states) + 2)
            cells[byte] = state, base - least
        return tuple(cells)

    return [row_of(characters, 0), ((REJECTED, 0),) * 256, *states]
