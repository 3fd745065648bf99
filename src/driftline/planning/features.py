"""Decides from the reference's sample which columns are scored, as what, and whose values may be shown."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from driftline.config.columns import SCORED_ROLES, Column, Role
from driftline.config.feature_types import CATEGORICAL, NUMERIC
from driftline.errors import MonitorDataError
from driftline.planning.cycles import ENDLESS_CYCLE_DAYS, CycleDetector
from driftline.planning.grid import plan_grid
from driftline.planning.plan import Artefact, Feature, Monitor
from driftline.planning.sampling import PROFILED_ROWS, Sample
from driftline.planning.text_profiles import EMPTY, TextProfile
from driftline.privacy.marks import has_personal_numbers
from driftline.privacy.rule import Exposure, restrict_by_variety
from driftline.statistics.arrays import Floats
from driftline.statistics.tasks import ModelTask

IDENTIFIER_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|guid)|unnamed: \d+|__index_level_\d+__)|.*[a-z](Id|ID)")
ROW_NUMBERS = "identifier: it numbers the rows"
MIN_COUNTER_VALUES = 50


@dataclass(frozen=True)
class FeaturePlanner:
    """`text_profiles` and `production_minimums` are keyed by column index."""

    monitor: Monitor
    sample: Sample
    text_profiles: Mapping[int, TextProfile]
    production_minimums: Mapping[int, float]
    task: ModelTask | None

    def plan(self) -> tuple[list[Feature], dict[int, str]]:
        """Return the scored columns, and by column index the reason for each candidate that is left out."""
        detector = CycleDetector(self.sample.seconds[:PROFILED_ROWS])
        features, reasons = [], {}
        for column in self.monitor.list_columns(*SCORED_ROLES):
            values = self.sample.values[:, column.index]
            present = values[~np.isnan(values)]
            if column.role != Role.FEATURE or column.reader:
                if not len(present) and not column.reader:
                    raise MonitorDataError(
                        f"{column.role}_column '{column.name}' has no usable values in the reference."
                    )
                features.append(self._create_feature(column, present, None, None))
                continue
            reason = self._explain_unusable(column, present)
            if reason and not column.is_declared:
                reasons[column.index] = reason
                continue
            artefact: Artefact | None = "identifier" if reason and reason.startswith("identifier") else None
            cycle_days = ENDLESS_CYCLE_DAYS if reason == ROW_NUMBERS else None
            if not cycle_days and (
                cycle_days := detector.find_cycle_days(column.name, values[:PROFILED_ROWS], column.is_number)
            ):
                artefact = "calendar"
            features.append(self._create_feature(column, present, artefact, cycle_days))
        self._require_features(features, reasons)
        return features, reasons

    def _create_feature(
        self, column: Column, values: Floats, artefact: Artefact | None, cycle_days: float | None
    ) -> Feature:
        monitor, settings, key = self.monitor, self.monitor.settings, column.name.lower()
        keys = {key, (column.measure_of or key).lower()}
        is_numeric = column.is_number and column.index not in monitor.totals.flag_indexes
        if self.task and column.role in (Role.PREDICTION, Role.TARGET):
            is_numeric &= not (
                self.task.has_classes if column.role == Role.TARGET else self.task.predicts_labels
            )
        feature_type = column.declared_type or (NUMERIC if is_numeric else CATEGORICAL)
        stored = monitor.history.columns.get(key)
        was_in_production = bool(stored and (stored.production_type or stored.previous_production_type))
        is_training_only = bool(stored and stored.is_optional and not was_in_production)
        min_effects = settings.get_min_effects(column.measure_of or column.name, feature_type.is_ordered)
        threshold = (
            getattr(settings, feature_type.threshold_setting)
            if column.threshold is None
            else column.threshold
        )
        return Feature(
            column=column,
            feature_id=monitor.get_feature_id(column),
            type=feature_type,
            threshold=threshold,
            min_effects=min_effects,
            acceptances=tuple(
                entry for entry in settings.accepted if entry.applies_to(keys, monitor.schedule.as_of)
            ),
            grid=plan_grid(values, monitor.totals.row_count) if feature_type.is_ordered else None,
            artefact=artefact,
            cycle_days=cycle_days,
            exposure=self.exposures[column.index],
            is_required=not column.measure and (column.is_declared or not is_training_only),
            was_in_production=was_in_production,
        )

    @cached_property
    def exposures(self) -> dict[int, Exposure]:
        """The exposure of each sampled column by its index, as far as the sample shows it."""
        exposures = {column.index: self._find_exposure(column) for column in self.monitor.columns}
        # Unless it is a score, a prediction has the values of its target.
        if self.task and (self.task.predicts_labels or not self.task.has_classes):
            indexes = [column.index for column in self.monitor.list_columns(Role.PREDICTION, Role.TARGET)]
            if any(exposures[index] == Exposure.PERSONAL for index in indexes):
                exposures |= {
                    index: Exposure.PERSONAL for index in indexes if exposures[index] != Exposure.ALL
                }
        return exposures

    def _find_exposure(self, column: Column) -> Exposure:
        values, profile = self.sample.values[:, column.index], self.text_profiles.get(column.index)
        # Such a column's sampled values are hashes, or are computed from its own.
        is_encoded = not column.is_number or column.reader or column.role == Role.SEGMENT
        is_personal = profile.is_personal if profile else not is_encoded and has_personal_numbers(values)
        exposure = self.monitor.privacy.get_exposure(column.measure_of or column.name, is_personal)
        if not profile:
            return exposure
        value_count = len(np.unique(values[~np.isnan(values)]))
        return restrict_by_variety(exposure, value_count, profile.lengths.max(initial=0))

    def _explain_unusable(self, column: Column, values: Floats) -> str | None:
        if self._is_counter(column, values) and (
            column.is_declared or not IDENTIFIER_NAME.fullmatch(column.name)
        ):
            return ROW_NUMBERS
        if IDENTIFIER_NAME.fullmatch(column.name):
            return "identifier: named like one"
        if not len(values):
            return EMPTY
        if column.is_number:
            return None
        return self.text_profiles[column.index].explain_unusable(len(np.unique(values)), len(values))

    def _is_counter(self, column: Column, values: Floats) -> bool:
        """Detect distinct whole numbers that production continues, or starts again."""
        if (
            column.index not in self.production_minimums
            or not len(np.unique(values)) == len(values) >= MIN_COUNTER_VALUES
        ):
            return False
        row_count, width = self.monitor.totals.row_count, np.ptp(values) + 1
        # Measurements in a range this wide would not be expected to repeat either.
        if len(values) ** 2 < 10 * width and width > row_count:
            return False
        minimum = self.production_minimums[column.index]
        may_restart = len(self.monitor.list_columns(Role.FEATURE)) > 1 and values.max() <= row_count
        # With `lookback`, production's first rows are not read, so a restart cannot be seen.
        has_restarted = minimum in (0, 1) or self.monitor.lookback_start is not None
        return bool(np.isnan(minimum) or minimum > values.max() or (may_restart and has_restarted))

    def _require_features(self, features: list[Feature], reasons: Mapping[int, str]) -> None:
        monitor = self.monitor
        if not any(feature.column.role == Role.FEATURE and feature.column.production for feature in features):
            left_out = [(monitor.columns[index].name, reason) for index, reason in reasons.items()]
            left_out += [(column.name, str(column.reason)) for column in monitor.left_out]
            listed = ", ".join(f"{name} ({reason})" for name, reason in sorted(left_out))
            raise MonitorDataError(
                f"no usable column is on both sides. Left out: {listed[:600]}. "
                "Name a column under `features` to watch it anyway."
            )
