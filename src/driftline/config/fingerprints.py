"""The ids that the report tables store. Their serialisation is part of the storage format."""

import hashlib
import json
from typing import Any

from driftline.config.settings import MonitorSettings
from driftline.config.validation import Options

# These keys change no score and no alert, so they do not separate a run from the stored windows.
UNSCORED_KEYS = {"end", "lookback", "show_values"}
# Keys that format 1 lacks count only when they are set, so that its ids stay valid.
LATER_KEYS = {
    "decision_threshold",
    "ignore_periods",
    "label_delay",
    "metric_limits",
    "min_effect",
    "positive_class",
    "probability_columns",
    "sql",
    "task",
    "until",
    "version_column",
}
# Format 1 stored this in place of an unset min_effect.
UNSET_MIN_EFFECT = 0.1
# A feature's id is its monitor's id times this, plus the index of its column.
FEATURE_IDS_PER_MONITOR = 10_000


def hash_text(text: str, length: int = 12) -> str:
    """Return the first `length` hexadecimal digits of the MD5 of `text`."""
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:length]


def compute_monitor_id(name: str) -> int:
    """Return a 44-bit id, so that feature ids fit a bigint."""
    return int(hash_text(name, 11), 16)


def compute_production_id(settings: MonitorSettings) -> str:
    """Return the fingerprint of the settings that select and date production rows."""
    keys = [settings.production, settings.production_where, settings.time_column, settings.timezone]
    return hash_text(json.dumps(keys))


def _list_scored_values(options: Options) -> dict[str, Any]:
    return {
        key: value
        for key, value in options
        if key not in UNSCORED_KEYS and (value not in (None, {}, []) or key not in LATER_KEYS)
    }


def compute_settings_id(settings: MonitorSettings) -> str:
    """Return the fingerprint of the settings that affect results."""
    values = {"min_effect": UNSET_MIN_EFFECT} | _list_scored_values(settings)
    values["reference"] = (
        settings.reference if isinstance(settings.reference, str) else dict(settings.reference)
    )
    values["features"] = settings.features and [
        _list_scored_values(feature) | {"name": name, "reference_column": feature.reference_column or name}
        for name, feature in settings.features.items()
    ]
    values["splits"] = [
        {"name": name, "type": split.split_type, "rule": split.rule, "fraction": split.fraction}
        for name, split in settings.splits.items()
    ]
    values["accepted"] = {
        entry.feature or "": entry.reason if entry.kinds == ["drift"] else _list_scored_values(entry)
        # A snooze must not cut the monitor off from its history.
        for entry in settings.accepted
        if not entry.until
    }
    return hash_text(json.dumps(values, sort_keys=True, default=dict))
