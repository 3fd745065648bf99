"""`drift_redact`: masks a column's values in the stored reports, and keeps the scores."""

from collections.abc import Collection, Mapping

from driftline.alerts import messages
from driftline.config.suggestions import suggest_choice
from driftline.config.variables import RunVariables
from driftline.errors import SettingsError
from driftline.runtime.monitor_names import render_is_own
from driftline.runtime.reports import ReportTables

# The text columns in which an alert names values or typical words, and how to tell.
MESSAGE_COLUMNS = {
    "drift_alerts": "message",
    "drift_latest_alerts": "message",
    "drift_incidents": "message",
    "drift_features": "note",
    "drift_segments": "note",
    "drift_performance": "note",
}
VALUE_PHRASES = (
    " of its values, against ",
    " of its values, such as ",
    " of its values: ",
    ", which makes up ",
    ": median ",
    " went from ",
    messages.TYPICAL_WORDS.partition("{")[0],
)
MOMENT_COLUMNS = [
    f"{side}_{moment}" for side in ("reference", "production") for moment in ("mean", "std", "median")
]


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
        for table, text in MESSAGE_COLUMNS.items():
            is_about_column = f"lower(feature) = {self.name}"
            if table == "drift_performance":
                is_about_column = f"position({self.name} || ' is ' in lower({text})) = 1"
            names_value = " or ".join(
                f"position({self.quote(phrase)} in {text}) > 0" for phrase in VALUE_PHRASES
            )
            replacement = self.quote(f"{self.column} {messages.REDACTED_ALERT}")
            if table.endswith("_alerts"):
                replacement += " || coalesce(' ' || recommendation, '')"
            self._rewrite_rows(table, f"{is_about_column} and ({names_value})", {text: replacement})

    def _mask_segments(self) -> None:
        is_segment = f"lower(segment_column) = {self.name} and segment_value not like 'value %'"
        label = self._render_label("row_number() over (order by segment_value)")
        ranks = f"""left join (
            select segment_value as original, {label} as masked from {self._select_stored("drift_segments")}
            where {self.is_own} and lower(segment_column) = {self.name} group by segment_value
        ) as ranks on ranks.original = segment_value"""
        message = "replace(message, ' is ' || segment_value || ', ', ' is ' || masked || ', ')"
        tables = [
            name for name, model in self.reports.models.items() if "segment_value" in model.column_types
        ]
        # drift_segments comes last, because it supplies the ranks.
        for table in sorted(tables, key=lambda name: name == "drift_segments"):
            self._rewrite_rows(table, is_segment, {"segment_value": "masked", "message": message}, ranks)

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
