"""The work tables of one run. They are in DuckDB's memory, so no value in them outlives the process."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.engines.duckdb import DuckDBEngine

CATALOG = "driftline_work"
ARROW_VIEW = "drift_rows"


def name_work_table(name: str) -> str:
    """Return the SQL name of a work table."""
    return f"{CATALOG}.main.{name}"


class Workspace:
    """A database that is attached to `engine`: the target if that is DuckDB, and otherwise a private one."""

    def __init__(self, engine: DuckDBEngine) -> None:
        self.engine = engine

    @classmethod
    @contextmanager
    def attach_database(cls, engine: DuckDBEngine) -> Iterator[Workspace]:
        """Return an empty workspace, and discard it on exit."""
        engine.execute(f"attach or replace ':memory:' as {CATALOG}")
        try:
            yield cls(engine)
        finally:
            engine.execute(f"detach {CATALOG}")

    def open_relation(self, select: str) -> DuckDBPyRelation:
        """Return a select as a relation on the calling thread's cursor."""
        return self.engine.get_cursor().sql(select)

    def read_table(self, name: str) -> DuckDBPyRelation:
        """Return a work table."""
        return self.open_relation(f"from {name_work_table(name)}")

    def create_table(self, name: str, column_types: Mapping[str, str]) -> None:
        """Create an empty table."""
        definitions = self.engine.dialect.render_column_definitions(column_types)
        self.engine.execute(f"create table {name_work_table(name)} ({definitions})")

    def store_rows(self, name: str, rows: str | pa.Table) -> int:
        """Create a table from a select or from Arrow rows, and return its row count."""
        with self.open_rows(rows) as select:
            return int(self.engine.fetch_values(f"create table {name_work_table(name)} as {select}")[0][0])

    @contextmanager
    def open_rows(self, rows: str | pa.Table) -> Iterator[str]:
        """Return a select as it is, and Arrow rows as a select for the calling thread."""
        if isinstance(rows, str):
            yield rows
            return
        cursor = self.engine.get_cursor()
        cursor.register(ARROW_VIEW, rows)
        try:
            yield f"select * from {ARROW_VIEW}"
        finally:
            cursor.unregister(ARROW_VIEW)
