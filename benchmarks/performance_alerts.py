"""Alerts on a model's performance: by segment on Adult, and on simulated errors that vary by week."""

from pathlib import Path

import numpy as np
import pandas as pd
from console import create_parser, print_table, resolve_path
from embedded_runs import Reports, run_monitors
from scipy.signal import lfilter
from sklearn.ensemble import HistGradientBoostingClassifier

AS_OF = pd.Timestamp("2024-04-01")
SETTINGS = {
    "prediction_column": "predicted",
    "target_column": "actual",
    "time_column": "at",
    "window": "7 days",
    "every": "7 days",
    "start": "2020-01-06",
}
SEGMENTS = ["race", "sex", "education", "occupation", "workclass", "relationship"]

# The reference, production, and further settings.
type Case = tuple[pd.DataFrame, pd.DataFrame, dict[str, object]]


def run_cases(cases: dict[str, Case]) -> Reports:
    """Run one monitor for each case."""
    tables, monitors = {}, {}
    for name, (reference, production, settings) in cases.items():
        tables |= {f"{name}_r": reference, f"{name}_p": production}
        sides = {"reference": f"{name}_r", "production": f"{name}_p", "start": str(production["at"].min())}
        monitors[name] = SETTINGS | sides | settings
    return run_monitors(monitors, AS_OF, tables)


def add_weeks(rows: pd.DataFrame, week_count: int, last_week: int = 0) -> pd.DataFrame:
    """Spread rows evenly over the weeks before `last_week`, which counts from AS_OF."""
    weeks = last_week - week_count + np.arange(len(rows)) * week_count / len(rows)
    return rows.assign(at=AS_OF + pd.to_timedelta(np.floor(weeks * 7 * 86400), "s"))


def score_adult(data_directory: Path) -> pd.DataFrame:
    """Return the rows that a model, trained on 12,000 others, has scored."""
    rows = pd.concat(pd.read_parquet(data_directory / f"adult_{part}.parquet") for part in ("train", "test"))
    actual = rows.pop("income").str.startswith(">").astype(int)
    inputs = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
    model = HistGradientBoostingClassifier(random_state=0).fit(inputs[:12_000], actual[:12_000])
    scored: pd.DataFrame = rows.assign(predicted=model.predict_proba(inputs)[:, 1], actual=actual)
    return scored[12_000:][[*SEGMENTS, "age", "predicted", "actual"]]


def measure_segment_alerts(data_directory: Path, seed_count: int = 4) -> pd.DataFrame:
    """Return how often random weeks alert, untouched and with the scores of one race halved in the last."""
    rows, results = score_adult(data_directory), []
    for columns, week_rows in ((["race"], 1000), (SEGMENTS, 1000), (["race"], 5000), (SEGMENTS, 5000)):
        cases: dict[str, Case] = {}
        for seed in range(seed_count):
            shuffled = rows.sample(frac=1, random_state=seed, ignore_index=True)
            reference, log = shuffled[:11_842], add_weeks(shuffled[11_842:], 25_000 // week_rows)
            is_faulty = (log["race"] == "Black") & (log["at"] >= AS_OF - pd.Timedelta(weeks=1))
            log["predicted"] *= np.where(is_faulty, 0.5, 1)
            cases[f"m{seed}"] = (
                reference,
                log,
                {"segments": columns, "features": ["age"], "adversarial": False},
            )
        reports = run_cases(cases)
        alerts = reports.read_report("drift_alerts").query("kind == 'performance'")
        healthy, faulty = (alerts[(alerts["window_end"] == AS_OF) == flag] for flag in (False, True))
        onsets = healthy[healthy["first_seen_at"] == healthy["window_end"]]
        onsets = onsets.assign(is_segment=onsets["segment_column"].notna())
        counts = onsets.drop_duplicates(["monitor", "window_end", "is_segment"])["is_segment"]
        results.append(
            {
                "Segments": sum(rows[column].nunique(dropna=False) for column in columns),
                "Rows a week": week_rows,
                "Untouched weeks": seed_count * (25_000 // week_rows - 1),
                "New alerts: whole window": (~counts).sum(),
                "New alerts: any segment": counts.sum(),
                "Critical": (healthy["severity"] == "critical").sum(),
                "Fault is named": f"{(faulty['segment_value'] == 'Black').sum()} of {seed_count}",
            }
        )
    return pd.DataFrame(results)


def draw_errors(rng: np.random.Generator, scales: np.ndarray, last_week: int = 0) -> pd.DataFrame:
    """Return 500 rows a week, whose errors have each week's scale."""
    x = rng.normal(size=500 * len(scales))
    rows = pd.DataFrame({"x": x, "predicted": x, "actual": x + rng.normal(0, scales.repeat(500))})
    return add_weeks(rows, len(scales), last_week)


def measure_incident_counts(seed_count: int = 60) -> pd.DataFrame:
    """Return the alerts when weekly MAE varies by 12%, and is 35% higher in weeks 5 to 12 of 16."""
    cases: dict[str, Case] = {}
    for seed in range(seed_count):
        rng = np.random.default_rng(seed)
        reference = draw_errors(rng, rng.normal(1, 0.12, 26), -16)
        scales = rng.normal(1, 0.12, 16) * np.repeat([1, 1.35, 1], [4, 8, 4])
        cases[f"m{seed}"] = reference, draw_errors(rng, scales), {"adversarial": False}
    rows = run_cases(cases).read_report("drift_performance").query("task.notna()")
    alerts = rows.groupby(["monitor", "window_end"])["alert"].any().unstack().to_numpy(bool)
    incident_counts = alerts[:, 4] + (alerts[:, 5:12] & ~alerts[:, 4:11]).sum(axis=1)
    shares = {f"{count} incidents": (incident_counts == count).mean() for count in (0, 1)}
    shares["More"] = (incident_counts > 1).mean()
    shares |= {f"Open {weeks} weeks after": alerts[:, 11 + weeks].mean() for weeks in (1, 2, 3)}
    return pd.DataFrame([shares]).map("{:.0%}".format)


def measure_interval_coverage(seed_count: int = 3) -> pd.DataFrame:
    """Return the coverage of MAE's interval if the scale of the error is a stationary AR(1) series."""
    results = []
    for variation, week_count, has_times in (
        (variation, *reference)
        for variation in (0, 0.15)
        for reference in ((26, False), (4, True), (26, True))
    ):
        cases: dict[str, Case] = {}
        for seed in range(seed_count):
            rng = np.random.default_rng(seed)
            scales = np.exp(variation * lfilter([0.51**0.5], [1, -0.7], rng.normal(size=100)))
            reference = draw_errors(rng, scales[-24 - week_count : -24], -24)
            reference = reference if has_times else reference.drop(columns="at")
            cases[f"m{seed}"] = reference, draw_errors(rng, scales[-24:]), {}
        reports = run_cases(cases)
        verdicts = reports.read_report("drift_performance").query("metric == 'mae'")["concept_drift_detected"]
        alerts = reports.read_report("drift_alerts").query("kind == 'performance'")
        results.append(
            {
                "Weekly variation": f"{variation:.0%}",
                "Reference": f"{week_count} weeks" if has_times else "No times",
                "Weeks": len(verdicts),
                "With an interval": verdicts.count(),
                "Outside it": int(verdicts.sum()),
                "Alerts": len(alerts),
                "Critical": (alerts["severity"] == "critical").sum(),
            }
        )
    return pd.DataFrame(results)


def main() -> None:
    """Print the tables."""
    parser = create_parser(__doc__)
    parser.add_argument("data_directory", type=resolve_path, help="has adult_{train,test}.parquet")
    data_directory = parser.parse_args().data_directory
    print_table("Segments on Adult", measure_segment_alerts(data_directory))
    print_table("One lasting rise", measure_incident_counts())
    print_table("Intervals", measure_interval_coverage())


if __name__ == "__main__":
    main()
