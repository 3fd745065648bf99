"""Alerts stay quiet on ordinary weeks, and name what is wrong with the others."""

import numpy as np
import pandas as pd
import pytest

rng = np.random.default_rng(5)
WEEKLY = {"time_column": "at", "every": "7 days", "adversarial": False}


def draw_weeks(first, last, per_day=60):
    """A seasonal temperature, a promotion in every fourth week, a month, and three steady features."""
    at = pd.Series(pd.date_range(first, last, inclusive="left").repeat(per_day))
    size = len(at)
    return pd.DataFrame(
        {
            "at": at,
            "heat": 12 - 12 * np.cos(2 * np.pi * at.dt.day_of_year / 365) + rng.normal(0, 3, size),
            "promo": ((at - pd.Timestamp("2021-01-04")).dt.days // 7 % 4 == 0) * 1,
            "month": at.dt.month,
            "price": rng.lognormal(3, 0.5, size),
            "items": rng.poisson(4, size),
            "city": rng.choice(["Bern", "Oslo", "Riga"], size, p=[0.5, 0.3, 0.2]),
        }
    )


REFERENCE = draw_weeks("2021-01-04", "2023-01-02")
QUARTER = draw_weeks("2024-01-01", "2024-04-01")
LATE = QUARTER["at"] >= "2024-03-11"
SOME = rng.random(len(QUARTER)) < 0.3


def plant_fault(column, values, rows=True):
    return QUARTER.assign(**{column: QUARTER[column].mask(LATE & rows, values)})


FAULTS = {
    "summer_in_winter": (plant_fault("heat", QUARTER["heat"] + 12), "heat", "drift"),
    "dearer": (plant_fault("price", QUARTER["price"] * 1.5), "price", "drift"),
    "gaps": (plant_fault("price", None, SOME), "price", "missing_values"),
    "placeholder": (plant_fault("price", 20.0, SOME), "price", "repeated_value"),
    "negative": (plant_fault("price", -QUARTER["price"], SOME), "price", "out_of_range"),
    "other_unit": (
        QUARTER.assign(items=np.where(LATE, QUARTER["items"] * 1.01, QUARTER["items"])),
        "items",
        "new_values",
    ),
    "garbled": (
        QUARTER.assign(price=QUARTER["price"].astype(str).mask(LATE & SOME, "12,5 EUR")),
        "price",
        "unreadable_values",
    ),
    "respelt": (plant_fault("city", "BERN", QUARTER["city"] == "Bern"), "city", "new_categories"),
    "lost_city": (plant_fault("city", "Oslo", QUARTER["city"] == "Riga"), "city", "vanished_categories"),
    "thin": (QUARTER[~LATE | SOME], None, "volume"),
}
# Each takes a random generator and one shift per row.
WITHIN_CELLS = {
    "large_integers": lambda random, shift: 2**60 + random.integers(50, size=len(shift)) + shift,
    "point_mass": lambda random, shift: np.where(
        random.random(len(shift)) < 0.3, 7.5 + shift * 1e-12, random.normal(size=len(shift))
    ),
}


@pytest.fixture(scope="module")
def reports(shared_project):
    pairs = {name: (REFERENCE, fault[0]) for name, fault in FAULTS.items()}
    pairs["ordinary"] = REFERENCE, draw_weeks("2023-04-03", "2024-04-01"), {"start": "2023-04-03"}
    pairs["classified"] = REFERENCE, QUARTER, {"adversarial": True, "start": "2024-03-04"}
    pairs["rolling"] = REFERENCE, QUARTER.query("at >= '2024-03-10'"), {"every": "1 day"}
    pairs["short_past"] = REFERENCE.query("'2022-06-01' < at < '2022-09-01'").drop(columns="heat"), QUARTER
    pairs["accepted"] = REFERENCE, FAULTS["dearer"][0], {"accepted": {"Price": "List prices rose in March"}}
    pairs["twice"] = (
        REFERENCE,
        QUARTER.assign(price=QUARTER["price"].mask(LATE | QUARTER["at"].between("2024-02-19", "2024-03-03"))),
    )
    for name, draw_values in WITHIN_CELLS.items():
        pairs[name] = tuple(
            side[["at"]].assign(x=draw_values(np.random.default_rng(len(side)), shift))
            for side, shift in ((REFERENCE, np.zeros(len(REFERENCE), int)), (QUARTER, 60 * LATE.to_numpy()))
        )
    shared_project.run(shared_project.load_monitors(pairs, **WEEKLY))
    return shared_project.read_reports()


@pytest.mark.parametrize("name", WITHIN_CELLS)
def test_no_similar_window_excuses_a_shift_within_one_cell(reports, name):
    alerts = reports["drift_alerts"].query("monitor == @name")
    assert alerts["window_start"].dt.strftime("%m-%d").tolist() == ["03-11", "03-18", "03-25"]
    assert alerts["message"].str.contains("x has shifted. Values that lie close together have moved").all()


@pytest.mark.parametrize("name", ["ordinary", "classified", "rolling", "short_past"])
def test_ordinary_windows_differ_but_do_not_alert(reports, name):
    summary = reports["drift_summary"].query("monitor == @name")
    assert (summary["number_of_drifted_features"] > 0).all()
    assert summary["alert"].mean() <= 0.05, reports["drift_alerts"].query("monitor == @name").to_string()


def test_the_row_says_which_week_it_is_like(reports):
    row = (
        reports["drift_features"]
        .query("monitor == 'ordinary' and feature == 'heat' and window_start.dt.month == 12")
        .iloc[0]
    )
    assert row["drift_detected"] and row["similar_window_start"].month in (11, 12, 1, 2)
    assert (
        row["note"]
        == f"Differs from the pooled reference, but like the week of {row['similar_window_start']:%Y-%m-%d}."
    )
    assert reports["drift_summary"].query("monitor == 'classified'")["adversarial_shift_detected"].all()
    assert set(reports["drift_drivers"].query("feature == 'month'")["cause"]) == {"calendar"}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_alerts_as_one_incident_of_its_kind(reports, name):
    _, feature, kind = FAULTS[name]
    alerts = reports["drift_alerts"].query(f"monitor == @name and kind == {kind!r}")
    assert alerts["window_start"].min() == pd.Timestamp("2024-03-11") and len(alerts) >= (3 if feature else 1)
    assert set(alerts["first_seen_at"]) == {pd.Timestamp("2024-03-18")}
    assert set(alerts["feature"].fillna("")) == {feature or ""}
    flagged = reports["drift_features"].query("monitor == @name and alert == True")
    assert set(flagged["feature"]) == {feature} - {None}


def test_a_second_episode_has_its_own_start(reports):
    starts = reports["drift_alerts"].query("monitor == 'twice'")["first_seen_at"]
    assert starts.dt.strftime("%m-%d").tolist() == ["02-26"] * 2 + ["03-18"] * 3


def test_accepted_drift_is_scored_and_muted(reports):
    row = reports["drift_features"].query("monitor == 'accepted' and feature == 'price'").iloc[-1]
    assert (
        row["drift_detected"] and not row["alert"] and row["accepted_reason"] == "List prices rose in March"
    )
    alerts = reports["drift_alerts"].query("monitor == 'accepted'")
    assert alerts[["severity", "accepted_reason"]].drop_duplicates().to_numpy().tolist() == [
        ["info", row["accepted_reason"]]
    ]


def test_without_history_an_alert_needs_both_size_and_significance(project):
    def draw_rows(size, shift=0.0):
        labels = rng.integers(40, size=size).astype(str)
        return {"x": rng.normal(shift, size=size), "y": rng.poisson(2, size), "label": labels}

    pairs = {f"small{i}": (draw_rows(100), draw_rows(100)) for i in range(20)}
    pairs |= {
        "slight": (draw_rows(200_000), draw_rows(200_000, 0.05)),
        "real": (draw_rows(200), draw_rows(200, 1)),
    }
    project.run(project.load_monitors(pairs, adversarial=False))
    summary = project.read_report("drift_summary").set_index("monitor")
    assert summary.loc["slight", "number_of_drifted_features"] >= 1
    assert (summary["number_of_drifted_features"] > 0).sum() > 15
    assert summary.query("alert").index.tolist() == ["real"]


def test_a_feature_is_not_excused_for_resembling_an_artefact(project):
    cars = QUARTER[["at"]].assign(year=rng.integers(2000, 2020, len(QUARTER)))
    prices = rng.choice(np.arange(500, 1500), 60, replace=False)
    pairs = {
        "dated_cars": (cars, cars.assign(year=cars["year"] - 8), WEEKLY),
        "cars": (cars, cars.assign(year=cars["year"] - 8)),
        "cents": ({"price": prices}, {"price": prices * 100}),
        "row_numbers": ({"row": range(900), "x": [1, 2, 3] * 300}, {"row": range(300), "x": [1, 2, 3] * 100}),
    }
    project.run(project.load_monitors(pairs, adversarial=False))
    assert project.read_report("drift_latest").query("alert")["monitor"].tolist() == [
        "cars",
        "cents",
        "dated_cars",
    ]


def test_columns_that_appear_vanish_or_change_type(project):
    table = QUARTER[["at", "price", "items", "city"]]
    reference = table.assign(label=2).drop(columns="at")
    monitors = project.load_monitors({"m": (reference, table)}, **WEEKLY, exclude=["label"])
    project.run(monitors, as_of="2024-03-18")
    assert project.read_report("drift_alerts").empty
    project.load(m_p=table.drop(columns="city").assign(items=table["items"].astype(str), coupon=1))
    for as_of in ("2024-03-25", "2024-03-25", "2024-04-01"):
        project.run(monitors, as_of=as_of)
    alerts = project.read_report("drift_alerts").assign(day=lambda rows: rows["window_end"].dt.day)
    assert alerts[["day", "feature", "kind", "severity"]].to_numpy().tolist() == [
        [25, "city", "missing_column", "critical"],
        [25, "coupon", "new_column", "info"],
        [25, "items", "type_change", "warning"],
        [1, "city", "missing_column", "critical"],
    ]
