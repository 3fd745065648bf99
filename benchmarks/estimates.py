"""The error of performance estimates without labels, for Driftline and NannyML, and the alerts on Rossmann.

Neither tool sees production's labels. NannyML's estimates are cached in estimates/ in the work directory.
"""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from console import create_parser, print_table, report_progress, resolve_path
from environments import install_environment
from model_logs import HELD_OUT_LOGS, TUNING_LOGS, ModelLog, load_rossmann
from processes import NO_TELEMETRY
from sklearn import metrics

import driftline

LOGS = TUNING_LOGS | HELD_OUT_LOGS
METRIC_NAMES = {"regression": ["mae", "rmse"], "binary": ["accuracy", "f1", "roc_auc"]}
METRIC_NAMES["multiclass"] = METRIC_NAMES["binary"]
KEYS = ["window_start", "metric"]
# The sampling error of a realized value comes from its spread over this many random parts of its window.
PART_COUNT = 8


def compute_realized(log: ModelLog, rows: pd.DataFrame) -> pd.Series:
    """Return scikit-learn's metrics of some rows."""
    actual, predicted = rows["actual"], rows["predicted"]
    if log.task == "regression":
        values = [
            metrics.mean_absolute_error(actual, predicted),
            metrics.root_mean_squared_error(actual, predicted),
        ]
    else:
        is_binary = log.task == "binary"
        labels = (predicted >= 0.5).astype(int) if is_binary else predicted
        scores = predicted if is_binary else rows[list(log.probability_columns.values())]
        curves = (
            [(actual, scores)]
            if is_binary
            else [(actual == label, rows[name]) for label, name in log.probability_columns.items()]
        )
        values = [
            metrics.accuracy_score(actual, labels),
            metrics.f1_score(actual, labels, average="binary" if is_binary else "macro"),
            np.mean([metrics.roc_auc_score(*curve) for curve in curves]),
        ]
    return pd.Series(values, pd.Index(METRIC_NAMES[log.task], name="metric"))


def split_log(log: ModelLog) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the reference and production."""
    return log.rows[log.rows["at"] < log.start], log.rows[log.rows["at"] >= log.start]


def find_window_starts(log: ModelLog, times: pd.Series) -> pd.Series:
    """Return the start of each time's month or week."""
    return times.dt.to_period("M" if log.is_monthly else "W").dt.start_time.rename("window_start")


def measure_windows(log: ModelLog) -> pd.DataFrame:
    """Return each window's realized metrics, and the mean absolute error that sampling alone gives them."""
    production, windows = split_log(log)[1], {}
    for start, rows in production.groupby(find_window_starts(log, production["at"])):
        parts = np.random.default_rng(0).permutation(len(rows)) % PART_COUNT
        spread = pd.DataFrame(compute_realized(log, part) for _, part in rows.groupby(parts)).std()
        windows[start] = pd.DataFrame(
            {"realized": compute_realized(log, rows), "noise": spread * np.sqrt(2 / np.pi / PART_COUNT)}
        )
    return pd.concat(windows, names=KEYS)


def run_driftline(log: ModelLog, reference: pd.DataFrame, production: pd.DataFrame) -> driftline.Report:
    """Compare with the default settings."""
    window = "1 month" if log.is_monthly else "7 days"
    return driftline.compare(
        reference,
        production,
        time_column="at",
        window=window,
        every=window,
        start=str(log.start),
        features=log.features,
        prediction_column="predicted",
        target_column="actual",
        probability_columns=log.probability_columns or None,
    )


def estimate_with_nannyml(name: str, log: ModelLog, work_directory: Path) -> pd.DataFrame:
    """Return NannyML's estimates, from the cache if it has them."""
    directory = work_directory / "estimates" / name
    if not (output := directory / "nannyml.parquet").exists():
        directory.mkdir(parents=True, exist_ok=True)
        job = {side: str(directory / f"{side}.parquet") for side in ("reference", "production")}
        reference, production = split_log(log)
        reference.to_parquet(job["reference"], index=False)
        production.drop(columns="actual").to_parquet(job["production"], index=False)
        job |= {"task": log.task, "features": log.features, "probability_columns": log.probability_columns}
        job |= {"metrics": METRIC_NAMES[log.task], "period": "M" if log.is_monthly else "W"}
        script = Path(__file__).parent / "peers" / "run_nannyml_estimates.py"
        python = install_environment("nannyml", work_directory)
        arguments = [python, script, json.dumps(job), output]
        subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL, env=os.environ | NO_TELEMETRY)
    estimates = pd.read_parquet(output)
    return estimates.assign(window_start=find_window_starts(log, estimates["window_start"]))


def compare_estimates(name: str, log: ModelLog, work_directory: Path) -> pd.DataFrame:
    """Return one row per metric, with each tool's mean absolute error and the coverage of its intervals."""
    report_progress(name)
    reference, production = split_log(log)
    windows, baseline = measure_windows(log), compute_realized(log, reference)
    estimates = {
        "Driftline": run_driftline(log, reference, production.drop(columns="actual")).performance,
        "NannyML": estimate_with_nannyml(name, log, work_directory),
    }
    errors = {"No change": windows["realized"].sub(baseline, level="metric").abs(), "Noise": windows["noise"]}
    coverages = {}
    for tool, table in estimates.items():
        table = table.set_index(KEYS).reindex(windows.index)
        if table["estimated_value"].isna().any():
            raise SystemExit(f"{tool} has no estimate for some windows of {name}.")
        errors[tool] = (table["estimated_value"] - windows["realized"]).abs()
        coverages[f"{tool} covers"] = windows["realized"].between(
            table["estimate_low"], table["estimate_high"]
        )
    table = pd.DataFrame(errors).groupby("metric").mean().map("{:.3g}".format)
    table = table.join(pd.DataFrame(coverages).groupby("metric").mean().map("{:.0%}".format))
    table.insert(0, "Windows", len(windows) // len(table))
    return table.reset_index().assign(Data=name).set_index("Data").reset_index()


def list_rossmann_alerts(log: ModelLog) -> pd.DataFrame:
    """Return each week's MAE and alert, with the predictions of the last eight weeks multiplied by 0.85."""
    reference, production = split_log(log)
    is_faulty = production["at"] > production["at"].max() - pd.Timedelta(weeks=8)
    report = run_driftline(
        log, reference, production.assign(predicted=production["predicted"] * np.where(is_faulty, 0.85, 1))
    )
    weeks = report.performance.query("metric == 'mae'").set_index("window_start")
    alerts = report.alerts.query("kind == 'performance'").set_index("window_start")
    values = weeks[["reference_value", "alert_threshold", "realized_value"]].round()
    return values.join(alerts[["severity", "message"]]).reset_index()


def main() -> None:
    """Print the tables."""
    parser = create_parser(__doc__)
    parser.add_argument(
        "data_directory", type=resolve_path, help="has {beijing,bike_sharing,rossmann}.parquet"
    )
    parser.add_argument("--only", nargs="+", choices=[*LOGS, "rossmann"], default=[*LOGS, "rossmann"])
    arguments = parser.parse_args()
    directories = arguments.work_directory, arguments.data_directory
    tables = [
        compare_estimates(name, LOGS[name](*directories), directories[0])
        for name in arguments.only
        if name in LOGS
    ]
    if tables:
        print_table("Mean absolute error of the estimate", pd.concat(tables))
    if "rossmann" in arguments.only:
        for knows_holidays in (True, False):
            alerts = list_rossmann_alerts(load_rossmann(arguments.data_directory, knows_holidays))
            print_table(f"Rossmann, for a model {'with' if knows_holidays else 'without'} holidays", alerts)


if __name__ == "__main__":
    main()
