"""Faults, each injected into its own copy of production, in every feature that it applies to."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from series import STATIONARY, Series

UNMODIFIED = "untouched"

# Maps a feature's production values, its reference values and a uniform sample per row to faulty values.
Fault = Callable[[pd.Series, pd.Series, np.ndarray], pd.Series]


def replace_with_constant(values: pd.Series, reference: pd.Series, uniform_samples: np.ndarray) -> pd.Series:
    """Return the reference's median, or its rarest category, for every row."""
    value = reference.median() if is_numeric_dtype(reference) else reference.value_counts().idxmin()
    return pd.Series(value, index=values.index)


def shift_by(
    values: pd.Series, reference: pd.Series, uniform_samples: np.ndarray, deviations: float | np.ndarray
) -> pd.Series:
    """Return whole numbers that are higher by this many standard deviations on average."""
    return values + np.floor(deviations * reference.std() + uniform_samples)


def round_coarsely(values: pd.Series, reference: pd.Series, uniform_samples: np.ndarray) -> pd.Series:
    """Return the values rounded to the nearest 10,000."""
    return values.round(-4)


LARGE_FAULTS: dict[str, Fault] = {
    "scaled": lambda values, reference, uniform_samples: values * 1.609,
    "shifted": lambda values, reference, uniform_samples: values + reference.std(),
    "sentinel": lambda values, reference, uniform_samples: values.mask(uniform_samples < 0.2, -1),
    "missing": lambda values, reference, uniform_samples: values.mask(uniform_samples < 0.3),
    "stuck": replace_with_constant,
    "renamed": lambda values, reference, uniform_samples: values.replace(reference.mode()[0], "renamed"),
}
SMALL_FAULTS: dict[str, Fault] = {
    "3% missing": lambda values, reference, uniform_samples: values.mask(uniform_samples < 0.03),
    "5% at the median": lambda values, reference, uniform_samples: values.mask(
        uniform_samples < 0.05, reference.median()
    ),
    "rounded": round_coarsely,
    "0.25 sd higher": partial(shift_by, deviations=0.25),
    "2% in a new category": lambda values, reference, uniform_samples: values.mask(
        uniform_samples < 0.02, "new"
    ),
    "1% times 100": lambda values, reference, uniform_samples: values.mask(
        uniform_samples < 0.01, values * 100
    ),
}
RAMP = "ramp to 0.5 sd"
FAULTS: dict[str, Fault] = LARGE_FAULTS | SMALL_FAULTS
FAULTS[RAMP] = lambda values, reference, uniform_samples: shift_by(
    values, reference, uniform_samples, np.linspace(0, 0.5, len(values))
)


def get_scored_features(series: Series) -> dict[str, list[str]]:
    """Return, for each copy of production, the features whose verdicts are scored."""
    features = series.numeric + series.categorical
    if series.group == STATIONARY:
        exceptions = {
            "3% missing": features,
            "rounded": ["fnlwgt"],
            "2% in a new category": series.categorical,
        }
        return {UNMODIFIED: features} | dict.fromkeys([*SMALL_FAULTS, RAMP], series.numeric) | exceptions
    scored = {
        UNMODIFIED: features,
        "scaled": series.numeric,
        "shifted": series.numeric,
        "sentinel": series.numeric,
        "missing": features,
        # In most real weeks the month has one value too.
        "stuck": [feature for feature in features if feature != "Month"],
        "renamed": series.categorical,
    }
    return {copy: names for copy, names in scored.items() if names}


def inject_fault(
    copy: str, series: Series, reference: pd.DataFrame, production: pd.DataFrame
) -> pd.DataFrame:
    """Return `production` with the fault named `copy`."""
    if copy == UNMODIFIED:
        return production
    generator = np.random.default_rng(list(FAULTS).index(copy))
    faulty = {
        feature: FAULTS[copy](production[feature], reference[feature], generator.random(len(production)))
        for feature in get_scored_features(series)[copy]
    }
    return production.assign(**faulty)
