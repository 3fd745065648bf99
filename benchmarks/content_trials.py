"""Seeded pairs of samples, which Driftline and Evidently draw identically in their own environments."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from content_corpora import CORPORA

COLUMNS = ("text", "embedding")
ROW_COUNTS = (200, 1000, 2000)
# Trials by the share of production rows from a new topic. They rotate through a corpus's three new topics.
TRIAL_COUNTS = {0.0: 100, 0.05: 30, 0.1: 30, 0.25: 15}


@dataclass(frozen=True)
class Trial:
    """Two samples of `column`. `new_share` of the production rows come from a new topic."""

    column: str
    new_share: float
    topic: str
    reference: np.ndarray
    production: np.ndarray

    def describe(self) -> dict[str, str | float]:
        """Return the fields by which results are grouped."""
        row_count = len(self.reference)
        return {
            "column": self.column,
            "row_count": row_count,
            "new_share": self.new_share,
            "topic": self.topic,
        }


def generate_trials(corpus_name: str, directory: Path) -> Iterator[Trial]:
    """Yield the trials of a corpus whose `.npz` files are in `directory`. A trial has no row twice."""
    topics = CORPORA[corpus_name].new_topics
    pools = {topic: dict(np.load(directory / f"{corpus_name}.{topic}.npz")) for topic in ("base", *topics)}
    for pool in pools.values():
        pool["text"] = pool["text"].astype(object)
    for row_count in ROW_COUNTS:
        for new_share, trial_count in TRIAL_COUNTS.items():
            new_count = round(new_share * row_count)
            random = np.random.default_rng([zlib.crc32(corpus_name.encode()), row_count, new_count])
            for index in range(trial_count):
                topic = topics[index % len(topics)]
                base_rows = random.permutation(len(pools["base"]["text"]))[: 2 * row_count - new_count]
                new_rows = random.permutation(len(pools[topic]["text"]))[:new_count]
                order = random.permutation(row_count)
                for column in COLUMNS:
                    rows = np.concatenate([pools["base"][column][base_rows], pools[topic][column][new_rows]])
                    yield Trial(column, new_share, topic, rows[:row_count], rows[row_count:][order])
