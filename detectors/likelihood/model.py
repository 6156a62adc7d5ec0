"""Loads the trained arrays, and lays them out for the loops."""

import codecs
import math
from array import array
from collections.abc import Collection, Mapping
from encodings.aliases import aliases
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

from encbench.detectors.base import MODELS

from . import layout
from .candidates import (
    CANDIDATES,
    CODECS,
    ENCODINGS,
    LANGUAGES,
    LEGACY_CANDIDATES,
    MULTI_BYTE,
    OTHER_SCRIPTS,
    variants,
)
from .layout import BARRED, BIT
from .loops import Model, fill_slots, name_key

if TYPE_CHECKING:
    import numpy as np

# The fields of a `Model` that all detectors share.
Tables = Mapping[str, object]

MODEL_FILE = MODELS / "likelihood.npz"
CACHE_LINE = 64

# Pairs of bytes undersell multi-byte text, which therefore starts ahead on the screen.
MULTI_BYTE_CREDIT = 4 * BIT
# Log-odds of a preferred language or encoding, and of a declared one.
PREFERRED_CREDIT = 8 * BIT
DECLARED_CREDIT = 11 * BIT
# Templates and editors declare these whatever the text is in.
DEFAULT_DECLARATIONS = {"cp1252": 5 * BIT, "utf-8": 4 * BIT}
# Names that documents use and Python does not know.
OTHER_NAMES = {
    "windows874": "cp874", "windows31j": "cp932", "xsjis": "cp932", "xeucjp": "euc_jp", "xgbk": "gbk",
    "iso88598i": "iso8859-8", "xmaccyrillic": "mac-cyrillic", "ansinew": "cp1252", "applemac": "mac-roman",
}  # fmt: skip


def tables_of(arrays: Mapping[str, "np.ndarray"]) -> Tables:
    """The arrays that training made, ready for the loops."""
    import numpy as np

    def aligned(*shape: int) -> "np.ndarray":
        """Zeros that begin on a cache line, so that a row spans as few lines as it can."""
        spare = np.zeros(math.prod(shape) + CACHE_LINE, np.int8)
        return spare[-spare.ctypes.data % CACHE_LINE :][: math.prod(shape)].reshape(shape)

    stored = arrays["weights"]
    weights = aligned(*stored.shape)
    weights[:] = stored
    del stored
    # Keys are stored as differences, a byte plane at a time.
    keys = np.ascontiguousarray(arrays["key_steps"].T).view("<u8").ravel()
    slots = np.zeros(2**layout.SLOT_BITS, np.uint32)
    fill_slots(slots.data, keys.cumsum(out=keys).data, arrays["row_steps"].cumsum(dtype=np.uint16).data)
    del keys

    size = len(layout.SYMBOL_BYTES)
    pair_costs = aligned(size, size, layout.SCREEN_COLUMNS)
    matrix_of, places = arrays["matrix_of"], arrays["places"]
    for number in range(matrix_of.max() + 1):
        matrix = arrays[f"matrix/{number}"]
        for column in np.flatnonzero(matrix_of == number):
            pair_costs[:, :, column] = matrix.take(places[column], 0).take(places[column], 1)

    folded = (arrays["fold_steps"] + np.arange(layout.PLANE)).astype(np.uint32)
    # Of names that differ only in punctuation, the first counts.
    named = {name_key(name.encode(), 0, len(name)): one for name, one in reversed(_declared_names().items())}
    names = dict(sorted(named.items()))
    by_encoding = [one.encoding for one in CANDIDATES]
    return {
        **{
            name: arrays[name].data for name in ("first_state", "next_states", "case_costs", "character_rows")
        },
        "temperature": float(arrays["temperature"]),
        "addends": arrays["addend_steps"].cumsum(dtype=np.uint16).data,
        "first_codec": array("i", accumulate((len(variants(one)) for one in ENCODINGS), initial=0)),
        "symbol_of_byte": bytearray(layout.SYMBOL_OF_BYTE),
        "pair_costs": pair_costs.ravel().data,
        "weights": weights.ravel().data,
        "character_traits": (folded << 16 | arrays["classes"].astype(np.uint32) << 8 | arrays["cases"]).data,
        "slots": slots.data,
        "first_candidate": array("i", accumulate(map(by_encoding.count, ENCODINGS), initial=0)),
        "encoding_of": bytearray(map(ENCODINGS.index, by_encoding)),
        "language_of": bytearray(LANGUAGES.index(one.language) for one in CANDIDATES),
        "in_other_script": bytearray(language in OTHER_SCRIPTS for language in LANGUAGES),
        "name_keys": array("Q", names),
        "named_encodings": bytearray(map(ENCODINGS.index, names.values())),
        "declared_credits": bytearray(DEFAULT_DECLARATIONS.get(one, DECLARED_CREDIT) for one in ENCODINGS),
    }


@cache
def shipped_tables() -> Tables:
    import numpy as np

    with np.load(MODEL_FILE, allow_pickle=False) as file:
        return tables_of(file)


def model_of(tables: Tables, allowed: Collection[str], preferred: Collection[str]) -> Model:
    """The tables, with the priors of a detector that allows these codecs and prefers these languages and codecs."""
    costs, screen = array("d"), array("h", [BARRED] * layout.SCREEN_COLUMNS)
    for column, (language, encoding, prior) in enumerate(CANDIDATES):
        is_preferred = (language in preferred) + any(codec in preferred for codec in variants(encoding))
        costs.append(-BIT * math.log2(prior) - PREFERRED_CREDIT * is_preferred)
        if column < len(LEGACY_CANDIDATES) and any(codec in allowed for codec in variants(encoding)):
            screen[column] = round(costs[-1]) - MULTI_BYTE_CREDIT * (encoding in MULTI_BYTE)
    allows = bytearray(codec in allowed for codec in CODECS)
    return Model({**tables, "allows": allows, "screen_priors": screen, "candidate_priors": costs})


def _declared_names() -> dict[str, str]:
    """The encoding that each name stands for. Only a name's letters and digits will count."""
    names = {codec: encoding for encoding in ENCODINGS for codec in variants(encoding)}
    modules = {codec.replace("-", "_"): encoding for codec, encoding in names.items()}
    modules["latin_1"] = names[codecs.lookup("latin_1").name]
    names |= {alias: modules[module] for alias, module in aliases.items() if module in modules}
    names |= {f"win{number}": f"cp{number}" for number in range(1250, 1259)}
    return names | {name: names[codec] for name, codec in OTHER_NAMES.items()}
