"""What the package's macros can ask of Python under dbt. Parsing needs only the light part of it."""

import threading
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from dbt_common.exceptions import DbtRuntimeError

from dbt_driftline import gates
from dbt_driftline.errors import translate_errors
from driftline import __version__
from driftline.config.relations import RelationCall, list_relation_calls
from driftline.config.variables import VARIABLE_NAMES, RunVariables, parse_variables

if TYPE_CHECKING:
    from dbt_driftline.invocation import Invocation
    from driftline.engines.dialects import Dialect
    from driftline.runtime.template_host import TemplateHost

INVOCATION_LOCK = threading.Lock()


@cache
def _create_empty_table() -> Any:
    from dbt_common.clients.agate_helper import empty_table

    return empty_table()  # type: ignore[no-untyped-call]


class DbtHost:
    """Serves one node."""

    def __init__(self, adapter: Any, context: dict[str, Any], package_version: str) -> None:
        if package_version != __version__:
            raise DbtRuntimeError(
                f"This dbt package needs Driftline {package_version} for Python; got {__version__}. Run "
                "`pip install ./dbt_packages/driftline` (`pip install .` in a clone) where dbt is installed."
            )
        self._adapter, self._context = adapter, context

    @cached_property
    def dialect(self) -> Dialect:
        """The dialect of the target, in which gates run."""
        from driftline.engines.registry import get_engine_type

        with translate_errors():
            return get_engine_type(self._adapter.type()).dialect

    @property
    def stale_reason(self) -> str:
        """What a gate says of a monitor that has checked nothing recently."""
        from driftline.messages.health import STALE

        return STALE

    def enter_model(self) -> TemplateHost:
        """Return the part of the host that the embedded runner also offers."""
        with translate_errors():
            return self._invocation.enter_model(self._context["model"]["name"])

    @property
    def constants(self) -> Any:
        """The constants that SQL needs."""
        from driftline.runtime import constants

        return constants

    def list_relation_calls(self) -> list[RelationCall]:
        """Return the ref() and source() calls of the selected monitors."""
        return list_relation_calls(self._variables)

    def check_variable_scope(self) -> None:
        """Raise an error if the monitors are under a key of `vars` that this package cannot see."""
        for scope, variables in self._adapter.config.vars.to_dict().items():
            if (
                isinstance(variables, dict)
                and variables.get("drift_monitors")
                and scope == self._adapter.config.project_name
            ):
                raise DbtRuntimeError(
                    f"Driftline: drift_monitors is under `vars: {scope}:`, which a package cannot read. "
                    "Move it directly under `vars:`, or under `vars: driftline:`."
                )

    def check_gate(self, monitor: object, min_severity: object, severity: str) -> None:
        """Raise an error if a gate's arguments are invalid, or if it could not stop any model."""
        with translate_errors():
            gates.check_arguments(self._variables, monitor, min_severity)
            if self._context["execute"] and severity.lower() != "warn":
                gates.check_dependents(self._context["graph"]["nodes"], self._context["model"], str(monitor))

    def list_gated_monitors(self, monitor_names: list[object] | None) -> list[gates.GatedMonitor]:
        """Return the named monitors, or the selected ones, except those that are retired."""
        if self._is_dry_run:
            return []
        names = self._variables.selected if monitor_names is None else list(map(str, monitor_names))
        now = self._context["run_started_at"]
        return list(
            filter(None, (gates.describe_monitor(self._variables, name, self.dialect, now) for name in names))
        )

    def log_gate_failures(self, select: str, incident_table: str, min_severity: str) -> None:
        """Log why a gate fails, because dbt prints only the number of its rows."""
        if self._context["flags"].WHICH not in ("test", "build", "retry") or self._is_dry_run:
            return
        from dbt_driftline.connections import create_engine
        from dbt_driftline.incident_log import log_gate_failures

        name = self._context["model"]["name"]
        # The package's own test covers every monitor, whose incidents a run logs when it ends.
        is_repeat = name == gates.PACKAGE_TEST and "invocation" in self._adapter.driftline_state
        with create_engine(self._adapter.connections) as engine:
            log_gate_failures(
                engine, name, select, incident_table, min_severity, lists_incidents=not is_repeat
            )

    @property
    def empty_table(self) -> Any:
        """A model's result for dbt, which would otherwise take 15 ms to create one for each model."""
        return _create_empty_table()

    def materialize(self) -> str:
        """Build the current model, and return its statements. Without a run, only create an absent report."""
        with translate_errors():
            self._invocation.materialize(self._context, self.enter_model())
            return self._invocation.take_statements()

    def raise_monitor_errors(self) -> None:
        """Fail the last model if a monitor has failed."""
        with translate_errors():
            self._invocation.raise_monitor_errors(self._context["model"]["name"])

    def copy_table(self, source: str) -> None:
        """Replace the current model's table with a copy of `source`."""
        with translate_errors():
            self._invocation.copy_table(self._context["model"]["name"], source)

    @property
    def _is_dry_run(self) -> bool:
        arguments = self._context["invocation_args_dict"]
        return bool(arguments.get("empty") or arguments.get("sample"))

    @cached_property
    def _variables(self) -> RunVariables:
        """A gate belongs to the user's project, whose var() does not see `vars: driftline:`."""
        scoped = self._adapter.config.vars.to_dict().get("driftline") or {}
        values = {}
        for name in VARIABLE_NAMES:
            default = (
                self._context["render"](scoped[name])
                if isinstance(scoped.get(name), str)
                else scoped.get(name)
            )
            values[name] = self._context["var"](name, default)
        with translate_errors():
            return parse_variables(values)

    @cached_property
    def _invocation(self) -> Invocation:
        from dbt_driftline.invocation import Invocation

        state = self._adapter.driftline_state
        with INVOCATION_LOCK, translate_errors():
            if "invocation" not in state:
                is_real_run = (
                    self._context["flags"].WHICH in ("run", "build", "retry") and not self._is_dry_run
                )
                variables = self._variables if is_real_run else None
                state["invocation"] = Invocation(self._adapter, self._context, variables, state["is_retry"])
        invocation: Invocation = state["invocation"]
        return invocation
