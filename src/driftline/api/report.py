"""The result of `driftline.compare`."""

import html
import json
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
from pydantic_core import to_jsonable_python

from driftline.findings.health import Health
from driftline.reporting.fetching import rewrite_messages
from driftline.reporting.files import write_text
from driftline.reporting.monitor_report import MonitorReport
from driftline.reporting.rendering import render_html
from driftline.reporting.text import format_verdict

if TYPE_CHECKING:
    from pandas import DataFrame

NOTEBOOK_FRAME_HEIGHT_PIXELS = 720
VERDICT_COLUMNS = (
    "monitor",
    "health",
    "health_reason",
    "not_checked",
    "model_status",
    "model_status_reason",
    "model_status_window_end",
)


class Report:
    """The verdict and the report tables of one comparison.

    Each table is a pandas DataFrame, named without the prefix `drift_` and built on first access.
    `print(report)` gives the text of `driftline compare`, and a notebook displays the HTML report.
    """

    def __init__(self, monitor_reports: Sequence[MonitorReport], tables: Mapping[str, pa.Table]) -> None:
        self._monitor_reports = monitor_reports
        self._tables = tables
        # With a version_column this is the total, whose health covers every version.
        self._overall_report = next(report for report in monitor_reports if not report.is_version)

    @property
    def health(self) -> str:
        """The verdict on all windows and versions: `alert`, `unchecked`, `accepted` or `ok`."""
        return self._overall_report.health.value

    @property
    def has_alert(self) -> bool:
        """Whether any window of any version has a warning or a critical alert."""
        return self.health == Health.ALERT

    @property
    def has_verdict(self) -> bool:
        """False if the data was not checked, as when every window has fewer than `min_rows` rows."""
        return self._overall_report.summary["has_verdict"] or any(
            report.has_findings for report in self._monitor_reports
        )

    @property
    def verdict(self) -> str:
        """`health` in words. Unless it is `alert`, they include what was not checked."""
        return format_verdict(self._overall_report)

    @property
    def notes(self) -> list[str]:
        """Caveats: warnings about the inputs, rows that the verdict omits, and suggested settings."""
        return list(self._monitor_reports[0].notes)

    @property
    def report_json(self) -> str:
        """The newest window's `report_json`, which has `drift_detected` verdicts and no alerts.

        With `version_column`, an object that maps each version's monitor name to its newest `report_json`.
        """
        reports = self._monitor_reports
        if len(reports) == 1 and not reports[0].is_total:
            return str(reports[0].history[-1]["report_json"])
        versions = {
            report.name: json.loads(report.history[-1]["report_json"])
            for report in reports
            if not report.is_total
        }
        return json.dumps(dict(sorted(versions.items())))

    @cached_property
    def summary(self) -> DataFrame:
        """One row per window: row counts, drift share, AUC and `alert`."""
        return self._build_frame("drift_summary")

    @cached_property
    def latest(self) -> DataFrame:
        """The newest window's row, whose `health` is about that window and not the whole comparison."""
        return self._build_frame("drift_latest")

    @cached_property
    def features(self) -> DataFrame:
        """One row per window and feature: scores, data quality and verdicts."""
        return self._build_frame("drift_features")

    @cached_property
    def alerts(self) -> DataFrame:
        """One row per window and alert."""
        return self._build_frame("drift_alerts")

    @cached_property
    def latest_alerts(self) -> DataFrame:
        """The rows of `alerts` for the newest window."""
        return self._build_frame("drift_latest_alerts")

    @cached_property
    def checks(self) -> DataFrame:
        """One row per window, column or none, and check: its outcome, and why if it was not checked."""
        return self._build_frame("drift_checks")

    @cached_property
    def incidents(self) -> DataFrame:
        """One row per continuous problem, with its start, its status and one recommendation."""
        return self._build_frame("drift_incidents")

    @cached_property
    def distributions(self) -> DataFrame:
        """One row per window, feature and bin: the share of each side."""
        return self._build_frame("drift_distributions")

    @cached_property
    def drivers(self) -> DataFrame:
        """One row per window and feature: permutation importance, cause and recommendation."""
        return self._build_frame("drift_drivers")

    @cached_property
    def segments(self) -> DataFrame:
        """One row per window, segment and feature. Empty without the setting `segments`."""
        return self._build_frame("drift_segments")

    @cached_property
    def performance(self) -> DataFrame:
        """One row per window and model metric. Empty without `prediction_column` or `target_column`."""
        return self._build_frame("drift_performance")

    @cached_property
    def segment_performance(self) -> DataFrame:
        """One row per window, segment and model metric. Empty without the setting `segments`."""
        return self._build_frame("drift_segment_performance")

    @cached_property
    def feature_impact(self) -> DataFrame:
        """The effect of each feature's change on the model's performance."""
        return self._build_frame("drift_feature_impact")

    @cached_property
    def columns(self) -> DataFrame:
        """One row per input column: its role, and the reason if it is not watched."""
        return self._build_frame("drift_columns")

    @cached_property
    def splits(self) -> DataFrame:
        """One row per candidate validation split. Empty without the setting `splits`."""
        return self._build_frame("drift_splits")

    @cached_property
    def weights(self) -> DataFrame:
        """One row per reference row: its importance weight. Empty without `id_column`."""
        return self._build_frame("drift_weights")

    @cached_property
    def runs(self) -> DataFrame:
        """One row: the status of the run and its number of windows."""
        return self._build_frame("drift_runs")

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str | None:
        """Write the self-contained HTML report to `path`. Without `path`, return it."""
        page = render_html(self._monitor_reports)
        if path is None:
            return page
        write_text(Path(path), page)
        return None

    def to_json(self) -> str:
        """Return the verdict with every window's summary, alerts, checks and features, as JSON."""
        tables = {
            name: rewrite_messages(self._tables[f"drift_{name}"].to_pylist())
            for name in ("summary", "alerts", "checks", "features", "columns")
        }
        verdict = {
            name: getattr(self, name) for name in ("health", "has_alert", "has_verdict", "verdict", "notes")
        }
        verdict["monitors"] = [
            {column: report.summary[column] for column in VERDICT_COLUMNS} for report in self._monitor_reports
        ]
        return json.dumps(to_jsonable_python(verdict | tables, inf_nan_mode="null"), allow_nan=False)

    def __repr__(self) -> str:
        from driftline.reporting.terminal import render_comparison_text

        return render_comparison_text(self._monitor_reports)

    def _repr_html_(self) -> str:
        # A sandboxed frame isolates the page's styles and scripts from the notebook's.
        page = html.escape(render_html(self._monitor_reports))
        style = f"width: 100%; height: {NOTEBOOK_FRAME_HEIGHT_PIXELS}px; border: 0"
        return (
            f'<iframe title="Drift report" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
        )

    def _build_frame(self, table: str) -> DataFrame:
        import pandas as pd

        # A verdict may be NULL, and only the nullable dtype then works as a mask.
        frame: DataFrame = self._tables[table].to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get)
        return frame
