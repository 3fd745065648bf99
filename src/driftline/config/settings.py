"""A monitor's settings: every key, its default, and the checks that need no data."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, PlainValidator, ValidationInfo, field_validator, model_validator

from driftline.config.durations import (
    DAY_SECONDS,
    Duration,
    parse_duration,
    parse_timestamp,
    to_local_seconds,
)
from driftline.config.feature_types import FEATURE_TYPES
from driftline.config.task_settings import TaskSettings
from driftline.config.time_zones import list_zone_names
from driftline.config.validation import (
    Condition,
    Fraction,
    Names,
    Options,
    Text,
    combine_problems,
    is_fraction,
    parse_names,
    require,
    require_choice,
    validate_options,
)

# In order of preference between splits that resemble production equally.
SPLIT_TYPES = ("random", "time", "group", "where")
# The key that each of these keys has no meaning without.
PREREQUISITES = {
    "start": "time_column",
    "end": "time_column",
    "lookback": "time_column",
    "ignore_periods": "time_column",
    "reference_time_column": "time_column",
    "id_column": "adversarial",
    "splits": "adversarial",
}

# These keys describe a training set, which a rolling baseline does not have.
FIXED_REFERENCE_KEYS = ("reference_where", "reference_time_column", "id_column", "splits")
# Under `features`, this stands for every other usable column.
OTHER_COLUMNS = "*"

DurationText = Annotated[str, PlainValidator(lambda value: parse_duration(value) and value)]
TimestampText = Annotated[str, PlainValidator(lambda value: parse_timestamp(value) and str(value))]


def _parse_min_effect(value: object) -> object:
    floors = value.values() if isinstance(value, Mapping) else [value]
    if not all(map(is_fraction, floors)):
        raise ValueError("must be a number from 0 to 1, or a map from alert kinds to such numbers")
    return value


MinEffect = Annotated[float | dict[str, float], PlainValidator(_parse_min_effect)]


class FeatureSettings(Options):
    """An entry of `features`."""

    type: Annotated[str, require_choice(FEATURE_TYPES.keys)] | None = None
    reference_column: Annotated[str, PlainValidator(str)] | None = None
    threshold: Fraction | None = None
    sql: Condition | None = None
    min_effect: MinEffect | None = None


class RollingReference(Options):
    """A `reference` that is production's own rows before each window."""

    previous: DurationText


def _parse_reference(value: object) -> str | RollingReference:
    if isinstance(value, str) and value.strip():
        return value
    if not isinstance(value, Mapping) or set(value) != {"previous"}:
        raise ValueError("must be a relation, or a rolling baseline such as {previous: 8 weeks}")
    parse_duration(value["previous"])
    return RollingReference(previous=value["previous"])


class SplitSettings(Options):
    """An entry of `splits`."""

    type: Annotated[str, require_choice(lambda: SPLIT_TYPES)] | None = None
    group: Text | None = None
    where: Condition | None = None
    fraction: Fraction = 0.2

    @property
    def split_type(self) -> str:
        """The given type, or the one that `group` or `where` implies."""
        return self.type or ("group" if self.group else "where")

    @property
    def rule(self) -> str | None:
        """The group's column or the condition."""
        return {"group": self.group, "where": self.where}.get(self.split_type)

    @model_validator(mode="after")
    def _require_rule(self) -> Self:
        if self.split_type in ("group", "where") and not self.rule:
            raise ValueError("must be random, time, {group: column} or {where: condition}")
        return self


class Acceptance(Options):
    """An entry of `accepted`: the alert kinds of a feature, or else of the monitor, that need no look."""

    feature: Text | None = None
    reason: Text
    kinds: Names = ["drift"]  # noqa: RUF012
    until: TimestampText | None = None

    @model_validator(mode="after")
    def _require_subject(self) -> Self:
        if not self.feature and "kinds" not in self.model_fields_set:
            raise ValueError("must name a feature, or the monitor's own kinds, such as volume")
        return self

    def applies_to(self, names: Collection[str], local_time: int) -> bool:
        """Return whether it is in force for one of these lowercase names, of which "" is the monitor."""
        return (self.feature or "").lower() in names and self.is_in_force(local_time)

    def is_in_force(self, local_time: int) -> bool:
        """Return whether `until` has not passed at `local_time`."""
        if not self.until:
            return True
        return local_time < _parse_end(self.until, None)


class IgnoredPeriod(Options):
    """An entry of `ignore_periods`."""

    start: TimestampText
    end: TimestampText
    reason: Text

    def get_bounds(self, timezone: str) -> tuple[int, int]:
        """Return the local times at which it starts and ends."""
        return to_local_seconds(parse_timestamp(self.start), timezone), _parse_end(self.end, timezone)

    @model_validator(mode="after")
    def _require_order(self) -> Self:
        start, end = self.get_bounds("UTC")
        if end <= start:
            raise ValueError("must have its start before its end")
        return self


def _parse_end(text: str, timezone: str | None) -> int:
    """Return the local time at which a period ends. A date includes its whole day."""
    moment = parse_timestamp(text)
    end = to_local_seconds(moment, timezone) if timezone else to_local_seconds(moment.replace(tzinfo=None))
    return end + DAY_SECONDS * (":" not in text)


def _expand_entries(value: object, get_default: Any) -> dict[str, object]:
    """Expand a list of names or a map, in which a string is short for {type: string}."""
    entries = (
        value if isinstance(value, Mapping) else {name: get_default(name) for name in parse_names(value)}
    )
    return {
        str(name): {"type": options} if isinstance(options, str) else {} if options is None else options
        for name, options in entries.items()
    }


def _expand_features(value: object) -> dict[str, object]:
    if features := _expand_entries(value, lambda _: None):
        return features
    raise ValueError("must name at least one column", "Remove the key to watch every usable column.")


def _expand_acceptances(value: object) -> object:
    if isinstance(value, Mapping):
        return [{"feature": str(name), "reason": reason} for name, reason in value.items()]
    if isinstance(value, list) and all(isinstance(entry, Mapping) for entry in value):
        return value
    raise ValueError(
        "must be a map from each feature to a reason, or a list of {feature, kinds, until, reason}"
    )


class MonitorSettings(TaskSettings):
    """The keys of one monitor, as docs/configuration.md describes them."""

    reference: Annotated[str | RollingReference, PlainValidator(_parse_reference)]
    production: Text
    reference_where: Condition | None = None
    production_where: Condition | None = None
    time_column: Text | None = None
    reference_time_column: Text | None = None
    window: DurationText = "7 days"
    every: DurationText | None = None
    start: TimestampText | None = None
    end: TimestampText | None = None
    lookback: DurationText | None = None
    ignore_periods: list[IgnoredPeriod] | None = None
    timezone: Annotated[str, require_choice(list_zone_names)] = "UTC"
    features: Annotated[dict[str, FeatureSettings], BeforeValidator(_expand_features)] | None = None
    exclude: Names = []  # noqa: RUF012
    show_values: Names = []  # noqa: RUF012
    accepted: Annotated[list[Acceptance], BeforeValidator(_expand_acceptances)] = []  # noqa: RUF012
    min_rows: Annotated[
        int, require(lambda value: type(value) is int and value > 0, "a positive integer")
    ] = 50
    ks_alpha: Fraction = 0.05
    tvd_threshold: Fraction = 0.2
    drift_share_threshold: Fraction = 0.5
    auc_threshold: Fraction = 0.7
    min_effect: MinEffect | None = None
    adversarial: Annotated[bool, require(lambda value: isinstance(value, bool), "true or false")] = True
    version_column: Text | None = None
    entity_column: Text | None = None
    segments: Annotated[list[str], PlainValidator(lambda value: list(dict.fromkeys(parse_names(value))))] = []  # noqa: RUF012
    id_column: Text | None = None
    splits: Annotated[
        dict[str, SplitSettings], BeforeValidator(lambda value: _expand_entries(value, str))
    ] = {}  # noqa: RUF012

    @property
    def previous(self) -> Duration | None:
        """The length of a rolling baseline."""
        return None if isinstance(self.reference, str) else parse_duration(self.reference.previous)

    @property
    def declared_features(self) -> dict[str, FeatureSettings]:
        """The features that are named."""
        return {name: feature for name, feature in (self.features or {}).items() if name != OTHER_COLUMNS}

    @property
    def discovers_features(self) -> bool:
        """Whether every usable column is watched."""
        return self.features is None or OTHER_COLUMNS in self.features

    def get_min_effects(self, name: str, is_ordered: bool = True) -> dict[str, float]:
        """Return the floors that are set for a column, by alert kind. A single number is that of `drift`."""
        own = next(
            (each for key, each in self.declared_features.items() if key.lower() == name.lower()),
            FeatureSettings(),
        )
        floors: dict[str, float] = {}
        for value in (self.min_effect, None if is_ordered else own.threshold, own.min_effect):
            if value is not None:
                floors |= value if isinstance(value, dict) else {"drift": value}
        return floors

    @model_validator(mode="after")
    def _check_rolling_reference(self) -> Self:
        if not self.previous:
            return self
        problems = [] if self.time_column else ["reference.previous needs time_column. Set time_column."]
        problems += [
            f"{key} needs a fixed reference; got {getattr(self, key)!r}. "
            "Remove it, or name a relation as reference."
            for key in FIXED_REFERENCE_KEYS
            if getattr(self, key)
        ]
        if problems:
            raise combine_problems(problems)
        return self

    @field_validator(*PREREQUISITES)
    @classmethod
    def _require_prerequisite(cls, value: object, info: ValidationInfo) -> object:
        prerequisite = PREREQUISITES[str(info.field_name)]
        # A prerequisite that is itself invalid is absent from info.data, and has its own error.
        if value and not info.data.get(prerequisite, True):
            raise ValueError(f"needs {prerequisite}", f"Set {prerequisite}, or remove {info.field_name}.")
        return value


def parse_settings(options: object) -> MonitorSettings:
    """Validate one monitor's settings, or raise a SettingsError that lists every problem."""
    return validate_options(MonitorSettings, options)
