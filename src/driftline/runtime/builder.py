"""Materializes the package's models. dbt and the embedded runner both build through this."""

from collections.abc import Callable
from typing import Any

from driftline.runtime.cleanup import remove_masked_values
from driftline.runtime.project import LAST_MODEL, STATUS_MODELS
from driftline.runtime.redaction import redact_history
from driftline.runtime.reports import ReportTables
from driftline.runtime.run import Run
from driftline.runtime.work_tables import WorkTables


class Builder:
    """Creating one migrates the stored reports and applies `drift_redact`, so the caller holds the lock."""

    def __init__(self, run: Run) -> None:
        self.run, self.models = run, run.project.models
        self.reports = ReportTables(run.engine, run.project)
        self.reports.migrate_tables()
        run.checked_inputs_ids = self.reports.read_checked_inputs_ids()
        redact_history(run, self.reports)
        self.work_tables = WorkTables(run, self.reports.existing_tables)
        self.built: set[str] = set()
        # The work tables that this run has begun to write since it last removed masked values.
        self._written: set[str] = set()

    def is_needed(self, name: str) -> bool:
        """Return whether a model has work in this run. Otherwise its table stays as it is."""
        return not self.run.is_idle or name in STATUS_MODELS

    def build_sql_model(self, name: str, compiled_sql: str) -> None:
        """Store a SQL model's rows."""
        model = self.models[name]
        if name == LAST_MODEL:
            # A run that is recorded as complete has left no masked value behind.
            self.clean_work_tables()
        if self.is_needed(name):
            if model.is_report:
                self.reports.write_rows(self.run, model, compiled_sql)
            else:
                self._written.add(name)
                self.work_tables.build_table(model, compiled_sql)
        self.built.add(name)

    def build_python_model(self, name: str, code: str, get_dbt: Callable[[dict[str, Any]], object]) -> None:
        """Run a Python model and store its table. `get_dbt` returns its `dbt` argument, given its globals."""
        if self.is_needed(name):
            self._written.add(name)
            scope: dict[str, Any] = {}
            exec(compile(code, f"{name}.py", "exec"), scope)
            self.run.engine.write_table(self.models[name].table, scope["model"](get_dbt(scope), self.run))
        self.built.add(name)

    def clean_work_tables(self) -> None:
        """Remove masked values from the work tables. A host also calls this when a run stops early."""
        if self._written:
            remove_masked_values(self.run, self.work_tables, self._written)
            self._written.clear()
