"""Temperature scaling. The temperature with the least log loss on text held back is chosen."""

import math
import random
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from encbench.detectors.likelihood.candidates import LEGACY_CANDIDATES
from encbench.detectors.likelihood.detector import Detector
from encbench.detectors.likelihood.model import tables_of

TEMPERATURES = (1.0, 1.1, 1.2, 1.3, 1.4, 1.5, 1.7, 2.0)
SAMPLES = 8000
# Longer inputs are seldom close calls, and say little about confidence.
MOST_NON_ASCII = 5


def best_temperature(arrays: Mapping[str, np.ndarray], held_back: Mapping[str, Sequence[str]]) -> float:
    samples = list(_samples(held_back))

    def log_loss(temperature: float) -> float:
        tables = tables_of({**arrays, "temperature": np.array(temperature)})
        detector = Detector(tables=lambda: tables)
        loss = 0.0
        for text, data in samples:
            encoding, confidence, _ = detector.detect(data)
            is_right = encoding is not None and data.decode(encoding, "replace") == text
            loss -= math.log(max(confidence if is_right else 1 - confidence, 1e-6))
        return loss

    return min(TEMPERATURES, key=log_loss)


def _samples(held_back: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, bytes]]:
    """Starts of lines and single words, with each candidate as often as its prior says."""
    generator = random.Random(0)
    for language, encoding, prior in LEGACY_CANDIDATES:
        lines = [line for line in held_back.get(language, ()) if not line.isascii()]
        for line in generator.choices(lines, k=round(SAMPLES * prior)) if lines else ():
            ends = [found.end() for found in re.finditer("[^\0-\x7f]", line)]
            words = [f"{word}\n" for word in line.split() if not word.isascii()]
            text = generator.choice(
                [line[: generator.choice(ends[:MOST_NON_ASCII])], generator.choice(words or [line])]
            )
            data = text.encode(encoding, "ignore")
            if data.decode(encoding) == text:
                yield text, data
