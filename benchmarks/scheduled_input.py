"""A weekly monitor on a table of shapes.py, in a DuckDB file."""

import shutil
from pathlib import Path

import duckdb
from dbt_runs import DbtProject, build_weekly_monitor
from peers.job import TIME_COLUMN
from processes import Measurement
from shapes import END, START, BenchmarkInput


class ScheduledInput:
    """Creating one writes the input to `source`, with the views `reference` and `production`."""

    def __init__(self, benchmark_input: BenchmarkInput, directory: Path) -> None:
        self.source = directory / "input.duckdb"
        directory.mkdir(parents=True, exist_ok=True)
        self.source.unlink(missing_ok=True)
        with duckdb.connect(self.source) as connection:
            connection.execute(benchmark_input.sql)
            connection.execute(f"create view reference as from whole where {TIME_COLUMN} < '{START}'")
            connection.execute(f"create view production as from whole where {TIME_COLUMN} >= '{START}'")
        self.monitor = build_weekly_monitor("reference", "production", START) | benchmark_input.settings
        # A rolling baseline reads one log, and so has a year of windows.
        if self.is_rolling:
            self.monitor |= {"production": "whole", "start": "2013-01-07"}
        self.dbt = DbtProject(directory / "dbt", {"m": self.monitor}, END)

    @property
    def is_rolling(self) -> bool:
        """Whether the monitor has no reference table."""
        return isinstance(self.monitor["reference"], dict)

    def measure_backfill(self, timeout: float) -> Measurement:
        """Measure the first `dbt run`."""
        self.dbt.reset()
        self.dbt.build_command("parse").run()
        shutil.copyfile(self.source, self.dbt.database)
        return self.dbt.build_command("run").measure(timeout)

    def measure_edit(self, timeout: float) -> Measurement:
        """Measure a `dbt run` after the time of one row in the first week of July has been edited."""
        with duckdb.connect(self.dbt.database) as connection:
            [(table,)] = connection.sql(
                "select table_name from duckdb_tables() where table_name in ('whole', 'facts')"
            ).fetchall()
            connection.execute(
                f"""update {table} set {TIME_COLUMN} = {TIME_COLUMN} + interval 1 second
                where rowid = (
                    select min(rowid) from {table} where {TIME_COLUMN}::date = date '{START}' + 1)"""
            )
        measurement = self.dbt.build_command("run").measure(timeout)
        runs = self.dbt.read_report("drift_runs")
        if runs[runs["computed_at"] == runs["computed_at"].max()]["window_count"].sum() < 2:
            raise SystemExit("Invalid measurement: the edited window was not computed again.")
        return measurement
