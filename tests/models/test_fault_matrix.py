"""Whatever features meet, a gross fault is never reported as healthy, and all surfaces agree."""

import re
from dataclasses import dataclass

import pandas as pd
import pytest
from daily_logs import run_after
from fault_matrix import EVENT_DAY, FAULT_DAYS, RUN_DAYS, cover_combinations
from feeds import get_day
from notification_servers import start_webhook_server
from project import DbtProject, FileProject

from driftline.cli.main import main
from driftline.reporting.queries import read_reports

# Each project has every `project_count`th case of those that cover `strength` axes at a time.
PROJECTS = [
    pytest.param(strength, index, project_count, marks=mark, id=f"{name}{index}")
    for name, strength, project_count, mark in [
        ("pairs", 2, 2, pytest.mark.ci),
        ("triples", 3, 4, pytest.mark.slow),
    ]
    for index in range(project_count)
]
# The incident of each fault, where it is not that of the feature `x`.
FAULT_KINDS = {
    "stopped": ["no_data", "volume"],
    "mislabelled": ["performance"],
    "unrelated": ["relationship"],
}


@dataclass
class Surfaces:
    """What a team sees of all monitors after one run. Each frame has the configured name in `family`."""

    latest: pd.DataFrame
    incidents: pd.DataFrame
    alerts: pd.DataFrame
    notifications: pd.DataFrame
    gate_failures: pd.DataFrame
    pages: pd.DataFrame

    def select_monitor(self, name):
        return Surfaces(*(rows[rows["family"] == name] for rows in vars(self).values()))


def read_surfaces(project, dbt_project, monitors, day, url):
    assert main(["notify", "--database", str(project.database), url]) == 0
    dbt_project.run(monitors, "test", "--store-failures", as_of=str(get_day(day + 1)))
    tables = [f"main_drift.drift_{name}" for name in ("latest", "incidents", "alerts", "notifications")]
    frames = [
        project.query(f"from {table}") for table in [*tables, "main_dbt_test__audit.drift_has_no_alerts"]
    ]
    with project.connect() as connection:
        connection.execute("use main_drift; set enable_progress_bar = false")
        pages = [(report.name, report.summary["health"]) for report in read_reports(connection)]
    frames.append(pd.DataFrame(pages, columns=["monitor", "health"]))
    return Surfaces(
        *(rows.assign(family=[str(name).partition("/")[0] for name in rows["monitor"]]) for rows in frames)
    )


def select_fault_rows(case, rows):
    kinds = FAULT_KINDS.get(case.fault)
    if (case.fault, case.event) == ("stopped", "purge"):
        # A purge removes the days that show the usual volume, so the incident may continue as too few rows.
        kinds = [*kinds, "not_checked"]
    return rows[rows["kind"].isin(kinds) if kinds else rows["feature"] == "x"]


def list_violations(case, day, now, before):
    """Yield each invariant that does not hold after the run of `day`. `before` is from the preceding run."""
    latest = now.latest.set_index("monitor").loc[case.name]
    health, open_count = latest["health"], (now.incidents["status"] == "open").sum()
    faults = select_fault_rows(case, now.incidents)
    if case.fault != "none" and day in FAULT_DAYS:
        if health != "alert" or faults["status"].tolist() != ["open"]:
            yield f"the fault is not one open incident: {health}, {faults['resolution'].tolist()}"
        if latest["model_status"] in ("not_worse", "probably_not_worse") and case.fault == "mislabelled":
            yield "the model is called no worse"
    elif case.fault == "none" or day < FAULT_DAYS[0]:
        if len(critical := now.alerts[now.alerts["severity"] == "critical"]):
            yield f"a critical alert without a fault: {critical['message'].iloc[0]}"
    # Without its rows from before the fault, a rolling baseline takes the recovery for another change.
    elif (case.baseline, case.event) != ("rolling", "purge") and (faults["status"] == "open").any():
        yield f"the fault has ended, and its incident is open: {faults['message'].iloc[-1]}"

    announced = now.notifications.sort_values("sequence_number").groupby("incident_id")["event"].last()
    views = {
        "health": health == "alert",
        "alert": pd.notna(latest["alert"]) and bool(latest["alert"]),
        "incidents": open_count > 0,
        "notify": announced.isin(["opened", "reopened", "worsened"]).any(),
        "page": now.pages.set_index("monitor")["health"][case.name] == "alert",
    }
    if len(set(map(bool, views.values()))) > 1 or latest["open_incident_count"] != open_count:
        yield f"the surfaces disagree: {views}"
    if now.gate_failures.empty != (health in ("ok", "accepted")):
        yield f"the gate disagrees with the health {health}"

    if case.event == "redaction" and day >= EVENT_DAY:
        text = "".join(rows.to_csv() for rows in vars(now).values())
        if found := re.findall(r"/v[12]\b|x is -999|median \w+ from", text):
            yield f"redacted values are shown: {set(found)}"

    if before and case.fault != "none":
        # A redaction renames the monitors of the versions.
        key = ["family" if case.list_redacted_columns(day) else "monitor", "window_end"]
        earlier, kept = (select_fault_rows(case, each.alerts)[key] for each in (before, now))
        if lost := set(earlier.itertuples(index=False)) - set(kept.itertuples(index=False)):
            yield f"stored alerts are lost: {sorted(lost)}"


@pytest.mark.parametrize(("strength", "index", "project_count"), PROJECTS)
def test_invariants_hold_in_every_run(strength, index, project_count, tmp_path):
    cases = cover_combinations(strength)[index::project_count]
    dbt_project = DbtProject(tmp_path / "shop")
    project, previous, violations = FileProject(dbt_project.path), {}, []
    with start_webhook_server() as webhook:
        for day in RUN_DAYS:
            monitors = project.load_monitors(
                {
                    case.name: (case.make_reference(day), case.make_production(day), case.get_settings(day))
                    for case in cases
                }
            )
            due_cases = [case for case in cases if case.is_run(day)]
            redacted = {case.name: names for case in cases if (names := case.list_redacted_columns(day))}
            run_after(
                project, monitors, day, drift_only=[case.name for case in due_cases], drift_redact=redacted
            )
            surfaces = read_surfaces(project, dbt_project, monitors, day, webhook.url)
            for case in due_cases:
                now = surfaces.select_monitor(case.name)
                found = list_violations(case, day, now, previous.get(case))
                violations += [f"{case.name}, day {day}: {violation}" for violation in found]
                previous[case] = now
    assert not violations, "\n".join(violations)
