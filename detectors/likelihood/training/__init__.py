"""From text to the arrays of a model."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from encbench.detectors.likelihood.candidates import LANGUAGES
from encbench.detectors.likelihood.layout import BACKOFF, CASES, LANGUAGE_COLUMNS, PLANE, SLOT_BITS, ZERO_ROW

from . import alphabet
from .automata import decoding_arrays
from .calibration import best_temperature
from .ngrams import Counted, Ngrams
from .pair_costs import screen_arrays
from .vocabulary import Frequencies, vocabularies

# A gram must save this many bits per character of its language. It sets the size of the model.
LEAST_USE = 1.6e-5


def trained(
    lines: Mapping[str, Sequence[str]], frequencies: Mapping[str, Frequencies]
) -> dict[str, np.ndarray]:
    """The arrays of a model file, from running text and word lists by language."""
    # Real files are of no genre seen in training. So a trial model learns from word lists alone,
    # where there are any, and is tried on the running text.
    held_back = {language: some for language, some in lines.items() if language in frequencies}
    rest = {language: some for language, some in lines.items() if language not in frequencies}
    temperature = best_temperature(_estimated(rest, frequencies), held_back)
    return _estimated(lines, frequencies) | {"temperature": np.array(temperature)}


def _estimated(
    lines: Mapping[str, Sequence[str]], frequencies: Mapping[str, Frequencies]
) -> dict[str, np.ndarray]:
    words = vocabularies(lines, frequencies)
    counted = {language: Counted.of(words[language]) for language in LANGUAGES}
    shares = alphabet.shares_in_class(one.characters() for one in counted.values())
    models = {language: Ngrams(one, shares, LEAST_USE) for language, one in counted.items()}
    return {
        "fold_steps": (alphabet.folded_codes() - np.arange(PLANE)).astype(np.int32),
        "classes": alphabet.class_codes().astype(np.uint8),
        "cases": alphabet.case_codes().astype(np.uint8),
        "case_costs": np.array(
            [alphabet.case_cost("".join(run)) for run in product(CASES, repeat=3)], np.uint8
        ),
        **_trigram_arrays(list(models.values()), shares),
        **screen_arrays(models),
        **decoding_arrays(),
    }


def _trigram_arrays(models: Sequence[Ngrams], shares: np.ndarray) -> dict[str, np.ndarray]:
    """The distinct rows of weights, with a column for each language, and which row each character and gram has."""
    keys = np.unique(np.concatenate([model.listed() for model in models]))
    contexts = np.concatenate([np.arange(PLANE), keys[keys < PLANE**2]])
    rows = np.zeros((ZERO_ROW + 1 + PLANE + len(keys) + len(contexts), LANGUAGE_COLUMNS), np.int8)
    for column, model in enumerate(models):
        rows[:, column] = _weights(model, keys, contexts, shares).clip(-127, 127)
    fixed, listed = rows[:ZERO_ROW], rows[ZERO_ROW:]
    _, firsts, numbers = np.unique(
        listed.view(f"V{LANGUAGE_COLUMNS}"), return_index=True, return_inverse=True
    )
    # Numbered in order of first use, which compresses well and keeps the zeros first.
    order = np.argsort(firsts)
    numbers = ZERO_ROW + np.argsort(order)[numbers.ravel()]
    gram_rows = numbers[1 + PLANE :]
    is_kept = gram_rows != ZERO_ROW
    keys = np.concatenate([keys, contexts + BACKOFF])[is_kept]
    if len(keys) > 0.5 * 2**SLOT_BITS or numbers.max() >= 2**16:
        raise ValueError("The grams would overfill their hash table. Raise LEAST_USE.")
    return {
        "weights": np.concatenate([fixed, listed[firsts[order]]]),
        "character_rows": numbers[1 : 1 + PLANE].astype(np.uint16),
        "key_steps": np.diff(keys, prepend=0).astype("<i8").view(np.uint8).reshape(-1, 8).T.copy(),
        "row_steps": np.diff(gram_rows[is_kept], prepend=0).astype(np.uint16),
    }


def _weights(model: Ngrams, keys: np.ndarray, contexts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """A language's weights of class pairs, nothing, characters and grams; then its contexts' backoffs."""
    folded = alphabet.folded_codes()
    characters, grams = (
        backoffs - gains for gains, backoffs in map(model.gains_and_backoffs, (folded, keys))
    )
    characters += alphabet.costs_of(shares[folded]) + alphabet.unfolding_costs()
    class_pairs = alphabet.costs_of(model.class_pairs * model.class_backoffs)
    # A space after a space is free.
    space = alphabet.class_codes()[ord(" ")]
    class_pairs[space, space] = -characters[ord(" ")]
    return np.concatenate(
        [class_pairs.ravel(), [0], characters, grams, model.gains_and_backoffs(contexts)[1]]
    )
