"""The earlier windows from which a check learns what is ordinary: the reference's, or else production's."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from driftline.alerts.policy import POLICY
from driftline.config.durations import DAY_SECONDS, YEAR_SECONDS
from driftline.planning.cycles import extract_date_parts
from driftline.planning.schedule import Schedule
from driftline.statistics.arrays import Floats, Ints, Mask

# These bound the cost: the windows that are kept, and those of them whose scores are computed.
MAX_WINDOWS, MAX_SCORED_WINDOWS = 2000, 120
MIN_WINDOW_ROWS = 5
# The parts of a date that are phases of a cycle, and the longest window in days that has such a phase.
PHASE_PARTS = {"hour": 0.5, "day_of_week": 3, "day": 3}


def select_evenly(length: int, count: int) -> Ints:
    """Return up to `count` evenly spaced indexes below `length`."""
    return np.unique(np.linspace(0, length - 1, min(count, length)).round().astype(np.int64))


@dataclass(frozen=True, eq=False)
class History:
    """Windows of `length` seconds from each of `starts`, which are sorted local times. They may overlap."""

    starts: Floats
    length: float
    # Whether each window had no alert.
    is_quiet: Mask
    # `parts` are short periods of a production that has too few whole windows, the current one included.
    source: Literal["reference", "production", "parts"] = "reference"
    # In production, a window is measured against those within this many seconds on one side of it.
    radius: float = math.inf

    @classmethod
    def from_counts(cls, schedule: Schedule, buckets: Ints, row_counts: Ints, span: int) -> Self:
        """Return the windows of `span` buckets within sorted `buckets`, which have these numbers of rows."""
        buckets, rows_before = buckets[row_counts > 0], np.append(0, row_counts[row_counts > 0].cumsum())
        step = max(1, min(span, schedule.step.mean_seconds // schedule.bucket_seconds))
        lasts = buckets[:, None] + np.arange(0, span, step)
        firsts = np.unique(lasts + (-1 - lasts) % step) - span + 1
        firsts = firsts[(firsts >= buckets[:1]) & (firsts + span - 1 <= buckets[-1:])]
        sizes = rows_before[buckets.searchsorted(firsts + span)] - rows_before[buckets.searchsorted(firsts)]
        firsts = firsts[sizes >= MIN_WINDOW_ROWS][-MAX_WINDOWS:]
        starts = schedule.origin + firsts.astype(np.float64) * schedule.bucket_seconds
        return cls(starts, span * schedule.bucket_seconds, np.ones(len(starts), bool))

    @classmethod
    def from_times(cls, schedule: Schedule, seconds: Floats, span: int) -> Self:
        """Return the windows of `span` buckets that rows with these times fill."""
        buckets = schedule.get_buckets(seconds[~np.isnan(seconds)]).astype(np.int64)
        return cls.from_counts(schedule, *np.unique(buckets, return_counts=True), span)

    def select_windows(self, is_selected: Mask) -> Self:
        """Return the history of some of the windows."""
        return replace(self, starts=self.starts[is_selected], is_quiet=self.is_quiet[is_selected])

    def select_separate(self, count: int) -> Self:
        """Return the history of at most `count` windows that hardly overlap: the newest, in production."""
        indexes = np.flatnonzero(np.diff(self.starts // self.length, prepend=-np.inf))
        indexes = indexes[
            select_evenly(len(indexes), count) if self.source == "reference" else slice(-count, None)
        ]
        return self.select_windows(np.isin(np.arange(len(self.starts)), indexes))

    @cached_property
    def is_sufficient(self) -> bool:
        """Whether it has enough separate windows."""
        return self._count_separate(self.starts) >= POLICY.min_windows

    @property
    def covered_days(self) -> float:
        """The days from the start of the first window to the end of the last."""
        return float(np.ptp(self.starts) + self.length) / DAY_SECONDS

    def get_overlap_mask(self, periods: Ints) -> Mask:
        """Return which windows overlap one of the periods, which are rows of a start and an end."""
        starts, ends = np.sort(np.reshape(periods, (-1, 2)), axis=0).T
        return starts.searchsorted(self.starts + self.length) > ends.searchsorted(self.starts, "right")

    @cached_property
    def scored_indexes(self) -> Ints:
        """The indexes of the windows in which an effect's ordinary size is measured."""
        return select_evenly(len(self.starts), MAX_SCORED_WINDOWS)

    @cached_property
    def neighbour_mask(self) -> Mask:
        """The neighbours of each scored window."""
        return self.get_neighbour_mask(self.scored_indexes)

    def get_neighbour_mask(self, indexes: Ints) -> Mask:
        """Return the windows that each of those at `indexes` is measured against, as a new one would be.

        In the reference those are all that do not touch it. In production they precede it, or follow it
        if the history starts too shortly before it. A quiet window has only quiet neighbours. One that
        alerted has only the nearest two, so that a lasting change does not pass for variation.
        """
        own = self.starts[indexes, None]
        offsets = own - self.starts
        if self.source == "reference":
            return np.abs(offsets) >= 2 * self.length
        is_reversed = own - self.starts[0] < np.minimum(self.radius, self.starts[-1] - own)
        offsets = np.where(is_reversed, -offsets, offsets)
        is_near = np.where(self.is_quiet[indexes, None], self.is_quiet, offsets <= 2 * self.length)
        is_neighbour: Mask = (offsets >= self.length) & (offsets <= self.radius) & is_near
        return is_neighbour

    def compute_level(self, sizes: Floats, quantile: float = 1) -> Floats:
        """Return the ordinary level of an effect that has these sizes in the scored windows.

        The largest separate window does not count, so one odd window excuses nothing. `sizes` may have a
        column per effect. A row with a NaN is left out.
        """
        is_known = np.isfinite(sizes).reshape(len(sizes), -1).all(axis=1)
        level = np.zeros(sizes.shape[1:])
        if self.source != "reference" and is_known.any():
            known = np.sort(np.abs(sizes[is_known]), axis=0)
            level = POLICY.median_factor * known[(len(known) - 1) // 2]
            if self.source == "parts":
                level = POLICY.part_factor * known[round(POLICY.part_quantile * (len(known) - 1))]
        is_used = is_known & self.is_quiet[self.scored_indexes]
        separate_count = self._count_separate(self.starts[self.scored_indexes][is_used])
        if separate_count > 1:
            last = int(is_used.sum()) - 1
            rank = math.ceil(quantile * last)
            rank = min(rank, last - round((last + 1) / separate_count))
            margin = 1 + POLICY.short_history_margin / max(separate_count, POLICY.min_windows)
            level = np.maximum(level, margin * np.sort(sizes[is_used], axis=0)[rank])
        return level

    def get_year_offsets(self, starts: Floats) -> Floats:
        """Return how many days of the year each given start is after that of each window."""
        offsets = (starts[:, None] - self.starts + YEAR_SECONDS / 2) % YEAR_SECONDS - YEAR_SECONDS / 2
        return offsets / DAY_SECONDS

    def get_season_mask(self, starts: Floats) -> Mask:
        """Return which windows share each given start's season, or none if all are on one side of it."""
        offsets = self.get_year_offsets(starts)
        in_season = np.abs(offsets) <= POLICY.season_days + self.length / DAY_SECONDS / 2
        is_covered = (in_season & (offsets >= 0)).any(axis=1) & (in_season & (offsets <= 0)).any(axis=1)
        season_mask: Mask = in_season & is_covered[:, None]
        return season_mask

    def list_phase_masks(self, starts: Floats) -> list[Mask]:
        """Return for each cycle, such as the week, which windows share each given start's phase."""
        masks = [self.get_season_mask(starts)] if self.source == "reference" else []
        if parts := [part for part, days in PHASE_PARTS.items() if self.length <= days * DAY_SECONDS]:
            own, given = extract_date_parts(self.starts), extract_date_parts(starts)
            masks = [given[part][:, None] == own[part] for part in parts] + masks
        return masks

    def _count_separate(self, starts: Floats) -> int:
        return int(np.count_nonzero(np.diff(starts // self.length))) + bool(len(starts))
