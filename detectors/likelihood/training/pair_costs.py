"""The screen's costs of byte pairs, derived from the language models."""

from collections.abc import Mapping

import numpy as np

from encbench.detectors.likelihood.candidates import LEGACY_CANDIDATES, MULTI_BYTE
from encbench.detectors.likelihood.layout import BIT, CASES, PLANE, SYMBOL_BYTES, SYMBOL_OF_BYTE

from .alphabet import case_codes, code_points, costs_of, folded_codes, unfolding_costs
from .ngrams import Ngrams

MAX_COST = 20 * BIT
NOISE_COST = 8 * BIT
# Costs are rounded to half a bit, which halves the file.
COST_STEP = BIT // 2
CASE_PAIR_COSTS = {" U": 1 * BIT, " l": 1 * BIT, "UU": 1 * BIT, "Ul": 1 * BIT, "lU": 10 * BIT}


def screen_arrays(languages: Mapping[str, Ngrams]) -> dict[str, np.ndarray]:
    """Costs relative to noise. A language's single-byte candidates share one matrix, by pair of characters."""
    matrices: list[np.ndarray] = []
    matrix_of, places = {}, {}
    for language, ngrams in languages.items():
        own = [candidate for candidate in LEGACY_CANDIDATES if candidate.language == language]
        decoded = {
            one: SYMBOL_BYTES.decode(one.encoding, "replace") for one in own if one.encoding not in MULTI_BYTE
        }
        if decoded:
            characters = "".join(sorted({*"".join(decoded.values())}))
            for candidate, text in decoded.items():
                matrix_of[candidate], places[candidate] = len(matrices), list(map(characters.index, text))
            matrices.append(_character_matrix(characters, ngrams))
        for candidate in own:
            if candidate.encoding in MULTI_BYTE:
                matrix_of[candidate], places[candidate] = len(matrices), list(range(len(SYMBOL_BYTES)))
                matrices.append(_byte_matrix(candidate.encoding, ngrams))
    return {
        "matrix_of": np.array([matrix_of[candidate] for candidate in LEGACY_CANDIDATES], np.uint8),
        "places": np.array([places[candidate] for candidate in LEGACY_CANDIDATES], np.uint16),
        **{f"matrix/{number}": matrix for number, matrix in enumerate(matrices)},
    }


def _character_matrix(characters: str, ngrams: Ngrams) -> np.ndarray:
    codes = code_points(characters)
    folded, cases = folded_codes()[codes], np.array(list(CASES))[case_codes()[codes]]
    costs = costs_of(ngrams.probabilities(folded[:, None] * PLANE + folded, 2)) + unfolding_costs()[codes]
    for pair, cost in CASE_PAIR_COSTS.items():
        costs += cost * np.outer(cases == pair[0], cases == pair[1])
    is_ascii = codes < 128
    return _finished(costs, is_ascii)


def _byte_matrix(encoding: str, ngrams: Ngrams) -> np.ndarray:
    """P(byte | byte before), marginalised over whether that one ends a character."""
    size, class_count = len(SYMBOL_BYTES), len(ngrams.class_shares)
    inside = np.zeros((size, size))
    starts, ends = np.zeros((class_count, size)), np.zeros((size, class_count))
    for code in range(ord(" "), PLANE):
        if written := chr(code).encode(encoding, "ignore"):
            folded = folded_codes()[code]
            group, share = ngrams.classes[folded], ngrams.in_class[folded]
            if folded != code:
                share *= 0.3 if chr(code).isalnum() else 0.01
            symbols = list(written.translate(SYMBOL_OF_BYTE))
            starts[group, symbols[0]] += share
            ends[symbols[-1], group] += share * ngrams.class_shares[group]
            inside[symbols[:-1], symbols[1:]] += share * ngrams.class_shares[group]
    pairs = inside + ends @ ngrams.class_pairs @ starts + 1e-20
    is_ascii = np.array(list(SYMBOL_BYTES)) < 128
    totals = pairs.sum(axis=1, keepdims=True) + 1e-9
    return _finished(costs_of(pairs / totals), is_ascii)


def _finished(costs: np.ndarray, is_ascii: np.ndarray) -> np.ndarray:
    rounded = np.rint(costs.clip(0, MAX_COST) / COST_STEP) * COST_STEP
    return np.where(np.outer(is_ascii, is_ascii), 0, rounded - NOISE_COST).astype(np.int8)
