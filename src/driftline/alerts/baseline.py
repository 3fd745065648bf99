"""Stage 2, baseline: how a distribution, or one share of it, ordinarily varies in the history's windows."""

import math
from functools import cache, cached_property

import numpy as np

from driftline.alerts.history import History
from driftline.alerts.policy import POLICY
from driftline.statistics.arrays import Floats, Mask
from driftline.statistics.distances import (
    compute_distance,
    compute_distances,
    compute_noise_factor,
    compute_paired_distances,
    to_vectors,
)

# The mean square of a few distances exceeds its expectation by up to this factor.
NOISE_MARGIN = 1.5


class Baseline:
    """`counts` has a row per window of `history` and a column per bin, and `reference_counts` one row.

    A single share has two bins. Windows without rows are left out.
    """

    def __init__(self, history: History, counts: Floats, reference_counts: Floats, is_ordered: bool) -> None:
        has_rows = counts.any(axis=1)
        self.history = history if has_rows.all() else history.select_windows(has_rows)
        self.counts, self.reference_counts, self.is_ordered = counts[has_rows], reference_counts, is_ordered
        self.vectors = to_vectors(self.counts, is_ordered)
        self.compute_step_level = cache(self._compute_step_level)

    def measure_distances(self, counts: Floats) -> Floats:
        """Return the distance of `counts` to each window."""
        return compute_paired_distances(to_vectors(counts, self.is_ordered), self.vectors, self.is_ordered)

    def measure_pooled_distance(self, counts: Floats) -> float:
        """Return the distance of `counts` to the reference."""
        return compute_distance(self.reference_counts, counts, self.is_ordered)

    @cached_property
    def deviations(self) -> Floats:
        """Each scored window's vector, less that of its neighbours together."""
        neighbours = to_vectors(self.history.neighbour_mask @ self.counts, self.is_ordered)
        deviations: Floats = self.vectors[self.history.scored_indexes] - neighbours
        return deviations

    def compute_share_level(self, sign: float, row_count: float) -> float:
        """Return the ordinary change of the first bin's share in `row_count` rows, in a direction."""
        return float(self.history.compute_level(sign * self.deviations[:, 0] * self._list_scales(row_count)))

    def compute_distance_level(self, row_count: float) -> float:
        """Return the ordinary score of a window with `row_count` rows."""
        scores = self._scores * self._list_scales(row_count)
        return float(self.history.compute_level(scores, POLICY.distance_quantile))

    @cached_property
    def excess_variation(self) -> float:
        """How far windows are from their neighbours, beyond what sampling error explains."""
        return math.sqrt(self._compute_excess_square(NOISE_MARGIN))

    def compute_excess_fraction(self, row_count: float) -> float:
        """Return how much of the variation of a window with `row_count` rows is not sampling error."""
        return self.excess_variation / math.hypot(
            self.excess_variation, self.compute_sampling_error(row_count)
        )

    def compute_sampling_error(self, row_count: float) -> float:
        """Return the root mean square distance of `row_count` independent rows from their distribution."""
        return math.sqrt(self._noise_factor / max(row_count, 1))

    def find_similar(self, distances: Floats, starts: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each row's distance to the second nearest separate window, and the starts of those two.

        `distances` has a row for each of `starts`, and is infinite for the windows that do not qualify.
        """
        masks = self.history.list_phase_masks(starts) if any(self._follows_cycles) else []
        for follows, in_phase in zip(self._follows_cycles, masks, strict=False):
            # A feature that follows a cycle may only resemble its own phase, where the history has that.
            if follows:
                is_covered = (in_phase & np.isfinite(distances)).sum(axis=1, keepdims=True) > 1
                distances = np.where(in_phase | ~is_covered, distances, np.inf)
        nearest_starts = self.history.starts[distances.argmin(axis=1)]
        is_separate = np.abs(self.history.starts - nearest_starts[:, None]) >= self.history.length
        others = np.where(is_separate, distances, np.inf)
        return others.min(axis=1), nearest_starts, self.history.starts[others.argmin(axis=1)]

    def _list_scales(self, row_count: float) -> Floats:
        """Return how much smaller each scored window's distances would be if it had `row_count` rows.

        A sample or a part of a window has more sampling error than a whole one.
        """
        excess = self._compute_excess_square(1)
        own, sampled = self._noise_factor / row_count, self._noise_factor / self._scored_sizes
        scales: Floats = np.sqrt(np.minimum((excess + own) / (excess + sampled), 1))
        return scales

    def _compute_step_level(self, seconds: float) -> float:
        """Return the ordinary distance between windows that start `seconds` apart. Infinite if too few do."""
        steps = self._list_steps(seconds)
        has_enough = np.isfinite(steps).sum() >= POLICY.min_windows - 1
        return float(self.history.compute_level(steps)) if has_enough else math.inf

    def _list_steps(self, seconds: float) -> Floats:
        """Return each scored window's distance to the one that starts `seconds` earlier, or NaN."""
        history, indexes = self.history, self.history.scored_indexes
        targets = history.starts[indexes] - seconds
        earlier = history.starts.searchsorted(targets - history.length / 4)
        has_step = history.starts[earlier] <= targets + history.length / 4
        # The step back from an alert is no ordinary one.
        has_step &= history.is_quiet[earlier] | ~history.is_quiet[indexes]
        steps = compute_paired_distances(self.vectors[indexes], self.vectors[earlier], self.is_ordered)
        return np.where(has_step, steps, np.nan)

    @cached_property
    def _pooled_distances(self) -> Floats:
        return compute_paired_distances(self.deviations, np.zeros(1), self.is_ordered)

    @cached_property
    def _scores(self) -> Floats:
        """Each scored window's distance to its neighbours together, or to similar ones if that is less."""
        history = self.history
        distances = np.where(history.neighbour_mask, self._distances, np.inf)
        similar, *_ = self.find_similar(distances, history.starts[history.scored_indexes])
        return np.fmin(self._pooled_distances, similar)

    @cached_property
    def _distances(self) -> Floats:
        return compute_distances(self.vectors[self.history.scored_indexes], self.vectors, self.is_ordered)

    @cached_property
    def _follows_cycles(self) -> list[bool]:
        history, follows = self.history, []
        starts = history.starts[history.scored_indexes]
        is_apart: Mask = np.abs(starts[:, None] - history.starts) >= 2 * history.length
        for in_phase in history.list_phase_masks(starts):
            near, far = (self._distances[is_apart & mask] for mask in (in_phase, ~in_phase))
            follows.append(
                bool(len(near) and len(far) and near.mean() < POLICY.cycle_distance_ratio * far.mean())
            )
        return follows

    @cached_property
    def _scored_sizes(self) -> Floats:
        """The size of one sample that has the sampling error of a scored window and its neighbours."""
        sizes = self.counts.sum(axis=1)
        neighbour_sizes = np.maximum(self.history.neighbour_mask @ sizes, 1)
        scored_sizes: Floats = 1 / (1 / sizes[self.history.scored_indexes] + 1 / neighbour_sizes)
        return scored_sizes

    @cached_property
    def _noise_factor(self) -> float:
        sides = self.counts.sum(axis=0), self.reference_counts
        return max(compute_noise_factor(counts, self.is_ordered) for counts in sides)

    def _compute_excess_square(self, margin: float) -> float:
        """In production it follows from the steps between windows, of which a change of level is only one."""
        history, steps = self.history, self._list_steps(self.history.length)
        if history.source == "reference":
            distances, noise = self._pooled_distances, margin * self._noise_factor / self._scored_sizes
            if np.isfinite(steps).any():
                # A timetable has less noise than independent rows. A step has the noise of two windows.
                noise *= min(1, NOISE_MARGIN * np.nanmean(steps**2) / 2 / noise.mean())
        else:
            distances = np.where(steps == np.nanmax(steps, initial=0), np.nan, steps)
            noise = 2 * margin * self._noise_factor / self.counts[history.scored_indexes].sum(axis=1)
        excess = distances**2 - noise
        is_known = ~np.isnan(excess)
        is_quiet = is_known & history.is_quiet[history.scored_indexes]
        typical = float(np.median(excess[is_known])) if is_known.any() else 1
        return max(typical, float(excess[is_quiet].mean()) if is_quiet.any() else 0, 0)


def fit_baseline(
    history: History, counts: Floats, reference_counts: Floats, is_ordered: bool
) -> Baseline | None:
    """Return the baseline of these counts, or None if too few windows have any."""
    baseline = Baseline(history, counts, reference_counts, is_ordered)
    return baseline if baseline.history.is_sufficient else None
