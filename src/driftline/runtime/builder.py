"""Builds the package's models. dbt and the embedded runner both build through this."""

from types import SimpleNamespace
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.errors import EngineError
from driftline.runtime.monitor_names import find_configured_name
from driftline.runtime.project import OPTIONAL_MODELS, PLANNING_MODELS, ROOT_MODEL, STATUS_MODELS
from driftline.runtime.publishing import publish_report
from driftline.runtime.redaction import redact_history
from driftline.runtime.run import Run
from driftline.runtime.stored_reports import StoredReport


class Builder:
    """Creating one migrates the stored reports and applies `drift_redact`, so the caller holds the lock."""

    def __init__(self, run: Run) -> None:
        self.run, self.models = run, run.project.models
        self.built: set[str] = set()
        self._skipped = {ROOT_MODEL}
        run.reports.migrate_tables()
        try:
            run.reports.drop_obsolete_tables()
        except EngineError as error:
            run.warn(f"Driftline could not drop the work tables of an earlier release: {error.summary}")
        run.checked_inputs_ids = run.reports.read_checked_inputs_ids()
        redact_history(run)
        configured = run.variables.monitors
        retained = configured.keys() - {
            find_configured_name(name, configured)
            for name in (*run.variables.redacted, *run.variables.rebuilt)
        }
        run.cache.retain_monitors(lambda name: find_configured_name(name, configured) in retained)

    def is_needed(self, name: str) -> bool:
        """Return whether a model has work in this run. Once this is False, it stays so."""
        if name in OPTIONAL_MODELS:
            return any(map(OPTIONAL_MODELS[name], self.run.monitors))
        return bool(self.run.sources) or name in PLANNING_MODELS or name in STATUS_MODELS

    def build_sql_model(self, name: str, compiled_sql: str) -> None:
        """Store a SQL model's rows. `compiled_sql` names work tables as the workspace does."""
        model, is_needed = self.models[name], self.is_needed(name)
        if model.is_report:
            publish_report(self.run, model, compiled_sql if is_needed else None)
        elif is_needed and name != ROOT_MODEL:
            self.run.workspace.store_rows(name, compiled_sql)
        else:
            self._skipped.add(name)
        self.built.add(name)

    def build_python_model(self, name: str, code: str) -> None:
        """Run a Python model. It returns Arrow rows, or the work table that its scans have filled."""
        if self.is_needed(name):
            scope: dict[str, Any] = {}
            exec(compile(code, f"{name}.py", "exec"), scope)
            rows = scope["model"](SimpleNamespace(config=lambda **_: None, ref=self._open_parent), self.run)
            if isinstance(rows, pa.Table):
                self.run.workspace.store_rows(name, rows)
        else:
            self._skipped.add(name)
        self.built.add(name)

    def _open_parent(self, name: str) -> DuckDBPyRelation | StoredReport | None:
        """Return what `dbt.ref` does. A work model that had no work has no table."""
        if self.models[name].is_report:
            return self.run.open_report(name)
        return None if name in self._skipped else self.run.workspace.read_table(name)
