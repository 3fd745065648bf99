"""The columnar data of the HTML report's charts. templates/scripts/ draws them."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from driftline.reporting.distributions import list_bars, shorten_labels
from driftline.reporting.feature_text import list_verdicts
from driftline.reporting.formatting import format_axis_label, format_period
from driftline.reporting.heat_map_cells import list_cells
from driftline.reporting.monitor_report import MAX_HEAT_MAP_WINDOWS, MonitorReport, Row

HISTORY_COLUMNS = (
    "alert",
    "drift_share",
    "drift_share_threshold",
    "production_rows",
    "adversarial_auc",
    "adversarial_auc_low",
    "adversarial_auc_high",
    "auc_without_artefacts",
    "auc_threshold",
)
BIN_COLUMNS = ("bin", "bin_kind", "reference_share", "production_share")
METRIC_COLUMNS = (
    "alert",
    "reference_value",
    "estimated_value",
    "estimate_low",
    "estimate_high",
    "realized_value",
)


def build_chart_data(report: MonitorReport) -> dict[str, Any]:
    """Return the JSON-serializable data of all charts of one monitor."""
    ends = [window["window_end"] for window in report.history]
    bins = _group_rows(report.bins, "feature")
    history = {
        # Only the spacing of the windows comes from this. Their labels name their periods.
        "position": [(end - ends[0]).total_seconds() for end in ends],
        "label": [format_axis_label(window) for window in report.history],
        "period": [format_period(window) for window in report.history],
    }
    return {
        "history": history | _to_columns(report.history, HISTORY_COLUMNS),
        "features": _build_features(report, bins),
        "outcomes": {
            row["role"]: _to_columns(shorten_labels(bins[row["column_name"]]), BIN_COLUMNS)
            for row in report.charted_outcomes
        },
        "performance": {
            metric: _to_columns(_align_rows(rows, report.history), METRIC_COLUMNS)
            for metric, rows in _group_rows(report.performance, "metric").items()
        },
    }


def _build_features(report: MonitorReport, bins: defaultdict[str, list[Row]]) -> list[dict[str, Any]]:
    windows = report.history[-MAX_HEAT_MAP_WINDOWS:]
    scores, cells = _group_rows(report.scores, "feature"), _build_cells(report, windows)
    features = []
    for row in report.features:
        name = row["feature"]
        columns = _to_columns(_align_rows(scores[name], windows), ("drift_score", "has_alert"))
        features.append(
            {
                "name": name,
                "verdicts": list_verdicts(row),
                "score": _round_float(row["drift_score"]),
                "alert_count": row["alert_window_count"],
                "bins": _to_columns(list_bars(row, bins[name]), BIN_COLUMNS),
                "drift_score": columns["drift_score"],
                "alert": [int(bool(value)) for value in columns["has_alert"]],
                "cells": cells[name],
            }
        )
    return features


def _build_cells(report: MonitorReport, windows: list[Row]) -> defaultdict[str, dict[int, Any]]:
    """Return each feature's cells by their column in the heat map, which needs two windows."""
    columns = {window["window_end"]: index for index, window in enumerate(windows)}
    cells: defaultdict[str, dict[int, Any]] = defaultdict(dict)
    for cell in list_cells(report) if len(windows) > 1 else ():
        if cell.window_end in columns:
            cells[cell.feature][columns[cell.window_end]] = {
                "messages": cell.messages,
                "bins": cell.bars and _to_columns(cell.bars, BIN_COLUMNS),
            }
    return cells


def _align_rows(rows: list[Row], windows: list[Row]) -> list[Row]:
    """Return the row of each window, which is empty if `rows` has none."""
    rows_by_end = {row["window_end"]: row for row in rows}
    return [rows_by_end.get(window["window_end"], {}) for window in windows]


def _to_columns(rows: list[Row], columns: Iterable[str]) -> dict[str, Any]:
    return {column: [_round_float(row[column]) if row else None for row in rows] for column in columns}


def _round_float(value: object) -> object:
    """Keep five significant digits, since all would triple the size of the data. JSON has no infinity."""
    if isinstance(value, float):
        return float(f"{value:.5g}") if math.isfinite(value) else None
    return value


def _group_rows(rows: Iterable[Row], column: str) -> defaultdict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups
