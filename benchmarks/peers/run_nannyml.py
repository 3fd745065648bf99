"""NannyML, window by window. Options: `ks` tests numbers as Driftline does; `classifier` adds its own."""

from collections.abc import Iterator

import nannyml
from job import TIME_COLUMN, Job, Verdict, run_job


def score_job(job: Job) -> Iterator[Verdict]:
    """Yield a verdict for each copy, window and feature."""
    reference = job.read_table(job.reference)
    chunks_by_period = {"timestamp_column_name": TIME_COLUMN, "chunk_period": job.frequency}
    calculator = nannyml.UnivariateDriftCalculator(
        column_names=job.features,
        treat_as_numerical=job.numeric,
        treat_as_categorical=job.categorical,
        continuous_methods=["kolmogorov_smirnov"] if "ks" in job.options else None,
        **chunks_by_period,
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
                feature_column_names=job.features, treat_as_categorical=job.categorical, **chunks_by_period
            ).fit(reference).calculate(production)


if __name__ == "__main__":
    run_job(score_job)
