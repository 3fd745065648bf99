"""Finds the columns of a monitor whose values reveal those of another."""

import re

from driftline.config.settings import MonitorSettings


def list_dependent_names(settings: MonitorSettings, column_name: str) -> list[str]:
    """Return the features whose `sql` names a column and, for the prediction or the target, the other one."""
    mention = re.compile(rf"(?<!\w){re.escape(column_name)}(?!\w)", re.IGNORECASE)
    names = [
        name for name, feature in settings.declared_features.items() if mention.search(feature.sql or "")
    ]
    outcomes = [name for name in (settings.prediction_column, settings.target_column) if name]
    if column_name.lower() in map(str.lower, outcomes):
        names += outcomes
    return [name for name in names if name.lower() != column_name.lower()]
