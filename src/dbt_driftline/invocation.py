"""One dbt invocation's run, shared by all of its threads."""

import atexit
import gc
import threading
import traceback
from contextvars import ContextVar
from typing import Any

from dbt.adapters.events.logging import AdapterLogger

from dbt_driftline.connections import create_engine, hold_run_lock
from dbt_driftline.incident_log import log_run_health
from dbt_driftline.manifest import read_project
from driftline.config.variables import RunVariables
from driftline.engines.remote import RemoteEngine
from driftline.errors import EngineError, SettingsError
from driftline.runtime.builder import Builder
from driftline.runtime.project import LAST_MODEL, ROOT_MODEL
from driftline.runtime.reports import ReportTables
from driftline.runtime.run import Run
from driftline.runtime.template_host import TemplateHost

LOGGER = AdapterLogger("Driftline")
# The SQL of the current model, including what other threads run for it.
STATEMENTS: ContextVar[list[str]] = ContextVar("statements")

# The interpreter would otherwise search the objects of every imported library for cycles before it exits.
atexit.register(gc.freeze)


class Invocation:
    """Without `variables`, dbt is compiling or doing a dry run, and nothing is computed."""

    def __init__(
        self, adapter: Any, context: dict[str, Any], variables: RunVariables | None, is_retry: bool
    ) -> None:
        self.adapter, self.is_retry = adapter, is_retry
        self.project = read_project(adapter, context["graph"])
        self.engine = create_engine(adapter.connections, self._record_sql)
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
        """Return a model's host. The first call prepares its connection and checks its parents."""
        if self.run and getattr(self._thread_state, "model_name", None) != name:
            self.engine.prepare_session(self.project.directory)
            with self._lock:
                self._build_parents(name, self.run)
            self._thread_state.model_name = name
            STATEMENTS.set([])
        return TemplateHost(self.project.models, name, self._builder)

    def materialize(self, context: dict[str, Any], host: TemplateHost) -> str:
        """Build the host's model, and return a message for dbt's log."""
        node, name = context["model"], host.model.name
        if not host.builder:
            if host.model.is_report:
                self._create_empty_report(host)
        elif node["language"] == "python":
            host.builder.build_python_model(
                name, context["compiled_code"], lambda scope: scope["dbtObj"](self.engine.read_table)
            )
            if isinstance(self.engine, RemoteEngine):
                return self.engine.describe_transfers()
        else:
            # Ephemeral models are known only after the model that refers to them has compiled.
            if ctes := ", ".join(cte["sql"] for cte in node["extra_ctes"]):
                host.add_scan(None, f"select null, {host.dialect.quote_literal(ctes)}")
            host.builder.build_sql_model(name, context["compiled_code"])
        return "OK"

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
        """Replace a model's table with a copy of `source`."""
        with self.engine.build_table(
            self.project.models[model_name].table, f"select * from {source}", is_durable=True
        ):
            pass

    def close(self) -> None:
        """Release the lock, delete the temporary files, and log the incidents if they were stored."""
        if self.run:
            self.run.resources.close()
            if self._builder and "drift_incidents" in self._builder.built:
                log_run_health(self.run)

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
            if isinstance(self.engine, RemoteEngine):
                lock = hold_run_lock(self.adapter, self.engine, self.project.models[ROOT_MODEL].table)
                run.resources.enter_context(lock)
            self._builder = Builder(run)
            run.resources.callback(self._clean_work_tables, self._builder)
        if missing:
            from driftline.embedded.runner import build_models

            # `dbt retry` selects only what failed or was skipped. The root model's table is still there.
            self._builder.built.add(ROOT_MODEL)
            build_models(self._builder, missing)

    def _clean_work_tables(self, builder: Builder) -> None:
        """Only a run that has stopped early has anything left to clean."""
        try:
            with self.adapter.connection_named("driftline_cleanup"):
                builder.clean_work_tables()
        except EngineError as error:
            LOGGER.warning(f"The work tables may hold masked values until the next run: {error.summary}")

    def _create_empty_report(self, host: TemplateHost) -> None:
        with self._lock:
            if self._reports is None:
                self._reports = ReportTables(self.engine, self.project)
                self._reports.migrate_tables()
            self._reports.create_if_absent(host.model)

    def _record_sql(self, sql: str) -> None:
        STATEMENTS.get([]).append(sql)
