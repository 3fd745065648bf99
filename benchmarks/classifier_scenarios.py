"""Seeded pairs of samples for the classifier simulation, with and without a shift."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from driftline.statistics.arrays import Floats, Mask
from driftline.statistics.classifier import ClassifierDataset

ROWS_PER_ENTITY = 5


@dataclass(frozen=True)
class SamplePair:
    """The arguments of `ClassifierDataset.from_sides`."""

    reference: Floats
    production: Floats
    is_categorical: Mask | bool = False
    entities: Floats | None = None

    def to_dataset(self) -> ClassifierDataset:
        """Return both sides as the classifier's input."""
        is_categorical = np.broadcast_to(self.is_categorical, self.reference.shape[1])
        return ClassifierDataset.from_sides(self.reference, self.production, is_categorical, self.entities)


# Takes a random generator and the number of rows a side.
type Scenario = Callable[[Generator, int], SamplePair]


def sample_normal(random: Generator, row_count: int, shift: float = 0, column_count: int = 5) -> SamplePair:
    """Return standard normal columns. Production's first column has the mean `shift`."""
    reference, production = random.normal(size=(2, row_count, column_count))
    production[:, 0] += shift
    return SamplePair(reference, production)


def sample_ages(random: Generator, row_count: int, shift: int = 0) -> SamplePair:
    """Return one column of integers from 18 to 79, plus `shift` in production."""
    reference, production = random.integers(18, 80, (2, row_count, 1)).astype(float)
    return SamplePair(reference, production + shift)


def sample_stores(random: Generator, row_count: int, production_store_count: int = 50) -> SamplePair:
    """Return two categorical columns, 50 stores and 7 sizes, of which production may have fewer stores."""
    reference, production = (
        random.integers([store_count, 7], size=(row_count, 2)).astype(float)
        for store_count in (50, production_store_count)
    )
    return SamplePair(reference, production, is_categorical=True)


def sample_flags(
    random: Generator, row_count: int, reference_rates: list[float], production_rates: list[float]
) -> SamplePair:
    """Return independent 0/1 columns with the given shares of ones."""
    reference, production = (
        (random.random((row_count, len(rates))) < rates).astype(float)
        for rates in (reference_rates, production_rates)
    )
    return SamplePair(reference, production)


def sample_correlated(random: Generator, row_count: int) -> SamplePair:
    """Return 16 standard normal columns. The correlation of the first two goes from 0.9 to -0.9."""
    pair = sample_normal(random, row_count, column_count=16)
    for side, correlation in ((pair.reference, 0.9), (pair.production, -0.9)):
        side[:, 1] = correlation * side[:, 0] + np.sqrt(1 - correlation**2) * side[:, 1]
    return pair


def sample_entities(random: Generator, row_count: int, noise: float, shift: float = 0) -> SamplePair:
    """Return different entities on each side. A row is its entity's mean plus `noise` standard deviations."""
    entity_count = row_count // ROWS_PER_ENTITY
    means = sample_normal(random, entity_count, shift)
    entities = random.integers(entity_count, size=(2, row_count))
    reference, production = (
        side[indices] + random.normal(0, noise, (row_count, side.shape[1]))
        for side, indices in zip((means.reference, means.production), entities, strict=True)
    )
    return SamplePair(reference, production, entities=np.append(entities[0], -1.0 - entities[1]))


def sample_repeated(
    random: Generator, row_count: int, scenario: Scenario, copy_count: int, sampling_rate: float = 1
) -> SamplePair:
    """Return `scenario` with every row repeated `copy_count` times, then subsampled at `sampling_rate`."""
    pair = scenario(random, int(np.ceil(row_count / sampling_rate / copy_count)))
    reference, production = (
        random.permutation(side.repeat(copy_count, axis=0))[:row_count]
        for side in (pair.reference, pair.production)
    )
    return SamplePair(reference, production, pair.is_categorical)


def load_adult(data_directory: Path) -> Scenario:
    """Return a scenario that draws two disjoint random samples of the UCI Adult table."""
    table = pd.concat(pd.read_parquet(data_directory / f"adult_{part}.parquet") for part in ("train", "test"))
    is_categorical = np.array([not pd.api.types.is_numeric_dtype(dtype) for dtype in table.dtypes])
    codes = {name: pd.factorize(table[name])[0] for name in table.columns[is_categorical]}
    values = table.assign(**codes).to_numpy(float)

    def sample_adult(random: Generator, row_count: int) -> SamplePair:
        reference, production = values[random.choice(len(values), (2, row_count), replace=False)]
        return SamplePair(reference, production, is_categorical)

    return sample_adult


def get_null_scenarios(data_directory: Path | None) -> dict[str, Scenario]:
    """Return the scenarios with no shift. Without `data_directory`, normal columns replace Adult."""
    name, table = ("Adult", load_adult(data_directory)) if data_directory else ("Normal", sample_normal)
    rates = [0.2, 0.5, 0.7]
    return {
        "5 normal columns": sample_normal,
        "Integer ages": sample_ages,
        "50 stores by 7 sizes": sample_stores,
        "3 flags": partial(sample_flags, reference_rates=rates, production_rates=rates),
        **{
            f"{name}, each row {count} times": partial(sample_repeated, scenario=table, copy_count=count)
            for count in (2, 3, 5)
        },
        f"{name}, 5 times, 30% sampled": partial(
            sample_repeated, scenario=table, copy_count=5, sampling_rate=0.3
        ),
        "Entities, similar rows": partial(sample_entities, noise=0.1),
        "Entities, varied rows": partial(sample_entities, noise=2),
    }


SHIFT_SCENARIOS: dict[str, Scenario] = {
    "1 of 5 normal columns moves by 1 SD": partial(sample_normal, shift=1),
    "1 of 20 normal columns moves by 0.3 SD": partial(sample_normal, shift=0.3, column_count=20),
    "Ages rise by 10": partial(sample_ages, shift=10),
    "10 of 50 stores close": partial(sample_stores, production_store_count=40),
    "1 of 2 flags goes from 20% to 80%": partial(
        sample_flags, reference_rates=[0.2, 0.5], production_rates=[0.8, 0.5]
    ),
    "A correlation goes from 0.9 to -0.9, 16 columns": sample_correlated,
    "1 SD, each row 3 times": partial(
        sample_repeated, scenario=partial(sample_normal, shift=1), copy_count=3
    ),
    "1 SD, entities with similar rows": partial(sample_entities, noise=0.1, shift=1),
}
