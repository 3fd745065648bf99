"""dbt and the embedded runner give the same report tables."""

import pytest
from feeds import load_arrivals, load_full_monitors
from project import KEYS, RUN_COLUMNS, assert_same_reports
from varied_monitors import load_varied_monitors


def test_every_report_is_the_same_after_a_sequence_of_runs(dbt_project, project):
    for each in (project, dbt_project):
        monitors, arrivals = load_full_monitors(each, range(3))
        monitors["broken"] = monitors["m1"] | {"segments": ["shopp"]}
        arguments = ["build", "--full-refresh", "--threads", "4"] if each is dbt_project else []
        load_arrivals(each, arrivals, 1)
        each.run(monitors, *arguments, as_of="2024-03-07", succeeds=False)
        load_arrivals(each, arrivals)
        each.query("update m2_r set x = x + 1")
        each.run(monitors, *arguments, as_of="2024-03-10", succeeds=False, drift_rebuild=["m1"])
    expected, actual = (
        each.read_reports(RUN_COLUMNS, [*KEYS, "drift_runs", "drift_incidents"])
        for each in (project, dbt_project)
    )
    assert all(len(table) for table in expected.values())
    assert_same_reports(expected, actual)


@pytest.mark.slow
def test_rolling_baselines_versions_and_content_are_the_same(dbt_project, project):
    for each in (project, dbt_project):
        each.run(load_varied_monitors(each))
    expected = project.read_reports()
    models = {name for name in expected["drift_latest"]["monitor"] if name.startswith("model_")}
    alerting = set(expected["drift_latest"].query("alert")["monitor"])
    assert alerting == {"rolling", "versioned", "versioned/v2", "rich", *models}
    assert_same_reports(expected, dbt_project.read_reports())
