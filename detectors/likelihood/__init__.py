"""Finds the encoding under which the input is the likeliest text in some language."""

import codecs
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import IO

from encbench.detectors.base import NOT_TEXT, CharsetDetector, DetectorError, Guess

from .candidates import KINDRED, MODEL_LANGUAGES
from .damage import Damage
from .detection import Alternative, Detection
from .detector import SUPPORTED, Detector
from .large import BLOCK_BYTES, reading
from .loops import IS_COMPILED
from .model import MODEL_FILE

__all__ = [
    "Alternative",
    "Damage",
    "Detection",
    "Likelihood",
    "decode",
    "detect",
    "detect_batch",
    "detect_file",
]

Names = Iterable[str] | None

_UNRESTRICTED = Detector()


def detect(data: bytes, *, allowed: Names = None, prefer: Names = None) -> Detection:
    """The encoding of `data`, and where it is damaged.

    The answer is among the `allowed` codecs if some are given. `prefer` names languages, such as "pl", and
    codecs that are likelier than usual; it excludes nothing. An unknown name raises DetectorError.
    """
    detector = _UNRESTRICTED if allowed is None and prefer is None else _detector(allowed, prefer)
    if type(data) is bytes:
        return detector.detect(data)
    if isinstance(data, str):
        raise TypeError("detect takes bytes, not a str. For a path, use detect_file.")
    return detector.detect_large(reading(memoryview(data).cast("B")))


def decode(data: bytes, *, allowed: Names = None, prefer: Names = None) -> str:
    """The text of `data`, whatever its encoding and however damaged. See `Detection.decode`."""
    return detect(data, allowed=allowed, prefer=prefer).decode(data)


def detect_batch(batch: Iterable[bytes], *, allowed: Names = None, prefer: Names = None) -> list[Detection]:
    """What `detect` gives for each input, on several cores."""
    return _detector(allowed, prefer).detect_batch(list(batch))


def detect_file(
    file: str | os.PathLike[str] | IO[bytes], *, allowed: Names = None, prefer: Names = None
) -> Detection:
    """What `detect` gives for a file's content, a block at a time. An open file is read from where it is."""
    detector = _detector(allowed, prefer)
    if isinstance(file, str | os.PathLike):
        with Path(file).open("rb") as opened:
            return _detect_stream(opened, detector)
    return _detect_stream(file, detector)


class Likelihood(CharsetDetector):
    """The detector as the harness runs it. The parameters are those of `detect`."""

    encodings = SUPPORTED
    family = "likelihood"

    def __init__(self, allowed: Sequence[str] | None = None, prefer: Sequence[str] | None = None) -> None:
        self._prefer = prefer
        self._detector = _detector(allowed, prefer)

    def restrict(self, encodings: Sequence[str]) -> None:
        self._detector = _detector([name for name in encodings if _codec(name) in SUPPORTED], self._prefer)

    def files(self) -> Sequence[Path]:
        return [MODEL_FILE]

    def facts(self) -> Mapping[str, float]:
        return {"compiled": int(IS_COMPILED)}

    def detect(self, data: bytes) -> Guess:
        return _guess(self._detector.detect(data))

    def detect_batch(self, batch: Sequence[bytes]) -> Sequence[Guess]:
        return list(map(_guess, self._detector.detect_batch(batch)))


def _guess(found: Detection) -> Guess:
    return (found.encoding or NOT_TEXT, found.confidence) if found.encoding or found.confidence else None


def _detect_stream(file: IO[bytes], detector: Detector) -> Detection:
    if not file.seekable():
        # The answer is checked against the whole input, which a pipe gives only once.
        with tempfile.SpooledTemporaryFile(BLOCK_BYTES) as copy:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            return _detect_stream(copy, detector)
    origin = file.tell()

    def read(start: int, count: int) -> bytes:
        file.seek(origin + start)
        return file.read(count)

    return detector.detect_large(read)


def _detector(allowed: Names, prefer: Names) -> Detector:
    if allowed is None and prefer is None:
        return _UNRESTRICTED
    return _configured(None if allowed is None else _as_tuple(allowed), _as_tuple(prefer or ()))


def _as_tuple(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


@lru_cache(32)
def _configured(allowed: tuple[str, ...] | None, prefer: tuple[str, ...]) -> Detector:
    if allowed == ():
        raise DetectorError("The list of allowed encodings is empty. Name at least one, or give no list.")
    for name in allowed or ():
        if _codec(name) not in SUPPORTED:
            raise DetectorError(
                f"Cannot detect the encoding {name!r}. Choose from: {', '.join(sorted(SUPPORTED))}."
            )
    return Detector(
        frozenset(map(_codec, allowed)) if allowed else SUPPORTED,
        frozenset(one for name in prefer for one in _preferred(name)),
    )


def _codec(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        return ""


def _preferred(name: str) -> tuple[str, ...]:
    """The codec, or the language models, that a name stands for. A tag such as "pt-BR" names its language."""
    if _codec(name) in SUPPORTED:
        return (_codec(name),)
    tag = name.lower().replace("_", "-")
    language = tag.partition("-")[0]
    if language not in MODEL_LANGUAGES and language not in KINDRED:
        raise DetectorError(
            f"Cannot prefer {name!r}. Name an encoding that can be detected, "
            f"or one of these languages: {', '.join(sorted(MODEL_LANGUAGES))}."
        )
    return KINDRED.get(tag) or KINDRED.get(language, (language,))
