"""Every kind of relation as either side, dbt's other commands, and a project's own configuration."""

import pandas as pd
import pytest
from project import assert_same_reports

pytestmark = pytest.mark.slow

SOURCES = """
sources:
  - name: files
    tables:
      - {name: columns, config: {external_location: data/rows.parquet}}
      - {name: lines, config: {external_location: data/rows.csv}}
"""
SIDES = [
    "source('files', 'columns')",
    "source('files', 'lines')",
    "ref('seen')",
    "ref('shop', 'seeded')",
    "ref('fleeting')",
    "data/rows.parquet",
]


def test_any_relation_from_any_directory_and_commands_that_change_nothing(dbt_project, tmp_path_factory):
    for name in ("data/rows.csv", "seeds/seeded.csv"):
        dbt_project.write(name, "x,y\n1,a\n2,b\n3,b\n")
    pd.read_csv(dbt_project.path / "data/rows.csv").to_parquet(dbt_project.path / "data/rows.parquet")
    dbt_project.write("models/sources.yml", SOURCES)
    dbt_project.write("models/seen.sql", "select * from {{ ref('seeded') }}")
    dbt_project.write(
        "models/under.sql",
        "{{ config(materialized='ephemeral') }} select *, 'it''s' as z from {{ ref('seeded') }}",
    )
    dbt_project.write(
        "models/fleeting.sql",
        "{{ config(materialized='ephemeral') }}"
        "with a as (select x, y from {{ ref('under') }}) select * from a -- end",
    )
    monitors = {
        f"m{i}": {"reference": side, "production": SIDES[i - 1], "production_where": "x > 0", "min_rows": 1}
        for i, side in enumerate(SIDES)
    }
    idle = [("compile",), ("docs", "generate"), ("build", "--empty")]

    for command in idle:
        dbt_project.run(monitors, *command)
    assert all(table.empty for table in dbt_project.read_reports().values())

    dbt_project.run(monitors, "build", cwd=tmp_path_factory.mktemp("elsewhere"))
    features = dbt_project.read_report("drift_features")
    assert features[["feature", "drift_score", "production_rows"]].to_numpy().tolist() == [
        ["x", 0, 3],
        ["y", 0, 3],
    ] * len(SIDES)

    before = dbt_project.read_reports(without=[])
    for command in [*idle, ("run", "--sample", "3 days")]:
        dbt_project.run(monitors, *command, as_of="2024-05-01", drift_rebuild=["m0"])
    assert_same_reports(before, dbt_project.read_reports(without=[]))


def test_hooks_apply_and_the_session_is_left_alone(dbt_project):
    monitors = dbt_project.load_monitors({"m": ({"x": [1, 2]}, {"x": [1, 2]})}, adversarial=False)
    hooks = {"+persist_docs": {"columns": True}, "+post-hook": "create or replace table hooked as select 1"}
    dbt_project.write_project(models={"driftline": hooks})
    dbt_project.write(
        "models/later.sql",
        "{{ config(materialized='table') }}"
        "select current_setting('timezone') as zone from {{ ref('drift_latest') }}",
    )
    dbt_project.run(monitors, env={"TZ": "Asia/Tokyo"})
    assert dbt_project.query("select zone from later")["zone"].item() == "Asia/Tokyo"
    assert len(dbt_project.query("select * from hooked")) == 1
    assert dbt_project.query(
        "from duckdb_columns() where schema_name = 'main_drift' and comment is null"
    ).empty

    before = dbt_project.read_reports(without=[])
    dbt_project.write_project(models={"+materialized": "table"})
    assert "move it below your own project's name" in dbt_project.run(monitors, succeeds=False)
    assert_same_reports(before, dbt_project.read_reports(without=[]))
