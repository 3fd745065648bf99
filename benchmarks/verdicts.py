"""Runs each tool on one series of the alert benchmark, and returns its results in one shape."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb
import pandas as pd
from dbt_runs import Monitor
from environments import build_peer_command
from faults import LARGE_FAULTS, MODERATE_FAULTS, SMALL_FAULTS, Fault
from peers.job import TIME_COLUMN, Job
from series import DURATIONS, STATIONARY, Series, permute_windows

from driftline.embedded.runner import run_models

UNTOUCHED, PERMUTED = "untouched", "permuted"
BASELINES = ("timed", "untimed", "rolling")
# A fault is caught if its feature alerts in one of this many first windows. Later windows are not computed.
CATCH_WINDOW_COUNT = 2


@dataclass(frozen=True)
class Case:
    """A series with its rows."""

    series: Series
    rows: pd.DataFrame

    @cached_property
    def logs(self) -> dict[str, pd.DataFrame]:
        """All rows without a fault: in their real order, and with their windows permuted."""
        return {UNTOUCHED: self.rows, PERMUTED: permute_windows(self.rows, self.series.frequency)}

    @cached_property
    def window_bounds(self) -> pd.DatetimeIndex:
        """The start of each of production's windows, and the end of the last."""
        last = self.rows[TIME_COLUMN].max().to_period(self.series.frequency)
        return pd.period_range(self.series.start, last + 1, freq=self.series.frequency).start_time

    @property
    def fault_bounds(self) -> tuple[pd.Timestamp, pd.Timestamp]:
        """The start of production's middle window, and the end of the windows in which a catch counts."""
        middle = (len(self.window_bounds) - 1) // 2
        return self.window_bounds[middle], self.window_bounds[middle + CATCH_WINDOW_COUNT]

    @property
    def faults(self) -> dict[str, Fault]:
        """The faults that apply to some feature."""
        faults = SMALL_FAULTS if self.series.group == STATIONARY else MODERATE_FAULTS | LARGE_FAULTS
        return {name: fault for name, fault in faults.items() if fault.list_features(self.series)}

    def split_log(self, copy: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the reference and production."""
        is_reference = self.logs[copy][TIME_COLUMN] < self.series.start
        return self.logs[copy][is_reference], self.logs[copy][~is_reference]

    def plant_fault(self, fault: Fault) -> pd.DataFrame:
        """Return the rows within `fault_bounds`, with the fault."""
        rows = self.rows[self.rows[TIME_COLUMN].between(*self.fault_bounds, "left")]
        return fault.modify_rows(self.series, self.split_log(UNTOUCHED)[0], rows)


@dataclass(frozen=True)
class Outcome:
    """One tool's results with one baseline. `flags` has a row per copy, window_start and flagged feature."""

    flags: pd.DataFrame
    # In the untouched copy. A peer has no severity.
    incident_count: int
    critical_count: int | None = None


def build_monitors(case: Case, table: str, **settings: object) -> dict[str, Monitor]:
    """Return a monitor of `table` for each kind of baseline. Only the rolling one sees its earlier rows."""
    series, (window, previous) = case.series, DURATIONS[case.series.frequency]
    features = dict.fromkeys(series.numeric, "numeric") | dict.fromkeys(series.categorical, "categorical")
    shared = {"time_column": TIME_COLUMN, "window": window, "every": window, "start": series.start}
    sides = {
        "timed": {"reference": f"{table}_timed", "production": f"{table}_production"},
        "untimed": {"reference": f"{table}_untimed", "production": f"{table}_production"},
        "rolling": {"reference": {"previous": previous}, "production": table},
    }
    return {name: shared | {"features": features} | sides[name] | settings for name in BASELINES}


def load_log(connection: duckdb.DuckDBPyConnection, case: Case, rows: pd.DataFrame) -> None:
    """Create the table `log`, and the views of it that `build_monitors` names."""
    connection.from_df(rows).create("log")
    is_reference = f"{TIME_COLUMN} < '{case.series.start}'"
    connection.execute(
        f"""create view log_timed as from log where {is_reference};
        create view log_untimed as select * exclude ({TIME_COLUMN}) from log_timed;
        create view log_production as from log where not {is_reference}"""
    )


def run_until(
    connection: duckdb.DuckDBPyConnection, monitors: dict[str, Monitor], end: pd.Timestamp
) -> pd.DataFrame:
    """Run the monitors as of `end`, and return all stored alerts that need a look."""
    run_models(connection, {"drift_monitors": monitors, "drift_as_of": str(end)}, warn=lambda _: None)
    alerts: pd.DataFrame = connection.sql("from main_drift.drift_alerts where severity <> 'info'").df()
    return alerts


def run_driftline(case: Case) -> dict[str, Outcome]:
    """Return the outcome for each kind of baseline. Incidents are the rows of drift_incidents."""
    alerts = []
    for copy in (PERMUTED, UNTOUCHED):
        with duckdb.connect() as connection:
            load_log(connection, case, case.logs[copy])
            monitors = build_monitors(case, "log")
            alerts.append(run_until(connection, monitors, case.window_bounds[-1]).assign(copy=copy))
            incidents = connection.table("main_drift.drift_incidents").df()
    (start, end), monitors = case.fault_bounds, build_monitors(case, "log", adversarial=False)
    with duckdb.connect() as connection:
        load_log(connection, case, case.rows[case.rows[TIME_COLUMN] < end])
        # Each fault replaces the rows of the newest windows, which the next run then computes again.
        for name, fault in case.faults.items():
            connection.execute(f"delete from log where {TIME_COLUMN} >= '{start}'")
            connection.from_df(case.plant_fault(fault)).insert_into("log")
            stored = run_until(connection, monitors, end)
            alerts.append(stored[stored["window_start"] >= start].assign(copy=name))
    flags = pd.concat(alerts)
    is_critical = incidents["peak_severity"] == "critical"
    return {
        name: Outcome(
            flags[flags["monitor"] == name],
            int((incidents["monitor"] == name).sum()),
            int((incidents["monitor"][is_critical] == name).sum()),
        )
        for name in BASELINES
    }


def run_peer(peer: str, case: Case, work_directory: Path) -> Outcome:
    """Return a peer's outcome against the reference with times. Its verdicts are cached."""
    features, verdicts = case.series.numeric + case.series.categorical, []
    for copy in (UNTOUCHED, PERMUTED):
        directory = work_directory / "alerts" / case.series.name / copy
        if not (output := directory / f"{peer}.parquet").exists():
            directory.mkdir(parents=True, exist_ok=True)
            reference, production = case.split_log(copy)
            tables = {copy: production}
            if copy == UNTOUCHED:
                tables |= {name: case.plant_fault(fault) for name, fault in case.faults.items()}
            reference.to_parquet(directory / "reference.parquet")
            copies = {
                name: (str(directory / f"{index}.parquet"), features) for index, name in enumerate(tables)
            }
            for name, rows in tables.items():
                rows.to_parquet(copies[name][0])
            types = case.series.numeric, case.series.categorical
            job = Job(str(directory / "reference.parquet"), *types, copies, ["sample"], case.series.frequency)
            build_peer_command(peer, job, output, work_directory).run()
        verdicts.append(pd.read_parquet(output))
    rows = pd.concat(verdicts).astype({"flagged": bool})
    rows["window_start"] = rows["window_start"].dt.to_period(case.series.frequency).dt.start_time
    return Outcome(rows[rows["flagged"]], count_onsets(rows[rows["copy"] == UNTOUCHED]))


def count_onsets(verdicts: pd.DataFrame) -> int:
    """Return the number of windows in which some feature starts to be flagged."""
    is_flagged = verdicts.pivot_table("flagged", "window_start", "feature", aggfunc="any").astype(bool)
    return int((is_flagged & ~is_flagged.shift(fill_value=False)).any(axis="columns").sum())
