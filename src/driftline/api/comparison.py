"""Runs the dbt package's models on two data sets, in a private in-memory database."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa
from pydantic_core import to_jsonable_python

from driftline.api.input_names import describe_inputs
from driftline.api.inputs import open_inputs
from driftline.api.notes import (
    describe_partial_windows,
    describe_short_history,
    describe_unchecked_rows,
    describe_unchecked_versions,
    suggest_time_column,
)
from driftline.api.report import Report
from driftline.api.timeline import Timeline, read_timeline
from driftline.api.windows import choose_windows
from driftline.config.settings import MonitorSettings, parse_settings
from driftline.embedded.runner import run_models
from driftline.errors import EngineError, MonitorDataError, RunError, SettingsError
from driftline.readers.source import Source
from driftline.reporting.queries import read_comparison
from driftline.reporting.tables import REPORT_TABLES

MONITOR_NAME = "production"
# The monitor's value for each side. Messages quote it, as in "the reference data has no rows".
SOURCE_NAMES = {"reference": "data", "production": "production"}
# Other tables are ordered by all columns, because each starts with its key.
TABLE_ORDER = {"drift_distributions": "window_end, feature, bin_order"}

logger = logging.getLogger("driftline")


def compare(reference: object, production: object, **settings: Any) -> Report:
    """Compare production data with a reference, such as the training set.

    Args:
        reference: A pandas or Polars frame, an Arrow table, a DuckDB relation, or the path of a file.
            Or a rolling baseline such as `{"previous": "8 weeks"}`, which needs `time_column`.
        production: A frame, table, relation or path.
        **settings: Any monitor key, such as `time_column="ts"` or `segments=["region"]`.

    Returns:
        The verdict over every window and version, and the report tables. Its `notes` are also logged as
        warnings.

    Raises:
        DriftlineError: A setting is invalid, an input is unreadable, or the data cannot be compared.
    """
    report = run_comparison(reference, production, settings)
    for note in report.notes:
        logger.warning("%s", note)
    return report


def run_comparison(
    reference: object,
    production: object,
    settings: Mapping[str, Any],
    *,
    report_progress: Callable[[int, int], None] = lambda step, step_count: None,
) -> Report:
    """Like `compare`, without logging. `report_progress` receives the step's number and the step count."""
    monitor = to_jsonable_python(dict(settings), fallback=_convert_to_json) | SOURCE_NAMES
    if _is_rolling_baseline(reference):
        monitor["reference"] = to_jsonable_python(reference, fallback=_convert_to_json)
    parsed_settings = parse_settings(monitor)
    notes: list[str] = []
    with (
        TemporaryDirectory(prefix="driftline-") as directory,
        duckdb.connect(config={"temp_directory": f"{directory}/duckdb"}) as connection,
    ):
        try:
            _configure_session(connection)
            sources = open_inputs(
                connection,
                reference,
                production,
                parsed_settings,
                temporary_directory=Path(directory),
                warn=notes.append,
            )
            timeline = (
                read_timeline(connection, sources["production"], monitor)
                if monitor.get("time_column")
                else None
            )
            _run_monitor(
                connection, _build_variables(monitor, timeline), sources, notes.append, report_progress
            )
        except duckdb.Error as error:
            raise EngineError(EngineError(str(error)).redacted_summary) from None
        inputs = describe_inputs(reference, production, monitor)
        return _read_report(connection, parsed_settings, timeline, notes, inputs)


def _is_rolling_baseline(reference: object) -> bool:
    """A dict of columns is an unsupported frame, and a dict of text is a baseline, even if misspelt."""
    return isinstance(reference, dict) and (
        "previous" in reference or all(isinstance(value, str) for value in reference.values())
    )


def _configure_session(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute("set timezone = 'UTC'")
    # The readers' probes of first rows would otherwise load whole row groups.
    connection.execute("set global disable_parquet_prefetching = true")
    # In Jupyter without ipywidgets the bar is already off, and setting it raises an error.
    if connection.execute("select current_setting('enable_progress_bar')").fetchall() == [(True,)]:
        connection.execute("set enable_progress_bar = false")


def _convert_to_json(value: object) -> object:
    """Convert NumPy scalars and arrays, pandas indexes and other iterables."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable):
        return list(value)
    raise SettingsError(f"A setting must be text, a number, a date, a list or a dict; got {value!r}.")


def _build_variables(monitor: dict[str, Any], timeline: Timeline | None) -> dict[str, Any]:
    if timeline is None or not len(timeline.seconds):
        return {"drift_monitors": {MONITOR_NAME: monitor}}
    schedule = choose_windows(timeline, monitor, datetime.now(UTC))
    monitor = monitor | {"window": schedule.window, "every": schedule.every, "start": str(schedule.start)}
    return {"drift_monitors": {MONITOR_NAME: monitor}, "drift_as_of": str(schedule.as_of)}


def _run_monitor(
    connection: duckdb.DuckDBPyConnection,
    variables: dict[str, Any],
    sources: Mapping[str, Source],
    warn: Callable[[str], None],
    report_progress: Callable[[int, int], None],
) -> None:
    try:
        run_models(
            connection,
            variables,
            sources={SOURCE_NAMES[side]: source for side, source in sources.items()},
            is_comparison=True,
            warn=warn,
            report_progress=report_progress,
        )
    except RunError as error:
        if MONITOR_NAME in error.errors:
            raise error.errors[MONITOR_NAME] from None
        # A verdict without the failed version would be incomplete.
        name, cause = next(iter(error.errors.items()))
        raise type(cause)(f"{name}: {cause}") from None


def _read_report(
    connection: duckdb.DuckDBPyConnection,
    settings: MonitorSettings,
    timeline: Timeline | None,
    notes: list[str],
    inputs: dict[str, str],
) -> Report:
    connection.execute("use main_drift")
    reports = read_comparison(connection)
    if not reports:
        raise MonitorDataError("No window is complete. Check start, end and window.")
    windows = next(report.history for report in reports if report.name == MONITOR_NAME)
    if timeline is not None:
        alerting_windows = [window for report in reports for window in report.history if window["alert"]]
        notes = [
            *notes,
            *(
                describe_short_history(timeline, reports, settings)
                or describe_unchecked_rows(timeline, windows, settings.previous)
            ),
            *describe_partial_windows(timeline, alerting_windows),
        ]
    elif any(report.open_alerts for report in reports):
        notes = notes + suggest_time_column(connection)
    notes = notes + describe_unchecked_versions([report for report in reports if report.name != MONITOR_NAME])
    reports = [replace(report, notes=list(dict.fromkeys(notes)), inputs=inputs) for report in reports]
    tables: dict[str, pa.Table] = {
        name: connection.sql(f"from {name} order by {TABLE_ORDER.get(name, 'all')}").to_arrow_table()
        for name in REPORT_TABLES
    }
    return Report(reports, tables)
