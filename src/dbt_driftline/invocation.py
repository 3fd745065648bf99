"""One dbt invocation's run, shared by all of its threads."""

import atexit
import gc
import json
import re
import threading
import traceback
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from dbt.adapters.events.logging import AdapterLogger

from dbt_driftline.connections import create_engine
from dbt_driftline.incident_log import log_run_health
from dbt_driftline.manifest import read_project
from driftline.config.variables import RunVariables
from driftline.errors import SettingsError
from driftline.runtime.builder import Builder
from driftline.runtime.project import LAST_MODEL, ROOT_MODEL
from driftline.runtime.reports import ReportTables
from driftline.runtime.run import Run
from driftline.runtime.template_host import TemplateHost
from driftline.runtime.workspace import name_work_table

LOGGER = AdapterLogger("Driftline")
# The SQL of the current model, including what other threads run for it.
STATEMENTS: ContextVar[list[str]] = ContextVar("statements")
# In dbt's target directory: the relations that the settings name, for `dbt retry`.
RELATIONS_FILE = "driftline_relations.json"

# The interpreter would otherwise search the objects of every imported library for cycles before it exits.
atexit.register(gc.freeze)


class Invocation:
    """Without `variables`, dbt is compiling or doing a dry run, and nothing is computed."""

    def __init__(
        self, adapter: Any, context: dict[str, Any], variables: RunVariables | None, is_retry: bool
    ) -> None:
        self.is_retry = is_retry
        self.project = read_project(adapter, context["graph"])
        self.engine = create_engine(adapter.connections, self.project.directory, self._record_sql)
        self._relations_file = Path(adapter.config.project_target_path, RELATIONS_FILE)
        self.run = variables and Run(
            self.engine,
            self.project,
            variables,
            context["run_started_at"],
            context["exceptions"]["warn"],
            inform=LOGGER.info,
            log_progress=LOGGER.info,
        )
        self._builder: Builder | None = None
        self._reports: ReportTables | None = None
        self._lock = threading.RLock()
        self._thread_state = threading.local()

    def enter_model(self, name: str) -> TemplateHost:
        """Return a model's host. The first call checks its parents."""
        if self.run and getattr(self._thread_state, "model_name", None) != name:
            with self._lock:
                self._build_parents(name, self.run)
            self._thread_state.model_name = name
            STATEMENTS.set([])
        return TemplateHost(self.project.models, name, self._builder)

    def materialize(self, context: dict[str, Any], host: TemplateHost) -> None:
        """Build the host's model."""
        node, name = context["model"], host.model.name
        if not host.builder:
            if host.model.is_report:
                self._create_empty_report(host)
        elif node["language"] == "python":
            host.builder.build_python_model(name, node["raw_code"])
        else:
            if name == ROOT_MODEL:
                self._record_relations(host.builder.run, node)
            host.builder.build_sql_model(name, self._rename_work_tables(context, host) if host.run else "")

    def take_statements(self) -> str:
        """Return the SQL that the calling thread has run for its model."""
        return "\n;\n".join(STATEMENTS.get([]))

    def raise_monitor_errors(self, model_name: str) -> None:
        """Raise RunError from the last model if a monitor has failed."""
        if self.run and model_name == LAST_MODEL:
            for error in self.run.errors.values():
                LOGGER.debug("".join(traceback.format_tb((error.__cause__ or error).__traceback__)))
            self.run.raise_errors()

    def copy_table(self, model_name: str, source: str) -> None:
        """Replace a report with a copy of `source`. A work model gets an empty table, which dbt expects."""
        model = self.project.models[model_name]
        select = (
            f"select * from {source}"
            if model.is_report
            else self.engine.dialect.select_empty({"unused": "text"})
        )
        self.engine.execute(f"drop table if exists {model.table}", f"create table {model.table} as {select}")

    def close(self) -> None:
        """Release the lock, discard the work tables, and log the incidents if they were stored."""
        with self.engine:
            if self.run:
                self.run.resources.close()
                if self._builder and "drift_incidents" in self._builder.built:
                    log_run_health(self.run)

    def _record_relations(self, run: Run, node: dict[str, Any]) -> None:
        # Ephemeral models are known only after the model that refers to them has compiled.
        if ctes := ", ".join(cte["sql"] for cte in node["extra_ctes"]):
            run.relations[None] = ctes
        self._relations_file.write_text(json.dumps(list(run.relations.items())), encoding="utf-8")

    def _rename_work_tables(self, context: dict[str, Any], host: TemplateHost) -> str:
        """Return a model's compiled SQL. dbt has resolved ref() to the target, where no work table is."""
        parents = (name for name in host.model.parents if not self.project.models[name].is_report)
        sql: str = context["compiled_code"]
        for name in parents:
            sql = re.sub(rf"{re.escape(str(context['ref'](name)))}(?!\w)", name_work_table(name), sql)
        return sql

    def _build_parents(self, name: str, run: Run) -> None:
        """The plan lives in memory, so a model needs its parents from this very invocation."""
        missing = self.project.models[name].parents - (self._builder.built if self._builder else set())
        if missing and not self.is_retry:
            raise SettingsError(
                f"{name} needs {min(missing)} from the same run, and nothing was changed. "
                "Select the whole package with `--select tag:driftline`, "
                "or with its inputs too with `--select +tag:driftline`."
            )
        if self._builder is None:
            run.resources.enter_context(self.engine.hold_lock(self.project.models[ROOT_MODEL].table))
            self._builder = Builder(run)
        if missing:
            from driftline.embedded.runner import build_models

            # `dbt retry` selects only what failed or was skipped.
            if ROOT_MODEL not in self._builder.built and self._relations_file.exists():
                run.relations = dict(json.loads(self._relations_file.read_text(encoding="utf-8")))
            build_models(self._builder, missing)

    def _create_empty_report(self, host: TemplateHost) -> None:
        with self._lock:
            if self._reports is None:
                self._reports = ReportTables(self.engine, self.project)
                self._reports.migrate_tables()
            self._reports.create_if_absent(host.model)

    def _record_sql(self, sql: str) -> None:
        STATEMENTS.get([]).append(sql)
