"""Logs of models with known labels, for the benchmark of performance estimates.

Models that are fitted here see only rows before their reference, so the reference is out of sample.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from environments import install_environment
from series import read_flights
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

# A Monday. Data that has no usable times gets one week per chunk of rows from here.
FIRST_WEEK = pd.Timestamp("2020-01-06")
WEEK = pd.Timedelta(weeks=1)


@dataclass(frozen=True)
class ModelLog:
    """`rows` has `at`, `predicted`, `actual` and the features. Production begins at `start`."""

    rows: pd.DataFrame
    start: pd.Timestamp
    task: str
    features: list[str]
    probability_columns: dict[str, str] = field(default_factory=dict)
    is_monthly: bool = False


def read_nannyml_log(
    work_directory: Path, files: list[str], names: dict[str, str], chunk_size: int
) -> tuple[pd.DataFrame, pd.Timestamp]:
    """Return a data set that NannyML ships as three files, and the start of its production."""
    environment = install_environment("nannyml", work_directory).parents[1]
    [directory] = environment.glob("lib/*/site-packages/nannyml/datasets/data")
    reference, production, targets = (
        (pd.read_parquet if name.endswith(".pq") else pd.read_csv)(directory / name) for name in files
    )
    production = production.join(targets.drop(columns="id"))
    reference, production = (side[: len(side) // chunk_size * chunk_size] for side in (reference, production))
    rows = pd.concat([reference, production], ignore_index=True).rename(columns=names)
    rows["at"] = FIRST_WEEK + pd.to_timedelta(rows.index * WEEK.total_seconds() // chunk_size, "s")
    return rows.drop(columns=["id", "timestamp", "year"], errors="ignore"), rows["at"][len(reference)]


def list_features(rows: pd.DataFrame) -> list[str]:
    """Return the columns of a NannyML data set that are neither the time nor the model's."""
    return [name for name in rows if name not in ("at", "actual") and "pred" not in name]


def load_census(work_directory: Path, data_directory: Path) -> ModelLog:
    """Employment in Massachusetts, from the US Census Bureau's American Community Survey."""
    files = [f"employment_MA_{part}.pq" for part in ("reference", "analysis", "analysis_target")]
    names = {"predicted_probability": "predicted", "employed": "actual"}
    rows, start = read_nannyml_log(work_directory, files, names, 5000)
    return ModelLog(rows, start, "binary", list_features(rows))


def load_car_loans(work_directory: Path, data_directory: Path) -> ModelLog:
    """NannyML's synthetic binary set."""
    files = [f"synthetic_car_loan_{part}.csv" for part in ("reference", "analysis", "analysis_target")]
    names = {"y_pred_proba": "predicted", "repaid": "actual"}
    rows, start = read_nannyml_log(work_directory, files, names, 5000)
    return ModelLog(rows, start, "binary", list_features(rows))


def load_credit_cards(work_directory: Path, data_directory: Path) -> ModelLog:
    """NannyML's synthetic multiclass set."""
    files = [f"mc_{part}.csv" for part in ("reference", "analysis", "analysis_gt")]
    rows, start = read_nannyml_log(work_directory, files, {"y_pred": "predicted", "y_true": "actual"}, 6000)
    columns = {label: f"y_pred_proba_{label}" for label in sorted(rows["actual"].unique())}
    return ModelLog(rows, start, "multiclass", list_features(rows), columns)


def load_car_prices(work_directory: Path, data_directory: Path) -> ModelLog:
    """NannyML's synthetic regression set."""
    files = [f"regression_synthetic_{part}.csv" for part in ("reference", "analysis", "analysis_targets")]
    rows, start = read_nannyml_log(work_directory, files, {"y_pred": "predicted", "y_true": "actual"}, 6000)
    return ModelLog(rows, start, "regression", list_features(rows))


def fit_model(
    rows: pd.DataFrame, task: str, features: list[str], reference_start: str, start: str, **options: bool
) -> ModelLog:
    """Fit boosted trees on the rows before `reference_start`, and return the log of the later rows."""
    rows = rows.dropna(subset="actual").sort_values("at", kind="stable")
    inputs = rows[features].apply(
        lambda column: column.factorize(sort=True)[0] if column.dtype.kind == "O" else column
    )
    is_training = rows["at"] < reference_start
    model_type = HistGradientBoostingRegressor if task == "regression" else HistGradientBoostingClassifier
    model = model_type(random_state=0).fit(inputs[is_training], rows["actual"][is_training])
    inputs, log = inputs[~is_training], rows.loc[~is_training, ["at", "actual", *features]]
    log["predicted"], columns = model.predict(inputs), {}
    if task == "multiclass":
        columns = {label: f"probability_{label}" for label in model.classes_}
        log[list(columns.values())] = model.predict_proba(inputs)
    return ModelLog(log.reset_index(drop=True), pd.Timestamp(start), task, features, columns, **options)


def load_beijing(work_directory: Path, data_directory: Path) -> ModelLog:
    """Hourly PM2.5 from the weather."""
    rows = pd.read_parquet(data_directory / "beijing.parquet").rename(columns={"ts": "at", "pm2.5": "actual"})
    features = ["month", "hour", "DEWP", "TEMP", "PRES", "cbwd", "Iws", "Is", "Ir"]
    return fit_model(rows, "regression", features, "2012-01-01", "2013-01-01", is_monthly=True)


def load_bike_sharing(work_directory: Path, data_directory: Path) -> ModelLog:
    """Hourly rentals by casual users, from the weather and the calendar."""
    rows = pd.read_parquet(data_directory / "bike_sharing.parquet").rename(
        columns={"ts": "at", "casual": "actual"}
    )
    features = ["hr", "weekday", "workingday", "weathersit", "temp", "hum", "windspeed"]
    return fit_model(rows[rows["at"] < "2012-12-31"], "regression", features, "2011-07-04", "2012-01-02")


def load_flights(work_directory: Path, data_directory: Path) -> ModelLog:
    """Whether a flight arrives early, up to 15 minutes late, or later."""
    rows = read_flights(work_directory).dropna(subset="arr_delay")
    rows["at"] = pd.to_datetime(rows[["year", "month", "day", "hour", "minute"]])
    rows["actual"] = np.array(["early", "on_time", "late"])[np.digitize(rows["arr_delay"], [0, 16])]
    features = ["dep_delay", "distance", "hour", "carrier", "origin", "dest"]
    return fit_model(rows[rows["at"] < "2013-12-30"], "multiclass", features, "2013-04-01", "2013-07-01")


def load_rossmann(data_directory: Path, knows_holidays: bool) -> ModelLog:
    """Daily sales, predicted by the median of 2013 for the store, the weekday and the promotion."""
    rows = pd.read_parquet(data_directory / "rossmann.parquet").rename(
        columns={"Date": "at", "Sales": "actual"}
    )
    training, keys = rows[rows["at"] < "2013-12-30"], ["Store", "DayOfWeek", "Promo"]
    log = rows[rows["at"].between("2013-12-30", "2015-07-26")].join(
        training.groupby(keys)["actual"].median().rename("predicted"), on=keys
    )
    features = ["DayOfWeek", "Promo", "SchoolHoliday", "StoreType", "Assortment", "CompetitionDistance"]
    if knows_holidays:
        # Nearly all stores close on a state holiday.
        log["predicted"] *= log["StateHoliday"] == "0"
        features.append("StateHoliday")
    return ModelLog(log, pd.Timestamp("2014-12-29"), "regression", features)


type Loader = Callable[[Path, Path], ModelLog]

TUNING_LOGS: dict[str, Loader] = {
    "census": load_census,
    "car_loans": load_car_loans,
    "credit_cards": load_credit_cards,
    "car_prices": load_car_prices,
    "beijing": load_beijing,
}
HELD_OUT_LOGS: dict[str, Loader] = {"bike_sharing": load_bike_sharing, "flights": load_flights}
