"""Stage 4, suppress: the earlier windows that make a window's difference from the reference ordinary."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from driftline.alerts.baseline import Baseline
from driftline.alerts.policy import POLICY
from driftline.config.durations import DAY_SECONDS, YEAR_SECONDS
from driftline.statistics.arrays import Floats, Mask
from driftline.statistics.distances import project_difference

CYCLE_DAYS = (1, 7, 14)


@dataclass(frozen=True, order=True)
class Match:
    """What is left of a window's distance, given the earlier window from `start`."""

    distance: float
    start: float
    # The start of the older window, if the match rests on two.
    oldest_start: float = math.inf


@dataclass(frozen=True)
class Candidate:
    """A window's counts in the bins of `baseline`."""

    baseline: Baseline
    counts: Floats
    start: float
    # Which windows of the history are in its rolling baseline. None for a fixed reference.
    in_baseline: Mask | None = None

    @cached_property
    def ages(self) -> Floats:
        """How many seconds before this window each window of the history starts."""
        return self.start - self.baseline.history.starts

    @cached_property
    def distances(self) -> Floats:
        """The distance to each window of the history. Infinite where the two overlap."""
        is_separate = np.abs(self.ages) >= self.baseline.history.length
        return np.where(is_separate, self.baseline.measure_distances(self.counts), np.inf)

    def match_two(self, is_eligible: Mask) -> Match:
        """Return the match with the two most similar of some windows."""
        distances = np.where(is_eligible, self.distances, np.inf)[None]
        [distance], [start], [other] = self.baseline.find_similar(distances, np.array([self.start]))
        return Match(float(distance), float(start), float(min(start, other)))

    def pool_windows(self, is_pooled: Mask) -> Floats:
        """Return the counts of this window and of some others, among which it has an average weight."""
        counts = self.baseline.counts[is_pooled]
        pooled: Floats = (
            counts.sum(axis=0) + self.counts * max(counts.sum(), 1) / max(len(counts), 1) / self.counts.sum()
        )
        return pooled

    def require_mixture(self, match: Match, is_pooled: Mask) -> Match:
        """Return `match`, but no nearer than this window and some others together are to the reference.

        Production would otherwise excuse a lasting change by its own earlier windows.
        """
        if self.baseline.history.source == "reference":
            return match
        mixture_distance = self.baseline.measure_pooled_distance(self.pool_windows(is_pooled))
        return Match(max(match.distance, mixture_distance), match.start)

    def require_yearly_mixture(self, match: Match) -> Match:
        """Return `match`, provided that the last year resembles a fixed reference."""
        is_rolling = self.in_baseline is not None
        return match if is_rolling else self.require_mixture(match, self.ages < YEAR_SECONDS)


def match_similar_windows(candidate: Candidate) -> Iterator[Match]:
    """Match two windows of the reference or rolling baseline, or else two recent ones without alerts."""
    history = candidate.baseline.history
    if candidate.in_baseline is not None:
        yield candidate.match_two(candidate.in_baseline)
    else:
        is_eligible = history.is_quiet & (candidate.ages <= history.radius)
        match = candidate.match_two(is_eligible)
        yield candidate.require_mixture(match, history.starts >= match.oldest_start)


def match_cycle(candidate: Candidate) -> Iterator[Match]:
    """Match production's windows at the same time of the last two days, weeks or fortnights."""
    history, ages = candidate.baseline.history, candidate.ages
    for period in np.array(CYCLE_DAYS) * DAY_SECONDS if history.source == "production" else ():
        distances = candidate.distances[(ages == period) | (ages == 2 * period)]
        if period > history.length and len(distances) == 2:
            is_pooled, baseline = ages < 2 * period, candidate.baseline
            pooled = candidate.pool_windows(is_pooled)
            # A phase that the reference lacks pulls the whole cycle towards it, by its part of the cycle.
            pull = project_difference(
                baseline.reference_counts, candidate.counts, pooled, baseline.is_ordered
            )
            full_pull = baseline.measure_pooled_distance(candidate.counts) * history.length / period
            if pull < max(full_pull / 2, 2 * baseline.compute_sampling_error(pooled.sum())):
                match = Match(float(distances.max()), candidate.start - period)
                yield candidate.require_mixture(match, is_pooled)


def match_season(candidate: Candidate) -> Iterator[Match]:
    """Match two of production's windows at this time of last year, even if they alerted then."""
    history = candidate.baseline.history
    max_offset = max(POLICY.last_year_days * DAY_SECONDS, 1.5 * history.length)
    is_eligible = np.abs(candidate.ages - YEAR_SECONDS) <= max_offset
    if history.source == "production" and is_eligible.any():
        yield candidate.require_yearly_mixture(candidate.match_two(is_eligible))


def match_anniversary(candidate: Candidate) -> Iterator[Match]:
    """Match one window at this date of another year, as for a holiday."""
    history = candidate.baseline.history
    [offsets] = history.get_year_offsets(np.array([candidate.start]))
    # A day more allows for the same weekday.
    is_eligible = np.abs(offsets) <= 1 + history.length / DAY_SECONDS / 2
    is_eligible &= np.abs(candidate.ages) > YEAR_SECONDS / 2
    if history.length < YEAR_SECONDS / 2 and is_eligible.any():
        index = np.where(is_eligible, candidate.distances, np.inf).argmin()
        match = Match(float(candidate.distances[index]), float(history.starts[index]))
        yield candidate.require_yearly_mixture(match)


type Suppressor = Callable[[Candidate], Iterator[Match]]

YEARLY_SUPPRESSORS: list[Suppressor] = [match_season, match_anniversary]
# One share or one step is too easily near that of some window, so only the calendar excuses it.
CALENDAR_SUPPRESSORS = [match_cycle, *YEARLY_SUPPRESSORS]
SUPPRESSORS = [match_similar_windows, *CALENDAR_SUPPRESSORS]


def find_best_match(candidate: Candidate, suppressors: list[Suppressor]) -> Match:
    """Return the nearest match of any suppressor. Its distance is infinite if there is none."""
    matches = [Match(np.inf, candidate.start)]
    if candidate.baseline.history.source != "parts":
        matches += [match for suppressor in suppressors for match in suppressor(candidate)]
    return min(matches)
