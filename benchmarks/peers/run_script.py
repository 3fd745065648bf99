"""The textbook rules as a plain pandas and scipy script: a baseline for speed, and the check on results."""

from collections.abc import Iterator

import pandas as pd
from job import Job, Verdict, run_job, split_windows
from scipy.stats import ks_2samp

KS_ALPHA = 0.05
TVD_THRESHOLD = 0.2


def compute_proportions(values: pd.Series) -> pd.Series:
    """Return each category's share of `values`, including missing."""
    return values.value_counts(normalize=True, dropna=False)


def score_job(job: Job) -> Iterator[Verdict]:
    """Yield a verdict for each copy, week and feature."""
    reference = job.read_table(job.reference, include_time=False)
    reference_proportions = {feature: compute_proportions(reference[feature]) for feature in job.categorical}
    for copy, (path, features) in job.copies.items():
        for start, week in split_windows(job.read_table(path), job.frequency):
            for feature in features:
                if feature in job.numeric:
                    ks = ks_2samp(reference[feature].dropna(), week[feature].dropna())
                    yield Verdict(copy, start, feature, ks.pvalue < KS_ALPHA, ks.statistic, ks.pvalue)
                else:
                    tvd = (
                        reference_proportions[feature]
                        .sub(compute_proportions(week[feature]), fill_value=0)
                        .abs()
                        .sum()
                        / 2
                    )
                    yield Verdict(copy, start, feature, tvd > TVD_THRESHOLD, tvd)


if __name__ == "__main__":
    run_job(score_job)
