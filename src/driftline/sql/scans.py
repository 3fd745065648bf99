"""A scan, and the table that scans fill."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from driftline.engines.base import Engine
from driftline.engines.dialects import Dialect
from driftline.planning.plan import Feature, MonitorSources
from driftline.privacy.rule import Exposure


@dataclass(frozen=True)
class Scan:
    """A select that reads users' tables and no work table.

    It holds no id of its monitor, so monitors that need the same rows have equal scans, which run once.
    """

    select: str
    # The indexes of the columns that it summarises, with what may be shown of each.
    exposures: tuple[tuple[int, Exposure], ...] = ()

    @classmethod
    def for_features(cls, select: str, features: Iterable[Feature]) -> Scan:
        """Return a scan whose rows belong to `features`."""
        return cls(select, tuple((each.column.index, each.exposure) for each in features))


@dataclass(frozen=True)
class ScanTable[M: MonitorSources]:
    """The rows of each monitor's scans, after its `monitor_id`.

    If the first column is `column_index`, it becomes `feature_id`, and there is no `monitor_id`.
    """

    name: str
    column_types: Mapping[str, str]
    list_scans: Callable[[Engine, M], Iterable[Scan]]
    # Whether the rows depend on the reference alone, so that later runs can use them.
    is_cached: bool = False

    @property
    def stored_types(self) -> dict[str, str]:
        """The columns of the work table."""
        id_name = "feature_id" if "column_index" in self.column_types else "monitor_id"
        return {id_name: "bigint"} | {
            name: each for name, each in self.column_types.items() if name != "column_index"
        }

    def select_typed(self, dialect: Dialect, scan: Scan) -> str:
        """Return a scan's select with the table's column names and types."""
        columns = (f"{dialect.render_cast(name, each)} as {name}" for name, each in self.column_types.items())
        return f"select {', '.join(columns)} from ({scan.select}\n) as scan ({', '.join(self.column_types)})"
