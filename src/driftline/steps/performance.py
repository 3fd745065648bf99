"""int_drift__performance: the model's metrics and verdicts. Its statistics are imported on first use."""

from collections.abc import Iterator

import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.alerts.rules import Alert
from driftline.planning.plan import Monitor, Window
from driftline.runtime.run import Run
from driftline.statistics.import_lock import IMPORT_LOCK
from driftline.steps.performance_rows import PerformanceRow
from driftline.steps.tables import filter_monitor, open_samples, to_table


def assess_performance(
    run: Run,
    losses: DuckDBPyRelation,
    reference_sample: DuckDBPyRelation,
    production_sample: DuckDBPyRelation,
) -> pa.Table:
    """Return the rows of each monitor that has a prediction and a target."""

    def assess_monitor(monitor: Monitor) -> list[PerformanceRow]:
        with IMPORT_LOCK:
            from driftline.steps.model_assessment import assess_model

        samples = open_samples(monitor, reference_sample, production_sample)
        return assess_model(monitor, losses, samples, run.progress)

    monitors = [monitor for monitor in run.due_monitors if monitor.task]
    return to_table(PerformanceRow, run.collect_rows(monitors, assess_monitor))


def list_performance_alerts(
    monitor: Monitor, performance: DuckDBPyRelation
) -> Iterator[tuple[Window, Alert]]:
    """Yield each window's alert on the model's metrics, if it has one."""
    if not monitor.task:
        return
    windows = {window.window_id: window for window in monitor.windows}
    rows = filter_monitor(performance, monitor).filter("finding is not null").order("window_id")
    for window_id, kind, severity, finding, recommendation in rows.select(
        "window_id, kind, severity, finding, recommendation"
    ).fetchall():
        yield windows[window_id], Alert(kind, severity, finding, recommendation=recommendation)
