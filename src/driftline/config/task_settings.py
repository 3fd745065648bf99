"""The keys of a monitor that describe its model."""

import math
from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import PlainValidator, ValidationInfo, field_validator, model_validator

from driftline.config.durations import Duration, parse_duration
from driftline.config.validation import Options, Text, require, require_choice
from driftline.errors import SettingsError

TASKS = ("regression", "binary", "multiclass")
# The task that each of these keys has no meaning without.
TASK_KEYS = {"positive_class": "binary", "decision_threshold": "binary", "probability_columns": "multiclass"}
MAX_PROBABILITY_COLUMNS = 100


def _is_finite_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _parse_label(value: object) -> str:
    if not isinstance(value, str | int | float):
        raise ValueError("must be a label: a string, a number or a boolean")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _parse_probability_columns(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping) or not all(isinstance(name, str) for name in value.values()):
        raise ValueError("must be a map from each class to the column that holds its probability")
    if not 2 <= len(value) <= MAX_PROBABILITY_COLUMNS or len(set(value.values())) < len(value):
        raise ValueError(f"must name 2 to {MAX_PROBABILITY_COLUMNS} different columns")
    return {_parse_label(label): name for label, name in value.items()}


def _parse_label_delay(value: object) -> str:
    if str(value) != "0":
        parse_duration(value)
    return str(value)


def _parse_metric_limits(value: object) -> dict[str, dict[str, float]]:
    def is_valid(bounds: object) -> bool:
        return (
            isinstance(bounds, Mapping)
            and bool(bounds)
            and set(bounds) <= {"min", "max"}
            and all(map(_is_finite_number, bounds.values()))
            and bounds.get("min", -math.inf) <= bounds.get("max", math.inf)
        )

    if not isinstance(value, Mapping) or not all(map(is_valid, value.values())):
        raise ValueError("must be a map from metrics to bounds with min <= max, such as {mae: {max: 900}}")
    return {str(name): dict(bounds) for name, bounds in value.items()}


class TaskSettings(Options):
    """The model's columns, and how its performance is measured."""

    prediction_column: Text | None = None
    target_column: Text | None = None
    task: Annotated[str, require_choice(lambda: TASKS)] | None = None
    positive_class: Annotated[str, PlainValidator(_parse_label)] | None = None
    decision_threshold: Annotated[float, require(_is_finite_number, "a finite number")] | None = None
    probability_columns: Annotated[dict[str, str], PlainValidator(_parse_probability_columns)] | None = None
    label_delay: Annotated[str, PlainValidator(_parse_label_delay)] | None = None
    metric_limits: Annotated[dict[str, dict[str, float]], PlainValidator(_parse_metric_limits)] = {}  # noqa: RUF012

    @property
    def declared_task(self) -> str | None:
        """`task`, or the task that another key implies."""
        implied = (task for key, task in TASK_KEYS.items() if getattr(self, key) is not None)
        return self.task or next(implied, None)

    @property
    def named_classes(self) -> list[str]:
        """The labels in `positive_class` or `probability_columns`."""
        return list(self.probability_columns or []) if self.positive_class is None else [self.positive_class]

    @property
    def label_delay_duration(self) -> Duration | None:
        """`label_delay`, if it is set."""
        if self.label_delay is None:
            return None
        return Duration() if self.label_delay == "0" else parse_duration(self.label_delay)

    @field_validator("task", *TASK_KEYS, "label_delay", "metric_limits")
    @classmethod
    def _require_model_columns(cls, value: object, info: ValidationInfo) -> object:
        # A column that is itself invalid is absent from info.data, and has its own error.
        unset = [key for key in ("prediction_column", "target_column") if not info.data.get(key, True)]
        if unset and value != {}:
            raise ValueError(f"needs {' and '.join(unset)}", f"Name both, or remove {info.field_name}.")
        return value

    @model_validator(mode="after")
    def _require_one_task(self) -> Self:
        for key, task in TASK_KEYS.items():
            if getattr(self, key) is not None and task != self.declared_task:
                raise SettingsError(
                    f"{key} is for a {task} task; the task is {self.declared_task}. Remove it."
                )
        return self
