"""The input and output of a peer. Every peer environment imports it, so it needs only pandas."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

TIME_COLUMN = "ts"


@dataclass(frozen=True)
class Job:
    """The files and features that a peer scores."""

    reference: str
    numeric: list[str]
    categorical: list[str]
    # By name: a production file and the features to score in it.
    copies: dict[str, tuple[str, list[str]]]
    options: list[str]
    # The length of a window, as a pandas frequency.
    frequency: str = "W"

    @property
    def features(self) -> list[str]:
        """All feature names, numeric first."""
        return self.numeric + self.categorical

    def read_table(self, path: str, include_time: bool = True) -> pd.DataFrame:
        """Read the features. Text becomes pandas categories, on which the peers are faster."""
        columns = [TIME_COLUMN, *self.features] if include_time else self.features
        return pd.read_parquet(path, columns=columns, read_dictionary=self.categorical)


class Verdict(NamedTuple):
    """A peer's result for one feature in one window."""

    copy: str
    window_start: pd.Timestamp
    feature: str
    flagged: bool
    drift_score: float
    p_value: float | None = None


def split_windows(production: pd.DataFrame, frequency: str) -> Iterator[tuple[pd.Timestamp, pd.DataFrame]]:
    """Yield the start of each window with its rows."""
    first, last = (
        time.to_period(frequency) for time in (production[TIME_COLUMN].min(), production[TIME_COLUMN].max())
    )
    if first == last:
        # Skip grouping for a single window, as a typical script would.
        yield first.start_time, production
        return
    for window, rows in production.groupby(production[TIME_COLUMN].dt.to_period(frequency)):
        yield window.start_time, rows


def run_job(score_job: Callable[[Job], Iterable[Verdict]]) -> None:
    """Run `score_job` on the command-line arguments `JOB.json VERDICTS.parquet`."""
    job, output = map(Path, sys.argv[1:])
    pd.DataFrame(score_job(Job(**json.loads(job.read_text())))).to_parquet(output)
