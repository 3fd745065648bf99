"""The examples of rolling baselines, versions and texts, each run twice as a schedule would."""

import json
import shutil

import duckdb
import pandas as pd
import pytest

from driftline.demo.dbt_process import install_package, run_dbt
from driftline.package_files import PACKAGE_DIRECTORY

# {example: (the time of an earlier run, {(monitor, feature): (the first alerting window, the last)})}
# The classifier's alert has no feature.
EXAMPLES = {
    "rolling": (
        "2013-10-30",
        {
            ("timetable", "carrier"): ("2013-10-01", "2013-10-03"),
            ("timetable", "distance"): ("2013-10-14", "2013-12-08"),
        },
    ),
    "versions": (
        "2013-09-23",
        {("delay/v2", feature): ("2013-11-04", "2013-11-11") for feature in ("distance", None)},
    ),
    "text": (
        "2024-02-26",
        {
            ("documents", "body"): ("2024-02-26", "2024-03-04"),
            ("documents", "body_embedding"): ("2024-02-26", "2024-03-04"),
            ("documents", "body_embedding.is_zero"): ("2024-03-04", "2024-03-04"),
        },
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_the_planted_faults_alert_and_nothing_else(tmp_path, name):
    generated = shutil.ignore_patterns("dbt_packages", "target", "*.duckdb", "package-lock.yml")
    project = shutil.copytree(PACKAGE_DIRECTORY / "examples", tmp_path / "examples", ignore=generated) / name
    earlier, spans = EXAMPLES[name]
    install_package(project)
    run_dbt(project, "build", "--vars", json.dumps({"drift_as_of": earlier}))
    run_dbt(project, "build")
    with duckdb.connect(project / f"{name}_example.duckdb", read_only=True) as connection:
        alerts = connection.sql(
            "select distinct monitor, feature, window_start from main_drift.drift_alerts"
        ).fetchall()
        severities = connection.sql("select peak_severity from main_drift.drift_incidents").df()[
            "peak_severity"
        ]
    if name == "rolling":
        # Its README lists the warnings on the real data.
        assert sorted(severities) == ["critical"] * 2 + ["warning"] * 7
        alerts = [alert for alert in alerts if alert[1] in ("carrier", "distance")]
    step = "1D" if name == "rolling" else "7D"
    assert set(alerts) == {
        (*key, start) for key, span in spans.items() for start in pd.date_range(*span, freq=step)
    }
