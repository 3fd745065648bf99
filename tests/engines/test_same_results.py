"""The same tables give the same reports as on DuckDB."""

import json
import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest
import yaml
from cases import CASES, select_rows, select_x
from hosted import HostedProject, execute
from personal_data import MARKS, draw_people
from project import REPOSITORY, DbtProject, EmbeddedProject
from rich_columns import draw_chinese_reviews
from time_feeds import DAILY, FEEDS, select_times
from varied_monitors import load_varied_monitors

WINDOW = "monitor window_start window_end status reference_rows production_rows undated_rows"
VERDICT = "total_features_checked number_of_drifted_features drift_share dataset_drift_detected"
ODD_TEXT = ["${spark.app.name}", "100%s", "\\", "\\'", "a`b", "$1", "-- no", "/* no", "é😀"]
ODD_NUMBERS = ["1e999", "-1e999", "1e-999", " 7 ", "7d", "+.5e1", "inf", "1e", "", "1,5", "NaN", "true"]
ODD_TIMES = [
    "2024-02-30",
    "2023-02-29",
    "2024-02-29",
    "2024-13-01",
    "2024-03-01 25:00",
    "09:00",
    "2024",
    "now",
]
EXTREMES = [-1.7e308, -1e200, 1e-200, 3e-308, 0, 1e200, 1.7e308]

# What one engine or another would raise an error on, or read in its own way.
HAZARDS = {
    "odd_text": (select_x("text", *ODD_TEXT), select_x("text", *ODD_TEXT[1:])),
    "it's ${odd} \\": (select_rows(**dict.fromkeys(ODD_TEXT[1:], ("integer", [2, 3]))),) * 2,
    "odd_numbers": (select_x("integer", 1, 2, 7), select_x("text", *ODD_NUMBERS)),
    "extremes": (select_x("double", *EXTREMES), select_x("double", *EXTREMES[2:])),
    "extremes_against_float": (select_x("float", 0, 0.1, 3e38), select_x("double", *EXTREMES)),
    "tight_clusters": tuple(
        f"select range % 3 * 1e6 + range * {step} as x from range(300)" for step in ("1e-7", "1.1e-7")
    ),
    "odd_times": (
        select_x("integer", 1, 2, 3),
        select_times("text", *ODD_TIMES),
        DAILY | {"time_column": "at"},
    ),
    "summer_time": (
        select_x("integer", 1, 2, 3),
        # The second is an hour that the session's own zone skipped.
        select_times("timestamptz", "2018-07-01 22:30:00+00", "2018-11-04 00:30:00+00"),
        DAILY | {"time_column": "at", "timezone": "CET"},
    ),
    "tiny_errors": (
        *[select_rows(x=("integer", [2, 3]), guess=("double", [1e-200, 2]), truth=("double", [0, 4]))] * 2,
        {"prediction_column": "guess", "target_column": "truth", "task": "regression"},
    ),
    "labelled": (
        *["select range % 7 as x, range % 10 / 10 as guess, range % 10 > range % 4 as truth from range(200)"]
        * 2,
        {"prediction_column": "guess", "target_column": "truth", "production_where": "x > 1"},
    ),
    "huge_segments": (
        *[select_rows(x=("integer", [2, 3, 4]), size=("double", [1e19, "Infinity", 2.5e-9]))] * 2,
        {"segments": ["size"], "features": ["x"], "entity_column": "size"},
    ),
    "chinese": (draw_chinese_reviews(1), draw_chinese_reviews(2, 2), {"features": {"review": "text"}}),
    "personal": tuple(draw_people(seed, 300, has_emails_in_coupons=seed == 2) for seed in (1, 2)),
    "wide": (*[select_rows(**{f"f{n}": ("integer", [0, n]) for n in range(1, 111)})] * 2, {"features": None}),
}


# Types that only that engine has. The second row has no usable time.
NATIVE = {
    "postgres": """
        create type mood as enum ('sad', 'glad');
        create domain price as numeric(9, 2);
        create table native as select
            cast(at as timestamptz) as at, cast(n as price) as amount, cast('glad' as mood) as label,
            cast('{}' as json) as declared, array[n] as nested,
            n * interval '1.5 seconds' as wait, n * interval '7 months' as term
        from (values (2, '2024-03-31 12:00Z'), (3, 'infinity')) as t(n, at)""",
    "spark": """
        create table native as select
            try_cast(at as timestamp) as at, cast(n as decimal(38, 2)) as amount,
            cast('glad' as char(4)) as label, map('a', 1) as declared, struct(n) as nested,
            n * interval '1.5' second as wait, n * interval '7' month as term
        from (values (2, '2024-03-31 12:00:00Z'), (3, 'infinity')) as t(n, at)""",
}


def load_untidy(project):
    pairs = {name: case[:3] for name, case in CASES.items()}
    # That one's filter is written in DuckDB's dialect.
    for name in sorted(FEEDS.keys() - {"filtered"}):
        pairs[name] = (select_x("integer", 1, 2, 3), FEEDS[name][0], FEEDS[name][1] | {"time_column": "at"})
    pairs |= {f"hazard_{number}": pair for number, pair in enumerate(HAZARDS.values())}
    monitors = project.load_monitors(pairs, min_rows=1, adversarial=False)
    monitors |= load_varied_monitors(project)
    return monitors | {name: monitors.pop(f"hazard_{number}") for number, name in enumerate(HAZARDS)}


def assert_same_columns(expected, actual, table, columns=None, without=()):
    left, right = (
        side[table][columns or side[table].columns].drop(columns=list(without)) for side in (expected, actual)
    )
    assert len(left)
    pd.testing.assert_frame_equal(left, right, obj=table, rtol=1e-9, atol=1e-12)


@pytest.fixture(scope="session")
def untidy_on_duckdb(tmp_path_factory):
    project = EmbeddedProject(tmp_path_factory.mktemp("untidy"))
    project.run(load_untidy(project))
    return project.read_reports()


@pytest.fixture(scope="module")
def untidy_project(host, tmp_path_factory):
    project = HostedProject(tmp_path_factory.mktemp("untidy"), host)
    project.execute(NATIVE[host.name])
    native = {
        "reference": "native",
        "production": "native",
        "production_where": "true",
        "time_column": "at",
    } | DAILY
    project.run(
        load_untidy(project)
        | {"native": native | {"features": ["amount", "label", "declared", "wait", "term"]}},
        "build",
    )
    return project


@pytest.fixture(scope="module")
def untidy(untidy_project):
    reports = untidy_project.read_reports()
    return {
        name: table.query("monitor != 'native'").reset_index(drop=True) for name, table in reports.items()
    }


def test_untidy_native_types(untidy_project):
    features = untidy_project.read_report("drift_features").query("monitor == 'native'")
    assert features[["feature", "stattest", "drift_score"]].to_numpy().tolist() == [
        ["amount", "ks", 0.5],
        ["declared", "total_variation", 0],
        ["label", "total_variation", 0],
        ["term", "ks", 0.5],
        ["wait", "ks", 0.5],
    ]
    bins = untidy_project.read_report("drift_distributions").query("monitor == 'native'")
    assert bins.groupby("feature")["bin_upper"].max()["wait"] == 4.5
    assert untidy_project.read_report("drift_summary").query("monitor == 'native'")[
        "undated_rows"
    ].tolist() == [1]


def test_untidy_features(untidy_on_duckdb, untidy):
    assert set(untidy["drift_features"]["monitor"]) >= CASES.keys() | HAZARDS.keys()
    assert_same_columns(untidy_on_duckdb, untidy, "drift_features", without=["psi"])


def test_untidy_windows(untidy_on_duckdb, untidy):
    assert_same_columns(untidy_on_duckdb, untidy, "drift_summary", f"{WINDOW} {VERDICT} alert".split())
    expected, actual = (
        side["drift_summary"]["report_json"].map(json.loads) for side in (untidy_on_duckdb, untidy)
    )
    assert actual.tolist() == expected.tolist()


@pytest.mark.parametrize(
    "table",
    [
        "drift_features",
        "drift_distributions",
        "drift_alerts",
        "drift_performance",
        "drift_segment_performance",
        "drift_segments",
    ],
)
def test_untidy_details(untidy_on_duckdb, untidy, table):
    # Masked categories of equal size are ranked by the engine's hash.
    expected, actual = (
        {table: side[table].query("monitor != 'personal'").reset_index(drop=True)}
        for side in (untidy_on_duckdb, untidy)
    )
    for side in (expected, actual) if table == "drift_segments" else ():
        # Spark does not pad an exponent.
        side[table]["segment_value"] = side[table]["segment_value"].str.replace("e-0", "e-")
    for side in (expected, actual) if table == "drift_distributions" else ():
        side[table] = sort_masked_bins(side[table])
    assert_same_columns(expected, actual, table)


def sort_masked_bins(rows):
    """Return the rows with each feature's masked bins in the order of their shares, and without ranks."""
    is_masked = rows["bin"].str.fullmatch(r"value \d+")
    rows = rows.assign(bin=rows["bin"].mask(is_masked, "masked"), bin_order=rows["bin_order"].mask(is_masked))
    order = ["monitor", "window_end", "feature", "bin_order", "reference_share", "production_share"]
    return rows.sort_values(order).reset_index(drop=True)


def test_untidy_personal_data(untidy_on_duckdb, untidy):
    assert_same_columns(
        untidy_on_duckdb, untidy, "drift_columns", ["monitor", "column_name", "reason", "is_masked"]
    )
    assert not [name for name, table in untidy.items() if MARKS.search(table.to_csv().encode())]


@pytest.mark.parametrize("host", ["spark"], indirect=True)
def test_a_small_monitor(host, project, tmp_path_factory):
    rng = np.random.default_rng(0)
    sides = tuple(
        {"x": rng.normal(shift, size=3000), "shop": rng.choice(["a", "b"], 3000)} for shift in (0, 1)
    )
    projects = project, HostedProject(tmp_path_factory.mktemp("small"), host)
    for each in projects:
        each.run(each.load_monitors({"m": sides}, adversarial=False))
    expected, actual = (each.read_reports(names=["drift_features", "drift_alerts"]) for each in projects)
    assert_same_columns(expected, actual, "drift_features", ["feature", "drift_score", "p_value", "alert"])
    assert_same_columns(expected, actual, "drift_alerts", ["feature", "kind", "severity"])


@pytest.fixture(scope="session")
def demo_on_duckdb(tmp_path_factory):
    """The demo's tables, its variables and its reports."""
    project = DbtProject(tmp_path_factory.mktemp("demo"))
    example = REPOSITORY / "examples/flights"
    for directory in ("data", "macros", "models"):
        shutil.copytree(example / directory, project.path / directory)
    variables = yaml.safe_load((example / "dbt_project.yml").read_text())["vars"]
    project.run(variables["drift_monitors"], as_of=variables["drift_as_of"])
    with duckdb.connect(project.database) as connection:
        connection.execute(f"set file_search_path = '{project.path}'")
        tables = {}
        for name in ("training_set", "prediction_log", "faulty_prediction_log"):
            connection.table(name).write_parquet(file := str(project.path / f"{name}.parquet"))
            tables[name] = f"from '{file}'"
    return tables, variables, project.read_reports()


@pytest.fixture
def usual_planner(host):
    """Spark's own defaults, in place of those that make the other tests quick."""
    usual = {
        "spark.sql.adaptive.enabled": "true",
        "spark.sql.codegen.wholeStage": "true",
        "spark.sql.codegen.factoryMode": "FALLBACK",
    }
    for name in usual if host.name == "spark" else ():
        host.call(execute, f"set {name} = {usual[name]}")
    yield
    for name in usual if host.name == "spark" else ():
        host.call(execute, f"reset {name}")


@pytest.mark.usefixtures("usual_planner")
def test_the_demo(host, demo_on_duckdb, tmp_path):
    tables, variables, expected = demo_on_duckdb
    project = HostedProject(tmp_path, host)
    project.load(**{f"raw_{name}": rows for name, rows in tables.items()})
    for name, kind in zip(tables, ("table", "table", "ephemeral"), strict=True):
        project.write(
            f"models/{name}.sql", f"{{{{ config(materialized='{kind}') }}}} select * from raw_{name}"
        )
    project.run(variables["drift_monitors"], "build", as_of=variables["drift_as_of"])
    actual = project.read_reports()

    scores = ["monitor", "window_end", "feature", "status", "drift_score", "p_value", "drift_detected"]
    assert_same_columns(expected, actual, "drift_features", scores)
    assert_same_columns(expected, actual, "drift_segments", [*scores, "segment_value"])
    assert_same_columns(expected, actual, "drift_summary", f"{WINDOW} {VERDICT}".split())
    assert_same_columns(
        expected, actual, "drift_performance", ["metric", "reference_value", "realized_value"]
    )
    assert_same_columns(expected, actual, "drift_weights", ["monitor", "id"])
    assert_same_columns(expected, actual, "drift_splits", ["monitor", "split"])
    gaps = (expected["drift_summary"]["adversarial_auc"] - actual["drift_summary"]["adversarial_auc"]).abs()
    assert (gaps < 0.03).all()
    assert actual["drift_weights"]["weight"].mean() == pytest.approx(1)

    project.run_command("report")
    assert "flights_with_planted_fault" in (tmp_path / "drift_report/report.html").read_text()
    assert len(list((tmp_path / "drift_report/json").iterdir())) == len(expected["drift_summary"])
