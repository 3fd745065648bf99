"""The privacy rule, by planting marked values and searching every table for them."""

import re

import numpy as np
import pandas as pd
import pytest
from personal_data import draw_people, find_marked_tables
from project import KEYS, assert_same_reports
from scipy.stats import ks_2samp

from driftline.reporting.tables import REPORT_TABLES
from driftline.runtime.redaction import MOMENT_COLUMNS

REFERENCE, PRODUCTION = draw_people(1), draw_people(2, has_emails_in_coupons=True)
MASKED = ["card_number", "contact", "customer_name", "hometown", "line", "number", "origin", "payment"]
SCORES = ["feature", "drift_score", "p_value", "psi", "js_distance", "out_of_range_share", "alert"]


@pytest.fixture(scope="module")
def reports(shared_project):
    monitors = shared_project.load_monitors(
        {"m": (REFERENCE, PRODUCTION)}, segments=["plan"], id_column="age"
    )
    for table in ("m_r", "m_p"):
        shared_project.query(f"alter table {table} add column nested struct(kind enum('zqx', 'it''s (zqx)'))")
    shared_project.run(monitors)
    return shared_project.read_reports(names=[name for name in KEYS if name != "drift_weights"])


@pytest.mark.usefixtures("reports")
def test_no_table_holds_a_personal_value(shared_project):
    assert find_marked_tables(shared_project) == []


def test_drift_columns_says_what_is_masked(reports):
    masked = reports["drift_columns"].query("is_masked")
    assert masked["column_name"].tolist() == MASKED
    assert masked["reason"].str.contains("show_values").all()


@pytest.mark.parametrize("feature", MASKED)
def test_masked_values_read_by_rank(reports, feature):
    bins = reports["drift_distributions"].query("feature == @feature and bin_kind != 'other'")
    assert bins["bin"].tolist()[:2] == ["value 1", "value 2"]
    assert bins["bin"].str.fullmatch(r"value \d+").all() and bins[["bin_lower", "bin_upper"]].isna().all(
        axis=None
    )


def test_few_labels_and_short_codes_are_shown(reports):
    bins = reports["drift_distributions"].set_index("feature")["bin"]
    assert set(bins["plan"]) == {"free", "paid"}
    assert bins["airport"].str.fullmatch(r"A\d+|\(other\)").all()
    assert sorted(bins["coupon"]) == ["autumn", "spring", *(f"value {rank}" for rank in range(31, 41))]


def test_a_message_does_not_name_a_masked_value(reports):
    alerts = reports["drift_alerts"].query("kind == 'repeated_value'")
    assert alerts["message"].item().startswith("card_number is a masked value in 50%")


def test_show_values_unmasks_and_changes_no_score(reports, project):
    project.run(
        project.load_monitors(
            {"m": (REFERENCE, PRODUCTION)}, show_values=MASKED, exclude=["age"], adversarial=False
        )
    )
    assert "main_drift.drift_distributions" in find_marked_tables(project)
    assert not project.read_report("drift_columns")["is_masked"].any()
    shown, masked = (
        rows.query("feature != 'hometown'")
        for rows in (project.read_report("drift_features"), reports["drift_features"])
    )
    assert_same_reports({"scores": shown[SCORES]}, {"scores": masked[SCORES]})
    payment = reports["drift_features"].set_index("feature").loc["payment"]
    assert payment["drift_score"] == pytest.approx(
        ks_2samp(REFERENCE["payment"], PRODUCTION["payment"]).statistic
    )
    assert payment["wasserstein_distance"] == pytest.approx(
        shown.set_index("feature").loc["payment", "wasserstein_distance"]
    )


def test_an_error_does_not_quote_a_value(project):
    monitors = project.load_monitors({"m": (REFERENCE, PRODUCTION)}, production_where="email::int > 0")
    assert "zqx" not in project.run(monitors, succeeds=False)
    assert find_marked_tables(project) == []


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
        numbers = rows.select_dtypes("number").columns.difference(["bin_lower", "bin_upper", *MOMENT_COLUMNS])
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


def test_identifiers_and_free_text_never_reach_a_report(project):
    rng = np.random.default_rng(4)

    def draw_people(first):
        numbers = np.arange(first, first + 400)
        return pd.DataFrame(
            {
                "age": rng.integers(18, 90, 400),
                "plan": rng.choice(["free", "paid"], 400),
                "line": numbers,
                "customerId": [f"secret{n % 7}" for n in numbers],
                "contact": [f"secret{n % 5}@example.com" for n in numbers],
                "token": [f"secret-{n}" for n in numbers],
                "review": [f"a secret that is told in many words, number {n % 150}" for n in numbers],
                "joined": [f"2020-01-{n % 9 + 1:02}" for n in numbers],
                "tags": [["secret"]] * 400,
                "unused": pd.Series([f"secret{n}" if first else None for n in numbers], dtype="str"),
            }
        )

    project.run(project.load_monitors({"m": (draw_people(0), draw_people(400))}))
    reports = project.read_reports()
    columns = reports["drift_columns"].set_index("column_name")
    assert columns.query("is_watched").index.tolist() == ["age", "plan"]
    assert columns.query("not is_watched")["reason"].str.split(r"[:,]").str[0].to_dict() == {
        "contact": "identifier",
        "customerId": "identifier",
        "joined": "date or time",
        "line": "identifier",
        "review": "free text",
        "tags": "nested",
        "token": "identifier or free text",
        "unused": "empty",
    }
    assert not [name for name, table in reports.items() if "secret" in table.to_csv()]
    assert set(
        project.query("select table_name from duckdb_tables() where schema_name = 'main_drift'")["table_name"]
    ) == set(REPORT_TABLES)
