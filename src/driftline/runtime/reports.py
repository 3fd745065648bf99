"""The report tables in the user's engine. A report is never dropped, and only gains columns."""

import re
from functools import cached_property

from driftline.engines.base import Engine, Table
from driftline.runtime.project import Model, Project

# Earlier releases kept their work tables in the engine, and `dbt clone` leaves empty ones.
OBSOLETE_TABLE = re.compile("(int|stg)_drift__")


class ReportTables:
    """Knows which reports exist and which have rows, and creates and migrates them."""

    def __init__(self, engine: Engine, project: Project) -> None:
        self.engine, self.dialect = engine, engine.dialect
        self.models = {name: model for name, model in project.models.items() if model.is_report}
        schemas = {model.table.schema_sql: model.table for model in project.models.values()}
        # Every table of the package's schemas, when the run began.
        self.catalog: set[Table] = engine.list_tables(*schemas.values())
        self.existing_names = {name for name, model in self.models.items() if model.table in self.catalog}

    @cached_property
    def occupied_names(self) -> set[str]:
        """The reports that may have rows. The others are neither read nor cleared."""
        selects = [
            f"select * from (select '{name}' as report from {self.models[name].table} limit 1) as first_row"
            for name in sorted(self.existing_names)
        ]
        return (
            {name for (name,) in self.engine.fetch_values(" union all ".join(selects))} if selects else set()
        )

    def migrate_tables(self) -> None:
        """Bring the stored reports to the current format."""
        models = [self.models[name] for name in sorted(self.existing_names)]
        columns = self.engine.list_columns([model.table for model in models]) if models else {}
        for model in models:
            absent = {
                name: each for name, each in model.column_types.items() if name not in columns[model.table]
            }
            self.engine.add_columns(model.table, absent)
        latest, alerts, model = (
            self.models[f"drift_{name}"] for name in ("latest", "alerts", "latest_alerts")
        )
        # In format 1, a gate read the stored alerts of the newest window.
        if {latest.name, alerts.name} <= self.existing_names and model.name not in self.existing_names:
            select = f"""select {", ".join(f"alerts.{name}" for name in model.column_types)}
                from {alerts.table} as alerts inner join {latest.table} as latest
                on latest.monitor = alerts.monitor and latest.window_end = alerts.window_end"""
            self.create_if_absent(model)
            self.engine.replace_rows(model.table, list(model.column_types), select, "false")

    def drop_obsolete_tables(self) -> None:
        """Drop work tables from the engine. They may hold values that are now masked."""
        self.engine.drop_tables(
            sorted((each for each in self.catalog if OBSOLETE_TABLE.match(each.name)), key=str)
        )

    def read_checked_inputs_ids(self) -> dict[str, str]:
        """Return each monitor's `inputs_id`, if its last run completed and no report has been dropped since.

        An interrupted run leaves drift_columns or drift_latest newer than drift_runs.
        """
        if self.existing_names != self.models.keys():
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
        if model.name not in self.existing_names:
            self.engine.create_table(model.table, model.column_types)
            self.existing_names.add(model.name)
