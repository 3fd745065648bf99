"""Run the models without dbt, for the benchmarks that measure verdicts rather than time."""

from dataclasses import dataclass

import duckdb
import pandas as pd
from dbt_runs import Monitor

from driftline.embedded.runner import run_models


@dataclass(frozen=True)
class Reports:
    """The report tables of one run."""

    connection: duckdb.DuckDBPyConnection

    def read_report(self, table: str) -> pd.DataFrame:
        """Return the rows of the report table named `table`."""
        rows: pd.DataFrame = self.connection.table(f"main_drift.{table}").df()
        return rows


def run_monitors(
    monitors: dict[str, Monitor], as_of: object, tables: dict[str, pd.DataFrame] | None = None
) -> Reports:
    """Run `monitors` on a new database that holds `tables`."""
    connection = duckdb.connect()
    for name, rows in (tables or {}).items():
        connection.from_df(rows).create(name)
    run_models(connection, {"drift_monitors": monitors, "drift_as_of": str(as_of)})
    return Reports(connection)
