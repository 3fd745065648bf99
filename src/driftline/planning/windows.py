"""Decides which windows a run computes, and which stored results it may replace.

A stored window is replaced only by a computation with the same reference, settings and production columns,
and only if the source still has its rows. A window that had no verdict is replaced whatever they are.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import accumulate

import numpy as np

from driftline.config.columns import Role
from driftline.config.durations import DAY_SECONDS, parse_duration, to_datetime
from driftline.config.limits import WINDOW_LIMIT
from driftline.config.settings import MonitorSettings
from driftline.config.task_settings import TASK_KEYS
from driftline.errors import MonitorDataError
from driftline.planning.context import count_context_buckets
from driftline.planning.history import History, StoredWindow
from driftline.planning.labels import LabelMaturity
from driftline.planning.plan import MonitorSources, Side, TimeRange, Window, WindowUpdate
from driftline.planning.retention import MAX_REMNANT_SHARE
from driftline.planning.schedule import Schedule, shift_time
from driftline.planning.volume import ProductionVolume
from driftline.statistics.arrays import Mask

# Without `start`, the first run computes this many windows that have rows.
DEFAULT_WINDOW_COUNT = 30
# Of a longer run of empty windows, only the first is stored.
MAX_EMPTY_RUN = 90
# With more ranges than this, summarising the rows between them costs less than filtering them out.
MAX_TIME_RANGES = 50
# The largest difference between two time zones.
MAX_ZONE_OFFSET_SECONDS = 2 * DAY_SECONDS


class Action(Enum):
    """What a run does with a window."""

    STORE = auto()
    UPDATE_METRICS = auto()
    UPDATE_IDS = auto()
    KEEP = auto()


def plan_windows(
    monitor: MonitorSources,
    volume: ProductionVolume,
    label_maturity: LabelMaturity,
    reference_id: str,
    reference_rows: int,
    engine_version: str,
    history_buckets: int,
) -> tuple[list[Window], list[WindowUpdate]]:
    """Return the windows to compute, and the updates to stored windows whose scores stay."""
    stored = {} if monitor.is_rebuild else monitor.history.windows
    is_planned = _select_range(monitor, volume) | np.isin(volume.ends, list(stored))
    # A version has windows only while it serves. The total checks for missing rows.
    is_planned &= volume.is_read & ((volume.sizes > 0) | (monitor.version is None))
    WINDOW_LIMIT.check_count(
        int((is_planned & ~np.isin(volume.ends, list(stored))).sum()), "windows in one run"
    )
    has_stored_rows = any(window.production_rows for window in monitor.history.windows.values())
    if monitor.is_rebuild and has_stored_rows and not volume.sizes[is_planned].any():
        raise MonitorDataError(
            "drift_rebuild would discard the history with nothing to replace it, because production has no "
            "rows in any window. Check production, production_where, start and drift_as_of."
        )
    newest_index = len(volume.ends) - 1
    newest_filled = np.flatnonzero(volume.sizes >= monitor.settings.min_rows).max(initial=-1)
    has_target = monitor.get_column(Role.TARGET) is not None
    outcome_names = _name_outcomes(monitor.settings)
    rules = ReplacementRules(monitor, reference_id)
    windows, updates = [], []
    context_buckets, last_changed_bucket = max(count_context_buckets(monitor), history_buckets), -math.inf
    has_shrunk_window = False
    for index in np.flatnonzero(is_planned).tolist():
        first_row_time, occupied_span = volume.get_extent(index)
        baseline = volume.find_baseline(index) if monitor.is_rolling else None
        window = Window(
            window_id=int(volume.last_buckets[index]),
            first_bucket=int(volume.first_buckets[index]),
            start=int(volume.starts[index]),
            end=int(volume.ends[index]),
            occupied_span=occupied_span,
            baseline=baseline,
            first_read_bucket=int(volume.first_buckets[index]),
            reference_rows=reference_rows
            if baseline is None
            else int(volume.count_rows(np.array(baseline, int)).sum()),
            production_rows=int(volume.sizes[index]),
            labelled_rows=int(volume.labelled_sizes[index]) if has_target else None,
            first_row_time=first_row_time,
            rows_id=volume.compute_rows_id(index, engine_version),
            distinct_rows_id=volume.compute_distinct_rows_id(index),
            labels_id=volume.compute_labels_id(index, outcome_names) if has_target else None,
            is_stored=True,
            is_latest=index == newest_index and not monitor.is_backfill,
            is_newest_filled=index == newest_filled and not monitor.is_backfill,
        )
        if window.labelled_rows is not None:
            is_provisional = label_maturity.is_provisional(
                window.end, window.labelled_rows, window.production_rows
            )
            window = replace(window, is_provisional=is_provisional)
        old = stored.get(window.end)
        has_lost_baseline = bool(
            old and volume.may_have_lost_baseline(index) and window.reference_rows < old.reference_rows
        )
        has_new_context = window.first_bucket - context_buckets <= last_changed_bucket
        # An alert on the volume depends on the sizes of windows that are weeks older.
        has_new_context |= bool(has_shrunk_window and old and old.number_of_alerts)
        is_purged = window.start < (volume.read_start or -math.inf)
        action = rules.choose_action(window, old, is_purged, has_lost_baseline, has_new_context)
        if (
            old
            and action == Action.STORE
            and (old.rows_id != window.rows_id or _has_new_maturity(window, old))
        ):
            last_changed_bucket = window.window_id
            has_shrunk_window |= window.production_rows < old.production_rows
        key = monitor.name, to_datetime(window.end)
        if old and action == Action.UPDATE_METRICS:
            updates.append(WindowUpdate(*key, window.labelled_rows, old.rows_id, window.labels_id, True))
        elif old and action == Action.UPDATE_IDS:
            labels_id = old.labels_id or window.labels_id
            updates.append(WindowUpdate(*key, old.labelled_rows, window.rows_id, labels_id, False))
        if window.is_latest or action in (Action.STORE, Action.UPDATE_METRICS):
            windows.append(replace(window, is_stored=action == Action.STORE))
    return _add_first_read_buckets(monitor, windows), updates


class ReplacementRules:
    """Compares a window's rows and context with those that its stored results came from."""

    def __init__(self, monitor: MonitorSources, reference_id: str) -> None:
        self.monitor, self.reference_id = monitor, reference_id
        stored_features = {
            key for key, column in monitor.history.columns.items() if column.is_watched_feature
        }
        absent = {
            column.name.lower() for column in monitor.list_columns(Role.FEATURE) if not column.production
        }
        self.absent_features = absent & stored_features
        target = monitor.get_column(Role.TARGET)
        self.lacks_target = target is None or target.production is None

    def choose_action(
        self,
        window: Window,
        old: StoredWindow | None,
        is_purged: bool,
        has_lost_baseline: bool,
        has_new_context: bool,
    ) -> Action:
        """Return what to do with `window`, given its stored results."""
        if old is None:
            return Action.STORE
        if (old.production_id, old.start) != (self.monitor.production_id, window.start):
            return Action.KEEP
        is_emptied = old.production_rows and not window.production_rows
        if is_purged or is_emptied or self._has_lost_labels(window, old):
            return Action.KEEP
        has_new_labels = self._has_new_labels(window, old)
        # Without a comparable fingerprint, as in format 1, only added rows and labels can be detected.
        is_comparable = _is_same_method(old.rows_id, window.rows_id)
        if is_comparable:
            # The newest window also carries alerts about the whole table, such as a new column.
            is_due = old.rows_id != window.rows_id or has_new_context or window.is_latest
            is_due |= _has_new_maturity(window, old)
        else:
            is_due = window.production_rows > old.production_rows or has_new_labels
        if (
            (is_due or not (old.is_complete or self.monitor.is_total))
            and (self._has_same_inputs(old) or _can_gain_verdict(window, old))
            and not has_lost_baseline
        ):
            return Action.STORE
        if has_new_labels:
            return Action.UPDATE_METRICS
        return Action.KEEP if is_comparable or is_due or window.is_latest else Action.UPDATE_IDS

    def _has_lost_labels(self, window: Window, old: StoredWindow) -> bool:
        """Return whether most labels are gone from rows that remain, as when a join breaks."""
        if not old.labelled_rows or self.lacks_target:
            return bool(old.labelled_rows)
        coverage = (window.labelled_rows or 0) / max(window.production_rows, 1)
        return coverage < MAX_REMNANT_SHARE * old.labelled_rows / old.production_rows

    def _has_new_labels(self, window: Window, old: StoredWindow) -> bool:
        if old.labelled_rows is None or window.labelled_rows is None or self.lacks_target:
            return False
        if old.labels_id is None:
            return window.labelled_rows > old.labelled_rows
        return _is_same_method(old.labels_id, window.labels_id) and (
            old.labels_id != window.labels_id or _has_new_maturity(window, old)
        )

    def _has_same_inputs(self, old: StoredWindow) -> bool:
        return (old.reference_id, old.settings_id) == (self.reference_id, self.monitor.settings_id) and (
            not old.production_rows or old.absent_features == self.absent_features
        )


def _can_gain_verdict(window: Window, old: StoredWindow) -> bool:
    """Return whether a window had no verdict, and has gained rows or is the newest with no alert to lose."""
    has_grown = window.production_rows > old.production_rows or (
        old.status == "no_history" and bool(window.baseline)
    )
    return old.status != "ok" and (has_grown or (window.is_latest and not old.number_of_alerts))


def _name_outcomes(settings: MonitorSettings) -> str:
    """Return the settings that define the metrics. Stored metrics take new labels only while they stay."""
    definitions = [getattr(settings, key) for key in ("task", *TASK_KEYS)]
    names = [settings.prediction_column, settings.target_column]
    return ":".join(map(str, names + [value for value in definitions if value is not None]))


def _has_new_maturity(window: Window, old: StoredWindow) -> bool:
    """Return whether the window's labels count as complete now and did not before, or the reverse."""
    return old.is_provisional not in (None, window.is_provisional)


def _is_same_method(first_id: str | None, second_id: str | None) -> bool:
    return (first_id or "").partition("-")[0] == (second_id or "").partition("-")[0]


def _select_range(monitor: MonitorSources, volume: ProductionVolume) -> Mask:
    """Select the windows since `start` or its default, without long runs of empty ones."""
    ends, filled = volume.ends, np.flatnonzero(volume.sizes)
    is_selected = np.ones(len(ends), bool)
    if monitor.schedule.start is None:
        since = ends[filled[-DEFAULT_WINDOW_COUNT:][0]] if len(filled) else ends[-1]
        is_selected = ends >= min([since, *monitor.history.windows])
    bounds = np.concatenate([[-1], filled, [len(ends)]])
    for run in np.flatnonzero(np.diff(bounds) > MAX_EMPTY_RUN + 1):
        is_selected[bounds[run] + 1 + (run > 0) : bounds[run + 1]] = False
    is_selected[-1:] = True
    return is_selected


def has_later_window(schedule: Schedule, history: History, production_id: str) -> bool:
    """Return whether a stored window of the current schedule ended after `drift_as_of`, and by now."""
    later = {
        (window.start, window.end)
        for window in history.windows.values()
        if schedule.as_of < window.end <= schedule.now and window.production_id == production_id
    }
    if not later:
        return False
    starts, ends = schedule.list_windows(schedule.as_of, max(end for _, end in later))
    return not later.isdisjoint(zip(starts.tolist(), ends.tolist(), strict=True))


def find_lookback_start(settings: MonitorSettings, schedule: Schedule, history: History) -> int | None:
    """Return the start of the oldest window that is read. Uncomputed windows are always read."""
    ends = [end for end in history.windows if end <= schedule.as_of]
    if not settings.lookback or not ends:
        return None
    oldest_end = min(shift_time(schedule.as_of, parse_duration(settings.lookback), -1), max(ends))
    start = shift_time(min(oldest_end, shift_time(schedule.as_of, schedule.step, -2)), schedule.window, -1)
    return start - (start - schedule.origin) % schedule.bucket_seconds


def make_time_range(start: int | None, end: int | None) -> TimeRange:
    """Return the range between two local times."""
    earliest_instant = to_datetime(start - MAX_ZONE_OFFSET_SECONDS) if start and start > 0 else None
    first, last = (None if each is None else to_datetime(each) for each in (start, end))
    return TimeRange(first, last, earliest_instant)


def list_unignored_ranges(schedule: Schedule) -> tuple[TimeRange, ...]:
    """Return the times outside `ignore_periods`, or nothing if there are none."""
    starts: list[int | None] = [None, *accumulate((end for _, end in schedule.ignored_periods), max)]
    ends = [*(start for start, _ in schedule.ignored_periods), None]
    return tuple(map(make_time_range, starts, ends, strict=True)) if schedule.ignored_periods else ()


def find_baseline_reach(schedule: Schedule, fault_periods: Sequence[tuple[int, int]], start: int) -> int:
    """Return the earliest time that the rolling baseline of a window from `start` may use.

    It reaches further back by the length of the `fault_periods` on its way, which are sorted.
    """
    reach, covered_start = start - schedule.baseline_horizon * schedule.bucket_seconds, start
    for period_start, period_end in reversed(fault_periods):
        if period_end > reach and period_start < covered_start:
            reach -= min(period_end, covered_start) - period_start
            covered_start = period_start
    return reach


def _add_first_read_buckets(monitor: MonitorSources, windows: list[Window]) -> list[Window]:
    """Windows whose buckets and baselines touch are read as one range."""
    schedule, planned = monitor.schedule, list[Window]()
    for window in windows:
        first = window.first_bucket
        if monitor.is_rolling:
            reach = find_baseline_reach(schedule, monitor.fault_periods, schedule.get_bucket_start(first))
            first = (reach - schedule.origin) // schedule.bucket_seconds
        if planned and first <= planned[-1].window_id + 1:
            first = min(first, planned[-1].first_read_bucket)
        planned.append(replace(window, first_read_bucket=first))
    return planned


def restrict_to_windows(
    side: Side,
    schedule: Schedule,
    windows: list[Window],
    context_buckets: int = 0,
    oldest_bucket: float = -math.inf,
) -> Side:
    """Return production, restricted to `windows`, their rolling baselines and the buckets before them.

    Those go back by `context_buckets`, but no further than `oldest_bucket`.
    """
    if not schedule.has_time or not windows:
        return side
    ranges: list[tuple[int, int]] = []
    for window in windows:
        first = int(min(window.first_read_bucket, max(window.first_bucket - context_buckets, oldest_bucket)))
        while ranges and first <= ranges[-1][1] + 1:
            first = min(first, ranges.pop()[0])
        ranges.append((first, window.window_id))
    first, last = ranges[0][0], ranges[-1][1]
    return replace(
        side,
        time_ranges=tuple(
            make_bucket_range(schedule, range(start, end + 1))
            for start, end in (ranges if len(ranges) <= MAX_TIME_RANGES else [(first, last)])
        ),
        only_bucket=first if first == last else None,
    )


def make_bucket_range(schedule: Schedule, buckets: range) -> TimeRange:
    """Return the times of a range of buckets."""
    return make_time_range(schedule.get_bucket_start(buckets.start), schedule.get_bucket_start(buckets.stop))
