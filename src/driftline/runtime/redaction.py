"""`drift_redact`: masks a column's values in the stored reports, and keeps the scores."""

from collections.abc import Mapping
from dataclasses import replace

from driftline.alerts.rules import DRIFT, VALUE_KINDS
from driftline.config.columns import VERSION_COLUMN
from driftline.config.dependent_columns import list_dependent_names
from driftline.config.settings import parse_settings
from driftline.config.suggestions import suggest_choice
from driftline.errors import SettingsError
from driftline.findings.alerts import Alert
from driftline.findings.details import Unrecorded
from driftline.messages.alerts import AlertText, render_alert
from driftline.messages.stored_text import replace_segment_value
from driftline.runtime.aliases import ALIAS
from driftline.runtime.history_editor import ALERT_TABLES, HistoryEditor
from driftline.runtime.monitor_names import find_configured_name
from driftline.runtime.run import Run
from driftline.runtime.version_redaction import mask_versions

# The tables whose `note` can repeat an alert.
NOTE_TABLES = ("drift_features", "drift_segments", "drift_performance")
# The figures in a feature's own unit.
UNIT_COLUMNS = [
    "wasserstein_distance",
    *(f"{side}_{moment}" for side in ("reference", "production") for moment in ("mean", "std", "median")),
]


def redact_history(run: Run) -> None:
    """Mask the columns in `drift_redact`, and add them to the earlier ones in `run.redactions`.

    Every name is checked before anything changes.
    """
    rows = run.open_report("drift_redactions").read_rows().fetchall()
    run.redactions = {(monitor, column): computed_at for monitor, column, computed_at in rows}
    redactions = [
        Redaction(run, HistoryEditor(run.reports, monitor, run.variables.monitors), column)
        for monitor, columns in run.variables.redacted.items()
        for column in columns
    ]
    for redaction in redactions:
        redaction.check_column()
    for redaction in [*redactions, *(each for named in redactions for each in named.list_dependents())]:
        redaction.mask_values()
    for redaction in redactions:
        run.redactions.setdefault((redaction.configured_name, redaction.column.lower()), run.computed_at)


class Redaction:
    """One column of one monitor, wherever it is a feature, a segment, the version or the id."""

    def __init__(self, run: Run, history: HistoryEditor, column: str) -> None:
        self.run, self.history, self.column = run, history, column
        self.quote = run.engine.dialect.quote_literal
        self.configured_name = (
            find_configured_name(history.monitor, run.variables.monitors) or history.monitor
        )

    def list_dependents(self) -> list[Redaction]:
        """Return the redactions of the columns that reveal this one, if the monitor is still configured."""
        if (settings := self.run.variables.monitors.get(self.configured_name)) is None:
            return []
        names = list_dependent_names(parse_settings(settings), self.column)
        return [Redaction(self.run, self.history, name) for name in names]

    def check_column(self) -> None:
        """Raise SettingsError unless the history has the column, so that a typo cannot leave it readable."""
        sources = {
            "drift_columns": "column_name",
            "drift_distributions": "feature",
            "drift_segments": "segment_column",
        }
        names = sorted(
            {name for table, column in sources.items() for name in self.history.list_values(table, column)}
        )
        if self.column.lower() not in map(str.lower, names):
            hint = suggest_choice(self.column, names) or "That monitor has no history."
            raise SettingsError(
                f"drift_redact.{self.history.monitor} must name stored columns; got {self.column!r}. {hint}"
            )

    def mask_values(self) -> None:
        """Rewrite the rows that hold the column's values."""
        self._mask_feature()
        self._mask_segments()
        if self._has_role("id column", "id_column"):
            label = self._render_label("row_number() over (order by id)")
            self.history.rewrite_rows("drift_weights", "true", {"id": label})
        if self._has_role(VERSION_COLUMN, "version_column"):
            mask_versions(self.run, self.history)

    def _has_role(self, reason: str, key: str) -> bool:
        """A column that is also a feature has no `reason`, so the settings are read too."""
        settings = self.run.variables.monitors.get(self.history.monitor)
        names = self.history.list_values("drift_columns", "column_name", f"reason = '{reason}'")
        names += [str(settings.get(key))] if isinstance(settings, Mapping) else []
        return self.column.lower() in map(str.lower, names)

    def _render_is_column(self, name_sql: str) -> str:
        """A column includes its leaves and its measures."""
        return f"position(lower({self.quote(self.column + '.')}) in lower({name_sql}) || '.') = 1"

    def _mask_feature(self) -> None:
        history, is_feature = self.history, self._render_is_column("feature")
        label = self._render_label("bin_order + case when bin_kind = 'range' then 1 else 0 end")
        history.rewrite_rows(
            "drift_distributions",
            f"{is_feature} and bin_kind not in ('missing', 'other')",
            {"bin": label, "bin_lower": "null", "bin_upper": "null"},
        )
        for table in ("drift_features", "drift_segments"):
            history.rewrite_rows(table, is_feature, dict.fromkeys(UNIT_COLUMNS, "null"))
        redacted = Alert(DRIFT.kind, "warning", Unrecorded(), self.column)
        note = self.quote(render_alert(redacted).finding)
        for table in NOTE_TABLES:
            # A note on the prediction or the target starts with its name.
            starts_with_name = f"position(lower({self.quote(self.column)}) in lower(note)) = 1"
            is_about_column = starts_with_name if table == "drift_performance" else is_feature
            history.rewrite_rows(table, f"{is_about_column} and alert", {"note": note})
        is_revealing = f"{is_feature} and kind in ({', '.join(map(self.quote, VALUE_KINDS))})"

        def mask_alert(_: str, alert: Alert | None, text: AlertText) -> tuple[Alert, AlertText]:
            alert = replace(alert, details=alert.details.mask_values()) if alert else redacted
            return alert, text._replace(finding=render_alert(alert).finding)

        for table in ALERT_TABLES:
            history.rewrite_alerts(table, is_revealing, mask_alert)

    def _mask_segments(self) -> None:
        history, is_segment = self.history, self._render_is_column("segment_column")
        tables = history.list_tables("segment_value")
        values = {
            each for table in tables for each in history.list_values(table, "segment_value", is_segment)
        }
        # Only an alert on a version that the reference lacks has the version column as its segment.
        fetch = self.run.aliases.fetch_version_aliases
        if not self._has_role(VERSION_COLUMN, "version_column"):
            fetch = self.run.aliases.fetch_aliases
        if not (aliases := fetch(value for value in values if not ALIAS.fullmatch(value))):
            return

        def mask_segment(value: str, alert: Alert | None, text: AlertText) -> tuple[Alert | None, AlertText]:
            if alert is None:
                finding = replace_segment_value(text.finding, value, aliases.get(value, value))
                return None, text._replace(finding=finding)
            # An incident may name a segment that its leading alert does not.
            own_value = alert.segment_value
            alert = replace(alert, segment_value=own_value and aliases.get(own_value, own_value))
            return alert, render_alert(alert)

        for table in ALERT_TABLES:
            history.rewrite_alerts(table, is_segment, mask_segment)
        history.rewrite_rows("drift_latest", "model_status = 'worse'", {"model_status_reason": "null"})
        for table in tables:
            history.replace_values(table, "segment_value", aliases, is_segment)

    def _render_label(self, rank: str) -> str:
        return f"'value ' || {self.run.engine.dialect.render_cast(rank, 'text')}"
