"""NannyML on weekly chunks. Options: `ks` tests numbers as Driftline does; `classifier` adds its own."""

from collections.abc import Iterator

import nannyml
from job import TIME_COLUMN, Job, Verdict, run_job

WEEKLY = {"timestamp_column_name": TIME_COLUMN, "chunk_period": "W"}


def score_job(job: Job) -> Iterator[Verdict]:
    """Yield a verdict for each copy, week and feature."""
    reference = job.read_table(job.reference)
    calculator = nannyml.UnivariateDriftCalculator(
        column_names=job.features,
        treat_as_numerical=job.numeric,
        treat_as_categorical=job.categorical,
        continuous_methods=["kolmogorov_smirnov"] if "ks" in job.options else None,
        **WEEKLY,
    ).fit(reference)
    for copy, (path, features) in job.copies.items():
        production = job.read_table(path)
        chunks = calculator.calculate(production).filter(period="analysis").to_df()
        for feature in features:
            method = chunks[feature].droplevel(0, axis="columns")
            starts = chunks["chunk", "chunk", "start_date"]
            for start, flagged, value in zip(starts, method["alert"], method["value"], strict=True):
                yield Verdict(copy, start, feature, flagged, value)
        if "classifier" in job.options:
            nannyml.DomainClassifierCalculator(
                feature_column_names=job.features, treat_as_categorical=job.categorical, **WEEKLY
            ).fit(reference).calculate(production)


if __name__ == "__main__":
    run_job(score_job)
