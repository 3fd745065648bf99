"""What a model's template can ask of Python, through the macros in macros/host.sql."""

from collections.abc import Iterable, Mapping, Sequence
from types import ModuleType
from typing import Self

from driftline.config.durations import to_datetime
from driftline.engines.dialects import DUCKDB
from driftline.runtime import constants
from driftline.runtime.builder import Builder
from driftline.runtime.monitor_names import render_is_any_own, render_is_window
from driftline.runtime.project import Model
from driftline.runtime.run import Run
from driftline.sql.weights import select_weights


class TemplateHost:
    """Serves one model. One that is only being compiled, or that has no work, sees no run."""

    constants: ModuleType = constants

    def __init__(self, models: Mapping[str, Model], model_name: str, builder: Builder | None) -> None:
        self.models, self.model, self.builder = models, models[model_name], builder
        self.run: Run | None = builder.run if builder and builder.is_needed(model_name) else None

    def enter_model(self) -> Self:
        """Return this host. Under dbt, the call is what starts the run."""
        return self

    def add_relation(self, expression: str, relation: object) -> None:
        """Record the relation that a ref() or a source() in the settings names."""
        if self.run:
            self.run.relations[expression] = str(relation)

    def select_stored(
        self, report_name: str, rows: str, columns: Sequence[str], values: Mapping[str, str]
    ) -> str:
        """Return a select of a report as it is stored now. macros/host.sql describes the arguments."""
        if not self.run:
            return DUCKDB.select_empty(self.models[report_name].column_types)
        run, dialect = self.run, self.run.engine.dialect
        if rows == "updated_windows":
            ends = {monitor.name: list(map(to_datetime, monitor.relabelled_ends)) for monitor in run.monitors}
            rows = render_is_window(dialect, ends)
        elif rows == "evaluated_monitors":
            names = (each.configured_name for each in run.due_monitors if each.task and not each.is_rebuild)
            rows = render_is_any_own(dialect, names, run.variables.monitors)
        return run.reader.select_rows(report_name, rows, columns, values)

    def select_weights(self) -> str:
        """Return the scan of drift_weights, in the dialect of the user's engine."""
        if not (run := self.run):
            return DUCKDB.select_empty(self.model.column_types)
        selects = [
            f"select * from ({select_weights(run.engine, monitor, run.weightings[monitor.name])}) as weights"
            for monitor in run.monitors
            if monitor.name in run.weightings
        ]
        return "\nunion all\n".join(selects) or run.engine.dialect.select_empty(self.model.column_types)

    def select_rows(self, rows: Iterable[Mapping[str, object]]) -> str:
        """Return a select of the report's columns with these Python values."""
        literals = (
            {name: DUCKDB.quote_literal(each) for name, each in row.items() if each is not None}
            for row in rows
        )
        selects = (f"select {self.render_report_columns(None, values)}" for values in literals)
        return "\nunion all\n".join(selects) or DUCKDB.select_empty(self.model.column_types)

    def render_report_columns(self, alias: str | None, values: Mapping[str, object]) -> str:
        """Return the contract's columns: from `values`, or else from the relation `alias`, or else NULL."""
        computed_at = DUCKDB.render_timestamp(self.run.computed_at) if self.run else "null"
        return self.model.render_columns(DUCKDB, {"computed_at": computed_at, **values}, alias)
