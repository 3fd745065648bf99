"""On Spark, raw rows stay where they lie: seen in the plans, and in what travels at two sizes."""

import re

import pytest
import spark_events
import warehouses
from host_actions import FetchCounter, flush_events
from hosted import QUICK_SPARK, Host, HostedProject

SIZES = (100_000, 1_000_000)
PARTITIONS = 8
# Adaptive planning would merge tasks this small, and so hide how the rows are divided.
SETTINGS = QUICK_SPARK | {
    "spark.sql.files.minPartitionNum": str(PARTITIONS),
    "spark.sql.shuffle.partitions": str(PARTITIONS),
    "spark.sql.codegen.factoryMode": "FALLBACK",
}
# The feature that has not moved is the one for which the exact KS test opens most cells.
ROWS = """
    select id as key, timestamp_ntz '{first}' + id % 1440 * interval 1 minute as at, x, x / 2 as guess,
        x + randn(3) > 0 as truth, if(id % 10 = 0, 'rare', 'common') as shop, steady
    from (
        select id, randn({seed}) + {shift} as x, randn({seed} + 50) as steady
        from range(0, {size}, 1, {partitions})
    )"""
SIDES = {"raw_reference": ("2024-02-01", 100, 0), "raw_production": ("2024-03-01", 200, 0.1)}
TABLES = {"reference": "raw_reference", "production": "raw_production"}
MONITORS = {
    "everything": TABLES
    | {"time_column": "at", "window": "1 day", "id_column": "key", "segments": ["shop"]}
    | {"prediction_column": "guess", "target_column": "truth", "decision_threshold": 0},
    # Nine rows in ten are copies of one row.
    "copies": TABLES | {"features": ["shop"]},
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """For each size: the plans, the tasks, and the rows that the Python checks were given."""
    directory = tmp_path_factory.mktemp("scale")
    log, actual = directory / "events", []
    with Host(
        "spark",
        warehouses.configure_spark(directory, SETTINGS | spark_events.get_log_settings(log)),
        directory,
    ) as host:
        project = HostedProject(tmp_path_factory.mktemp("project"), host)
        for size in SIZES:
            for name, (first, seed, shift) in SIDES.items():
                rows = ROWS.format(first=first, seed=seed, shift=shift, size=size, partitions=PARTITIONS)
                project.execute(f"drop table if exists {name}")
                project.execute(f"create table {name} using parquet as {rows}")
            host.call(flush_events)
            plans, tasks = len(spark_events.read_plans(log)), len(spark_events.read_tasks(log))
            project.run(MONITORS, as_of="2024-03-02", watcher=FetchCounter())
            host.call(flush_events)
            fetched = project.watcher.row_count
            actual.append(
                (spark_events.read_plans(log)[plans:], spark_events.read_tasks(log)[tasks:], fetched)
            )
            assert project.execute("select count(*) from main_drift.drift_weights") == [(size,)]
    return actual


def list_steps_over_raw_rows(node):
    """Whether the step puts out rows that nothing has reduced, and all steps that take such rows in."""
    below = [list_steps_over_raw_rows(child) for child in node["children"]]
    takes_raw = any(is_raw for is_raw, _ in below)
    steps = {node["nodeName"].split(" (")[0]} if takes_raw else set()
    is_scan = node["nodeName"].startswith("Scan") and re.search("raw_|drift_weights", node["nodeName"])
    return is_scan or (takes_raw and not re.search("Aggregate|LocalLimit", node["nodeName"])), steps.union(
        *(s for _, s in below)
    )


def test_no_plan_moves_a_raw_row(runs):
    steps = set().union(*(list_steps_over_raw_rows(plan)[1] for plans, _, _ in runs for plan in plans))
    assert "HashAggregate" in steps
    assert not [
        step for step in steps if re.search("Exchange|Window|CollectLimit|Coalesce|TakeOrdered", step)
    ]


def test_no_task_takes_much_more_than_its_share(runs):
    tasks = runs[1][1]
    assert tasks["executor"].nunique() == 2
    assert (tasks["rows_read"] + tasks["rows_shuffled"]).max() < 3 * SIZES[1] / PARTITIONS


def test_what_is_collected_grows_far_slower_than_the_tables(runs):
    (_, small_tasks, small_rows), (_, large_tasks, large_rows) = runs
    assert large_tasks["rows_read"].sum() > 5 * small_tasks["rows_read"].sum()
    assert 25_000 < large_rows < 3.2 * small_rows
    assert large_tasks["bytes_to_driver"].sum() < 3.2 * small_tasks["bytes_to_driver"].sum()
