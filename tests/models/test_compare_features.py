"""Rolling baselines, versions, text and embeddings through `driftline.compare` and its command."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from rich_columns import draw_rich_rows

import driftline
from driftline.cli.main import main
from driftline.errors import MonitorDataError, SettingsError

pytestmark = pytest.mark.slow

ROLLING = {"time_column": "ts", "adversarial": False}
VERSIONS = {"version_column": "model", "adversarial": False}
CONTENT = {"review": "text", "vector": "embedding"}


def draw_log(seed, day_count=28):
    rng = np.random.default_rng(seed)
    days = pd.date_range("2024-01-01", periods=day_count).repeat(300)
    return pd.DataFrame(
        {"ts": days, "x": rng.normal(size=len(days)), "model": rng.choice(["v1", "v2"], len(days))}
    )


LOG = draw_log(0)
TRAIN, LIVE = (draw_log(seed, 4).drop(columns="ts") for seed in (1, 2))


@pytest.fixture
def run_compare(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    LOG.assign(x=LOG["x"] + (LOG["ts"] >= "2024-01-22")).to_csv("log.csv", index=False)
    (tmp_path / "rolling.yml").write_text("reference: {previous: 2 weeks}\ntime_column: ts\n")
    return lambda *arguments: (main(["compare", "--no-adversarial", *arguments]), *capsys.readouterr())


def test_automatic_windows_start_after_the_first_baseline():
    report = driftline.compare({"previous": "2 weeks"}, LOG, **ROLLING)
    assert report.summary["window_start"].tolist() == [pd.Timestamp(2024, 1, 15), pd.Timestamp(2024, 1, 22)]
    assert report.has_verdict and not report.has_alert
    assert "with the 2 weeks before each window." in report.to_html()
    assert report.notes == [
        "The verdict omits 4,200 of 8,400 production rows: "
        "4,200 that precede the first window with a whole baseline."
    ]


def test_windows_without_history_do_not_prevent_a_verdict():
    report = driftline.compare({"previous": "2 weeks"}, LOG, start="2024-01-01", window="7 days", **ROLLING)
    assert report.summary["status"].tolist() == ["no_history", "no_history", "ok", "ok"]
    assert report.has_verdict
    assert report.verdict == "production has no alert in any of 2 windows."


@pytest.mark.parametrize("settings", [{}, {"version_column": "model"}])
def test_a_log_shorter_than_the_baseline_has_no_verdict(settings):
    report = driftline.compare({"previous": "8 weeks"}, LOG, **ROLLING, **settings)
    assert not report.has_verdict
    assert report.health == "unchecked"
    assert "no verdict" in report.verdict and "alert" not in report.verdict
    assert "Set a shorter previous" in report.notes[0]


def test_automatic_windows_stop_at_end():
    report = driftline.compare({"previous": "1 week"}, LOG, end="2024-01-20", **ROLLING)
    assert report.summary["window_end"].max() == pd.Timestamp(2024, 1, 20)
    assert report.has_verdict


@pytest.mark.parametrize(
    ("reference", "expected"),
    [({"previous": "1 week"}, "needs time_column"), ({"previus": "1 week"}, "rolling baseline such as")],
)
def test_an_invalid_rolling_baseline_is_refused(reference, expected):
    with pytest.raises(SettingsError, match=expected):
        driftline.compare(reference, LOG)


@pytest.mark.parametrize(
    "options", [("--previous", "2 weeks", "--time-column", "ts"), ("--config", "rolling.yml")]
)
def test_the_command_compares_one_file_with_its_earlier_rows(run_compare, options):
    exit_code, output, _ = run_compare(*options, "log.csv", "--fail-on-alert")
    assert exit_code == 1
    assert output.startswith("production needs a look: 1 of 2 windows alert, on x.")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["log.csv"], "PRODUCTION is missing"),
        (["log.csv", "log.csv", "--previous", "1 week"], "takes one file"),
        (["log.csv", "log.csv", "--config", "rolling.yml"], "takes one file"),
    ],
)
def test_the_command_refuses_the_wrong_number_of_files(run_compare, arguments, expected):
    exit_code, _, errors = run_compare(*arguments)
    assert exit_code == 2 and expected in errors


def test_drift_in_one_version_reaches_every_output(run_compare):
    live = LIVE.assign(x=LIVE["x"] + (LIVE["model"] == "v2"))
    report = driftline.compare(TRAIN, live, **VERSIONS)
    assert report.has_alert and report.has_verdict
    assert report.verdict == "production needs a look: 1 incident, on x, in production/v2."
    for output in (repr(report), report.to_html()):
        assert "production/v2 needs a look" in output and "production/v1 has no alert" in output
        assert report.verdict in output and "production has no alert" not in output
    assert {row["monitor"]: row["health"] for row in json.loads(report.to_json())["monitors"]} == {
        "production": "alert",
        "production/v1": "ok",
        "production/v2": "alert",
    }
    assert {row["monitor"] for row in json.loads(report.to_json())["alerts"]} == {"production/v2"}
    shares = {name: version["drift_share"] for name, version in json.loads(report.report_json).items()}
    assert shares == {"production/v1": 0, "production/v2": 1}
    TRAIN.to_parquet("train.parquet")
    live.to_parquet("live.parquet")
    assert (
        run_compare("train.parquet", "live.parquet", "--version-column", "model", "--fail-on-alert")[0] == 1
    )


@pytest.mark.parametrize("live", [LIVE[:60], LIVE.assign(model="v9")], ids=["too_few_rows", "unknown"])
def test_the_total_alone_is_no_verdict(live):
    assert not driftline.compare(TRAIN, live, **VERSIONS).has_verdict


def test_a_missing_feature_alerts_in_every_version():
    report = driftline.compare(TRAIN.assign(y=-TRAIN["x"]), LIVE, **VERSIONS)
    assert report.alerts[["monitor", "kind"]].to_numpy().tolist() == [
        ["production/v1", "missing_column"],
        ["production/v2", "missing_column"],
    ]


def test_an_error_in_one_version_is_raised_with_its_name(monkeypatch):
    from driftline.steps import windows

    plan_windows = windows.plan_windows

    def fail_for_v2(monitor, *arguments):
        if monitor.name.endswith("v2"):
            raise MonitorDataError("too many windows.")
        return plan_windows(monitor, *arguments)

    monkeypatch.setattr(windows, "plan_windows", fail_for_v2)
    with pytest.raises(MonitorDataError, match="production/v2: too many windows"):
        driftline.compare(TRAIN, LIVE, **VERSIONS)


def convert_frame(frame, kind, path):
    vectors = np.stack(frame["vector"])
    match kind:
        case "lists":
            return frame.assign(vector=[None, *vectors[1:].tolist()])
        case "half_precision":
            return frame.assign(vector=list(vectors.astype(np.float16)))
        case "mixed_dtypes":
            return frame.assign(vector=[vectors[0].astype(np.float32), None, *vectors[2:]])
        case "polars":
            return pl.DataFrame({"review": frame["review"].tolist(), "vector": vectors})
        case "arrow":
            column = pa.FixedSizeListArray.from_arrays(vectors.astype(np.float32).ravel(), vectors.shape[1])
            return pa.table({"review": frame["review"].tolist(), "vector": column})
    frame.to_parquet(path)
    return path


@pytest.mark.parametrize("kind", ["lists", "half_precision", "mixed_dtypes", "polars", "arrow", "parquet"])
def test_content_drift_is_found_in_each_kind_of_input(kind, tmp_path):
    sides = (
        convert_frame(draw_rich_rows(seed, 300, share)[list(CONTENT)], kind, tmp_path / f"{seed}.parquet")
        for seed, share in ((0, 0), (1, 0.5))
    )
    report = driftline.compare(*sides, features=CONTENT, adversarial=False)
    assert set(report.features.query("stattest == 'classifier' and alert")["feature"]) == set(CONTENT)
    assert "Classifier" in repr(report)
    assert report.to_html().count("there is no distribution to draw") == 2
