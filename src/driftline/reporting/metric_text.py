"""The names, the order and the verdicts of a model's metrics, for every report format."""

from collections.abc import Iterable

from driftline.reporting.monitor_report import MonitorReport, Row
from driftline.statistics.metrics import METRICS

METRICS_BY_NAME = {metric.name: metric for metric in METRICS}
# The metrics whose labels are abbreviations, and the two drift scores, which have no label.
FULL_NAMES = {
    "mae": "mean absolute error",
    "rmse": "root mean squared error",
    "mape": "mean absolute percentage error",
    "prediction_drift": "drift of the prediction",
    "target_drift": "drift of the target",
}
MAX_LISTED_ROWS = 8


def get_name(metric: str) -> str:
    """Return a metric's name for use inside a sentence."""
    return FULL_NAMES.get(metric) or (METRICS_BY_NAME[metric].label if metric in METRICS_BY_NAME else metric)


def get_title(metric: str) -> str:
    """Return a metric's name for a heading."""
    name = get_name(metric)
    return name[0].upper() + name[1:]


def sort_metrics(rows: Iterable[Row]) -> list[Row]:
    """Return rows of drift_performance with the task's headline metric first and the drift scores last."""
    ranks = {name: rank for rank, name in enumerate(METRICS_BY_NAME)}
    return sorted(rows, key=lambda row: (ranks.get(row["metric"], len(ranks)), row["metric"]))


def get_verdict(row: Row) -> str:
    """Return one label for a row of drift_performance or drift_segment_performance."""
    if row["metric"] not in METRICS_BY_NAME:
        return (
            "alert"
            if row["alert"]
            else {True: "differs", False: "stable", None: "no verdict"}[row["drift_detected"]]
        )
    if row["is_worse"] and not is_harmed(row):
        return "worse (no alert)"
    return {True: "worse", False: "not worse", None: "no verdict"}[row["is_worse"]]


def list_segments(report: MonitorReport) -> list[Row]:
    """Return one row per segment, worst first: its first worse metric, or else its headline metric."""
    segments: dict[tuple[str, str | None], Row] = {}
    for row in sorted(sort_metrics(report.segment_performance), key=lambda row: not is_harmed(row)):
        segments.setdefault((row["segment_column"], row["segment_value"]), row)
    return sorted(
        segments.values(),
        key=lambda row: (not is_harmed(row), -_compute_harm(row), str(row["segment_value"])),
    )


def is_harmed(row: Row) -> bool:
    """Return whether a metric is worse and can alert. The others also move with the mix of targets."""
    metric = METRICS_BY_NAME.get(row["metric"])
    return bool(metric and row["is_worse"] and (metric.alerts or row.get("alert")))


def _compute_harm(row: Row) -> float:
    value = row["estimated_value"] if row["realized_value"] is None else row["realized_value"]
    if value is None or row["reference_value"] is None or row["metric"] not in METRICS_BY_NAME:
        return 0
    return float(METRICS_BY_NAME[row["metric"]].compute_harm(value, row["reference_value"]))
