"""No table or log of a remote engine keeps a masked value."""

from daily_logs import run_after
from hosted import HostedProject
from personal_data import (
    CACHE,
    MARKED_COLUMNS,
    MARKS,
    draw_people,
    format_cache,
    has_scaled_number,
    make_marked_monitor,
)

from driftline.reporting.tables import REPORT_TABLES


def read_tables(project):
    texts = {name: str(project.execute(f"select * from main_drift.{name}")) for name in REPORT_TABLES}
    return texts | {CACHE: format_cache(project.execute(f"select table_name, content from {CACHE}"))}


def test_masked_and_redacted_values_are_in_no_table_and_no_log(host, tmp_path):
    project, columns = HostedProject(tmp_path, host), ["age", "salary", "diagnosis", "channel"]
    reference, production = draw_people(1)[columns], draw_people(2, has_emails_in_coupons=True)[columns]
    monitors = project.load_monitors(
        {"m": make_marked_monitor(), "people": (reference, production, {"adversarial": False})}
    )
    run_after(project, monitors, 2)
    assert MARKS.search(read_tables(project)["drift_segments"].encode())
    before = project.read_report("drift_incidents")
    (log := project.path / "logs/dbt.log").unlink()

    monitors["broken"] = monitors["people"] | {"production_where": "cast(diagnosis as int) > 0"}
    # dbt-spark turns ANSI mode off, so the cast gives NULL there.
    is_spark = host.name == "spark"
    run_after(project, monitors, 3, drift_redact={"m": MARKED_COLUMNS}, succeeds=is_spark)
    texts = read_tables(project) | {"log": log.read_text()}
    assert [name for name, text in texts.items() if MARKS.search(text.encode())] == []
    assert [name for name, text in texts.items() if has_scaled_number(text, reference["salary"])] == []
    assert "'shop'" in texts[CACHE]
    after = project.read_report("drift_incidents", "monitor like 'm%'")
    assert set(after["incident_id"]) == set(before.query("monitor != 'people'")["incident_id"])
