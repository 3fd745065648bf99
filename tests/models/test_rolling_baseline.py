"""`reference: {previous: ...}`: each window against production's own preceding rows."""

import numpy as np
import pandas as pd
import pytest
from project import HISTORY_TABLES, EmbeddedProject, assert_same_reports
from scipy import stats
from statements import record_statements

pytestmark = pytest.mark.slow

FIRST_DAY, DAY = pd.Timestamp("2024-01-01"), pd.Timedelta(days=1)
FAULT_DAY, DAY_COUNT, BASELINE_DAYS = 35, 70, 21
ROLLING = {
    "reference": {"previous": "3 weeks"},
    "time_column": "at",
    "start": "2024-01-01",
    "adversarial": False,
}
DAILY = ROLLING | {"window": "1 day"}
AS_OF = str(FIRST_DAY + DAY_COUNT * DAY)


def draw_log(seed, rows_per_day=200):
    """Weekends have a higher `x`."""
    rng = np.random.default_rng(seed)
    days = np.arange(DAY_COUNT).repeat(rows_per_day)
    x, z = rng.normal(1.5 * (days % 7 > 4)), rng.normal(size=len(days))
    return pd.DataFrame(
        {
            "at": FIRST_DAY + pd.to_timedelta(days + rng.random(len(days)), "D"),
            "x": x,
            "z": z,
            "twin": z + rng.normal(0, 0.2, len(days)),
            "items": rng.poisson(4, len(days)),
            "shop": rng.choice(["a", "b", None], len(days), p=[0.6, 0.3, 0.1]),
            "guess": x,
            "truth": x + rng.normal(size=len(days)),
            "seen_at": FIRST_DAY,
        }
    )


LOG = draw_log(0)
IS_FAULTY = LOG["at"] >= FIRST_DAY + FAULT_DAY * DAY
FEATURES = LOG.drop(columns=["guess", "truth"])
# {monitor: (production, settings, the alert's feature, its kind)}
FAULTS = {
    "shifted": (FEATURES.assign(z=LOG["z"] + 1.5 * IS_FAULTY), {}, "z", "drift"),
    "missing": (FEATURES.assign(z=LOG["z"].mask(IS_FAULTY & (LOG["items"] < 4))), {}, "z", "missing_values"),
    "renamed": (
        FEATURES.assign(shop=LOG["shop"].mask(IS_FAULTY & (LOG["shop"] == "b"), "B")),
        {},
        "shop",
        "new_categories",
    ),
    "unscored": (FEATURES.assign(seen_at=LOG["seen_at"].mask(IS_FAULTY)), {}, "seen_at", "missing_values"),
    "relation": (
        LOG[["at", "z", "twin"]].assign(twin=LOG["twin"] * np.where(IS_FAULTY, -1, 1)),
        {"adversarial": True},
        None,
        "adversarial",
    ),
}
FULL = {"window": "3 days", "segments": ["shop"], "prediction_column": "guess", "target_column": "truth"}


def load_logs(project, logs):
    project.load(**{f"{name}_p": rows for name, (rows, _) in logs.items()})
    return {name: DAILY | {"production": f"{name}_p"} | settings for name, (_, settings) in logs.items()}


@pytest.fixture(scope="module")
def reports(shared_project):
    logs = {name: fault[:2] for name, fault in FAULTS.items()} | {
        "healthy": (FEATURES, {}),
        "full": (LOG, FULL),
    }
    shared_project.run(load_logs(shared_project, logs), as_of=AS_OF)
    return {name: rows.set_index("monitor") for name, rows in shared_project.read_reports().items()}


def split_log(row, rows=LOG):
    starts = row.window_start - BASELINE_DAYS * DAY, row.window_start
    return (
        rows[rows["at"].between(start, end, "left")]
        for start, end in zip(starts, (row.window_start, row.window_end), strict=True)
    )


@pytest.mark.parametrize("table", ["drift_features", "drift_segments"])
def test_scores_match_scipy_on_the_trailing_rows(reports, table):
    rows = reports[table].loc["full"].query("status == 'ok'")[::3]
    assert len(rows) > 70
    for row in rows.itertuples():
        log = (
            LOG
            if table == "drift_features"
            else LOG[LOG["shop"].fillna("") == ("" if pd.isna(row.segment_value) else row.segment_value)]
        )
        a, b = (side[row.feature] for side in split_log(row, log))
        assert (row.reference_rows, row.production_rows) == (len(a), len(b))
        if row.feature == "shop":
            p, q = (side.fillna("").value_counts(normalize=True) for side in (a, b))
            assert row.drift_score == pytest.approx((p - q).abs().sum() / 2, abs=1e-12)
            continue
        test = stats.ks_2samp(a, b)
        assert [row.drift_score, row.p_value] == pytest.approx([test.statistic, test.pvalue], rel=1e-9), row
        assert row.wasserstein_distance == pytest.approx(stats.wasserstein_distance(a, b), abs=0.002)
        if table == "drift_features":
            assert row.out_of_range_share == pytest.approx((~b.between(a.min(), a.max())).mean(), abs=0.002)


def test_metrics_use_the_trailing_rows(reports):
    rows = reports["drift_performance"].loc["full"].query("metric == 'mae'")
    assert len(rows) == DAY_COUNT - BASELINE_DAYS - 2
    for row in rows.itertuples():
        expected = [(side["guess"] - side["truth"]).abs().mean() for side in split_log(row)]
        assert [row.reference_value, row.realized_value] == pytest.approx(expected)


def test_the_first_windows_lack_history(reports):
    summary = reports["drift_summary"].loc["healthy"]
    assert summary["status"].tolist() == ["no_history"] * BASELINE_DAYS + ["ok"] * (DAY_COUNT - BASELINE_DAYS)
    assert summary["alert"][:BASELINE_DAYS].isna().all()
    assert "does not cover a whole baseline" in reports["drift_features"].loc["healthy", "note"].iloc[0]


def test_weekends_differ_and_do_not_alert(reports):
    assert reports["drift_features"].loc["healthy"].query("feature == 'x'")["drift_detected"].mean() > 0.8
    assert not {"healthy", "full"} & set(reports["drift_alerts"].index)


@pytest.mark.parametrize("name", FAULTS)
def test_a_lasting_change_becomes_the_baseline_unless_values_are_missing(reports, name):
    alerts = reports["drift_alerts"].loc[name]
    feature, kind = FAULTS[name][2:]
    assert set(alerts["feature"].fillna("")) == {feature or ""}
    days = (alerts.loc[alerts["kind"] == kind, "window_start"] - FIRST_DAY).dt.days
    expected = range(FAULT_DAY, DAY_COUNT if kind == "missing_values" else FAULT_DAY + BASELINE_DAYS)
    assert days.tolist() == list(expected)
    assert alerts["window_start"].nunique() == len(expected)


def test_results_do_not_depend_on_the_number_of_runs(project, tmp_path):
    rows = LOG[::2].assign(z=LOG["z"] + 3 * (IS_FAULTY & (LOG["shop"] == "b")))
    settings = FULL | {"every": "3 days", "adversarial": True, "min_rows": 20}
    is_late = rows["at"].between("2024-01-25", "2024-01-27") & (rows["items"] > 3)
    for days in (25, 40, 41, 58, DAY_COUNT):
        as_of = FIRST_DAY + days * DAY
        arrived = rows[(rows["at"] < as_of) & ~(is_late & (days < 41))]
        project.run(load_logs(project, {"m": (arrived, settings)}), as_of=str(as_of))
    single = EmbeddedProject(tmp_path)
    single.run(load_logs(single, {"m": (rows, settings)}), as_of=AS_OF)
    expected = single.read_reports(names=HISTORY_TABLES)
    assert all(len(table) for table in expected.values())
    assert_same_reports(expected, project.read_reports(names=HISTORY_TABLES))


@pytest.mark.parametrize(
    "change", ["delete from m_p where \"at\" < '2024-01-20'", "alter table m_p drop column z"]
)
def test_retention_and_a_dropped_column_leave_the_history(project, change):
    monitors = load_logs(project, {"m": (FEATURES[::3], {"window": "1 week", "every": "1 week"})})
    project.run(monitors, as_of=AS_OF)
    before = project.read_reports(names=HISTORY_TABLES)
    project.query(change)
    project.run(monitors, as_of=AS_OF)
    after = project.read_reports(names=HISTORY_TABLES)
    assert after["drift_features"]["drift_score"].equals(before["drift_features"]["drift_score"])
    # The newest window is computed again, with bins from the rows that are left.
    assert_same_reports(
        *({name: rows[rows["window_end"] < AS_OF] for name, rows in each.items()} for each in (before, after))
    )
    assert project.read_report("drift_latest")["alert"].item() == ("drop" in change)


def test_a_backfill_reads_the_log_as_often_as_one_window(project):
    monitors = load_logs(project, {"m": (FEATURES[["at", "items", "shop"]], {})})
    with record_statements() as statements:
        project.run(monitors, as_of=AS_OF)
    assert 3 <= sum(sql.count('"m_p"') for sql in statements if " as scan (" in sql) <= 6
