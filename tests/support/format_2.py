"""The monitors of formats/2.duckdb.xz. Release 0.2.0 ran them and `notify` after days 9, 12 and 17."""

DAILY = {"time_column": "day", "window": "1 day", "adversarial": False}
SNOOZE = {"feature": "x", "kinds": ["missing_values"], "until": "2024-03-25", "reason": "A fix is due."}
SETTINGS = {
    # `y` is only in the reference.
    "training_only": {},
    # `x` is 1,000 times too large from day 11 to day 18.
    "open": {"adversarial": True},
    # `x` is missing from day 11 on.
    "snoozed": {"accepted": [SNOOZE]},
    # `x` is missing in half of the rows from day 9 on, which became the baseline.
    "rolling": {"reference": {"previous": "7 days"}},
    # v1 had a fault from day 9, until v2 replaced it on day 14 with 20 rows a day.
    "retired_version": {"version_column": "version"},
    # Both versions have had a fault since day 11.
    "two_versions": {"version_column": "version"},
    # The labels are wrong from day 11 on.
    "model": {"prediction_column": "prediction", "target_column": "label", "segments": ["shop"]},
}
MONITORS = {
    name: DAILY | {"reference": f"{name}_r", "production": f"{name}_p"} | settings
    for name, settings in SETTINGS.items()
}
