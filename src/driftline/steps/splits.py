"""int_drift__splits: finds the validation split of the reference whose gap is most like production's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.alerts.classification import MonitorClassifier
from driftline.config.columns import Role
from driftline.config.settings import SPLIT_TYPES, SplitSettings
from driftline.messages import notes
from driftline.planning.plan import Feature, Monitor
from driftline.runtime.run import Run
from driftline.statistics.arrays import Mask
from driftline.statistics.import_lock import IMPORT_LOCK
from driftline.steps.tables import open_samples, to_table

# AUCs closer than this count as equal, and those further apart than the second as far.
TIED_AUC_DIFFERENCE, FAR_AUC_DIFFERENCE = 0.03, 0.1
MAX_SHIFT_FREE_AUC = 0.55
# A listed driver has at least this share of the largest importance.
DRIVER_COUNT, MIN_RELATIVE_IMPORTANCE = 3, 0.2


@dataclass(frozen=True)
class SplitRow:
    """A row of drift_splits."""

    monitor: str
    split: str
    split_type: str
    validation_share: float
    production_auc: float
    adversarial_auc: float | None = None
    adversarial_auc_low: float | None = None
    adversarial_auc_high: float | None = None
    top_drivers: str | None = None
    is_free_of_shift: bool | None = None
    is_recommended: bool = False
    reason: str = notes.SPLIT_TOO_SMALL


def evaluate_splits(
    run: Run, reference_sample: DuckDBPyRelation, production_sample: DuckDBPyRelation
) -> pa.Table:
    """Classify each candidate split like a reference and a window."""

    def evaluate_monitor(monitor: Monitor) -> Iterator[SplitRow]:
        classifier = MonitorClassifier(open_samples(monitor, reference_sample, production_sample))
        if not monitor.settings.splits or not (window := classifier.newest_filled_window):
            return
        features = classifier.list_informative_features(window.occupied_span)
        if fitted := classifier.fit(classifier.samples.reference, classifier.sample_window(window), features):
            splits = monitor.settings.splits.items()
            yield from _recommend_split(
                [_evaluate_split(classifier, name, split, features, fitted.auc) for name, split in splits]
            )

    return to_table(SplitRow, run.collect_rows(run.due_monitors, evaluate_monitor))


def _select_validation_rows(classifier: MonitorClassifier, name: str, split: SplitSettings) -> Mask:
    sample = classifier.samples.reference
    if split.split_type == "random":
        return np.random.default_rng(0).random(len(sample)) < split.fraction
    if split.split_type == "time":
        return sample.seconds >= float(np.nanquantile(sample.seconds, 1 - split.fraction))
    column = next(column for column in classifier.monitor.list_columns(Role.SPLIT) if column.name == name)
    values = sample.values[:, column.index]
    if split.split_type == "where":
        return values > 0

    with IMPORT_LOCK:
        import pandas as pd

    # Whole groups, in the order of their hashes, until the validation share is nearest to the fraction.
    groups = np.unique(pd.util.hash_array(values), return_inverse=True)[1]
    return groups <= int(np.abs(np.bincount(groups).cumsum() / len(groups) - split.fraction).argmin())


def _evaluate_split(
    classifier: MonitorClassifier,
    name: str,
    split: SplitSettings,
    features: list[Feature],
    production_auc: float,
) -> SplitRow:
    is_validation, reference = _select_validation_rows(classifier, name, split), classifier.samples.reference
    row = SplitRow(
        classifier.monitor.name, name, split.split_type, float(is_validation.mean()), production_auc
    )
    fitted = classifier.fit(reference[~is_validation], reference[is_validation], features)
    if fitted is None:
        return row
    (low, high), importances = fitted.estimate_auc().compute_interval(), fitted.compute_importances()
    is_free_of_shift = low <= 0.5 or fitted.auc < MAX_SHIFT_FREE_AUC
    drivers = [
        features[index].name
        for index in np.argsort(-importances)[:DRIVER_COUNT]
        if importances[index] >= importances.max() * MIN_RELATIVE_IMPORTANCE and not is_free_of_shift
    ]
    return replace(
        row,
        adversarial_auc=fitted.auc,
        adversarial_auc_low=low,
        adversarial_auc_high=high,
        is_free_of_shift=is_free_of_shift,
        top_drivers=", ".join(drivers) or None,
    )


def _recommend_split(rows: list[SplitRow]) -> Iterator[SplitRow]:
    differences = {
        row: row.adversarial_auc - row.production_auc for row in rows if row.adversarial_auc is not None
    }
    smallest = min(map(abs, differences.values()), default=0)
    tied = [
        row for row, difference in differences.items() if abs(difference) <= smallest + TIED_AUC_DIFFERENCE
    ]
    best = min(tied, key=lambda row: SPLIT_TYPES.index(row.split_type), default=None)
    for row in rows:
        if row not in differences:
            yield row
            continue
        if row is best:
            template = notes.SPLIT_NEAREST if abs(differences[row]) > FAR_AUC_DIFFERENCE else notes.SPLIT_BEST
        elif row in tied:
            template = notes.SPLIT_TIED
        else:
            template = notes.SPLIT_EASIER if differences[row] < 0 else notes.SPLIT_HARDER
        gap = notes.SPLIT_GAP.format(split_auc=row.adversarial_auc, production_auc=row.production_auc)
        yield replace(row, is_recommended=row is best, reason=template.format(gap=gap))
