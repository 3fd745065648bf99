"""int_drift__performance: the model's metrics and verdicts. Its statistics are imported on first use."""

from collections import defaultdict
from collections.abc import Iterator

import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.findings.alerts import Alert, parse_alert
from driftline.findings.checks import Check, CheckName, Reason
from driftline.performance.verdict_history import PastVerdict
from driftline.planning.plan import WHOLE_TABLE, Monitor, Window
from driftline.runtime.monitor_names import find_configured_name
from driftline.runtime.run import Run
from driftline.runtime.scans import run_scans
from driftline.sql.outcomes import LOSSES
from driftline.statistics.import_lock import IMPORT_LOCK
from driftline.statistics.metrics import list_metrics
from driftline.steps.performance_rows import PerformanceRow
from driftline.steps.tables import filter_monitor, open_samples, read_rows, read_segment_labels, to_table


def assess_performance(
    run: Run,
    reference_sample: DuckDBPyRelation,
    production_sample: DuckDBPyRelation,
    segments: DuckDBPyRelation,
    stored_verdicts: DuckDBPyRelation,
) -> pa.Table:
    """Return the rows of each monitor that has a prediction and a target."""
    if not (monitors := [monitor for monitor in run.due_monitors if monitor.task]):
        return to_table(PerformanceRow, [])
    losses = run_scans(run, LOSSES, monitors)
    with IMPORT_LOCK:
        from driftline.steps.model_assessment import WindowMeasurement, measure_model
        from driftline.steps.performance_verdicts import PerformanceJudge

    def measure_monitor(monitor: Monitor) -> list[WindowMeasurement]:
        samples = open_samples(monitor, reference_sample, production_sample)
        return measure_model(monitor, losses, samples, read_segment_labels(segments, monitor), run.progress)

    # A monitor's versions share their earlier verdicts.
    versions, stored = defaultdict(list), defaultdict(list)
    for monitor in monitors:
        versions[monitor.configured_name].append(monitor)
    for verdict in read_rows(PastVerdict, stored_verdicts):
        stored[find_configured_name(verdict.monitor, run.variables.monitors)].append(verdict)
    judges = {name: PerformanceJudge(members, stored[name]) for name, members in versions.items()}
    rows: list[PerformanceRow] = []
    for measured in sorted(run.collect_rows(monitors, measure_monitor), key=lambda each: each.window.end):
        with run.isolate_failure(measured.monitor.name):
            rows += judges[measured.monitor.configured_name].judge_window(measured)
    return to_table(PerformanceRow, rows)


def list_performance_findings(
    monitor: Monitor, performance: DuckDBPyRelation | None
) -> Iterator[tuple[Window, Alert | Check]]:
    """Yield each window's one check of the model's metrics, and its alerts."""
    if not monitor.task or performance is None:
        return
    windows, rows = {each.window_id: each for each in monitor.windows}, filter_monitor(performance, monitor)
    headlines = rows.filter(
        f"segment_id = {WHOLE_TABLE} and feature is null and metric = '{list_metrics(monitor.task)[0].name}'"
    )
    powers = {
        window_id: (effect, reason and Reason(reason))
        for window_id, effect, reason in headlines.select(
            "window_id, detectable_effect, check_reason"
        ).fetchall()
    }
    for window in monitor.windows:
        # A window has no metrics if its baseline has no labels.
        effect, reason = powers.get(window.window_id, (None, Reason.NO_BASELINE))
        check = Check(CheckName.PERFORMANCE, None, effect, reason)
        yield window, check if window.production_rows else Check(check.name, reason=Reason.NO_ROWS)
    alerts = rows.filter("alert_details is not null").order("window_id, segment_id")
    for window_id, details, severity in alerts.select("window_id, alert_details, alert_severity").fetchall():
        yield windows[window_id], parse_alert(details, severity)
