"""Repeated calls of Evidently's drift preset on two data frames, with default settings."""

import pandas as pd
from evidently import Report
from evidently.presets import DataDriftPreset
from repeated_calls import time_calls


def run_drift_preset(reference: pd.DataFrame, production: pd.DataFrame) -> object:
    """Return the report of `DataDriftPreset`."""
    return Report([DataDriftPreset()]).run(current_data=production, reference_data=reference)


if __name__ == "__main__":
    time_calls(run_drift_preset)
