"""The privacy rule, by planting marked values and searching every table for them."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from daily_logs import TIMED, make_log, run_after
from personal_data import (
    CACHE,
    MARKS,
    draw_people,
    find_marked_tables,
    has_scaled_number,
    read_table_texts,
)
from project import KEYS, assert_same_reports
from scipy.stats import ks_2samp

from driftline.reporting.tables import REPORT_TABLES
from driftline.runtime.reference_cache import decode_rows

REFERENCE, PRODUCTION = draw_people(1), draw_people(2, has_emails_in_coupons=True)
MASKED = [
    "assigned_to",
    "billing_address_line1",
    "born",
    "card_number",
    "contact",
    "customer_name",
    "delivery",
    "diagnosis",
    "hometown",
    "line",
    "number",
    "origin",
    "payment",
    "salary",
]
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


@pytest.mark.usefixtures("reports")
def test_no_table_holds_a_masked_number_at_any_scale(shared_project):
    numbers = REFERENCE[["card_number", "payment", "salary", "born", "user_id"]].to_numpy().ravel()
    assert has_scaled_number(f"[{REFERENCE['card_number'][0] * 2.0**-64}]", numbers)
    texts = read_table_texts(shared_project)
    assert [name for name, text in texts.items() if has_scaled_number(text, numbers)] == []


@pytest.mark.usefixtures("reports")
def test_the_cache_keeps_the_cells_of_the_other_features_and_no_sample(shared_project):
    entries = shared_project.query(f"select table_name, content from {CACHE}")
    assert set(entries["table_name"]) == {"int_drift__reference_cells"}
    cells = pd.concat(decode_rows(content).to_pandas() for content in entries["content"])
    assert set(cells["category"].dropna()) >= set(REFERENCE["plan"])
    assert set(cells["category"].dropna()).isdisjoint(REFERENCE[MASKED].astype(str).to_numpy().ravel())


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
    assert [each for each in bins["channel"] if not each.startswith(("value ", "("))] == list(
        REFERENCE["channel"].value_counts().index[:3]
    )
    assert sorted(bins["coupon"]) == ["autumn", "spring", *(f"value {rank}" for rank in range(31, 41))]


def test_a_message_does_not_name_a_masked_value(reports):
    alerts = reports["drift_alerts"].query("kind == 'repeated_value' and feature == 'card_number'")
    assert alerts["message"].item().startswith("card_number: a single value, which is masked, makes up 50%")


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
    assert np.isnan(payment["wasserstein_distance"])
    assert shown.set_index("feature").loc["payment", "wasserstein_distance"] > 0


def test_an_error_does_not_quote_a_value(project):
    monitors = project.load_monitors({"m": (REFERENCE, PRODUCTION)}, production_where="email::int > 0")
    assert "zqx" not in project.run(monitors, succeeds=False)
    assert find_marked_tables(project) == []


def test_a_leaf_is_watched_and_masked_unless_it_is_in_show_values(project):
    def nest_columns(rows):
        users = rows[["email", "plan", "assigned_to"]].rename(columns={"assigned_to": "agent"})
        return {"payload": [json.dumps({"user": user}) for user in users.to_dict("records")]}

    features = {f"payload.user.{name}": {} for name in ("email", "plan", "agent")}
    features["contact_point"] = {"sql": "payload.user.email"}
    monitors = project.load_monitors(
        {"m": (nest_columns(REFERENCE), nest_columns(PRODUCTION))}, features=features
    )
    project.run(monitors)
    assert find_marked_tables(project) == []
    columns = project.read_report("drift_columns", "is_watched").set_index("column_name")
    assert columns.query("not is_masked").index.tolist() == ["payload.user.plan"] and len(columns) == 4

    project.run({"shown": monitors["m"] | {"show_values": ["payload.user.email"], "adversarial": False}})
    bins = project.read_report("drift_distributions", "bin like '%@example.com'")
    assert set(bins["feature"]) == {"payload.user.email"}


def test_a_word_a_class_label_and_a_version_are_masked(project):
    def add_columns(rows, words):
        reviews = [f"{words} in order {number}" for number in range(len(rows))]
        return rows[["age"]].assign(
            review=reviews,
            predicted=rows["assigned_to"],
            actual=rows["assigned_to"],
            trainer=np.where(rows.index % 2, "zqx@example.com", "2024-03-01-1200"),
        )

    settings = {
        "features": {"age": {}, "review": {"type": "text"}},
        "prediction_column": "predicted",
        "target_column": "actual",
        "version_column": "trainer",
        "adversarial": False,
    }
    sides = (
        add_columns(REFERENCE, "all is fine"),
        add_columns(PRODUCTION, "Zqxberg and kowalczyk denied refunds"),
    )
    monitors = project.load_monitors({"m": (*sides, settings)})
    project.run(monitors)
    assert find_marked_tables(project) == []
    names = project.read_report("drift_latest")["monitor"].tolist()
    assert names[:2] == ["m", "m/2024-03-01-1200"] and re.fullmatch("m/value [0-9a-f]{8}", names[2])
    assert (
        project.read_report("drift_alerts", "feature = 'review'")["message"].str.contains("refunds").tolist()
        == [True] * 2
    )

    project.query("drop schema main_drift_work cascade")
    project.query("update main_drift.drift_runs set inputs_id = null")
    project.run(monitors)
    assert project.read_report("drift_latest")["monitor"].tolist() == names


def test_a_text_is_shown_in_the_windows_in_which_one_side_has_10_rows_of_it(project):
    reference = make_log(-9, 0, kind="basic")
    reference.loc[:18, "kind"] = ["nine rows"] * 9 + ["ten rows"] * 10
    production = make_log(1, 2, kind="basic")
    production.loc[:9, "kind"] = ["newcomer"] * 9 + ["ABCD"]
    production.loc[200:219, "kind"] = ["newcomer", "nine rows"] * 10
    sides = reference, production, TIMED
    monitors = project.load_monitors({"at_once": sides, "daily": sides})
    run_after(project, monitors, 1, drift_only=["daily"])
    assert [
        name for name, text in read_table_texts(project).items() if re.search("nine|newcomer", text)
    ] == []
    run_after(project, monitors, 2)

    rows = project.read_report("drift_distributions", "feature = 'kind'")
    assert rows.groupby(["monitor", "window_end"])["bin"].agg(list).tolist() == 2 * [
        ["basic", "ten rows", "value 3", "value 31", "ABCD"],
        ["basic", "ten rows", "nine rows", "newcomer"],
    ]


def test_a_value_is_masked_in_the_other_columns_that_reveal_it(project):
    rng = np.random.default_rng(3)
    labels = rng.choice(["zqx flu", "zqx cold"], 600)
    reference = pd.DataFrame(
        {"swapped": rng.integers(1, 300, 600), "diagnosis": labels, "guess": labels, "code": "zqx-1"}
    ).assign(defaulted=lambda rows: rows["swapped"])
    production = reference.assign(swapped=4111770000012345, defaulted=999_999_999)
    settings = {"prediction_column": "guess", "target_column": "diagnosis", "exclude": ["code"]}
    derived = {"features": {"loud": {"sql": "upper(code)"}}}
    monitors = project.load_monitors(
        {"m": (reference, production, settings), "derived": (reference, production, derived)},
        adversarial=False,
    )
    project.run(monitors)
    assert "ZQX-1" in project.read_report("drift_distributions")["bin"].tolist()
    project.run(monitors, drift_redact={"derived": ["code"]})
    assert find_marked_tables(project) == []
    alerts = project.read_report("drift_alerts", "monitor = 'm'").groupby("feature")["message"].sum()
    assert "masked" in alerts["swapped"] and "masked" not in alerts["defaulted"]


def test_a_run_that_stops_early_leaves_no_masked_value(project):
    def stop_run(index, count):
        if index == count // 2:
            raise KeyboardInterrupt

    monitors = project.load_monitors({"m": (REFERENCE, PRODUCTION)}, adversarial=False)
    with pytest.raises(KeyboardInterrupt):
        project.run(monitors, report_progress=stop_run)
    assert project.query("from duckdb_databases() where database_name = 'driftline_work'").empty
    assert not MARKS.search("".join(read_table_texts(project).values()).encode())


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
