"""The rows that a report shows for one monitor, in display order."""

import json
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from driftline.findings.health import Health
from driftline.messages.alerts import NO_VERSION

# A row of a report table, whose contract in models/reports/reports.yml gives the columns.
type Row = dict[str, Any]

# Limits on the sections that grow with features times windows or segments. They bound the page's size.
MAX_HEAT_MAP_WINDOWS = 60
MAX_SEGMENT_ROWS = 100
# A cell is one feature in one window of the heat map.
MAX_EARLIER_CELLS = 300
MAX_LISTED_INCIDENTS = 100
MAX_RESOLVED_INCIDENTS = 20


def convert_row[T](row: Row, record_type: type[T]) -> T:
    """Return an instance of the dataclass `record_type`, whose fields are columns of `row`."""
    return record_type(**{field.name: row[field.name] for field in fields(record_type)})  # type: ignore[arg-type]


def list_affected_monitors(incident: Row) -> list[str]:
    """Return the monitors that a row of drift_incidents names."""
    return json.loads(incident["affected_monitors"] or "null") or [incident["monitor"]]


@dataclass(frozen=True)
class MonitorReport:
    """One monitor at the window of `summary`, with its history."""

    # A row with the columns of drift_latest. derived_verdicts.py adds the verdicts that it lacks.
    summary: Row
    # These span windows.
    history: list[Row]
    scores: list[Row]
    performance: list[Row]
    incidents: list[Row]
    # For the total of a `version_column`, the unresolved incidents that the reports of its versions list.
    version_incidents: list[Row]
    # The rows of drift_features for the other windows that the heat map can show, with their bins and alerts.
    earlier_cells: list[Row]
    earlier_bins: list[Row]
    earlier_alerts: list[Row]
    # These describe the window of `summary`.
    features: list[Row]
    bins: list[Row]
    alerts: list[Row]
    checks: list[Row]
    segments: list[Row]
    segment_columns: list[Row]
    segment_performance: list[Row]
    feature_impact: list[Row]
    splits: list[Row]
    unwatched_columns: list[Row]
    outcome_columns: list[Row]
    masked_columns: list[Row]
    # Caveats that are shown directly below the verdict.
    notes: list[str]
    # For `compare`, a description of each side, under the keys `reference` and `production`.
    inputs: dict[str, str]
    # True for `compare`: the verdict, `alerts` and `checks` cover every window, and no table is stored.
    is_comparison: bool
    # True if the current state was requested, and the monitor has only a history.
    lacks_current_window: bool

    @property
    def name(self) -> str:
        """The monitor's name."""
        return str(self.summary["monitor"])

    @property
    def configured_name(self) -> str:
        """The monitor's name without its version."""
        versions = (window["model_version"] for window in (self.summary, *self.history[-1:]))
        version = next((each for each in versions if each is not None), NO_VERSION)
        return self.name.removesuffix(f"/{version}")

    @property
    def is_version(self) -> bool:
        """Whether this is one version of a monitor with a `version_column`."""
        return self.name != self.configured_name

    @property
    def health(self) -> Health:
        """The monitor's verdict."""
        return Health(self.summary["health"])

    @property
    def has_health(self) -> bool:
        """Whether `summary` has the verdict columns, as a row of drift_latest in the current format does."""
        return self.summary.get("health") is not None

    @property
    def has_failed(self) -> bool:
        """Whether the monitor's last run ended with an error."""
        return bool(self.summary["status"] == "error")

    @property
    def is_retired(self) -> bool:
        """Whether the monitor is past its `end`, no longer configured, or a version with no recent rows."""
        return bool(self.summary["status"] == "retired")

    @property
    def has_window(self) -> bool:
        """Whether `summary` describes a window, with row counts and fingerprints."""
        return not (self.has_failed or self.is_retired)

    @property
    def is_total(self) -> bool:
        """Whether this is the total of a `version_column`. No other monitor is `ok` without a feature."""
        windows = (window for window in (self.summary, *reversed(self.history)) if window["status"] == "ok")
        return not self.scores and next((window["total_features_checked"] == 0 for window in windows), False)

    @property
    def has_findings(self) -> bool:
        """Whether an open alert is about the data, and not about a check that could not run."""
        return any(alert["kind"] != "not_checked" for alert in self.open_alerts)

    @property
    def comparable_windows(self) -> list[Row]:
        """The rows of `history`, except those that precede the first complete rolling baseline."""
        return [window for window in self.history if window["status"] != "no_history" or window["alert"]]

    @property
    def covers_many_windows(self) -> bool:
        """Whether the verdict covers more windows than that of `summary`."""
        return self.is_comparison and len(self.history) > 1

    @property
    def open_alerts(self) -> list[Row]:
        """The warnings and critical alerts."""
        return [alert for alert in self.alerts if alert["severity"] != "info"]

    @property
    def open_incidents(self) -> list[Row]:
        """The incidents behind the verdict. That of a comparison also covers those that have ended."""
        return [incident for incident in self.incidents if incident["status"] == "open"]

    @property
    def current_incidents(self) -> list[Row]:
        """The open incidents, and then the accepted ones."""
        return self.open_incidents + [row for row in self.incidents if row["status"] == "accepted"]

    @property
    def resolved_incidents(self) -> list[Row]:
        """The incidents that have ended and do not count in the verdict."""
        return [row for row in self.incidents if row["status"] == "resolved"]

    @property
    def has_rolling_baseline(self) -> bool:
        """Whether the windows show a rolling baseline. A fixed reference has one size per fingerprint."""
        context = (self.summary["reference_id"], self.summary["settings_id"])
        windows = [row for row in self.history if (row["reference_id"], row["settings_id"]) == context]
        return len({row["reference_rows"] for row in windows}) > 1 or any(
            row["status"] == "no_history" for row in windows
        )

    @property
    def flagged_features(self) -> list[Row]:
        """The features that alert, have `drift_detected` or drive the classifier."""
        return [row for row in self.features if row["has_alert"] or row["drift_detected"] or row["cause"]]

    @property
    def window_performance(self) -> list[Row]:
        """The rows of `performance` for the window of `summary`."""
        return self.list_metrics(self.summary["window_end"] if self.has_window else None)

    @property
    def charted_outcomes(self) -> list[Row]:
        """The prediction and the target, if the window has values of them."""
        names = {row["feature"] for row in self.bins if row["production_share"]}
        return [row for row in self.outcome_columns if row["column_name"] in names]

    def list_metrics(self, window_end: datetime | None) -> list[Row]:
        """Return the rows of `performance` for one window."""
        return [row for row in self.performance if row["window_end"] == window_end]

    def is_masked(self, column_name: str | None) -> bool:
        """Return whether the privacy rule hides the column's values now."""
        return any(row["column_name"] == column_name for row in self.masked_columns)
