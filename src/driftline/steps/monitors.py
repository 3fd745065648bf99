"""int_drift__monitors: validates each monitor, and matches it with its two sides and its history."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress

import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.alerts.rules import check_alert_kinds
from driftline.config.columns import Column, ColumnResolver, Role
from driftline.config.feature_types import EMBEDDING
from driftline.config.fingerprints import compute_monitor_id, compute_production_id, compute_settings_id
from driftline.config.limits import DIMENSION_LIMIT
from driftline.config.settings import parse_settings
from driftline.planning.context import count_recent_buckets
from driftline.planning.history import History
from driftline.planning.plan import MonitorSources, Side, TimeRange
from driftline.planning.schedule import create_schedule, shift_time
from driftline.planning.tasks import parse_numeric_label
from driftline.planning.windows import (
    find_baseline_reach,
    find_lookback_start,
    has_later_window,
    list_unignored_ranges,
    make_time_range,
)
from driftline.runtime.monitor_names import find_configured_name
from driftline.runtime.run import Run
from driftline.steps.history import read_histories
from driftline.steps.privacy_rules import create_privacy_rule
from driftline.steps.sides import SideOpener
from driftline.steps.tables import to_table
from driftline.steps.versions import split_by_version

# This many rows rule most columns out as 0/1 flags, which spares checking all of their rows.
# They also show the length of an embedding.
PROBE_ROWS = 200


@dataclass(frozen=True)
class MonitorRow:
    """A monitor's settings that SQL models join."""

    monitor_id: int
    monitor: str
    model_version: str | None
    is_total: bool
    is_rebuild: bool
    settings_id: str
    production_id: str
    min_rows: int
    drift_share_threshold: float
    auc_threshold: float


def plan_monitors(run: Run, stored_windows: DuckDBPyRelation, stored_columns: DuckDBPyRelation) -> pa.Table:
    """Start each selected monitor's plan, or record why it fails."""
    opener = SideOpener(run)
    histories = read_histories(stored_windows, stored_columns)
    for name in run.variables.selected:
        with run.isolate_failure(name):
            for monitor in _plan_monitor(run, opener, name, histories):
                run.set_plan(monitor)
    return to_table(MonitorRow, map(_create_row, run.sources))


def _create_row(monitor: MonitorSources) -> MonitorRow:
    return MonitorRow(
        monitor_id=monitor.monitor_id,
        monitor=monitor.name,
        model_version=monitor.version.value if monitor.version else None,
        is_total=monitor.is_total,
        is_rebuild=monitor.is_rebuild,
        settings_id=monitor.settings_id,
        production_id=monitor.production_id,
        min_rows=monitor.settings.min_rows,
        drift_share_threshold=monitor.settings.drift_share_threshold,
        auc_threshold=monitor.settings.auc_threshold,
    )


def _plan_monitor(
    run: Run, opener: SideOpener, name: str, histories: Mapping[str, History]
) -> list[MonitorSources]:
    settings, history = parse_settings(run.variables.monitors[name]), histories[name]
    check_alert_kinds(settings)
    schedule = create_schedule(settings, run.variables.as_of, run.started_at)
    schedule = replace(schedule, is_extract=run.project.is_comparison)
    is_rebuild = name in run.variables.rebuilt or history.has_interrupted_rebuild
    if schedule.is_retired:
        run.retired.append(name)
        # Once its last window is stored, it no longer needs its tables.
        if (
            history.windows
            and not is_rebuild
            and shift_time(max(history.windows), schedule.step, 1) > schedule.as_of
        ):
            return []
    reference, production = opener.open_sides(name, settings)
    family = [
        stored
        for stored_name, stored in histories.items()
        if find_configured_name(stored_name, run.variables.monitors) == name
    ]
    former_names = [column.name for stored in family for column in stored.columns.values()]
    fault_periods = sorted(
        [
            (window.start, window.end)
            for stored in family
            for window in stored.windows.values()
            if window.requires_recovery and not is_rebuild
        ]
        + list(schedule.ignored_periods)
    )
    resolved = ColumnResolver(settings, reference.columns, production.columns, former_names).resolve()
    _check_dimensions(run, reference.select, resolved.columns)
    lookback_start = None if is_rebuild else find_lookback_start(settings, schedule, history)
    time_ranges: tuple[TimeRange, ...] = ()
    if lookback_start is not None:
        reach = find_baseline_reach(schedule, fault_periods if schedule.previous else [], lookback_start)
        if not resolved.reference_time:
            reach -= count_recent_buckets(schedule) * schedule.bucket_seconds
        time_ranges = (make_time_range(reach, None),)
    has_reference_times = resolved.reference_time and not schedule.previous
    production_id = compute_production_id(settings)
    monitor = MonitorSources(
        name=name,
        monitor_id=compute_monitor_id(name),
        settings=settings,
        settings_id=compute_settings_id(settings),
        production_id=production_id,
        schedule=schedule,
        reference=Side(
            "reference",
            reference.select,
            resolved.reference_time,
            reference.is_cheap_to_rescan,
            list_unignored_ranges(schedule) if has_reference_times else (),
        ),
        production=Side(
            "production",
            production.select,
            resolved.production_time,
            production.is_cheap_to_rescan,
            time_ranges,
        ),
        columns=[_read_words_as_text(run, reference.select, column) for column in resolved.columns],
        left_out=resolved.left_out,
        possible_flags=[],
        privacy=create_privacy_rule(run, name, settings),
        history=history,
        is_rebuild=is_rebuild,
        is_backfill=schedule.is_retired
        or (not is_rebuild and has_later_window(schedule, history, production_id)),
        lookback_start=lookback_start,
        is_total=False,
        version=None,
        fault_periods=tuple(fault_periods),
        inherited_buckets=(),
        first_value_buckets={},
    )
    monitors = [monitor]
    if settings.version_column:
        monitors = split_by_version(run, monitor, reference.columns, production.columns, histories, family)
    return [replace(each, possible_flags=_find_possible_flags(run, each)) for each in monitors]


def _select_first_rows(select: str) -> str:
    return f"(select * from ({select}) as side limit {PROBE_ROWS}) as first_rows"


def _check_dimensions(run: Run, select: str, columns: list[Column]) -> None:
    for column in columns:
        if column.declared_type == EMBEDDING and column.reference:
            length = f"{run.engine.dialect.array_length_function}({column.reference.identifier})"
            [(count,)] = run.engine.fetch_values(
                f"select coalesce(max({length}), 0) from {_select_first_rows(select)}"
            )
            DIMENSION_LIMIT.check_count(int(str(count)), f"dimensions in {column.name}")


def _read_words_as_text(run: Run, select: str, column: Column) -> Column:
    """Return a text target beside a numeric prediction as text, unless most of its labels are numbers."""
    source = column.reference
    if column.role != Role.TARGET or not column.is_number or not source or source.is_number_or_boolean:
        return column
    text = run.engine.dialect.render_cast(source.sql, "text")
    labelled = f"select {text} as label from ({select}) as labelled where {source.sql} is not null"
    rows = run.engine.fetch_values(f"select label from {_select_first_rows(labelled)}")
    labels = {str(label) for (label,) in rows}
    number_count = sum(parse_numeric_label(label) is not None for label in labels)
    return replace(column, is_number=number_count > len(labels) / 2 or not labels)


def _find_possible_flags(run: Run, monitor: MonitorSources) -> list[Column]:
    dialect = run.engine.dialect
    numbers = [column for column in monitor.columns if column.is_number and not column.reader]
    nan = dialect.render_cast("'NaN'", "double")
    probed = {
        column.index: dialect.render_cast(column.reference.sql, "double")
        for column in numbers
        if column.reference and column.reference.is_number
    }
    if not probed:
        return numbers
    array = dialect.render_double_array(
        [f"count(case when {value} not in (0, 1, {nan}) then 1 end)" for value in probed.values()]
    )
    [(row,)] = run.engine.fetch_values(f"select {array} from {_select_first_rows(monitor.reference.select)}")
    ruled_out = set(compress(probed, row))
    return [column for column in numbers if column.index not in ruled_out]
