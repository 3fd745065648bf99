"""`drift_redact`: masks a column's values in the stored reports, and keeps the scores."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from driftline.alerts.rules import DRIFT, RULES
from driftline.config.suggestions import suggest_choice
from driftline.config.variables import RunVariables
from driftline.errors import SettingsError
from driftline.findings.alerts import Alert, parse_alert, serialize_alert
from driftline.findings.details import Unrecorded
from driftline.messages.alerts import MASKED_VALUE, AlertText, render_alert
from driftline.messages.stored_text import replace_segment_value, split_message
from driftline.runtime.monitor_names import render_is_own
from driftline.runtime.reports import ReportTables

# The tables whose rows are alerts, and those whose `note` can repeat an alert.
ALERT_TABLES = ("drift_alerts", "drift_latest_alerts", "drift_incidents")
NOTE_TABLES = ("drift_features", "drift_segments", "drift_performance")
# The kinds of alert that can name a value of their feature.
VALUE_KINDS = [rule.kind for rule in RULES if rule.measure or rule == DRIFT]
MOMENT_COLUMNS = [
    f"{side}_{moment}" for side in ("reference", "production") for moment in ("mean", "std", "median")
]

# Takes a row's segment value, its alert if it has details, and its stored text. Returns the last two anew.
type AlertRewrite = Callable[[str, Alert | None, AlertText], tuple[Alert | None, AlertText]]


def redact_history(reports: ReportTables, variables: RunVariables) -> None:
    """Mask the named columns of each monitor. Every name is checked before anything changes."""
    redactions = [
        Redaction(reports, monitor, column, variables.monitors)
        for monitor, columns in variables.redacted.items()
        for column in columns
    ]
    for redaction in redactions:
        redaction.check_column()
    for redaction in redactions:
        redaction.mask_values()


class Redaction:
    """One column of one monitor, wherever it is a feature, a segment or the id."""

    def __init__(
        self, reports: ReportTables, monitor: str, column: str, configured_names: Collection[str]
    ) -> None:
        self.reports, self.engine, self.quote = reports, reports.engine, reports.dialect.quote_literal
        self.monitor, self.column = monitor, column
        self.name = f"lower({self.quote(column)})"
        self.is_own = render_is_own(reports.dialect, "monitor", monitor, configured_names)

    def check_column(self) -> None:
        """Raise SettingsError unless the history has the column, so that a typo cannot leave it readable."""
        sources = {
            "drift_columns": "column_name",
            "drift_distributions": "feature",
            "drift_segments": "segment_column",
        }
        selects = (
            f"select distinct {column} from {self._select_stored(table)} where {self.is_own}"
            for table, column in sources.items()
        )
        names = [str(name) for (name,) in self.engine.fetch_values(" union ".join(selects))]
        if self.column.lower() not in map(str.lower, names):
            hint = suggest_choice(self.column, names) or "That monitor has no history."
            raise SettingsError(
                f"drift_redact.{self.monitor} must name stored columns; got {self.column!r}. {hint}"
            )

    def mask_values(self) -> None:
        """Rewrite the rows that hold the column's values."""
        self._mask_feature()
        self._mask_segments()
        is_id = f"{self.is_own} and lower(column_name) = {self.name} and reason = 'id column'"
        if self.engine.fetch_values(f"select 1 from {self._select_stored('drift_columns')} where {is_id}"):
            self._rewrite_rows(
                "drift_weights", "true", {"id": self._render_label("row_number() over (order by id)")}
            )

    def _mask_feature(self) -> None:
        label = self._render_label("bin_order + case when bin_kind = 'range' then 1 else 0 end")
        self._rewrite_rows(
            "drift_distributions",
            f"lower(feature) = {self.name} and bin_kind not in ('missing', 'other')",
            {"bin": label, "bin_lower": "null", "bin_upper": "null"},
        )
        self._rewrite_rows(
            "drift_features", f"lower(feature) = {self.name}", dict.fromkeys(MOMENT_COLUMNS, "null")
        )
        is_feature = f"lower(feature) = {self.name}"
        redacted = Alert(DRIFT.kind, "warning", Unrecorded(), self.column)
        for table in NOTE_TABLES:
            # A note on the prediction or the target starts with its name.
            is_about_column = (
                f"position({self.name} in lower(note)) = 1" if table == "drift_performance" else is_feature
            )
            note = self.quote(render_alert(redacted).finding)
            self._rewrite_rows(table, f"{is_about_column} and alert", {"note": note})
        is_revealing = f"{is_feature} and kind in ({', '.join(map(self.quote, VALUE_KINDS))})"

        def mask_alert(_: str, alert: Alert | None, text: AlertText) -> tuple[Alert, AlertText]:
            alert = replace(alert, details=alert.details.mask_values()) if alert else redacted
            return alert, text._replace(finding=render_alert(alert).finding)

        for table in ALERT_TABLES:
            self._rewrite_alerts(table, is_revealing, mask_alert)

    def _mask_segments(self) -> None:
        is_segment = f"lower(segment_column) = {self.name} and segment_value not like 'value %'"
        label = self._render_label("row_number() over (order by segment_value)")
        select = f"""select segment_value as original, {label} as masked
            from {self._select_stored("drift_segments")}
            where {self.is_own} and lower(segment_column) = {self.name} group by segment_value"""
        rows: list[Any] = self.engine.fetch_values(select)
        if not (labels := dict(rows)):
            return

        def mask_segment(value: str, alert: Alert | None, text: AlertText) -> tuple[Alert | None, AlertText]:
            masked = labels.get(value, MASKED_VALUE)
            if alert is None:
                return None, text._replace(finding=replace_segment_value(text.finding, value, masked))
            # An incident may name a segment that its leading alert does not.
            alert = replace(alert, segment_value=masked) if alert.segment_value == value else alert
            return alert, render_alert(alert)

        for table in ALERT_TABLES:
            self._rewrite_alerts(table, is_segment, mask_segment)
        self._rewrite_rows("drift_latest", "model_status = 'worse'", {"model_status_reason": "null"})
        tables = [
            name for name, model in self.reports.models.items() if "segment_value" in model.column_types
        ]
        ranks = f"left join ({select}) as ranks on ranks.original = segment_value"
        # drift_segments comes last, because it supplies the ranks.
        for table in sorted(tables, key=lambda name: name == "drift_segments"):
            self._rewrite_rows(table, is_segment, {"segment_value": "masked"}, ranks)

    def _rewrite_alerts(self, table: str, condition: str, rewrite: AlertRewrite) -> None:
        """Replace the message and the details of the rows that meet `condition`."""
        keys = "coalesce(segment_value, '')", "message", "coalesce(details, '')"
        rows: list[Any] = self.engine.fetch_values(
            f"""select distinct {keys[0]} as segment_key, message, {keys[2]} as details_key, recommendation
            from {self._select_stored(table)} where {self.is_own} and {condition}"""
        )
        replacements = {}
        for value, message, details, recommendation in rows:
            stored_text = AlertText(*split_message(message, recommendation))
            alert, text = rewrite(value, parse_alert(details) if details else None, stored_text)
            new_message = text.finding if table == "drift_incidents" else text.message
            replacements[value, message, details] = new_message, serialize_alert(alert) if alert else ""
        if not replacements:
            return
        literals = "), (".join(", ".join(map(self.quote, (*key, *new))) for key, new in replacements.items())
        join = f"""inner join (values ({literals}))
            as rewrites (old_value, old_message, old_details, new_message, new_details)
            on old_value = {keys[0]} and old_message = {keys[1]} and old_details = {keys[2]}"""
        self._rewrite_rows(
            table, condition, {"message": "new_message", "details": "nullif(new_details, '')"}, join
        )

    def _select_stored(self, table: str) -> str:
        return f"({self.reports.select_stored(table)}) as stored"

    def _render_label(self, rank: str) -> str:
        return f"'value ' || {self.reports.dialect.render_cast(rank, 'text')}"

    def _rewrite_rows(self, name: str, condition: str, values: Mapping[str, str], join: str = "") -> None:
        if name not in self.reports.existing_tables:
            return
        model, condition = self.reports.models[name], f"{self.is_own} and {condition}"
        columns = model.render_columns(values, "source")
        select = f"select {columns} from {model.table} as source {join} where {condition}"
        self.engine.replace_rows(model.table, list(model.column_types), select, condition)
        self.engine.erase_old_versions(model.table, list(model.column_types))
