"""`version_column` and `end`."""

import numpy as np
import pandas as pd
import pytest
from feeds import get_day

rng = np.random.default_rng(3)
MEANS = {"v1": 0, "v2": 5, "v3": 9, None: 0}
SETTINGS = {"time_column": "day", "window": "1 day", "start": "2024-03-01", "version_column": "version"}
# v2 starts as a canary on day 6, and v1 retires after day 12.
ROLLOUT = {day: {"v1": 400} for day in range(1, 6)} | {6: {"v1": 395, "v2": 5}, 7: {"v1": 390, "v2": 10}}
ROLLOUT |= {day: {"v1": 400 - 60 * (day - 7), "v2": 60 * (day - 7)} for day in range(8, 13)}
ROLLOUT |= {day: {"v2": 400} for day in range(13, 17)}


def draw_versions(row_counts):
    return pd.concat(
        pd.DataFrame({"version": version, "x": rng.normal(MEANS[version], size=count)})
        for version, count in row_counts.items()
    )


def draw_log(days):
    return pd.concat(draw_versions(row_counts).assign(day=get_day(day)) for day, row_counts in days.items())


REFERENCE = draw_versions({"v1": 2000, "v2": 3000})


def test_a_rollout_needs_no_change_of_settings_and_raises_no_alert(project):
    for last_day in (5, 9, 16):
        log = draw_log({day: row_counts for day, row_counts in ROLLOUT.items() if day <= last_day})
        monitors = project.load_monitors({"sales": (REFERENCE, log)}, **SETTINGS)
        project.run(monitors, as_of=str(get_day(last_day + 1)))
    summary = project.read_report("drift_summary").fillna({"model_version": ""})
    assert summary.groupby(["monitor", "model_version", "reference_rows"]).size().to_dict() == {
        ("sales", "", 5000): 16,
        ("sales/v1", "v1", 2000): 12,
        ("sales/v2", "v2", 3000): 11,
    }
    assert project.read_report("drift_alerts").empty
    assert set(project.read_report("drift_features")["feature"]) == {"x"}
    assert project.read_report("drift_latest")[["monitor", "alert"]].to_numpy().tolist() == [
        ["sales", False],
        ["sales/v2", False],
    ]


@pytest.fixture(scope="module")
def alerts(shared_project):
    last_days = {"unknown": {"v2": 300, "v3": 90, None: 10}, "thin": {"v2": 100}, "stopped": {"v2": 0}}
    pairs = {
        name: (REFERENCE, draw_log(ROLLOUT | {16: row_counts})) for name, row_counts in last_days.items()
    }
    log = draw_log(ROLLOUT)
    pairs["faulty"] = REFERENCE, log.assign(x=log["x"] + 2 * (log["version"] == "v2"))
    pairs["pooled"] = REFERENCE.query("version == 'v1'").drop(columns="version"), log
    shared_project.run(shared_project.load_monitors(pairs, **SETTINGS, adversarial=False), as_of="2024-03-17")
    return shared_project.read_report("drift_latest_alerts").fillna({"segment_value": ""})


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("unknown", [["unknown", "not_checked", "v3"], ["unknown", "not_checked", ""]]),
        ("thin", [["thin", "volume", ""]]),
        ("stopped", [["stopped", "no_data", ""]]),
        ("faulty", [["faulty/v2", "drift", ""]]),
        ("pooled", [["pooled/v2", "drift", ""]]),
    ],
)
def test_what_alerts_and_under_which_name(alerts, name, expected):
    own = alerts[alerts["monitor"].str.startswith(name) & (alerts["kind"] != "out_of_range")]
    assert own[["monitor", "kind", "segment_value"]].to_numpy().tolist() == expected


def select_versions(type_name, spellings):
    """Return 100 rows of each version, whose `x` tells it from the others."""
    return " union all ".join(
        f"select '{spelling}'::{type_name} as version, range + {1000 * index} as x, "
        "date '2024-03-01' as day from range(100)"
        for index, spelling in enumerate(spellings)
    )


def test_versions_match_across_column_types(project):
    sides = {
        "integer_double": (("integer", ["1", "10"]), ("double", ["1.0", "10.0"])),
        "double_integer": (("double", ["1", "10"]), ("integer", ["1", "10"])),
        "text_text": (("text", ["1", "1.1", "1.10"]), ("text", ["1.0", "1.1", "1.10"])),
        "text_float": (("text", ["1", "1.10"]), ("float", ["1.0", "1.1"])),
        "decimal_text": (("decimal(3, 2)", ["1", "1.5"]), ("text", ["1", "1.5"])),
    }
    pairs = {name: tuple(select_versions(*side) for side in pair) for name, pair in sides.items()}
    project.run(project.load_monitors(pairs, **SETTINGS, adversarial=False), as_of="2024-03-02")
    assert project.read_report("drift_alerts").empty
    summary = project.read_report("drift_summary").dropna(subset="model_version")
    assert set(summary["reference_rows"]) == set(summary["production_rows"]) == {100}
    assert set(summary["monitor"]) == {
        f"{name}/{spelling}" for name, (_, (_, spellings)) in sides.items() for spelling in spellings
    }


def test_a_version_keeps_its_stored_name_when_its_column_changes_type(project):
    for last_day, version in ((1, 1.0), (2, 1)):
        log = draw_log({day: {"v1": 100} for day in range(1, last_day + 1)}).assign(version=version)
        monitors = project.load_monitors({"m": (log.drop(columns="day"), log)}, **SETTINGS, adversarial=False)
        project.run(monitors, as_of=str(get_day(last_day + 1)))
    assert project.read_report("drift_summary")["monitor"].value_counts().to_dict() == {"m": 2, "m/1.0": 2}


def test_too_many_versions_are_refused(project):
    log = "select range as version, 1 as x, date '2024-03-01' as day from range(101)"
    error = project.run(project.load_monitors({"m": (REFERENCE, log)}, **SETTINGS), succeeds=False)
    assert "101 versions in version is past the limit of 100" in error


def test_a_retired_monitor_stops_and_needs_no_tables(project):
    log = draw_log({1: {"v2": 100}, 2: {"v2": 100}}).drop(columns="version")
    monitors = project.load_monitors(
        {"m": (REFERENCE, log)}, time_column="day", window="1 day", end="2024-03-03"
    )
    for change in ("select 1", "drop table m_p"):
        project.query(change)
        project.run(monitors)
        assert project.read_report("drift_summary")["window_end"].tolist() == [get_day(2), get_day(3)]
        assert project.read_report("drift_latest")[["status", "alert"]].to_numpy().tolist() == [
            ["retired", False]
        ]
        assert project.read_report("drift_latest_alerts").empty and len(project.read_report("drift_alerts"))
