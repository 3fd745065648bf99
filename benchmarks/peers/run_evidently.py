"""Evidently, one report a week.

Options: `ks` tests numbers as Driftline does; `sample` cuts the reference; `preset` runs the whole
DataDriftPreset, as its quick start does, in place of just the ValueDrift metrics that give the same verdicts.
"""

from collections.abc import Iterator

import pandas as pd
from evidently import DataDefinition, Dataset, Report
from evidently.metrics import ValueDrift
from evidently.presets import DataDriftPreset
from job import Job, Verdict, run_job, split_windows

SAMPLE_ROWS = 50_000


def build_dataset(rows: pd.DataFrame, job: Job) -> Dataset:
    """Return `rows` as an Evidently dataset with the job's column types."""
    definition = DataDefinition(numerical_columns=job.numeric, categorical_columns=job.categorical)
    return Dataset.from_pandas(rows, data_definition=definition)


def build_report(features: list[str], job: Job) -> Report:
    """Return the drift report that the job's options select."""
    method = "ks" if "ks" in job.options else None
    if "preset" in job.options:
        metrics = [DataDriftPreset(columns=features, num_method=method)]
    else:
        metrics = [
            ValueDrift(column=name, method=method if name in job.numeric else None) for name in features
        ]
    return Report(metrics, include_tests=True)


def score_job(job: Job) -> Iterator[Verdict]:
    """Yield a verdict for each copy, week and feature."""
    rows = job.read_table(job.reference, include_time=False)
    if "sample" in job.options and len(rows) > SAMPLE_ROWS:
        rows = rows.sample(SAMPLE_ROWS, random_state=0)
    reference = build_dataset(rows, job)
    for copy, (path, features) in job.copies.items():
        for start, week in split_windows(job.read_table(path), job.frequency):
            result = build_report(features, job).run(build_dataset(week[job.features], job), reference).dict()
            values = {metric["id"]: metric["value"] for metric in result["metrics"]}
            for test in result["tests"]:
                if test["id"] == "drift":
                    metric = test["metric_config"]
                    flagged = test["status"] == "FAIL"
                    yield Verdict(
                        copy, start, metric["params"]["column"], flagged, values[metric["metric_id"]]
                    )


if __name__ == "__main__":
    run_job(score_job)
