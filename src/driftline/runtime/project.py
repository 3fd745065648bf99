"""The package's models as a host has resolved them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from driftline.engines.base import Table
from driftline.readers.source import Source

ROOT_MODEL = "stg_drift__relations"
LAST_MODEL = "drift_runs"
# These record failed, retired and skipped monitors, so they are built even if no monitor has work.
STATUS_MODELS = (
    "stg_drift__stored_incidents",
    "int_drift__incidents",
    "drift_incidents",
    "drift_latest_alerts",
    "stg_drift__stored_latest",
    "int_drift__health",
    "drift_latest",
    LAST_MODEL,
)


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

    def render_columns(self, values: Mapping[str, object], alias: str | None) -> str:
        """Return the contract's columns: from `values`, or else from the relation `alias`, or else NULL."""
        columns = []
        for name, type_name in self.column_types.items():
            value = values.get(name, f"{alias}.{name}" if alias else "null")
            columns.append(f"{self.table.dialect.render_cast(str(value), type_name)} as {name}")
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
    # Whether production is an extract, such as a file, and not a feed that should still be receiving rows.
    is_extract: bool = False
