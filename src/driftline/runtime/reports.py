"""Stores the report tables. A report is never dropped, and only gains columns."""

from collections.abc import Iterable
from functools import cached_property

from driftline.engines.base import Engine
from driftline.runtime.monitor_names import render_is_own
from driftline.runtime.project import Model, Project
from driftline.runtime.run import Run


class ReportTables:
    """Creates, migrates and writes the reports. `meta.replaces` names the stored rows that a run replaces."""

    def __init__(self, engine: Engine, project: Project) -> None:
        self.engine, self.models, self.dialect = engine, project.models, engine.dialect

    @cached_property
    def existing_tables(self) -> set[str]:
        """The models whose tables existed when the run began, and the reports created since."""
        by_schema = {model.table.schema_sql: model.table for model in self.models.values()}
        tables = {schema: self.engine.list_tables(table) for schema, table in by_schema.items()}
        return {
            name for name, model in self.models.items() if model.table.name in tables[model.table.schema_sql]
        }

    def migrate_tables(self) -> None:
        """Bring the stored reports to the current format."""
        for name in sorted(self.existing_tables):
            if (model := self.models[name]).is_report:
                present = {column.name for column in self.engine.describe(f"select * from {model.table}")}
                absent = {
                    name: type_name for name, type_name in model.column_types.items() if name not in present
                }
                self.engine.add_columns(model.table, absent)
        # In format 1, a gate read the stored alerts of the newest window.
        if {
            "drift_latest",
            "drift_alerts",
        } <= self.existing_tables and "drift_latest_alerts" not in self.existing_tables:
            latest, alerts, model = (
                self.models[f"drift_{name}"] for name in ("latest", "alerts", "latest_alerts")
            )
            columns = ", ".join(f"alerts.{name}" for name in model.column_types)
            select = f"""select {columns} from {alerts.table} as alerts inner join {latest.table} as latest
                on latest.monitor = alerts.monitor and latest.window_end = alerts.window_end"""
            with self.engine.build_table(model.table, select, is_durable=True):
                self.existing_tables.add(model.name)

    def read_checked_inputs_ids(self) -> dict[str, str]:
        """Return each monitor's `inputs_id`, if its last run completed and no table has been dropped since.

        An interrupted run leaves drift_columns or drift_latest newer than drift_runs.
        """
        if self.existing_tables != self.models.keys():
            return {}
        runs, columns, latest = (self.models[f"drift_{name}"].table for name in ("runs", "columns", "latest"))
        rows = self.engine.fetch_values(
            f"""select monitor, inputs_id from (
                select *, row_number() over (
                    partition by monitor order by computed_at desc, inputs_id nulls last) as recency
                from (
                    select monitor, inputs_id, computed_at from {runs}
                    union all select monitor, null, computed_at from {columns}
                    union all select monitor, null, computed_at from {latest}
                ) as writes
            ) as ranked
            where recency = 1 and inputs_id is not null and monitor in (select monitor from {latest})"""
        )
        return {str(monitor): str(inputs_id) for monitor, inputs_id in rows}

    def create_if_absent(self, model: Model) -> None:
        """Create a report with no rows, unless it exists."""
        if model.name not in self.existing_tables:
            self.engine.create_table(model.table, model.column_types)
            self.existing_tables.add(model.name)

    def select_stored(self, name: str) -> str:
        """Return a select of a report as earlier runs left it."""
        model = self.models[name]
        if name not in self.existing_tables:
            return self.dialect.select_empty(model.column_types)
        return f"select {', '.join(model.column_types)} from {model.table}"

    def write_rows(self, run: Run, model: Model, compiled_sql: str) -> None:
        """Atomically replace the stale rows of a report with the model's, cast to the contract's types."""
        self.create_if_absent(model)
        computed_at = self.dialect.render_timestamp(run.computed_at)
        values = {} if model.meta.get("keeps_computed_at") else {"computed_at": computed_at}
        names = [monitor.name for monitor in run.monitors]
        if model.meta.get("includes_failures"):
            names += [*run.errors, *run.retired, *run.unchanged]
        is_written = self._is_in("report", names)
        if model.meta.get("replaces") == "table":
            is_written = "true"
        columns = model.render_columns(values, "report")
        select = f"select {columns} from ({compiled_sql}\n) as report where {is_written}"
        self.engine.replace_rows(
            model.table, list(model.column_types), select, self._render_is_replaced(run, model)
        )

    def _render_is_replaced(self, run: Run, model: Model) -> str:
        replaces = model.meta.get("replaces", "window")
        if replaces in ("nothing", "table"):
            return "true" if replaces == "table" else "false"
        if replaces == "run":
            return self._is_in("stored", [monitor.name for monitor in run.monitors])
        if replaces == "latest":
            configured = run.variables.monitors

            def render_is_any(names: Iterable[str]) -> str:
                owned = (render_is_own(self.dialect, "stored.monitor", name, configured) for name in names)
                return " or ".join(owned) or "false"

            # This also removes the versions that no longer serve, and the monitors that are not configured.
            return f"{render_is_any(run.replaced_latest_names)} or not ({render_is_any(configured)})"
        names = [monitor.name for monitor in run.monitors if monitor.is_rebuild]
        conditions = [self._is_in("stored", names)]
        if replaces == "monitor":
            hint = self.dialect.get_broadcast_hint("names")
            fresh_names = "(select distinct monitor from drift_fresh) as names"
            conditions.append(f"stored.monitor in (select {hint} monitor from {fresh_names})")
        if "window_end" in model.column_types:
            planned = self.models["int_drift__windows"].table
            windows = f"""(select monitor, window_end from {planned} as windows
                where is_stored and {self._is_in("windows", [monitor.name for monitor in run.monitors])}
                union select monitor, window_end from drift_fresh)"""
            conditions.append(
                f"""exists (select 1 from {windows} as replaced
                where replaced.monitor = stored.monitor and replaced.window_end = stored.window_end)"""
            )
        return " or ".join(conditions)

    def _is_in(self, alias: str, monitor_names: Iterable[str]) -> str:
        literals = ", ".join(map(self.dialect.quote_literal, monitor_names))
        return f"{alias}.monitor in ({literals})" if literals else "false"
