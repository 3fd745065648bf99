"""The package's models as a host has resolved them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from driftline.config.columns import Role
from driftline.engines.base import Table
from driftline.engines.dialects import Dialect
from driftline.planning.plan import Monitor
from driftline.readers.source import Source

ROOT_MODEL = "stg_drift__relations"
LAST_MODEL = "drift_runs"
# These are built before any monitor has a plan.
PLANNING_MODELS = (
    ROOT_MODEL,
    "stg_drift__stored_windows",
    "stg_drift__stored_columns",
    "int_drift__monitors",
)
# These record failed, retired and skipped monitors, so they are built even if no monitor has work.
STATUS_MODELS = (
    "drift_redactions",
    "int_drift__incidents",
    "drift_incidents",
    "drift_latest_alerts",
    "int_drift__health",
    "drift_latest",
    LAST_MODEL,
)
# These have work only if some monitor passes their test.
OPTIONAL_MODELS: dict[str, Callable[[Monitor], object]] = {
    "int_drift__window_updates": lambda monitor: monitor.window_updates,
    "drift_segments": lambda monitor: monitor.settings.segments,
    **dict.fromkeys(["int_drift__drivers", "drift_drivers"], lambda monitor: monitor.settings.adversarial),
    **dict.fromkeys(["int_drift__splits", "drift_splits"], lambda monitor: monitor.settings.splits),
    **dict.fromkeys(["int_drift__forests", "drift_weights"], lambda monitor: monitor.get_column(Role.ID)),
    **dict.fromkeys(
        [
            "stg_drift__stored_verdicts",
            "int_drift__performance",
            "drift_performance",
            "drift_segment_performance",
            "drift_feature_impact",
        ],
        lambda monitor: monitor.list_columns(Role.PREDICTION, Role.TARGET),
    ),
}


@dataclass(frozen=True)
class Model:
    """A report has `column_types`, its contract, and `meta`, which says how its rows are replaced."""

    name: str
    table: Table
    parents: frozenset[str]
    column_types: Mapping[str, str] = field(default_factory=dict)
    meta: Mapping[str, object] = field(default_factory=dict)

    @property
    def is_report(self) -> bool:
        """Whether the table keeps history."""
        return bool(self.column_types)

    def render_columns(self, dialect: Dialect, values: Mapping[str, object], alias: str | None) -> str:
        """Return the contract's columns: from `values`, or else from the relation `alias`, or else NULL."""
        columns = []
        for name, type_name in self.column_types.items():
            value = values.get(name, f"{alias}.{name}" if alias else "null")
            columns.append(f"{dialect.render_cast(value, type_name)} as {name}")
        return ",\n".join(columns)


@dataclass(frozen=True)
class Project:
    """What a run needs to know about its surroundings."""

    models: Mapping[str, Model]
    directory: Path | None = None
    # Whether the database, the schema and the name of a table given by name are quoted.
    quoting: tuple[bool, bool, bool] = (True, True, True)
    # The lowercase columns that dbt's `meta` marks as personal, by the lowercase name of their table.
    personal_columns: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # Sides that the caller has opened, by their text in the settings.
    sources: Mapping[str, Source] = field(default_factory=dict)
    # Whether this is one comparison of two extracts: no more rows will arrive, and no later run will follow.
    is_comparison: bool = False
