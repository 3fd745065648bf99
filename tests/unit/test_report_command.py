"""The verdict, the Markdown record and the JSON files. tests/browser opens the HTML page."""

import json
from datetime import datetime

import pytest
from report_tables import ADDED_TABLES, LAST_END, WEEK, ReportTables, build_drifted_sales

from driftline.cli.main import main

NO_VERDICT = {
    "alert": None,
    "drift_share": None,
    "number_of_drifted_features": 0,
    "total_features_checked": 0,
}


@pytest.fixture
def run_report(tmp_path, capsys):
    """Runs the command, and returns the first line that it prints."""

    def run(reports, *options, exit_code=0, without=()):
        database = reports.save(tmp_path / "db.duckdb", without=without)
        assert (
            main(["report", "--database", str(database), "-o", str(tmp_path / "out"), *options]) == exit_code
        )
        return "".join(capsys.readouterr()).splitlines()[0]

    return run


@pytest.mark.parametrize(
    ("reports", "sentence"),
    [
        (ReportTables().add_window().set_health("ok"), "sales has no alert: no drift in 2 features."),
        (
            ReportTables()
            .add_window(number_of_drifted_features=2, dataset_drift_detected=True)
            .set_health("ok"),
            "sales has no alert, though 2 of 2 features differ from the reference.",
        ),
        (
            build_drifted_sales().add_alert("size", "New.", severity="info"),
            "sales needs a look: 1 incident, on price.",
        ),
        (
            build_drifted_sales()
            .add_alert(None, "Few rows.", kind="volume", severity="critical")
            .add_alert("price", "Gaps."),
            "sales needs a look: 2 incidents, on the number of rows and price.",
        ),
        (
            ReportTables()
            .add_window(window_end=LAST_END - WEEK)
            .add_window(**NO_VERDICT | {"alert": True}, status="no_data")
            .add_alert(None, "No rows.", kind="no_data"),
            "sales needs a look: no production rows arrived.",
        ),
        (
            ReportTables().add_window(status="too_few_rows", **NO_VERDICT),
            "sales is unchecked. The window has no verdict, because there are too few rows to rule out "
            "chance. Use a longer window, or lower min_rows.",
        ),
        (
            build_drifted_sales()
            .add_window(monitor="ads")
            .add_window(monitor="new", status="too_few_rows", **NO_VERDICT),
            "1 of 3 monitors needs a look: sales; new is unchecked.",
        ),
        (ReportTables().add_window().add_failure("No table."), "sales needs a look: its last run failed."),
        (
            ReportTables().add_failure("No table.", has_window=False),
            "sales needs a look: its last run failed.",
        ),
        (
            ReportTables().add_window().add_failure("No table.", "ads", has_window=False),
            "1 of 2 monitors needs a look: ads; the last run failed for ads.",
        ),
        (
            ReportTables().add_window(alert=True).add_alert(None, "Not checked.", kind="not_checked"),
            "sales needs a look: 1 incident, on checks that could not run.",
        ),
        (
            ReportTables()
            .add_window(status="too_few_rows", **NO_VERDICT | {"alert": True})
            .add_alert(None, "Not checked.", kind="not_checked"),
            "sales needs a look: there are too few rows to judge.",
        ),
        (
            ReportTables().add_window().add_window(monitor="ads").set_health("ok").set_health("ok", "ads"),
            "None of the 2 monitors has an alert.",
        ),
    ],
)
def test_the_verdict(run_report, reports, sentence):
    assert run_report(reports) == sentence


def test_the_record_holds_auc_decisions_and_split(run_report, tmp_path):
    run_report(build_drifted_sales().add_alert(None, "Half the usual rows.", kind="volume"))
    lines = (tmp_path / "out/report.md").read_text().splitlines()
    assert any(line.startswith("- Compared: 2024-03-04 to 2024-03-10, 700 production rows") for line in lines)
    assert any(line.startswith("- Adversarial AUC: 0.910 (95% interval 0.900 to 0.920") for line in lines)
    assert "| price | alert | 0.420 | Retrain on recent price. |" in lines
    assert "| channel | accepted | 0.500 | Accepted: We launched web. |" in lines
    assert "### Warning: The number of rows is unusual" in lines
    assert "- **What:** Half the usual rows." in lines
    assert "- Validation split: **last_month** (AUC 0.880). Nearest." in lines


def test_without_the_classifier_the_alert_says_what_to_do(run_report, tmp_path):
    reports = (
        ReportTables()
        .add_window(alert=True)
        .add_feature("price", alert=True)
        .add_alert("price", "Moved.", recommendation="Check the currency.")
    )
    run_report(reports)
    record = (tmp_path / "out/report.md").read_text()
    assert "Adversarial AUC: not computed" in record
    assert "| price | alert | 0.010 | Check the currency. |" in record


def test_user_data_is_escaped_in_the_record(run_report, tmp_path):
    run_report(build_drifted_sales(price="a|b\n<b>*_x_", category="[me](https://example.com) @team {{ x }}"))
    record = (tmp_path / "out/report.md").read_text()
    assert r"| a\|b \<b\>\*\_x\_ | alert |" in record
    assert r"We launched \[me\](https\://example.com) \@team {{ x }}." in record


def test_the_record_stays_short(run_report, tmp_path):
    reports = ReportTables().add_window(alert=True)
    for index in range(500):
        reports.add_feature(f"f{index}", alert=True).add_alert(f"f{index}", "Moved.").add_alert(
            f"gone{index}", "Gone."
        )
    assert run_report(reports) == "sales needs a look: 1,000 incidents, on gone0, gone1, gone10 and 997 more."
    record = (tmp_path / "out/report.md").read_text()
    assert len(record.splitlines()) < 100
    assert "480 more features are not listed." in record
    assert "980 more are not listed." in record


def test_each_window_gets_a_dated_json_file_inside_the_directory(run_report, tmp_path):
    reports = build_drifted_sales().add_window(monitor="../up", window_end=datetime(2024, 3, 1, 9, 30))
    run_report(reports.add_window(monitor="../up", report_json=None))
    files = {path.name: json.loads(path.read_text()) for path in (tmp_path / "out/json").iterdir()}
    assert files == {
        "sales_2024-02-26.json": {"drift_share": 0.0},
        "sales_2024-03-04.json": {"drift_share": 0.0},
        "sales_2024-03-11.json": {"drift_share": 1.0},
        "..%2Fup_2024-03-01T093000.json": {"drift_share": 0.0},
    }


def test_an_earlier_window_of_one_monitor(run_report, tmp_path):
    reports = build_drifted_sales().add_window(monitor="ads", window_end=LAST_END - WEEK)
    assert run_report(reports, "--monitor", "sales", "--as-of", "2024-03-04").startswith("sales has no alert")
    record = (tmp_path / "out/report.md").read_text()
    assert "2024-02-26 to 2024-03-03" in record
    assert "last_month" not in record


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--monitor", "sale"], "no monitor 'sale' in the reports, only sales"),
        (["--as-of", "March"], "--as-of must be like 2024-03-01"),
        (["--as-of", "2024-03-01T00:00+01:00"], "must have no offset"),
        (["--output", "page.html"], "must be a directory"),
        (["--as-of", "2020-01-01"], "No window had ended by 2020-01-01"),
        (["--as-of", "2020-01-01", "--monitor", "sales"], "No window of monitor 'sales'"),
    ],
)
def test_an_invalid_option_is_explained(run_report, options, message):
    assert message in run_report(build_drifted_sales(), *options, exit_code=2)


def test_a_failed_monitor_shows_its_error_and_no_earlier_result(run_report, tmp_path):
    run_report(build_drifted_sales().add_failure("The table is missing."))
    record = (tmp_path / "out/report.md").read_text()
    assert "- **What:** The table is missing." in record
    assert "price" not in record
    assert "None" not in record


@pytest.mark.parametrize(
    ("as_of", "verdict"), [("2024-03-12", "sales has no alert"), ("2024-04-01", "its last run failed")]
)
def test_as_of_shows_a_failure_only_after_it_happened(run_report, as_of, verdict):
    assert verdict in run_report(ReportTables().add_window().add_failure("No table."), "--as-of", as_of)


def test_the_verdict_follows_the_current_reference_not_the_stored_window(run_report, tmp_path):
    reports = build_drifted_sales().add_window("drift_latest", reference_id="retrained")
    assert run_report(reports).startswith("sales has no alert")
    record = (tmp_path / "out/report.md").read_text()
    assert "### Warning" not in record
    assert "from the stored history" in record


def test_the_verdict_ignores_later_windows_of_an_earlier_schedule(run_report):
    current = {"window_end": LAST_END - 3 * WEEK}
    reports = ReportTables().add_window().add_window("drift_latest", alert=True, **current)
    reports.add_alert("price", "Moved.", "drift_latest_alerts", **current)
    assert run_report(reports) == "sales needs a look: 1 incident, on price."


def test_a_database_of_the_first_release_is_reported(run_report):
    assert (
        run_report(build_drifted_sales(), without=ADDED_TABLES) == "sales needs a look: 1 incident, on price."
    )


def test_an_empty_history_is_explained(run_report):
    assert "no window yet" in run_report(ReportTables(), exit_code=2)
