"""A linear model over character n-grams that finds garbled lines. It never round-trips.

Each non-ASCII character gets the weights of the n-grams around it. A line is judged by the highest sum
over a short run of such characters, so that clean text beside the damage does not hide it.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from encbench.detectors.base import MODELS, DetectorError, MojibakeDetector
from encbench.detectors.threads import in_groups

from .scoring import COMPILED, Scorer

SHIPPED_MODEL = MODELS / "ngram.npz"

_GROUP_LINES = 2048


class Ngram(MojibakeDetector):
    """Scores run from 0 to 1, and training puts the threshold at a half. Plain ASCII scores 0."""

    trained_on = ("windows", "edited")

    def __init__(self, model: str | Path = SHIPPED_MODEL) -> None:
        self._path = Path(model)
        with np.load(self._path, allow_pickle=False) as stored:
            try:
                classes, letters, weights = (stored[name].data for name in ("classes", "letters", "weights"))
                self._scorer = Scorer(classes, letters, weights, int(stored["limit"]), int(stored["margin"]))
            except (KeyError, ValueError) as error:
                raise DetectorError(f"{model} is not a model for this ngram. Train it again.") from error

    def files(self) -> Sequence[Path]:
        return (self._path,)

    def facts(self) -> Mapping[str, float]:
        return {"compiled": int(COMPILED)}

    def score(self, line: str) -> float:
        return self._scorer.score(line)

    def damage_at(self, line: str) -> int | None:
        """The index of a character in a flagged line's damage; None if the line is not flagged."""
        return self._scorer.damage_at(line)

    def score_batch(self, lines: Sequence[str]) -> list[float]:
        """What `score` gives for each line. A long list is shared between threads."""
        return in_groups(self._scorer.scores, list(lines), _GROUP_LINES)


def is_garbled(line: str) -> bool:
    """Whether a line of text looks like mojibake."""
    return _shipped().score(line) >= Ngram.threshold


def is_garbled_batch(lines: Iterable[str]) -> list[bool]:
    """`is_garbled` for each line. Other threads run meanwhile."""
    if isinstance(lines, str):
        raise TypeError("is_garbled_batch takes a list of lines. Use is_garbled for one.")
    threshold = Ngram.threshold
    return [score >= threshold for score in _shipped().score_batch(list(lines))]


def damage_at(line: str) -> int | None:
    """The index of a character in the line's damage; None unless `is_garbled(line)`."""
    return _shipped().damage_at(line)


@cache
def _shipped() -> Ngram:
    return Ngram()
