"""The table of a feature's alert rules: what each measures, its floors, and its message."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from driftline.alerts import effects
from driftline.alerts.effects import CellCounts, Effect
from driftline.config.settings import MonitorSettings
from driftline.config.suggestions import suggest_choice
from driftline.config.validation import combine_problems

type Severity = Literal["critical", "warning", "info"]

# A fault in this share of the rows is critical.
CRITICAL_SHARE = 0.2
# The kinds that concern a window rather than one feature.
MONITOR_KINDS = ("volume", "no_data", "undated_rows", "adversarial", "performance", "concept_drift")


@dataclass(frozen=True)
class Alert:
    """One thing that needs a look. `feature` is None if it concerns the whole window."""

    kind: str
    severity: Severity
    finding: str
    feature: str | None = None
    recommendation: str | None = None
    # The reason under `accepted`, which makes the severity `info`.
    accepted_reason: str | None = None

    @property
    def message(self) -> str:
        """The finding, followed by the recommendation."""
        return " ".join(filter(None, (self.finding, self.recommendation)))


@dataclass(frozen=True)
class AlertRule:
    """`finding` follows the feature's name. A rule with `measure` reads ordered or unordered cells."""

    kind: str
    finding: str
    recommendation: str
    # The smallest effect that alerts: for a steady feature, and for a volatile one.
    floors: tuple[float, float] = (0, 0)
    measure: Callable[[CellCounts], Effect] | None = None
    is_ordered: bool = True
    # Whether it alerts only against the reference's own windows.
    needs_baseline: bool = False
    # The change must also be this fraction of the expected share, where that is below CRITICAL_SHARE.
    min_relative_change: float = 0

    def create_alert(self, feature: str, is_critical: bool, **figures: object) -> Alert:
        """Return this rule's alert for a feature."""
        finding, recommendation = (text.format(**figures) for text in (self.finding, self.recommendation))
        severity: Severity = "critical" if is_critical else "warning"
        return Alert(self.kind, severity, f"{feature} {finding}", feature, recommendation)


DRIFT = AlertRule(
    "drift",
    "{change}: {detail}.",
    "Check for a change upstream. If there is none, retrain on recent rows.",
    floors=(0.02, 0.1),
)
MISSING_COLUMN = AlertRule("missing_column", "is not in production.", "Restore the column, or exclude it.")
NOT_CHECKED = AlertRule("not_checked", "was checked before, and cannot be now: {cause}.", "{fix}")
TYPE_CHANGE = AlertRule(
    "type_change",
    "has changed type in production, from {previous} to {current}.",
    "Check that the model still reads it correctly.",
)
MISSING_VALUES = AlertRule(
    "missing_values",
    "is missing in {share} of rows, against {expected} in the reference.",
    "Check the join or feed that supplies it.",
    floors=(0.01, 0.05),
    min_relative_change=0.5,
)
UNREADABLE_VALUES = AlertRule(
    "unreadable_values",
    "has text that is not a number in {share} of rows.",
    "Check its format upstream.",
    floors=(0.002, 0.01),
)
INVALID_VALUES = AlertRule(
    "invalid_values",
    "marks {share} of rows as {defect}, against {expected} in the reference.",
    "Check the step that writes them.",
    floors=(0.002, 0.01),
)
REPEATED_VALUE = AlertRule(
    "repeated_value",
    "is {value} in {share} of its values, against {expected} in the reference.",
    "Check for a default, a placeholder or a stuck source.",
    floors=(0.01, 0.1),
    measure=effects.measure_repeated_value,
)
NEW_VALUES = AlertRule(
    "new_values",
    "takes values that the reference never has in {share} of its values: {detail}.",
    "Check its unit, rounding and coding.",
    floors=(0.1, 0.1),
    measure=effects.measure_new_values,
    needs_baseline=True,
)
# When one fault shows under several rules, the first that accounts for most of it names it.
RULES = (
    MISSING_COLUMN,
    NOT_CHECKED,
    TYPE_CHANGE,
    UNREADABLE_VALUES,
    MISSING_VALUES,
    INVALID_VALUES,
    REPEATED_VALUE,
    AlertRule(
        "out_of_range",
        "is far outside the reference's range in {share} of its values, such as {value}.",
        "Check its unit, and look for placeholders.",
        floors=(0.002, 0.01),
        measure=effects.measure_out_of_range,
    ),
    NEW_VALUES,
    AlertRule(
        "new_categories",
        "has categories that the reference lacks in {share} of its values, such as {value}.",
        "Check for renamed labels upstream. If the categories are real, add them to the training set.",
        floors=(0.005, 0.02),
        measure=effects.measure_new_categories,
        is_ordered=False,
    ),
    AlertRule(
        "vanished_categories",
        "has lost {value}, which makes up {expected} of the reference.",
        "Check the filters and mappings upstream.",
        floors=(0.01, 0.1),
        measure=effects.measure_vanished_category,
        is_ordered=False,
    ),
    AlertRule(
        "category_share",
        "is {value} in {share} of its values, against {expected} in the reference.",
        "Check the rule or mapping that sets it.",
        floors=(0.01, 0.1),
        measure=effects.measure_rare_category,
        is_ordered=False,
    ),
    DRIFT,
)


def list_cell_rules(is_ordered: bool) -> list[AlertRule]:
    """Return the rules that read cells of this kind."""
    return [rule for rule in RULES if rule.measure and rule.is_ordered == is_ordered]


def check_alert_kinds(settings: MonitorSettings) -> None:
    """Raise SettingsError if `accepted` or `min_effect` names a kind that it cannot apply to."""
    feature_kinds, floor_kinds = (
        [rule.kind for rule in RULES],
        [rule.kind for rule in RULES if rule.floors[0]],
    )
    named = [
        ("accepted.kinds", kind, feature_kinds if entry.feature else list(MONITOR_KINDS))
        for entry in settings.accepted
        for kind in entry.kinds
    ]
    for name in ("", *settings.declared_features):
        named += [("min_effect", kind, floor_kinds) for kind in settings.get_min_effects(name)]
    problems = [
        f"{key} must name alert kinds; got {kind!r}. {suggest_choice(kind, kinds)}"
        for key, kind, kinds in named
        if kind not in kinds
    ]
    if problems:
        raise combine_problems(list(dict.fromkeys(problems)))
