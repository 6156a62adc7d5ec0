"""From raw answers to every table of a run."""

import pickle
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from encbench.common import add_checked_file, checked_files, fingerprint, made_once, sha256_of
from encbench.datasets.storage import cache_folder
from encbench.formats.manifest import DUPLICATE, DatasetInfo, RunManifest
from encbench.formats.tables import ALL, Tables, table
from encbench.hashing import harness_code
from encbench.samples.cache import CachedDataset
from encbench.tasks import TASKS
from encbench.tasks.base import Example, Judgement, RawAnswers, Reading, Task

from .agreement import agreement
from .confidence import reliability, review
from .disputes import Dispute, disputes
from .failures import confusions, crashes, described_examples
from .judged import JudgedDataset
from .resampling import one_thread
from .scores import score
from .thresholds import precision_recall
from .traits import explain_gaps


class Findings(NamedTuple):
    """What could be learnt only while the samples' bytes were at hand."""

    examples: dict[str, list[Example]]  # by detector
    readings: list[Reading]
    disputes: list[Dispute]
    digests: dict[
        str, str
    ]  # by detector: a digest of the samples and its answers, from which all this follows


Judged = tuple[JudgedDataset, Findings]


def judge(name: str, info: DatasetInfo, stored: CachedDataset, answers: Mapping[str, RawAnswers]) -> Judged:
    """Give each detector's answer to each sample its outcome."""
    task = TASKS[info.task]
    keys = {detector: _key(stored, raw) for detector, raw in answers.items()}
    judgements = _cached_judgements(task, stored, answers, keys)
    frames = {
        detector: pd.DataFrame(
            {
                "answer": _in_fixed_order(raw.table["answer"].to_pandas()),
                "codec": judgements[detector].codecs,
                "score": raw.table["score"].to_numpy(),
                "outcome": judgements[detector].outcomes,
            }
        )
        for detector, raw in answers.items()
    }
    dataset = JudgedDataset(name, info, stored.table, frames)
    return dataset, Findings(
        {detector: judgement.examples for detector, judgement in judgements.items()},
        list(
            task.readings(stored, {detector: judgement.codecs for detector, judgement in judgements.items()})
        ),
        list(disputes(dataset, stored, {detector: raw.detector for detector, raw in answers.items()})),
        keys,
    )


def _in_fixed_order(answers: pd.Series) -> pd.Series:
    """The categories come in the order in which the workers happened to reply."""
    return answers.cat.reorder_categories(answers.cat.categories.sort_values())


def _cached_judgements(
    task: Task, stored: CachedDataset, answers: Mapping[str, RawAnswers], keys: Mapping[str, str]
) -> dict[str, Judgement]:
    """Decoding is slow, so only answers that were never judged on these samples are judged now."""
    root = cache_folder("judgements")
    folders = {name: root / key for name, key in keys.items()}
    found = {
        name: pickle.loads(path.read_bytes())
        for name in answers
        for path in islice(checked_files(folders[name]), 1)
    }
    if missing := [name for name in answers if name not in found]:
        for name, judgement in zip(
            missing, task.judge(stored, [answers[name] for name in missing]), strict=True
        ):
            add_checked_file(folders[name], partial(Path.write_bytes, data=pickle.dumps(judgement)))
            found[name] = judgement
    return {name: found[name] for name in answers}


def _key(stored: CachedDataset, raw: RawAnswers) -> str:
    said = raw.table["answer"].combine_chunks()
    columns = raw.table["status"], said.indices.fill_null(-1), raw.table["score"]
    digests = [sha256_of(column.to_numpy().tobytes()) for column in columns]
    meaning = said.dictionary.to_pylist(), raw.detector.meanings, raw.detector.threshold
    return fingerprint(harness_code(), pd.__version__, stored.path.name, digests, meaning)


def analyse(judged: Sequence[Judged], manifest: RunManifest) -> Tables:
    """Every table that follows from the outcomes.

    The same outcomes always give the same tables, so each task's are kept in the cache.
    """
    tasks = dict.fromkeys(dataset.task for dataset, _ in judged)
    parts = [_cached_tables([pair for pair in judged if pair[0].task is task], manifest) for task in tasks]
    filled = {name: [part[name] for part in parts if len(part[name])] for name in parts[0]}
    return Tables({name: pd.concat(own or [table(name)], ignore_index=True) for name, own in filled.items()})


def _cached_tables(judged: Sequence[Judged], manifest: RunManifest) -> dict[str, pd.DataFrame]:
    key = fingerprint(
        harness_code(),
        [version(library) for library in ("numpy", "pandas", "pyarrow", "scikit-learn", "scipy")],
        {name: manifest.detectors[name].model_dump_json() for d, _ in judged for name in d.detectors},
        [(d.name, d.info.model_dump_json(), findings.digests) for d, findings in judged],
    )
    path = made_once(
        cache_folder("tables") / key, lambda new: new.write_bytes(pickle.dumps(_tables(judged, manifest)))
    )
    return dict(pickle.loads(path.read_bytes()))


def _tables(judged: Sequence[Judged], manifest: RunManifest) -> dict[str, pd.DataFrame]:
    datasets = [dataset for dataset, _ in judged]
    examples = [
        described_examples(dataset, found.examples)
        for dataset, found in judged
        if any(found.examples.values())
    ]
    readings = [(dataset.name, *row) for dataset, found in judged for row in found.readings]
    with one_thread():
        scored = score(datasets, manifest.detectors)
        return dict(
            **scored,
            **agreement(datasets, manifest),
            **explain_gaps(datasets, manifest.detectors),
            left_out=table("left_out", _left_out(datasets, scored["leads"])),
            precision_recall=precision_recall(datasets),
            reliability=reliability(datasets),
            review=review(datasets),
            crashes=crashes(datasets),
            confusions=confusions(datasets),
            examples=pd.concat(examples or [table("examples")], ignore_index=True),
            disputed=table("disputed", (row for _, found in judged for row in found.disputes)),
            disagreements=table("disagreements", readings),
        )


def _left_out(datasets: Sequence[JudgedDataset], leads: pd.DataFrame) -> Iterator[tuple[str, str, int, bool]]:
    """What each builder left out, and whether all of it together could overturn the leader.

    At worst, each item is a new owner on which the leader fails and its nearest rival does not.
    """
    nearest = leads[leads["slice"] == ALL.name].groupby("dataset")["difference"].min()
    for dataset in datasets:
        counts = {reason: count for reason, count in dataset.info.left_out.items() if reason != DUPLICATE}
        strata = [len(set(dataset.owners[members & dataset.uncut])) for members in dataset.classes.values()]
        lead_in_owners = nearest.get(dataset.name, 0) * min(strata) * len(strata)
        for reason, count in counts.items():
            yield dataset.name, reason, count, bool(sum(counts.values()) >= lead_in_owners)
