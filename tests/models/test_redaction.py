"""`drift_redact` masks a column in every table, keeps the scores, and lasts."""

import re

import numpy as np
import pytest
from daily_logs import TIMED, make_log, read_rows, run_after
from notification_servers import start_webhook_server
from personal_data import MARKED_COLUMNS, draw_people, find_marked_tables, make_marked_monitor
from project import FileProject

from driftline.cli.main import main
from driftline.reporting.tables import REPORT_TABLES
from driftline.runtime.redaction import UNIT_COLUMNS

REFERENCE, PRODUCTION = draw_people(1), draw_people(2, has_emails_in_coupons=True)


def test_drift_redact_masks_the_history_and_keeps_the_scores(project):
    columns = ["card_number", "customer_name"]
    production = PRODUCTION[[*columns, "age"]].assign(
        age=np.where(PRODUCTION["customer_name"] == "Zqx 3", 200, PRODUCTION["age"])
    )
    settings = {"features": [*columns, "age"], "segments": ["customer_name"], "adversarial": False}
    monitors = project.load_monitors(
        {"m": (REFERENCE, production, settings), "other": (REFERENCE[["age"]], production)}
    )
    project.run(monitors)
    before = project.read_history()
    assert {"main_drift.drift_alerts", "main_drift.drift_segments", "main_drift.drift_features"} < set(
        find_marked_tables(project)
    )
    assert "main_drift.drift_incidents" in find_marked_tables(project)

    del monitors["m"]
    assert "Did you mean 'card_number'" in project.run(monitors, succeeds=False, drift_redact={"m": ["card"]})
    project.run(monitors, drift_redact={"m": columns})
    assert find_marked_tables(project) == []
    for name, rows in project.read_history().items():
        numbers = rows.select_dtypes("number").columns.difference(["bin_lower", "bin_upper", *UNIT_COLUMNS])
        assert len(rows) == len(before[name]) and rows[numbers].sum().tolist() == pytest.approx(
            before[name][numbers].sum().tolist()
        )


def test_drift_redact_masks_the_values_in_every_kind_of_message(project):
    rng = np.random.default_rng(5)
    numbers, labels = rng.normal(777_500, 50, 2000), rng.choice(["zqx a", "zqx b", "zqx c"], 2000)
    is_affected = np.arange(2000) % 4 == 0
    changes = {
        "shifted": (numbers, numbers + 30),
        "repeated": (numbers, np.where(is_affected, 777_510, numbers)),
        "outlying": (numbers, np.where(is_affected, numbers + 430, numbers)),
        "renamed": (labels, np.where(is_affected, "zqx d", labels)),
        "vanished": (labels, np.where(labels == "zqx a", "zqx b", labels)),
        "mixed": (labels, np.where(np.arange(2000) % 2, "zqx b", labels)),
    }
    sides = ({name: pair[index] for name, pair in changes.items()} for index in (0, 1))
    monitors = project.load_monitors(
        {"m": tuple(sides), "other": ({"x": numbers}, {"x": -numbers})},
        adversarial=False,
    )
    monitors["m"]["features"] = list(changes)

    def list_revealing_tables():
        tables = {
            name: project.query(f"from main_drift.{name} where monitor = 'm'") for name in REPORT_TABLES
        }
        return [name for name, rows in tables.items() if re.search(r"zqx|\b777,?\d{3}\b", rows.to_csv())]

    project.run(monitors)
    incidents = project.query("from main_drift.drift_incidents where monitor = 'm'")
    assert incidents["message"].str.contains("zqx|777").tolist() == [True] * len(changes)
    assert {"drift_features", "drift_alerts", "drift_incidents"} < set(list_revealing_tables())
    project.run(monitors, drift_only=["other"], drift_redact={"m": list(changes)})
    assert list_revealing_tables() == []


@pytest.mark.ci
def test_a_redaction_lasts_and_the_incidents_continue(tmp_path):
    project = FileProject(tmp_path)
    monitors = project.load_monitors({"m": make_marked_monitor()})
    with start_webhook_server() as webhook:
        notify = ["notify", "--database", str(project.database), webhook.url]
        run_after(project, monitors, 2)
        assert main(notify) == 0 and webhook.take_titles()
        marked = {name.partition(".")[2] for name in find_marked_tables(project)}
        assert {"drift_weights", "drift_segments", "drift_latest", "drift_incidents", "drift_runs"} < marked
        before = read_rows(project, "incidents", "m")

        for day, redacted in [(2, {"m": MARKED_COLUMNS}), (3, {}), (4, {})]:
            run_after(project, monitors, day, drift_redact=redacted)
            assert find_marked_tables(project) == []
            assert main(notify) == 0 and webhook.take_titles() == []
    after = read_rows(project, "incidents", "m")
    assert after[["incident_id", "status"]].equals(before[["incident_id", "status"]])
    windows = project.read_report("drift_segments", "feature = 'x'").groupby(["monitor", "segment_value"])
    assert windows.size().tolist() == [4] * 4
    assert project.read_report("drift_redactions")["column_name"].tolist() == sorted(MARKED_COLUMNS)


@pytest.mark.ci
def test_a_version_that_has_a_history_under_both_of_its_names_keeps_both(project):
    sides = (make_log(*days, trainer="zqx@example.com") for days in [(-9, 0), (1, 3)])
    monitor = project.load_monitors({"m": tuple(sides)}, version_column="trainer", **TIMED)["m"]
    run_after(project, {"m": monitor | {"show_values": ["trainer"]}}, 1)
    run_after(project, {"m": monitor}, 2)
    assert project.read_report("drift_summary", "monitor = 'm/zqx@example.com'").shape[0] == 1
    run_after(project, {"m": monitor}, 3, drift_redact={"m": ["trainer"]})
    assert find_marked_tables(project) == []
    assert sorted(project.read_report("drift_summary").groupby("monitor").size()) == [1, 3, 3]
