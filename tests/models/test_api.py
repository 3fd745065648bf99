"""`driftline.compare` and its result."""

import gc
import os
import re
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import duckdb
import nbclient
import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.stats import ks_2samp

import driftline
from driftline.errors import InputError, SettingsError
from driftline.package_files import PACKAGE_DIRECTORY
from driftline.reporting.tables import REPORT_TABLES


def draw_rows(seed, shift=0.0, start="2024-03-01"):
    generator = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "ts": pd.date_range(start, periods=2400, freq="6min"),
            "price": generator.normal(shift, 1, 2400),
            "region": generator.choice(["north", "south"], 2400),
        }
    )


REFERENCE, PRODUCTION = draw_rows(1, start="2024-01-01"), draw_rows(2, shift=1)


def get_price_score(report):
    return report.features.set_index("feature").loc["price", "drift_score"]


@pytest.fixture(scope="module")
def report():
    return driftline.compare(REFERENCE, PRODUCTION, time_column="ts", window="5 days", segments=["region"])


@pytest.mark.parametrize("kind", ["pandas", "polars", "arrow", "duckdb", "path"])
def test_every_kind_of_input_gives_scipys_statistic(kind, tmp_path):
    PRODUCTION.to_parquet(tmp_path / "live.parquet")
    production = {
        "pandas": PRODUCTION,
        "polars": pl.from_pandas(PRODUCTION),
        "arrow": pa.Table.from_pandas(PRODUCTION),
        "duckdb": duckdb.connect().from_df(PRODUCTION),
        "path": tmp_path / "live.parquet",
    }[kind]
    expected = ks_2samp(REFERENCE["price"], PRODUCTION["price"]).statistic
    assert get_price_score(driftline.compare(REFERENCE, production, adversarial=False)) == pytest.approx(
        expected
    )


# A comparison keeps no history, so it has nothing to redact.
@pytest.mark.parametrize("table", [name for name in REPORT_TABLES if name != "drift_redactions"])
def test_every_report_table_is_a_frame(report, table):
    assert isinstance(getattr(report, table.removeprefix("drift_")), pd.DataFrame)


def test_monitor_keys_reach_the_models(report):
    assert report.summary["production_rows"].tolist() == [1200, 1200]
    assert set(report.segments["segment_value"]) == {"north", "south"}


def test_a_shift_alerts(report):
    assert report.has_alert is True
    assert set(report.features[report.features["alert"]]["feature"]) == {"price"}


def test_repr_starts_with_the_verdict(report):
    assert repr(report).splitlines()[0] == report.verdict


def test_to_html_writes_the_page_that_it_otherwise_returns(report, tmp_path):
    report.to_html(tmp_path / "new" / "drift.html")
    assert (tmp_path / "new" / "drift.html").read_text() == report.to_html()


def test_a_frame_compared_with_itself_has_no_alert():
    assert driftline.compare(REFERENCE, REFERENCE).has_alert is False


def test_one_frame_is_both_sides_with_filters():
    filters = {"reference_where": "ts < '2024-03-01'", "production_where": "ts >= '2024-03-01'"}
    frame = pd.concat([REFERENCE, PRODUCTION], ignore_index=True)
    report = driftline.compare(frame, frame, time_column="ts", adversarial=False, **filters)
    assert report.summary["production_rows"].sum() == len(PRODUCTION)


def test_settings_take_python_and_numpy_values():
    report = driftline.compare(
        REFERENCE,
        PRODUCTION,
        features=PRODUCTION.columns[1:2],
        time_column="ts",
        start=date(2024, 3, 6),
        min_rows=np.int64(10),
        adversarial=False,
    )
    assert report.features[["feature", "production_rows"]].to_numpy().tolist() == [["price", 1200]]


def test_too_few_rows_give_no_verdict():
    assert driftline.compare(REFERENCE, PRODUCTION.head(5), adversarial=False).has_verdict is False


@pytest.mark.parametrize("settings", [{}, {"time_column": "ts"}])
def test_empty_production_alerts(settings):
    report = driftline.compare(REFERENCE, PRODUCTION.head(0), adversarial=False, **settings)
    assert report.verdict == "production needs a look: no production rows arrived."


def test_an_alert_in_a_partial_window_has_a_note():
    report = driftline.compare(REFERENCE, PRODUCTION, time_column="ts", window="7 days", adversarial=False)
    assert ["only part of the window 2024-02-26 to 2024-03-03" in note for note in report.notes] == [True]


def test_rows_without_a_time_are_counted_and_logged(caplog):
    production = PRODUCTION.assign(ts=PRODUCTION["ts"].mask(PRODUCTION.index < 3))
    report = driftline.compare(REFERENCE, production, time_column="ts", adversarial=False)
    assert report.notes == ["The verdict omits 3 of 2,400 production rows: 3 with no readable time."]
    assert caplog.messages == report.notes


@pytest.mark.parametrize(
    ("production", "settings", "error_type", "message"),
    [
        (PRODUCTION, {"segmnets": ["region"]}, SettingsError, "^segmnets is not a known key"),
        (PRODUCTION, {"exclude": ["regoin"]}, SettingsError, "^exclude.*regoin"),
        (PRODUCTION, {"exclude": object()}, SettingsError, "A setting must be"),
        (PRODUCTION, {"production_where": "regoin = 1"}, driftline.DriftlineError, "regoin"),
        ("absent.parquet", {}, InputError, "absent.parquet"),
        (42, {}, InputError, "production"),
    ],
)
def test_an_error_is_a_driftline_error_without_the_monitor_prefix(production, settings, error_type, message):
    with pytest.raises(error_type, match=message):
        driftline.compare(REFERENCE, production, **settings)


def test_a_call_changes_no_global_state(report, capfd):
    def get_state():
        return (
            dict(os.environ),
            os.getcwd(),
            list(sys.path),
            list(warnings.filters),
            gc.isenabled(),
            np.random.get_state()[1].tolist(),
            duckdb.sql("show all tables").fetchall(),
        )

    expected = get_state()
    driftline.compare(REFERENCE, draw_rows(3))
    assert get_state() == expected
    assert tuple(capfd.readouterr()) == ("", "")


@pytest.mark.ci
def test_concurrent_calls_give_the_results_of_sequential_calls():
    def compute_scores(shift):
        report = driftline.compare(REFERENCE, draw_rows(2, shift))
        return get_price_score(report), report.summary["adversarial_auc"].item()

    shifts = [0, 0.5, 2]
    with ThreadPoolExecutor(len(shifts)) as executor:
        results = list(executor.map(compute_scores, shifts))
    assert results == list(map(compute_scores, shifts))


def test_the_documented_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (PACKAGE_DIRECTORY / "docs/python-api.md").read_text(encoding="utf-8")
    variables = {"train": REFERENCE, "live": PRODUCTION}
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, variables)
    assert (tmp_path / "drift.html").is_file()


@pytest.mark.slow
def test_the_example_notebook_runs_and_displays_a_report():
    notebook = nbformat.read(PACKAGE_DIRECTORY / "examples/notebook.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=PACKAGE_DIRECTORY / "examples", timeout=300)
    outputs = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any(
        "<iframe" in data.get("text/html", "") and "distance" in data["text/plain"] for data in outputs
    )
