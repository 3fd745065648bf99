"""int_drift__forests: fits the trees with which SQL weights every reference row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.alerts.classification import MonitorClassifier
from driftline.config.columns import Role
from driftline.config.durations import to_datetime
from driftline.planning.plan import Monitor, Weighting
from driftline.runtime.run import Run
from driftline.statistics.import_lock import IMPORT_LOCK
from driftline.steps.tables import open_samples, to_table


@dataclass(frozen=True)
class ForestRow:
    """A monitor whose plan has gained a forest."""

    monitor: str


def fit_forests(
    run: Run, reference_sample: DuckDBPyRelation, production_sample: DuckDBPyRelation
) -> pa.Table:
    """Fit the density ratio of the newest window, for each monitor with an `id_column`."""

    def fit_monitor(monitor: Monitor) -> Iterator[ForestRow]:
        classifier = MonitorClassifier(open_samples(monitor, reference_sample, production_sample))
        id_column, window = monitor.get_column(Role.ID), classifier.newest_filled_window
        if id_column is None or window is None:
            return

        with IMPORT_LOCK:
            from driftline.statistics.ratio_trees import fit_ratio_forest

        key = monitor.get_column(Role.ENTITY) or id_column
        features = classifier.list_informative_features(window.occupied_span)
        reference, production = classifier.sample_for_density_ratio(window)
        dataset = classifier.create_dataset(reference, production, features)
        key_codes = np.append(reference.values[:, key.index], production.values[:, key.index])
        if dataset and (forest := fit_ratio_forest(dataset, key_codes)):
            run.weightings[monitor.name] = Weighting(
                forest, [feature.column for feature in features], key, id_column, to_datetime(window.end)
            )
            yield ForestRow(monitor.name)

    return to_table(ForestRow, run.collect_rows(run.due_monitors, fit_monitor))
