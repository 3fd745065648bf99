"""Run this clone of Driftline as a dbt project of its own, and read its reports."""

import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
from peers.job import TIME_COLUMN
from processes import Command

REPOSITORY = Path(__file__).resolve().parent.parent
Monitor = dict[str, Any]


def build_weekly_monitor(reference: Path | str, production: Path | str, start: str) -> Monitor:
    """Return the settings of a monitor with consecutive 7-day windows from `start`."""
    return {
        "reference": str(reference),
        "production": str(production),
        "time_column": TIME_COLUMN,
        "window": "7 days",
        "every": "7 days",
        "start": start,
    }


@dataclass(frozen=True)
class DbtProject:
    """A dbt project and its variables. The database, compiled files and logs go in `directory`."""

    directory: Path
    monitors: dict[str, Monitor]
    as_of: str | None = None
    project: Path = REPOSITORY
    profiles: Path = REPOSITORY / "profiles"
    program: tuple[str | Path, ...] = (Path(sys.executable).with_name("dbt"),)

    @property
    def database(self) -> Path:
        """The path of the DuckDB file."""
        return self.directory / "benchmark.duckdb"

    def build_command(self, subcommand: str) -> Command:
        """Return the command for `dbt <subcommand>`."""
        variables = {"drift_monitors": self.monitors, "drift_as_of": self.as_of}
        options: dict[str, str | Path] = {
            "--project-dir": self.project,
            "--profiles-dir": self.profiles,
            "--target-path": self.directory / "target",
            "--log-path": self.directory / "logs",
            "--vars": json.dumps({name: value for name, value in variables.items() if value}),
        }
        arguments: list[str | Path] = [
            *self.program,
            subcommand,
            *(item for pair in options.items() for item in pair),
        ]
        return Command(
            arguments, self.directory / f"{subcommand}.log", {"DRIFTLINE_DATABASE": str(self.database)}
        )

    def reset(self) -> None:
        """Delete the database and dbt's parse cache."""
        if self.directory.exists():
            shutil.rmtree(self.directory)

    def read_report(self, table: str) -> pd.DataFrame:
        """Return the rows of the report table named `table`."""
        with duckdb.connect(self.database, read_only=True) as connection:
            rows: pd.DataFrame = connection.sql(f"select * from main_drift.{table}").df()
        return rows
