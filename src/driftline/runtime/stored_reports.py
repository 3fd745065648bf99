"""Makes stored reports readable in the workspace."""

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from duckdb import DuckDBPyRelation

from driftline.engines.dialects import DUCKDB
from driftline.runtime.reports import ReportTables
from driftline.runtime.workspace import Workspace, name_work_table


class ReportReader:
    """Copies rows from a remote engine when they are first needed, and again after the report changes."""

    def __init__(self, reports: ReportTables, workspace: Workspace) -> None:
        self.reports, self.workspace = reports, workspace
        # The work table of each select, by report.
        self._copies: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._numbers, self._lock = count(), threading.Lock()

    def select_rows(
        self, name: str, condition: str = "true", columns: Sequence[str] = (), values: Mapping[str, str] = {}
    ) -> str:
        """Return a select, for the workspace, of the rows of a report that meet `condition`.

        With `columns`, it has only their distinct rows. `values` replaces some of them with expressions.
        Those and the condition run in the user's engine, so that a long history need not be copied.
        """
        model, engine = self.reports.models[name], self.reports.engine
        column_types = {column: model.column_types[column] for column in columns or model.column_types}
        if name not in self.reports.occupied_names or condition == "false":
            return DUCKDB.select_empty(column_types)
        items = ", ".join(f"{values[each]} as {each}" if each in values else each for each in column_types)
        select = f"select {'distinct ' if columns else ''}{items} from {model.table} where {condition}"
        if engine is self.workspace.engine:
            return select
        with self._lock:
            if select not in self._copies[name]:
                self.workspace.store_rows(copy := f"{name}_copy_{next(self._numbers)}", engine.fetch(select))
                self._copies[name][select] = copy
            return f"select * from {name_work_table(self._copies[name][select])}"

    def forget_copies(self, name: str) -> None:
        """Record that a report has changed."""
        with self._lock:
            self._copies[name].clear()


@dataclass(frozen=True)
class StoredReport:
    """A report, as a Python model receives it."""

    reader: ReportReader
    name: str

    def select_rows(self, condition: str = "true", columns: Sequence[str] = ()) -> str:
        """Return a select for the workspace. `condition` is in the dialect of the user's engine."""
        return self.reader.select_rows(self.name, condition, columns)

    def read_rows(self) -> DuckDBPyRelation:
        """Return all rows."""
        return self.reader.workspace.open_relation(self.select_rows())
