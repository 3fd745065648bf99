"""A table that is deleted and reloaded during a run leaves no wrong score, in the reports or in the cache."""

import numpy as np
import pandas as pd
import pytest
from feeds import DAILY, get_day
from project import EmbeddedProject, assert_same_reports

REFERENCE = pd.DataFrame({"x": np.arange(600.0), "shop": list("abc") * 200})
PRODUCTION = pd.concat([REFERENCE.query("shop != 'b'").assign(day=get_day(day)) for day in (1, 2)])
FEATURES_ARE_PLANNED = "from duckdb_tables() where table_name = 'int_drift__features'"


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("delete from m_r where shop = 'b'", "reference lost 33% of its rows"),
        ("delete from m_r where x = 5", ""),
        ("delete from m_p where shop = 'a' and day = '2024-03-01'", "production lost 50% of its rows"),
    ],
)
def test_the_next_run_gives_the_scores_of_the_restored_rows(project, tmp_path, statement, error):
    def delete_rows(*_):
        if len(project.query(FEATURES_ARE_PLANNED)):
            project.query(statement)

    undisturbed = EmbeddedProject(tmp_path)
    for each in (undisturbed, project):
        monitors = each.load_monitors({"m": (REFERENCE, PRODUCTION)}, **DAILY)
    assert error in project.run(monitors, as_of="2024-03-02", report_progress=delete_rows, succeeds=not error)
    project.load(m_r=REFERENCE, m_p=PRODUCTION)
    for each in (undisturbed, project):
        each.run(monitors, as_of="2024-03-03")
    newest = "window_end = '2024-03-03'" if not error else "true"
    expected, actual = (
        {"drift_features": each.read_report("drift_features", newest).drop(columns="computed_at")}
        for each in (undisturbed, project)
    )
    assert_same_reports(expected, actual)
