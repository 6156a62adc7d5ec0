# cython: language_level=3
"""The model, as the stages read it."""

from __future__ import annotations

from collections.abc import Mapping

import cython
from cython import Py_ssize_t as index
from cython import bint, cclass, cfunc, declare, double, exceptval, final, nogil, schar, short, uchar
from cython import ulonglong as uint64
from cython import ushort as uint16


@final
@cclass
class Model:
    """Takes each field from `arrays`, which `model.py` makes."""

    temperature = declare(double, visibility="public")
    # Decoding: an automaton for each codec. See training/automata.py.
    first_state = declare(cython.int[::1], visibility="public")
    next_states = declare(uchar[::1], visibility="public")
    addends = declare(uint16[::1], visibility="public")
    first_codec = declare(cython.int[::1], visibility="public")  # by encoding
    allows = declare(uchar[::1], visibility="public")  # by codec
    # The screen.
    symbol_of_byte = declare(uchar[::1], visibility="public")
    pair_costs = declare(schar[::1], visibility="public")
    screen_priors = declare(short[::1], visibility="public")
    # Trigrams.
    weights = declare(schar[::1], visibility="public")
    case_costs = declare(uchar[::1], visibility="public")
    character_rows = declare(uint16[::1], visibility="public")
    character_traits = declare(cython.uint[::1], visibility="public")  # folded code << 16 | class << 8 | case
    slots = declare(cython.uint[::1], visibility="public")
    first_candidate = declare(cython.int[::1], visibility="public")  # by encoding
    candidate_priors = declare(double[::1], visibility="public")
    encoding_of = declare(uchar[::1], visibility="public")
    language_of = declare(uchar[::1], visibility="public")
    in_other_script = declare(uchar[::1], visibility="public")  # by language
    # Declarations.
    name_keys = declare(uint64[::1], visibility="public")  # sorted
    named_encodings = declare(uchar[::1], visibility="public")
    declared_credits = declare(uchar[::1], visibility="public")  # by encoding

    def __init__(self, arrays: Mapping[str, object]) -> None:
        for name, value in arrays.items():
            setattr(self, name, value)

    @cfunc
    @nogil
    @exceptval(check=False)
    def is_single_byte(self, codec: index) -> bint:
        return self.first_state[codec + 1] - self.first_state[codec] == 2

    @cfunc
    @nogil
    @exceptval(check=False)
    def single_character(self, codec: index, byte: index) -> index:
        """The code of a byte in a single-byte codec, or 0 if it has none."""
        return self.addends[(self.first_state[codec] << 8) + byte]
