"""One language's model of the words that hold a non-ASCII character."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from encbench.detectors.likelihood.layout import PLANE

from .alphabet import CLASS_NAMES, class_codes, code_points, costs_of, folded_codes

# The weight of a shorter context, for each kind of character seen after the longer (Witten-Bell).
NOVELTY = 3
# However much text there is, other genres hold surprises.
LEAST_NOVELTY = {1: 0.005, 2: 0.02, 3: 0.05}
RARE_CLASS_PAIR = 0.002


@dataclass
class Counted:
    """Folded words, as one run of characters with a weight for each."""

    codes: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, words: Mapping[str, float]) -> "Counted":
        codes = folded_codes().take(code_points(" ".join(["", *words, ""])), mode="clip")
        weights = np.repeat([0, *words.values()], [1, *(len(word) + 1 for word in words)])
        kept = np.append(True, (codes[1:] != ord(" ")) | (codes[:-1] != ord(" ")))
        return cls(codes[kept], weights[kept])

    def characters(self) -> np.ndarray:
        return np.bincount(self.codes, self.weights, PLANE)

    def grams(self, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Sorted keys, 16 bits to a character, and their counts. No gram spans two words."""
        windows = np.lib.stride_tricks.sliding_window_view(self.codes, length)
        within = (windows[:, 1:-1] != ord(" ")).all(axis=1)
        keys, which = np.unique(windows[within] @ PLANE ** np.arange(length)[::-1], return_inverse=True)
        return keys, np.bincount(which, self.weights[length - 1 :][within])


@dataclass
class Order:
    keys: np.ndarray
    gains: np.ndarray  # how many times likelier a gram's last character is than by backing off
    contexts: np.ndarray
    backoffs: np.ndarray  # the share of each context's probability that goes to the order below


class Ngrams:
    """P(character | two before), interpolated down to P(class | class before) P(character | class)."""

    def __init__(self, counted: Counted, shares: np.ndarray, least_use: float) -> None:
        self.classes = class_codes()
        self.class_pairs = self._class_pairs(counted)
        counts = counted.characters()
        totals = np.bincount(self.classes, counts, len(CLASS_NAMES))
        kinds = np.bincount(self.classes, counts > 0, len(CLASS_NAMES))
        self.class_backoffs = np.maximum(
            (NOVELTY * kinds + 1) / (totals + NOVELTY * kinds + 1), LEAST_NOVELTY[1]
        )
        own = counts / np.maximum(totals, 1e-9)[self.classes] * (1 - self.class_backoffs[self.classes])
        backed_off = self.class_backoffs[self.classes] * shares
        self.in_class = own + backed_off
        self.character_gains = 1 + own / np.maximum(backed_off, 1e-30)
        self.class_shares = (totals + 1) / (totals + 1).sum()
        self.orders: list[Order] = []
        for length in (2, 3):
            self.orders.append(self._order(counted, length, least_use))

    def probabilities(self, keys: np.ndarray, length: int) -> np.ndarray:
        """Of each gram's last character, by the orders up to `length`."""
        last = keys % PLANE
        if length == 1:
            return (
                self.class_pairs[self.classes[keys // PLANE % PLANE], self.classes[last]]
                * self.in_class[last]
            )
        order, own = self.orders[length - 2], keys % PLANE**length
        backoffs = _look_up(order.contexts, order.backoffs, own // PLANE, 1)
        return self.probabilities(keys, length - 1) * backoffs * _look_up(order.keys, order.gains, own, 1)

    def listed(self) -> np.ndarray:
        """The keys of the pairs and triples that have a weight."""
        pairs, triples = self.orders
        return np.concatenate([pairs.keys, triples.contexts, triples.keys])

    def gains_and_backoffs(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """In quarter bits, for keys of one, two or three characters."""
        gains = _look_up(np.arange(PLANE), self.character_gains, keys, 1)
        backoffs = np.ones(len(keys))
        for order in self.orders:
            gains *= _look_up(order.keys, order.gains, keys, 1)
            backoffs *= _look_up(order.contexts, order.backoffs, keys, 1)
        return -costs_of(gains), costs_of(backoffs)

    def _class_pairs(self, counted: Counted) -> np.ndarray:
        size = len(CLASS_NAMES)
        classes = self.classes[counted.codes]
        counts = np.bincount(classes[:-1] * size + classes[1:], counted.weights[1:], size**2).reshape(
            size, size
        )
        unseen = counts.sum(axis=0) / counts.sum() + 0.01
        unseen[CLASS_NAMES.index("X")] = 0.0005
        # A script that the language does not use comes in whole words when it comes.
        unseen = unseen + 0.5 * np.diag([name != "X" for name in CLASS_NAMES])
        counts += unseen * (RARE_CLASS_PAIR * counts.sum(axis=1, keepdims=True) + 10)
        return counts / counts.sum(axis=1, keepdims=True)

    def _order(self, counted: Counted, length: int, least_use: float) -> Order:
        keys, counts = counted.grams(length)
        contexts, context = np.unique(keys // PLANE, return_inverse=True)
        totals = np.bincount(context, counts)
        kinds = np.bincount(context, np.minimum(counts, 1))
        own = (1 - LEAST_NOVELTY[length]) * counts / (totals + NOVELTY * kinds)[context]
        below = self.probabilities(keys, length - 1)
        # Weighted-difference pruning: a gram is kept if count * log2(P / P backed off) is large enough.
        kept = counts * np.log2(1 + own / below) > least_use * counted.weights.sum()
        keys, own, below = keys[kept], own[kept], below[kept]
        contexts, context = np.unique(keys // PLANE, return_inverse=True)
        backoffs = 1 - np.bincount(context, own)
        backed_off = backoffs[context] * below
        return Order(keys, 1 + own / backed_off, contexts, backoffs)


def _look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray, default: float) -> np.ndarray:
    at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], default)
