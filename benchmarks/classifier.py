"""Bias, interval coverage and power of the domain classifier, in a seeded simulation."""

import argparse
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from classifier_scenarios import SHIFT_SCENARIOS, Scenario, get_null_scenarios
from console import print_table, report_progress

from driftline.statistics.classifier import DomainClassifier
from driftline.statistics.density_ratio import fit_calibration

# Runs by rows a side, chosen to keep the standard error of a mean AUC under 0.007.
NULL_RUN_COUNTS = {60: 600, 300: 300, 1000: 200, 5000: 100}
SHIFT_RUN_COUNTS = {60: 100, 300: 50, 1000: 20, 5000: 10}
# Differs from the seeds on which the method was tuned, which were 0, 1 and 2.
DEFAULT_SEED = 100


def evaluate_classifier(classifier: DomainClassifier) -> dict[str, float]:
    """Return one run's statistics. Those of the columns are means over the columns."""
    low, high = classifier.estimate_auc().compute_interval()
    return {
        "auc": classifier.auc,
        "is_covered": low <= 0.5 <= high,
        "is_detected": low > 0.5,
        "importance": classifier.compute_importances().mean(),
        "feature_auc": classifier.compute_feature_aucs().mean(),
        "has_unit_weights": fit_calibration(classifier) == (0, 0),
    }


def simulate_scenarios(scenarios: dict[str, Scenario], run_counts: dict[int, int], seed: int) -> pd.DataFrame:
    """Return the mean of each statistic, indexed by scenario name and rows a side."""
    means = {}
    for name, scenario in scenarios.items():
        for row_count, run_count in run_counts.items():
            random = np.random.default_rng([seed, row_count, zlib.crc32(name.encode())])
            datasets = (scenario(random, row_count).to_dataset() for _ in range(run_count))
            runs = [evaluate_classifier(DomainClassifier(data)) for data in datasets if data.is_trainable]
            report_progress(f"{name}, {row_count:,} rows a side: {len(runs)} of {run_count} runs trainable")
            means[name, row_count] = pd.DataFrame(runs).mean()
    return pd.DataFrame(means).T


def print_by_size(title: str, means: pd.DataFrame, format_cell: Callable[..., str]) -> None:
    """Print a row per scenario and a column per size. `format_cell` takes the statistics as keywords."""
    cells = means.apply(lambda statistics: format_cell(**statistics), axis="columns").unstack(sort=False)
    print_table(title, cells.rename(columns="{:,} rows".format).reset_index(names="Data"))


def main() -> None:
    """Run the simulation and print its tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data_directory", nargs="?", type=Path, help="holds adult_train.parquet and adult_test.parquet"
    )
    parser.add_argument("--seed", type=int, default=DEFAULT_SEED, help=f"default: {DEFAULT_SEED}")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the run counts (default: 1)")
    arguments = parser.parse_args()
    null, shifted = (
        simulate_scenarios(
            scenarios,
            {row_count: max(1, round(count * arguments.scale)) for row_count, count in run_counts.items()},
            arguments.seed,
        )
        for scenarios, run_counts in (
            (get_null_scenarios(arguments.data_directory), NULL_RUN_COUNTS),
            (SHIFT_SCENARIOS, SHIFT_RUN_COUNTS),
        )
    )
    print_by_size("No shift: mean AUC, and coverage of 0.5", null, "{auc:.3f}, {is_covered:.0%}".format)
    print_by_size(
        "No shift: mean importance, mean single-feature AUC, and runs with every weight 1",
        null,
        "{importance:+.3f}, {feature_auc:.3f}, {has_unit_weights:.0%}".format,
    )
    print_by_size("Real shifts: mean AUC, and power", shifted, "{auc:.3f}, {is_detected:.0%}".format)


if __name__ == "__main__":
    main()
