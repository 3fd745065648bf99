"""Decides from the settings and the reference's sample what the model predicts."""

import math
from collections.abc import Callable

import numpy as np

from driftline.config.columns import Column, Role
from driftline.config.feature_types import CATEGORICAL, NUMERIC
from driftline.config.suggestions import suggest_choice
from driftline.errors import MonitorDataError, SettingsError
from driftline.planning.plan import Monitor
from driftline.planning.sampling import Sample
from driftline.statistics.arrays import Floats
from driftline.statistics.metrics import list_metrics
from driftline.statistics.tasks import MAX_MAGNITUDE, PROBABILITY_TOLERANCE, ModelTask

INFERRED_TASK = (
    "monitor '{monitor}' is scored as a {task} task, which its reference implies. `task` overrides it."
)
# Whole-numbered predictions and targets are classes up to the first count of values, and amounts above
# the second. Between them they could be either.
MAX_CERTAIN_CLASSES, MAX_POSSIBLE_CLASSES = 10, 50
# An amount is rarely predicted exactly. More exact predictions than this share suggest classes.
MAX_EXACT_SHARE = 0.5
# Allows for probabilities that were rounded to two decimals.
SUM_TOLERANCE_PER_CLASS = 0.005
DEFAULT_THRESHOLD = 0.5
# A model's losses are learnt from this many sampled reference rows.
OUTCOME_ROWS = 60_000


def parse_numeric_label(label: str) -> float | None:
    """Return a label as SQL reads it in a numeric column, or None if it is not a number or a boolean."""
    try:
        return float({"true": "1", "false": "0"}.get(label.lower(), label))
    except ValueError:
        return None


def plan_task(
    monitor: Monitor, sample: Sample, read_class_codes: Callable[[], list[float]]
) -> ModelTask | None:
    """Return the model's task, or None without a prediction and a target.

    For a text target, `read_class_codes` returns the codes of its largest label and of the named classes.
    """
    prediction, target = monitor.get_column(Role.PREDICTION), monitor.get_column(Role.TARGET)
    if not prediction or not target:
        return None
    task = TaskPlanner(monitor, sample, prediction, target, read_class_codes).plan()
    names = [metric.name for metric in list_metrics(task)]
    for name in monitor.settings.metric_limits:
        if name not in names:
            raise SettingsError(
                f"metric_limits must name metrics that this {task.name} model has; got {name!r}. "
                f"{suggest_choice(name, names)}"
            )
    return task


class TaskPlanner:
    """Its errors never quote a label from the data, which may be personal."""

    def __init__(
        self,
        monitor: Monitor,
        sample: Sample,
        prediction: Column,
        target: Column,
        read_class_codes: Callable[[], list[float]],
    ) -> None:
        self.monitor, self.settings, self.sample = monitor, monitor.settings, sample
        self.prediction, self.target, self.read_class_codes = prediction, target, read_class_codes
        self.predicted, self.actual = sample.values[:, prediction.index], sample.values[:, target.index]
        self.predictions, self.labels = self._list_values(prediction), self._list_values(target)
        self.is_flag = target.index in monitor.totals.flag_indexes

    def plan(self) -> ModelTask:
        """Return the task, or raise an error that names the setting to add."""
        if self.target.is_number and not self.prediction.is_number:
            assert self.prediction.reference
            raise MonitorDataError(
                f"target_column holds numbers, but prediction_column is {self.prediction.reference.type}. "
                "Cast it in a model."
            )
        name = self.settings.declared_task or self._infer_name()
        planners = {"regression": self._plan_regression, "binary": self._plan_binary}
        return planners.get(name, self._plan_multiclass)()

    def _list_values(self, column: Column) -> Floats:
        values = self.sample.values[:, column.index]
        if not len(distinct := np.unique(values[~np.isnan(values)])):
            raise MonitorDataError(
                f"{column.role}_column '{column.name}' has no usable values in the reference."
            )
        return distinct

    def _infer_name(self) -> str:
        declared_types = (self.target.declared_type, self.prediction.declared_type)
        if self.target.declared_type == NUMERIC:
            return "regression"
        if self.is_flag or len(self.labels) == 2:
            return "binary"
        if not self.target.is_number or CATEGORICAL in declared_types:
            return "multiclass"
        values = np.union1d(self.labels, self.predictions)
        if (values != np.floor(values)).any() or NUMERIC in declared_types:
            return "regression"
        if (
            len(values) <= MAX_CERTAIN_CLASSES
            and np.isin(self.predicted, self.labels).mean() > MAX_EXACT_SHARE
        ):
            return "multiclass"
        # Zero is often predicted exactly, as the sales of a closed store are.
        is_nonzero = np.abs(self.actual) > 0
        exact_count = (self.predicted == self.actual)[is_nonzero].sum()
        if len(values) > MAX_POSSIBLE_CLASSES and exact_count <= MAX_EXACT_SHARE * is_nonzero.sum():
            return "regression"
        raise SettingsError(
            f"prediction_column and target_column hold {len(values)} different whole numbers, which could be "
            "classes or amounts. Set task to multiclass or regression."
        )

    def _plan_regression(self) -> ModelTask:
        if not self.target.is_number:
            raise MonitorDataError(
                f"a regression task needs numbers, but target_column '{self.target.name}' holds text. "
                "Cast it in a model, or change task."
            )
        usable = self.labels[np.abs(self.labels) < MAX_MAGNITUDE]
        center = float(usable[len(usable) // 2]) if len(usable) else 0
        return ModelTask("regression", not self.settings.declared_task, center=center)

    def _plan_binary(self) -> ModelTask:
        if len(self.labels) > 2:
            raise MonitorDataError(
                f"a binary task needs two labels, but target_column '{self.target.name}' has "
                f"{len(self.labels)} or more in the reference. Recode it in a model, or change task."
            )
        positive, is_inferred = self._find_positive_class(), not self.settings.declared_task
        threshold = self.settings.decision_threshold
        if threshold is None and self._predicts_labels(positive):
            return ModelTask("binary", is_inferred, positive_class=positive)
        if not self.prediction.is_number:
            raise SettingsError(
                "decision_threshold needs scores, but prediction_column holds text. Remove it."
            )
        are_probabilities = bool((np.abs(self.predictions - 0.5) <= 0.5 + PROBABILITY_TOLERANCE).all())
        if threshold is None and not are_probabilities:
            raise create_score_range_error(self.prediction.name)
        if threshold is not None and are_probabilities and not 0 <= threshold <= 1:
            raise SettingsError(
                f"decision_threshold must be from 0 to 1, as the predictions are; got {threshold}."
            )
        self._check_orientation(positive)
        return ModelTask(
            "binary",
            is_inferred,
            positive_class=positive,
            threshold=DEFAULT_THRESHOLD if threshold is None else threshold,
            has_probabilities=are_probabilities
            and self.prediction.index not in self.monitor.totals.flag_indexes,
        )

    def _predicts_labels(self, positive: float) -> bool:
        if not self.prediction.is_number:
            return True
        # Against a 0/1 target, a prediction of 0 or 1 is a score, so production may hold probabilities.
        if not self.target.is_number or (self.is_flag and positive == 1):
            return False
        return bool(np.isin(self.predictions, self.labels).all())

    def _find_positive_class(self) -> float:
        if self.settings.positive_class is None:
            if not self.target.is_number:
                return self.read_class_codes()[0]
            return 1 if self.is_flag else float(self.labels[-1])
        [positive] = self._encode_named_classes()
        if positive not in self.labels and not (self.is_flag and positive in (0, 1)):
            raise SettingsError(
                f"positive_class must be a label of target_column '{self.target.name}' in the reference; "
                f"got {self.settings.positive_class!r}. Check its spelling, and quote it in YAML."
            )
        return positive

    def _check_orientation(self, positive: float) -> None:
        """Raise SettingsError if the default positive class of a text target has the lower scores."""
        if self.target.is_number or self.settings.positive_class is not None:
            return
        is_labelled = np.isfinite(self.predicted) & ~np.isnan(self.actual)
        scores, is_positive = self.predicted[is_labelled], self.actual[is_labelled] == positive
        if 0 < is_positive.sum() < len(scores) and scores[is_positive].mean() < scores.mean():
            raise SettingsError(
                f"the label of target_column '{self.target.name}' that sorts last has the lower predictions. "
                "Set positive_class to the label that a high prediction stands for."
            )

    def _plan_multiclass(self) -> ModelTask:
        is_score = self.prediction.is_number and not np.isin(self.predictions, self.labels).any()
        if is_score or self.prediction.is_number != self.target.is_number:
            raise MonitorDataError(
                f"a multiclass task needs a predicted label, but '{self.prediction.name}' "
                f"holds no label of '{self.target.name}'. Name scores under probability_columns."
            )
        classes = tuple(self._encode_named_classes())
        if classes:
            self._check_probabilities(classes)
        return ModelTask(
            "multiclass", not self.settings.declared_task, classes=classes, has_probabilities=bool(classes)
        )

    def _check_probabilities(self, classes: tuple[float, ...]) -> None:
        if missing_count := len(np.setdiff1d(self.labels, classes)):
            raise SettingsError(
                f"probability_columns must have each label of '{self.target.name}'; the reference "
                f"has {missing_count} besides {', '.join(map(repr, self.settings.named_classes))}."
            )
        values = self.sample.values[:, [each.index for each in self.monitor.list_columns(Role.PROBABILITY)]]
        is_unnormalized = np.abs(values.sum(axis=1) - 1) > SUM_TOLERANCE_PER_CLASS * len(classes)
        if is_unnormalized.any() or (values < -PROBABILITY_TOLERANCE).any():
            raise MonitorDataError(
                "probability_columns must hold probabilities that sum to 1 in each reference row. "
                "Normalize them in a model."
            )

    def _encode_named_classes(self) -> list[float]:
        if not self.settings.named_classes:
            return []
        if not self.target.is_number:
            return self.read_class_codes()[1:]
        numbers = map(parse_numeric_label, self.settings.named_classes)
        return [math.nan if number is None else number for number in numbers]


def create_score_range_error(column_name: str) -> SettingsError:
    """Return the error for a binary task whose predictions are neither labels nor probabilities."""
    return SettingsError(
        f"prediction_column '{column_name}' is outside 0 to 1 in the reference, and the target has two "
        "labels. Set decision_threshold to the lowest score that counts as positive, such as 50 for "
        "percentages or 0 for logits. Or set task to regression."
    )
