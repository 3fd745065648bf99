"""Each rule's verdict on every feature-week of the alert benchmark, as rows of one shape."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from console import report_progress
from dbt_runs import build_weekly_monitor
from embedded_runs import Reports, run_monitors
from environments import VERSIONS, build_peer_command
from faults import UNMODIFIED, get_scored_features, inject_fault
from peers.job import TIME_COLUMN, Job, split_weeks
from series import Series, split_series

KEY = ["series", "copy", "window_start", "feature"]
PEER_RULES = {
    "evidently": f"Evidently {VERSIONS['evidently']} defaults (reference cut to 50,000 rows)",
    "nannyml": f"NannyML {VERSIONS['nannyml']} defaults, weekly chunks",
}
TEXTBOOK = "KS p < 0.05, TVD > 0.2 (Driftline's `drift_detected`)"
ALERT = "Driftline's `alert`"
RULES = [TEXTBOOK, *PEER_RULES.values(), ALERT]


@dataclass(frozen=True)
class Case:
    """A series, written out as a reference and a copy of production for each fault."""

    series: Series
    job: Job
    week_starts: list[pd.Timestamp]

    @property
    def feature_weeks(self) -> pd.DataFrame:
        """The keys of every feature-week that is scored."""
        keys = [
            (self.series.name, copy, week_start, feature)
            for copy, (_, features) in self.job.copies.items()
            for week_start in self.week_starts
            for feature in features
        ]
        return pd.DataFrame(keys, columns=KEY)


def prepare_case(series: Series, data_directory: Path, work_directory: Path) -> Case:
    """Write the reference and the copies of production, unless they exist, and return the case."""
    directory = work_directory / "series" / series.name
    scored = get_scored_features(series)
    paths = {name: directory / f"{name}.parquet" for name in ["reference", *scored]}
    if not all(path.exists() for path in paths.values()):
        directory.mkdir(parents=True, exist_ok=True)
        reference, production = split_series(series, data_directory, work_directory)
        reference.to_parquet(paths["reference"], index=False)
        for copy in scored:
            inject_fault(copy, series, reference, production).to_parquet(paths[copy], index=False)
    copies = {copy: (str(paths[copy]), features) for copy, features in scored.items()}
    job = Job(str(paths["reference"]), series.numeric, series.categorical, copies, options=["sample"])
    return Case(
        series,
        job,
        [
            week_start
            for week_start, _ in split_weeks(pd.read_parquet(paths[UNMODIFIED], columns=[TIME_COLUMN]))
        ],
    )


def align_verdicts(verdicts: pd.DataFrame, cases: list[Case], rule: str) -> pd.DataFrame:
    """Return one row per scored feature-week. A missing verdict counts as not flagged."""
    expected = pd.concat(case.feature_weeks for case in cases)
    rows = expected.merge(verdicts[[*KEY, "flagged"]], on=KEY, how="left", validate="one_to_one")
    if missing_count := rows["flagged"].isna().sum():
        report_progress(f"{rule}: no verdict on {missing_count} of {len(rows)} feature-weeks")
    return rows.assign(rule=rule, flagged=rows["flagged"].astype("boolean").fillna(False).astype(bool))


def load_peer_verdicts(
    peer: str, cases: list[Case], work_directory: Path, can_run: bool
) -> pd.DataFrame | None:
    """Return a peer's verdicts, cached after its first run, or None if it must run and `can_run` is false."""
    verdicts = []
    for case in cases:
        path = work_directory / "alerts" / peer / f"{case.series.name}.parquet"
        if not path.exists():
            if not can_run:
                return None
            report_progress(f"Running {peer} on {case.series.name}")
            build_peer_command(peer, case.job, path, work_directory).run()
        verdicts.append(pd.read_parquet(path).assign(series=case.series.name))
    return align_verdicts(pd.concat(verdicts), cases, PEER_RULES[peer])


def run_driftline(case: Case) -> Reports:
    """Run a monitor for every copy, on all of the series' features."""
    features = {name: "numeric" if name in case.job.numeric else "categorical" for name in case.job.features}
    monitors = {
        # Faults are scored per feature, which does not involve the classifier.
        copy: build_weekly_monitor(case.job.reference, path, case.series.start)
        | {"features": features, "adversarial": copy == UNMODIFIED}
        for copy, (path, _) in case.job.copies.items()
    }
    return run_monitors(monitors, case.week_starts[-1] + pd.Timedelta(weeks=1))


def read_driftline_report(runs: dict[str, Reports], table: str) -> pd.DataFrame:
    """Return a report table by series and copy."""
    return pd.concat(
        reports.read_report(table).rename(columns={"monitor": "copy"}).assign(series=name)
        for name, reports in runs.items()
    )


def read_driftline_verdicts(runs: dict[str, Reports], cases: list[Case]) -> pd.DataFrame:
    """Return the verdicts of Driftline's `drift_detected` and `alert` columns."""
    features = read_driftline_report(runs, "drift_features")
    return pd.concat(
        align_verdicts(features.assign(flagged=features[column]), cases, rule)
        for rule, column in [(TEXTBOOK, "drift_detected"), (ALERT, "alert")]
    )
