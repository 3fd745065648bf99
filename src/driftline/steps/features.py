"""int_drift__features: decides what each column is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.config.columns import Role
from driftline.config.limits import SEGMENT_LIMIT
from driftline.planning.column_statuses import list_column_statuses
from driftline.planning.features import FeaturePlanner
from driftline.planning.plan import ColumnStatus, Monitor
from driftline.planning.tasks import INFERRED_TASK, plan_task
from driftline.planning.text_profiles import TextProfile
from driftline.privacy.rule import Exposure
from driftline.runtime.run import Run
from driftline.steps.tables import filter_monitor, read_sample, to_matrix, to_table

TRAIT_COLUMNS = "text_forms, text_lengths, word_gaps"


@dataclass(frozen=True)
class FeatureRow:
    """A column of either side. One that is left out has no `feature_id`."""

    monitor_id: int
    monitor: str
    feature: str
    role: str
    reason: str | None
    is_lost: bool
    was_checked: bool
    reference_column: str | None
    reference_type: str | None
    production_type: str | None
    previous_production_type: str | None
    changed_at: datetime | None
    feature_id: int | None = None
    feature_type: str | None = None
    is_ordered: bool | None = None
    stattest: str | None = None
    threshold: float | None = None
    accepted_reason: str | None = None
    is_masked: bool | None = None
    is_shown: bool | None = None
    is_content: bool | None = None
    measure_of: str | None = None
    is_required: bool | None = None


def plan_features(run: Run, sample: DuckDBPyRelation, segments: DuckDBPyRelation) -> pa.Table:
    """Add the features to each monitor's plan."""

    def plan(monitor: Monitor) -> Iterator[FeatureRow]:
        segment_counts = filter_monitor(segments, monitor).aggregate("segment_column, count(*)")
        for column, count in segment_counts.fetchall():
            SEGMENT_LIMIT.check_count(count, f"segments in {column}")
        rows = read_sample(sample, monitor)
        task = plan_task(monitor, rows, lambda: _read_class_codes(sample, monitor))
        if task and task.is_inferred and not monitor.history.windows:
            run.inform(INFERRED_TASK.format(monitor=monitor.name, task=task.name))
        profiles = _read_text_profiles(sample, monitor)
        planner = FeaturePlanner(monitor, rows, profiles, monitor.production_minimums, task)
        features, reasons = planner.plan()
        personal = [each for each in monitor.columns if planner.exposures[each.index] == Exposure.PERSONAL]
        statuses = list_column_statuses(monitor, features, reasons)
        run.set_plan(
            replace(
                monitor, task=task, features=features, column_statuses=statuses, personal_columns=personal
            )
        )
        return (_create_row(monitor, status) for status in statuses)

    return to_table(FeatureRow, run.collect_rows([each for each in run.monitors if not each.is_total], plan))


def _read_text_profiles(sample: DuckDBPyRelation, monitor: Monitor) -> dict[int, TextProfile]:
    if not (columns := monitor.text_columns):
        return {}
    rows = (
        filter_monitor(sample, monitor)
        .filter("text_forms is not null")
        .select(TRAIT_COLUMNS)
        .to_arrow_table()
    )
    traits = np.array([to_matrix(arrays, len(columns)) for arrays in rows])
    return {
        column.index: TextProfile(*traits[:, ~np.isnan(traits[1, :, position]), position])
        for position, column in enumerate(columns)
    }


def _read_class_codes(sample: DuckDBPyRelation, monitor: Monitor) -> list[float]:
    rows = filter_monitor(sample, monitor).filter("class_codes is not null").select("class_codes")
    codes: list[float] = rows.limit(1).fetchall()[0][0]
    return codes


def _create_row(monitor: Monitor, status: ColumnStatus) -> FeatureRow:
    row = FeatureRow(
        monitor_id=monitor.monitor_id,
        monitor=monitor.name,
        feature=status.name,
        role=Role.LEFT_OUT,
        reason=status.reason,
        is_lost=status.is_lost,
        was_checked=status.was_checked,
        reference_column=status.reference.name if status.reference else None,
        reference_type=status.reference.type if status.reference else None,
        production_type=status.production.type if status.production else None,
        previous_production_type=status.previous_production_type,
        changed_at=status.changed_at,
    )
    if not (feature := status.feature):
        return row
    return replace(
        row,
        role=feature.column.role,
        feature_id=feature.feature_id,
        feature_type=feature.type.name,
        is_ordered=feature.type.is_ordered,
        stattest=feature.type.stattest,
        threshold=feature.threshold,
        accepted_reason=feature.accepted_reason,
        is_masked=feature.is_masked,
        is_shown=feature.is_shown,
        is_content=feature.type.content is not None,
        measure_of=feature.column.measure_of,
        is_required=feature.is_required,
    )
