"""The public macros in a user's model."""

import pytest

pytestmark = pytest.mark.ci


def test_users_can_call_the_macros_without_a_monitor(dbt_project):
    dbt_project.write(
        "models/mine.sql",
        """select {{ driftline.tvd('p', 'q') }} as tvd, {{ driftline.drift_share('drifted') }} as share
        from (values (0.5, 0.25, true), (0.5, null, false), (null, 0.75, null)) as t(p, q, drifted)""",
    )
    dbt_project.run(None, "build")
    assert dbt_project.query("select * from mine").to_numpy().tolist() == [[0.75, 0.5]]
    assert dbt_project.query("select table_name from duckdb_tables()").empty
