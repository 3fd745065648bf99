"""Finds the columns of a monitor whose values reveal those of another."""

import re

from driftline.config.settings import MonitorSettings


def mentions_column(sql: str, column_name: str) -> bool:
    """Return whether `sql` has `column_name` as a whole word, in any letter case."""
    return re.search(rf"(?<!\w){re.escape(column_name)}(?!\w)", sql, re.IGNORECASE) is not None


def list_dependent_names(settings: MonitorSettings, column_name: str) -> list[str]:
    """Return the features whose `sql` names a column and, for the prediction or the target, the other one."""
    features = settings.declared_features
    names = [name for name, feature in features.items() if mentions_column(feature.sql or "", column_name)]
    outcomes = [name for name in (settings.prediction_column, settings.target_column) if name]
    if column_name.lower() in map(str.lower, outcomes):
        names += outcomes
    return [name for name in names if name.lower() != column_name.lower()]
