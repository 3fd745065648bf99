"""Chooses the window that each monitor reports, from the tables in a connection's current schema."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from duckdb import DuckDBPyConnection

from driftline.engines.dialects import DUCKDB
from driftline.errors import InputError, SettingsError
from driftline.findings.health import Health
from driftline.health.verdicts import apply_staleness
from driftline.messages.alerts import NO_VERSION
from driftline.reporting.derived_verdicts import derive_verdicts
from driftline.reporting.fetching import (
    SEVERITY_RANK,
    fetch_rows,
    render_has_ended,
    render_table,
    render_time,
)
from driftline.reporting.incident_queries import (
    add_comparison_incidents,
    add_current_incidents,
    add_derived_incidents,
)
from driftline.reporting.monitor_report import MonitorReport, Row
from driftline.reporting.tables import REPORT_TABLES, list_report_tables
from driftline.reporting.window_queries import ALERT_ORDER, CHECK_ORDER, read_window

# drift_weights has a row for each reference row, so a warehouse should not send it needlessly.
QUERIED_TABLES = tuple(
    table for table in REPORT_TABLES if table not in ("drift_weights", "drift_runs", "drift_redactions")
)

DISPLAY_ORDER = (Health.ALERT, Health.UNCHECKED, Health.ACCEPTED, Health.OK, Health.RETIRED)
# The columns of a stored window that differ once its version has stopped serving.
RETIRED = {"status": "retired", "alert": False}

OUTDATED_HISTORY_NOTE = (
    "The verdict and the alerts use the current reference and settings. "
    "The scores and charts are from the stored history, which used earlier ones."
)


def read_reports(
    connection: DuckDBPyConnection, monitors: Sequence[str] = (), as_of: datetime | None = None
) -> list[MonitorReport]:
    """Return the current state of `monitors` (default: all) and their versions, alerting ones first.

    With `as_of`, return each monitor's last stored window that had ended by that time instead.
    """
    rows = fetch_rows(
        connection, "select monitor from drift_summary union select monitor from drift_latest order by 1"
    )
    known_monitors = [row["monitor"] for row in rows]
    if not known_monitors:
        raise InputError("The reports hold no window yet. Run `dbt build`.")
    for monitor in monitors:
        if monitor not in known_monitors:
            raise SettingsError(
                f"There is no monitor {monitor!r} in the reports, only {', '.join(known_monitors)}."
            )
    # A version's incidents may have begun in another version, so each family is read whole.
    related = [name for name in known_monitors if any(_is_within(each, name) for each in monitors)]
    families = defaultdict(list)
    for monitor in _select_monitors(known_monitors, related):
        if report := _read_current(connection, monitor, as_of) or _read_stored(connection, monitor, as_of):
            families[report.configured_name].append(report)
        elif monitor in monitors:
            raise SettingsError(
                f"No window of monitor {monitor!r} had ended by {as_of}. Try a later --as-of."
            )
    # The total alone would hide the drift of its versions.
    selected = _select_monitors(known_monitors, monitors)
    reports = [
        report
        for family in families.values()
        for report in _add_verdicts(connection, family, as_of)
        if report.name in selected
    ]
    if not reports:
        raise SettingsError(f"No window had ended by {as_of}. Try a later --as-of.")
    return sorted(reports, key=_get_display_rank)


def read_comparison(connection: DuckDBPyConnection) -> list[MonitorReport]:
    """Return each monitor at its worst window, with the verdict, the alerts and the checks of all windows."""
    summaries = fetch_rows(
        connection,
        """from drift_summary
           qualify row_number() over (
               partition by monitor
               order by (monitor, window_end) in (
                   select (monitor, window_end) from drift_alerts where severity = 'critical') desc,
                   number_of_alerts desc, status = 'ok' desc, window_end desc) = 1
           order by monitor""",
    )
    if not summaries:
        return []
    family = [_read_all_windows(connection, summary) for summary in summaries]
    return sorted(derive_verdicts(add_comparison_incidents(connection, family)), key=_get_display_rank)


def _is_within(name: str, monitor: str) -> bool:
    return name == monitor or name.startswith(f"{monitor}/")


def _select_monitors(names: list[str], monitors: Sequence[str]) -> list[str]:
    """Return the `names` that are `monitors` or their versions. No `monitors` selects all."""
    return [name for name in names if not monitors or any(_is_within(name, each) for each in monitors)]


def _add_verdicts(
    connection: DuckDBPyConnection, family: list[MonitorReport], as_of: datetime | None
) -> list[MonitorReport]:
    if as_of is None:
        return derive_verdicts(add_current_incidents(connection, family))
    return derive_verdicts(add_derived_incidents(connection, _retire_earlier_versions(connection, family)))


def _retire_earlier_versions(
    connection: DuckDBPyConnection, family: list[MonitorReport]
) -> list[MonitorReport]:
    """A version was retired by the total's window if it has no rows in that window."""
    total = next((report for report in family if not report.is_version and report.has_window), None)
    return [
        read_window(
            connection, report.summary | RETIRED, until=report.summary["window_end"], is_last_run=False
        )
        if total and report.has_window and report.summary["window_end"] < total.summary["window_end"]
        else report
        for report in family
    ]


def _get_display_rank(report: MonitorReport) -> tuple[int, bool, str]:
    return DISPLAY_ORDER.index(report.health), report.summary["worst_severity"] != "critical", report.name


def _read_all_windows(connection: DuckDBPyConnection, summary: Row) -> MonitorReport:
    monitor = summary["monitor"]
    alerts = fetch_rows(
        connection,
        f"""from {render_table("drift_alerts", monitor)}
            qualify row_number() over (
                partition by feature, segment_column, segment_value, kind
                order by severity = 'info', window_end = {render_time(summary["window_end"])} desc,
                    {SEVERITY_RANK}, window_end desc) = 1
            order by {ALERT_ORDER}""",
    )
    # The comparison's notes count the rows of the windows that have no verdict.
    checks = fetch_rows(
        connection,
        f"""select distinct feature, check_name, outcome, reason, reason_code
            from {render_table("drift_checks", monitor)}
            where window_end = {render_time(summary["window_end"])} or window_end in (
                select window_end from {render_table("drift_summary", monitor)} where status = 'ok')
            order by {CHECK_ORDER}""",
    )
    report = read_window(connection, summary, until=None, is_last_run=True)
    return replace(report, alerts=alerts, checks=checks, is_comparison=True)


def _read_current(
    connection: DuckDBPyConnection, monitor: str, as_of: datetime | None
) -> MonitorReport | None:
    """Return the state in drift_latest. With `as_of`, return it only if it is a failure from before then."""
    applies = f"status = 'error' and computed_at <= {render_time(as_of)}" if as_of else "true"
    summaries = fetch_rows(connection, f"from {render_table('drift_latest', monitor)} where {applies}")
    if not summaries and not as_of:
        summaries = _read_retired_version(connection, monitor)
    if not summaries:
        return None
    summary = apply_staleness(summaries[0], datetime.now(UTC).replace(tzinfo=None))
    report = read_window(connection, summary, until=None, is_last_run=True)
    if "drift_latest_alerts" in list_report_tables(connection):
        query = f"from {render_table('drift_latest_alerts', monitor)} order by {ALERT_ORDER}"
        report = replace(report, alerts=fetch_rows(connection, query))
    return replace(report, notes=[OUTDATED_HISTORY_NOTE]) if _has_outdated_history(report) else report


def _read_retired_version(connection: DuckDBPyConnection, monitor: str) -> list[Row]:
    """Return a `retired` summary for a version without a row in drift_latest, if its total has not failed."""
    name = DUCKDB.quote_literal(monitor)
    windows = fetch_rows(
        connection, f"from {render_table('drift_summary', monitor)} order by window_end desc limit 1"
    )
    version = windows[0]["model_version"] or NO_VERSION
    totals = fetch_rows(
        connection,
        f"""select monitor from drift_latest
            where status <> 'error' and monitor || '/' || {DUCKDB.quote_literal(version)} = {name}""",
    )
    return [windows[0] | RETIRED] if totals else []


def _has_outdated_history(report: MonitorReport) -> bool:
    return report.has_window and any(
        window[column] != report.summary[column]
        for window in report.history
        if window["window_end"] == report.summary["window_end"]
        for column in ("window_start", "reference_id", "settings_id")
    )


def _read_stored(
    connection: DuckDBPyConnection, monitor: str, as_of: datetime | None
) -> MonitorReport | None:
    """Return the last window in drift_summary that had ended by `as_of`."""
    summaries = fetch_rows(
        connection,
        f"""from {render_table("drift_summary", monitor)} where {render_has_ended(as_of)}
            order by window_end desc limit 1""",
    )
    if not summaries:
        return None
    window_end = summaries[0]["window_end"]
    latest = fetch_rows(connection, f"from {render_table('drift_latest', monitor)}")
    is_last_run = any(row["window_end"] == window_end for row in latest)
    report = read_window(connection, summaries[0], until=window_end, is_last_run=is_last_run)
    return replace(report, lacks_current_window=as_of is None)
