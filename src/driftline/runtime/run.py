"""The state of one run: its plan, and the monitors that have failed."""

import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from driftline.config.variables import RunVariables
from driftline.engines.base import Engine
from driftline.errors import DriftlineError, RunError
from driftline.findings.alerts import serialize_alert
from driftline.health.coverage import Coverage
from driftline.incidents.records import Incident, create_failure_alert
from driftline.messages.alerts import render_alert
from driftline.planning.plan import Monitor, MonitorSources, Weighting
from driftline.runtime.aliases import Aliases
from driftline.runtime.diagnosis import FailureDiagnosis
from driftline.runtime.monitor_names import find_configured_name
from driftline.runtime.progress import ProgressLog
from driftline.runtime.project import LAST_MODEL, ROOT_MODEL, Project
from driftline.runtime.reference_cache import CACHE_TABLE, ReferenceCache
from driftline.runtime.reports import ReportTables
from driftline.runtime.stored_reports import ReportReader, StoredReport
from driftline.runtime.workspace import Workspace


class Run:
    """Python models receive this as `session`, and templates get it from the macro `get_run`.

    It lives in memory, so a model can run only in the invocation that has built its parents.
    """

    def __init__(
        self,
        engine: Engine,
        project: Project,
        variables: RunVariables,
        started_at: datetime,
        warn: Callable[[str], None],
        inform: Callable[[str], None] = lambda _: None,
        log_progress: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.engine, self.project, self.variables, self.warn = engine, project, variables, warn
        self.started_at, self.inform = started_at, inform
        self.progress = ProgressLog(log_progress)
        self.computed_at = started_at.replace(tzinfo=None)
        self.errors: dict[str, DriftlineError] = {}
        self.diagnosis = FailureDiagnosis(engine)
        # The monitors whose `end` has passed.
        self.retired: list[str] = []
        # By monitor, the fingerprint of this run's inputs, and of those that the stored reports reflect.
        self.inputs_ids: dict[str, str | None] = {}
        self.checked_inputs_ids: dict[str, str] = {}
        # The monitors that are skipped, because those two are equal.
        self.unchanged: list[str] = []
        # All stored incidents, once this run has updated them.
        self.incidents: list[Incident] = []
        # By monitor, what was checked in the newest window.
        self.coverages: dict[str, Coverage] = {}
        # By monitor, its health and the reason, once this run has decided them.
        self.healths: dict[str, tuple[str, str]] = {}
        # When `drift_redact` first named each column, by the monitor and the column's lowercase name.
        self.redactions: dict[tuple[str, str], datetime] = {}
        self.aliases = Aliases(engine, project.models[LAST_MODEL].table)
        self.weightings: dict[str, Weighting] = {}
        # The SQL of each ref() and source() in the settings, and under None the ephemeral models' CTEs.
        self.relations: dict[str | None, str] = {}
        self.resources = ExitStack()
        self._started_seconds = time.monotonic()
        self._plans: dict[str, MonitorSources] = {}

    @cached_property
    def engine_version(self) -> str:
        """The engine's version, on which its hashes may depend."""
        return self.engine.get_version()

    @cached_property
    def temporary_directory(self) -> Path:
        """A directory for converted input files, which is deleted when the run ends."""
        return Path(self.resources.enter_context(TemporaryDirectory(prefix="driftline-")))

    @cached_property
    def workspace(self) -> Workspace:
        """The work tables, which are discarded when the run ends."""
        local = self.resources.enter_context(self.engine.open_local_engine(lambda: self.temporary_directory))
        return self.resources.enter_context(Workspace.attach_database(local))

    @cached_property
    def reports(self) -> ReportTables:
        """The report tables."""
        return ReportTables(self.engine, self.project)

    @cached_property
    def reader(self) -> ReportReader:
        """The stored rows of the reports."""
        return ReportReader(self.reports, self.workspace)

    @cached_property
    def cache(self) -> ReferenceCache:
        """The stored scans of references."""
        table = self.project.models[ROOT_MODEL].table.rename(CACHE_TABLE)
        return ReferenceCache(self.engine, self.workspace, table, table in self.reports.catalog)

    def open_report(self, name: str) -> StoredReport:
        """Return a stored report. A Python model calls this for one that is not among its parents."""
        return StoredReport(self.reader, name)

    def set_plan(self, monitor: MonitorSources) -> None:
        """Record a monitor's plan, or a more complete version of it."""
        self._plans[monitor.name] = monitor

    def remove_plan(self, monitor: MonitorSources) -> None:
        """Leave a monitor out of the rest of the run."""
        del self._plans[monitor.name]

    @property
    def replaced_latest_names(self) -> list[str]:
        """The monitors whose rows on the newest window this run replaces, with those of their versions."""
        names = [
            monitor.name
            for monitor in self.monitors
            if monitor.is_rebuild or any(window.is_latest for window in monitor.windows)
        ]
        return [*names, *self.errors, *self.retired]

    @property
    def alerting_errors(self) -> dict[str, DriftlineError]:
        """The errors of the monitors that are not retired."""
        return {name: error for name, error in self.errors.items() if name not in self.retired}

    @property
    def sources(self) -> list[MonitorSources]:
        """The monitors that have not failed, however far their plans have come."""
        # Another thread may add or remove a plan meanwhile.
        return [monitor for name, monitor in self._plans.copy().items() if name not in self.errors]

    @property
    def monitors(self) -> list[Monitor]:
        """The monitors that have not failed, once their windows are planned."""
        return [monitor for monitor in self.sources if isinstance(monitor, Monitor)]

    @property
    def due_monitors(self) -> list[Monitor]:
        """The monitors that have windows to compute. A version follows those whose rows it inherits."""
        return sorted(
            (monitor for monitor in self.monitors if monitor.windows),
            key=lambda monitor: min((each.stop for each in monitor.inherited_buckets), default=-math.inf),
        )

    @contextmanager
    def isolate_failure(self, *monitor_names: str) -> Iterator[None]:
        """Record an exception as these monitors' failure, so that the other monitors go on."""
        try:
            yield
        except Exception as error:
            for name in monitor_names:
                configured_name = find_configured_name(name, self.variables.monitors)
                self.errors[name] = self.diagnosis.translate_error(configured_name, error)

    def collect_rows[M: MonitorSources, R](
        self, monitors: Collection[M], get_rows: Callable[[M], Iterable[R]]
    ) -> list[R]:
        """Return the rows of each monitor that has not failed, and for which `get_rows` does not fail."""
        rows: list[R] = []
        for monitor in self.progress.track_items(
            [each for each in monitors if each.name not in self.errors], "monitor"
        ):
            with self.isolate_failure(monitor.name):
                rows += list(get_rows(monitor))
        return rows

    def list_outcomes(self) -> Iterator[dict[str, object]]:
        """Yield each monitor's row in drift_runs."""
        seconds = round(time.monotonic() - self._started_seconds, 3)
        cost = {"duration_seconds": seconds, "statement_count": self.engine.statement_count}
        counts = {each.name: sum(window.is_stored for window in each.windows) for each in self.monitors}
        for name, count in (counts | dict.fromkeys(self.unchanged, 0)).items():
            inputs_id = self.inputs_ids[name]
            yield {"monitor": name, "status": "ok", "window_count": count, "inputs_id": inputs_id, **cost}
        for name, error in self.errors.items():
            yield {"monitor": name, "status": "error", "window_count": 0, "error_message": error, **cost}

    def list_redactions(self) -> Iterator[dict[str, object]]:
        """Yield each row in drift_redactions."""
        for (monitor, column), computed_at in self.redactions.items():
            yield {"monitor": monitor, "column_name": column, "computed_at": computed_at}

    def list_failure_alerts(self) -> Iterator[dict[str, object]]:
        """Yield each failed monitor's row in drift_latest_alerts."""
        for name, error in self.alerting_errors.items():
            alert = create_failure_alert(error)
            text = render_alert(alert)
            row = {"monitor": name, "kind": alert.kind, "severity": alert.severity, "message": text.message}
            yield {**row, "recommendation": text.recommendation, "details": serialize_alert(alert)}

    def raise_errors(self) -> None:
        """Raise RunError if a monitor has failed."""
        if self.errors:
            raise RunError(self.errors) from next(iter(self.errors.values())).__cause__
