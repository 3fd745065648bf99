"""Reads the two sides' cell tables into arrays, a few features at a time."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from duckdb import DuckDBPyRelation

from driftline.config.fingerprints import FEATURE_IDS_PER_MONITOR
from driftline.planning.plan import Feature, Monitor
from driftline.runtime.arrow_arrays import to_numpy
from driftline.statistics.arrays import Ints
from driftline.statistics.cells import AlignedCells, CellSummary

# Features are fetched in batches of about this many rows, because a query costs more than a feature's rows.
BATCH_ROW_COUNT = 250_000

# A side's cells by feature id and segment id.
type Summaries = dict[int, dict[int, CellSummary]]


class CellTable:
    """One side's cells, without the missing values. It holds one batch of consecutive feature ids."""

    def __init__(self, table: DuckDBPyRelation) -> None:
        self.table = table
        self._batch: Summaries = {}

    def read_feature(self, feature: Feature) -> dict[int, CellSummary]:
        """Return a feature's cells by segment id."""
        feature_id = feature.feature_id
        if feature_id not in self._batch and feature_id in self._id_ranges:
            self._batch = self._fetch_summaries(*self._id_ranges[feature_id])
        return self._batch.get(feature_id, {})

    @cached_property
    def _id_ranges(self) -> dict[int, tuple[int, int]]:
        """The first and last id of each feature's batch. A batch has features of one monitor."""
        counts = self.table.filter("cell is not null").aggregate("feature_id, count(*)").order("feature_id")
        batches: list[list[int]] = []
        batch_row_count = 0
        for feature_id, row_count in counts.fetchall():
            batch_row_count += row_count
            is_same_monitor = (
                batches and batches[-1][0] // FEATURE_IDS_PER_MONITOR == feature_id // FEATURE_IDS_PER_MONITOR
            )
            if not is_same_monitor or batch_row_count > BATCH_ROW_COUNT:
                batches.append([])
                batch_row_count = row_count
            batches[-1].append(feature_id)
        return {feature_id: (batch[0], batch[-1]) for batch in batches for feature_id in batch}

    def _fetch_summaries(self, first_id: int, last_id: int) -> Summaries:
        rows = self.table.filter(f"cell is not null and feature_id between {first_id} and {last_id}")
        rows = rows.select("feature_id, segment_id, bucket, cell, low, high, row_count")
        feature_ids, segment_ids, *columns = (to_numpy(column) for column in rows.to_arrow_table())
        summaries: Summaries = {}
        for feature_id, indexes in _group_indexes(feature_ids).items():
            own = [column[indexes] for column in columns]
            summaries[feature_id] = {
                segment_id: CellSummary(*(column[inner] for column in own))
                for segment_id, inner in _group_indexes(segment_ids[indexes]).items()
            }
        return summaries


def _group_indexes(keys: Ints) -> Mapping[int, Ints | slice]:
    """Return the indexes of each of `keys`, which is not empty. A slice selects without copying."""
    if keys.min() == keys.max():
        return {int(keys[0]): slice(None)}
    order = np.argsort(keys, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
    return {int(keys[group[0]]): group for group in groups}


class CellReader:
    """Aligns the reference's cells with production's."""

    def __init__(self, reference: DuckDBPyRelation, production: DuckDBPyRelation) -> None:
        self.reference, self.production = CellTable(reference), CellTable(production)

    def read_cells(self, monitor: Monitor, feature: Feature) -> dict[int, AlignedCells]:
        """Return a feature's cells in each segment that has values on both sides.

        A rolling monitor's cells have no reference until they are given a baseline.
        """
        productions = self.production.read_feature(feature)
        if monitor.is_rolling:
            empty = CellSummary(*(np.empty(0, dtype) for dtype in (int, int, float, float, int)))
            return {key: AlignedCells(empty, summary) for key, summary in productions.items()}
        references = self.reference.read_feature(feature)
        return {
            key: AlignedCells(summary, productions[key])
            for key, summary in references.items()
            if key in productions
        }
