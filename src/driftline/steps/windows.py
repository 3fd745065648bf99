"""Decides what this run reads of the reference, which windows it computes and which it amends."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

import pyarrow as pa

from driftline.config.columns import Role
from driftline.config.durations import to_datetime
from driftline.config.fingerprints import hash_text
from driftline.errors import MonitorDataError
from driftline.messages import notes
from driftline.planning.context import count_context_buckets, count_history_buckets
from driftline.planning.inputs import compute_inputs_id, is_unchanged
from driftline.planning.labels import learn_label_maturity
from driftline.planning.plan import Monitor, MonitorSources, Reference, WindowUpdate
from driftline.planning.sampling import REFERENCE_ROWS_PER_WINDOW, plan_reference_sampling
from driftline.planning.tasks import OUTCOME_ROWS
from driftline.planning.volume import ProductionVolume
from driftline.planning.windows import plan_windows, restrict_to_windows
from driftline.runtime.monitor_names import find_configured_name
from driftline.runtime.run import Run
from driftline.runtime.scans import run_scans
from driftline.sql.totals import BUCKET_TOTALS, REFERENCE_TOTALS
from driftline.steps.baselines import plan_profiled_periods
from driftline.steps.tables import read_rows, to_table
from driftline.steps.volumes import read_minimums, read_volume


@dataclass(frozen=True)
class ReferenceTotalsRow:
    """A row of REFERENCE_TOTALS."""

    monitor_id: int
    reference_id: str
    row_count: int
    copies_per_row: float | None
    covered_seconds: float | None
    missing_hash_sum: int
    # For each possible flag, 1 if it has a value other than 0 and 1.
    is_not_flag: list[float | None]


@dataclass(frozen=True)
class WindowRow:
    """A window as SQL models join it. It covers the buckets from `first_bucket` to `window_id`."""

    monitor_id: int
    monitor: str
    window_id: int
    first_bucket: int
    # Windows with one id share a reference. A rolling baseline ends where its window starts.
    baseline_id: int
    baseline_first_bucket: int | None
    window_start: datetime
    window_end: datetime
    first_row_at: datetime | None
    reference_rows: int
    production_rows: int
    labelled_rows: int | None
    is_provisional: bool | None
    undated_rows: int
    reference_id: str
    rows_id: str
    distinct_rows_id: str
    labels_id: str | None
    is_stored: bool
    # Whether its stored scores stay, while its verdict on the model is replaced.
    updates_metrics: bool
    is_latest: bool


def plan_run_windows(run: Run) -> pa.Table:
    """Count and hash both sides, and add the windows to each monitor's plan."""
    bucket_totals = run_scans(run, BUCKET_TOTALS, run.sources)
    plan_profiled_periods(run, bucket_totals)
    reference_totals = run_scans(run, REFERENCE_TOTALS, run.sources)
    totals = {row.monitor_id: row for row in read_rows(ReferenceTotalsRow, reference_totals)}

    def plan(sources: MonitorSources) -> None:
        volume, version = read_volume(sources, bucket_totals), sources.version
        if version:
            total = next((each for each in run.monitors if each.name == version.monitor_name), None)
            if not total or not totals[sources.monitor_id].row_count:
                if total:
                    total.unreferenced_versions[version.value] = volume
                run.remove_plan(sources)
                return
        monitor = _plan_monitor(
            run, sources, totals[sources.monitor_id], volume, read_minimums(sources, bucket_totals)
        )
        run.set_plan(monitor)
        if version and not monitor.windows and not monitor.window_updates:
            run.remove_plan(monitor)

    for sources in run.sources:
        with run.isolate_failure(sources.name):
            plan(sources)
    _skip_unchanged(run)
    return to_table(WindowRow, run.collect_rows(run.monitors, _list_rows))


def _skip_unchanged(run: Run) -> None:
    """A monitor and its versions are skipped together, because they replace each other's newest rows."""
    families = defaultdict(list)
    for monitor in run.monitors:
        families[monitor.configured_name].append(monitor)
    for name, monitors in families.items():
        inputs_id = compute_inputs_id(monitors)
        run.inputs_ids |= {monitor.name: inputs_id for monitor in monitors}
        has_failed = any(find_configured_name(each, run.variables.monitors) == name for each in run.errors)
        if not has_failed and is_unchanged(monitors, inputs_id, run.checked_inputs_ids):
            for monitor in monitors:
                run.remove_plan(monitor)
                run.unchanged.append(monitor.name)


def list_window_updates(run: Run) -> pa.Table:
    """Return the planned updates to stored windows."""
    return to_table(WindowUpdate, (each for monitor in run.monitors for each in monitor.window_updates))


def _plan_monitor(
    run: Run,
    sources: MonitorSources,
    totals: ReferenceTotalsRow,
    volume: ProductionVolume,
    minimums: dict[int, float],
) -> Monitor:
    if not totals.row_count:
        key, value = "reference", sources.settings.reference
        if sources.is_rolling:
            key, value = "production", sources.settings.production
        keys = (
            f"{key}_where and ignore_periods"
            if sources.reference.time_ranges and not sources.is_rolling
            else f"{key}_where"
        )
        raise MonitorDataError(f"the {key} {value} has no rows. Check it, and {keys}.")
    reference_id = totals.reference_id
    if sources.is_rolling or sources.is_total:
        # The windows' own fingerprints cover the rows that matter.
        reference_id = hash_text(repr([column.name.lower() for column in sources.columns]), len(reference_id))
    label_maturity = learn_label_maturity(sources.settings, volume)
    history_buckets = count_history_buckets(sources, totals.covered_seconds or 0)
    windows, updates = plan_windows(
        sources, volume, label_maturity, reference_id, totals.row_count, run.engine_version, history_buckets
    )
    for window in windows:
        stored = sources.history.windows.get(window.end)
        context = (reference_id, sources.settings_id)
        if (
            window.is_latest
            and stored
            and not window.is_stored
            and (stored.reference_id, stored.settings_id) != context
        ):
            run.inform(notes.HISTORY_KEPT.format(monitor=sources.name, end=to_datetime(window.end)))
    window_count = (totals.covered_seconds or 0) / sources.schedule.window.mean_seconds
    if sources.get_column(Role.PREDICTION) and sources.get_column(Role.TARGET):
        window_count = max(window_count, OUTCOME_ROWS / REFERENCE_ROWS_PER_WINDOW)
    sampling = plan_reference_sampling(
        totals.row_count,
        window_count,
        max(len(sources.columns), 1),
        bool(sources.settings.segments),
        totals.copies_per_row or 1,
    )
    flags = (
        column.index
        for column, varies in zip(sources.possible_flags, totals.is_not_flag, strict=False)
        if varies == 0
    )
    recent = restrict_to_windows(
        sources.production, sources.schedule, windows, count_context_buckets(sources)
    )
    # Nothing before the first counted bucket is read, so `lookback` limits the history too.
    sampled = restrict_to_windows(
        sources.production, sources.schedule, windows, history_buckets, min(volume.buckets[:1], default=0)
    )
    sources = replace(sources, production=restrict_to_windows(sources.production, sources.schedule, windows))
    return Monitor(
        **vars(sources),
        totals=Reference(
            totals.reference_id, totals.row_count, totals.missing_hash_sum, frozenset(flags), sampling
        ),
        reference_id=reference_id,
        volume=volume,
        windows=windows,
        window_updates=updates,
        recent_production=recent,
        history_buckets=history_buckets,
        sampled_production=sampled,
        label_maturity=label_maturity,
        production_minimums=minimums,
    )


def _list_rows(monitor: Monitor) -> Iterator[WindowRow]:
    for window in monitor.windows:
        yield WindowRow(
            monitor_id=monitor.monitor_id,
            monitor=monitor.name,
            window_id=window.window_id,
            first_bucket=window.first_bucket,
            baseline_id=0 if window.baseline is None else window.window_id,
            baseline_first_bucket=None if window.baseline is None else window.baseline.start,
            window_start=to_datetime(window.start),
            window_end=to_datetime(window.end),
            first_row_at=None if window.first_row_time is None else to_datetime(window.first_row_time),
            reference_rows=window.reference_rows,
            production_rows=window.production_rows,
            labelled_rows=window.labelled_rows,
            is_provisional=window.is_provisional,
            undated_rows=monitor.volume.undated_rows,
            reference_id=monitor.reference_id,
            rows_id=window.rows_id,
            distinct_rows_id=window.distinct_rows_id,
            labels_id=window.labels_id,
            is_stored=window.is_stored,
            updates_metrics=window.end in monitor.relabelled_ends,
            is_latest=window.is_latest,
        )
