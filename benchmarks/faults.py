"""Faults, each planted in its own copy of production, in every feature that it applies to."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from series import Series

# Maps a feature's production values, its reference values and a uniform sample per row to faulty values.
type Transform = Callable[[pd.Series, pd.Series, np.ndarray], pd.Series]


@dataclass(frozen=True)
class Fault:
    """A change to the values of numeric features, of categorical ones, or of both."""

    transform: Transform
    is_numeric: bool = True
    is_categorical: bool = False

    def list_features(self, series: Series) -> list[str]:
        """Return the features that it applies to."""
        return series.numeric * self.is_numeric + series.categorical * self.is_categorical

    def modify_rows(self, series: Series, reference: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
        """Return `rows` with the fault in each of those features."""
        generator = np.random.default_rng(0)
        faulty = {
            name: self.transform(rows[name], reference[name], generator.random(len(rows)))
            for name in self.list_features(series)
        }
        return rows.assign(**faulty)


def replace_share(share: float, value: object) -> Transform:
    """Return a transform that sets this share of the rows to `value`."""
    return lambda values, reference, draws: values.mask(draws < share, value)


def shift_values(deviations: float) -> Transform:
    """Return a transform that adds this many standard deviations. Whole numbers stay whole."""

    def add_shift(values: pd.Series, reference: pd.Series, draws: np.ndarray) -> pd.Series:
        shift, is_whole = deviations * reference.std(), (reference.dropna() % 1 == 0).all()
        return values + (np.floor(shift + draws) if is_whole else shift)

    return add_shift


def replace_with_constant(values: pd.Series, reference: pd.Series, draws: np.ndarray) -> pd.Series:
    """Return the reference's median, or its rarest category, for every row."""
    value = reference.median() if is_numeric_dtype(reference) else reference.value_counts().idxmin()
    return pd.Series(value, index=values.index)


def swap_categories(values: pd.Series, reference: pd.Series, draws: np.ndarray) -> pd.Series:
    """Return the values with the reference's two commonest categories exchanged."""
    first, second = reference.value_counts().index[:2]
    return values.replace({first: second, second: first})


MODERATE_FAULTS = {
    "0.5 sd higher": Fault(shift_values(0.5)),
    "times 1.2": Fault(lambda values, reference, draws: values * 1.2),
    "5% NULL": Fault(replace_share(0.05, None), is_categorical=True),
    "5% set to 0": Fault(replace_share(0.05, 0)),
    "two categories swapped": Fault(swap_categories, False, True),
}
LARGE_FAULTS = {
    "times 1.609": Fault(lambda values, reference, draws: values * 1.609),
    "1 sd higher": Fault(lambda values, reference, draws: values + reference.std()),
    "20% set to -1": Fault(replace_share(0.2, -1)),
    "30% NULL": Fault(replace_share(0.3, None), is_categorical=True),
    "stuck": Fault(replace_with_constant, is_categorical=True),
    "category renamed": Fault(
        lambda values, reference, draws: values.replace(reference.mode()[0], "renamed"), False, True
    ),
}
SMALL_FAULTS = {
    "3% NULL": Fault(replace_share(0.03, None), is_categorical=True),
    "5% at the median": Fault(lambda values, reference, draws: values.mask(draws < 0.05, reference.median())),
    "0.25 sd higher": Fault(shift_values(0.25)),
    "2% in a new category": Fault(replace_share(0.02, "new"), False, True),
    "1% times 100": Fault(lambda values, reference, draws: values.mask(draws < 0.01, values * 100)),
}
