"""The table of a feature's alert rules: what each measures, and its floors."""

from collections.abc import Callable
from dataclasses import dataclass

from driftline.alerts import effects
from driftline.alerts.effects import CellCounts, Effect
from driftline.config.settings import MonitorSettings
from driftline.config.suggestions import suggest_choice
from driftline.config.validation import combine_problems
from driftline.findings.alerts import Alert, Details
from driftline.statistics.arrays import Floats

# The kinds that concern a window rather than one feature.
MONITOR_KINDS = (
    "volume",
    "no_data",
    "undated_rows",
    "adversarial",
    "relationship",
    "performance",
    "concept_drift",
)


@dataclass(frozen=True)
class AlertRule:
    """One kind of alert on a column. A rule with `measure` reads ordered or unordered cells."""

    kind: str
    # The smallest effect that alerts: for a steady feature, and for a volatile one.
    floors: tuple[float, float] = (0, 0)
    measure: Callable[[CellCounts], Effect] | None = None
    is_ordered: bool = True
    # The same effect on any value, in each window of a history.
    measure_history: Callable[[Floats, Floats], Floats] | None = None
    # Whether it alerts only with enough windows of history.
    needs_history: bool = False
    # The change must also be this fraction of the expected share, or of `critical_effect` if that is less.
    min_relative_change: float = 0

    def create_alert(self, feature: str, details: Details) -> Alert:
        """Return this rule's alert for a feature, as a warning."""
        return Alert(self.kind, "warning", details, feature)


DRIFT = AlertRule("drift", floors=(0.02, 0.1))
MISSING_COLUMN = AlertRule("missing_column")
NOT_CHECKED = AlertRule("not_checked")
TYPE_CHANGE = AlertRule("type_change")
MISSING_VALUES = AlertRule("missing_values", floors=(0.01, 0.05), min_relative_change=0.5)
UNREADABLE_VALUES = AlertRule("unreadable_values", floors=(0.002, 0.01))
INVALID_VALUES = AlertRule("invalid_values", floors=(0.002, 0.01))
REPEATED_VALUE = AlertRule(
    "repeated_value", (0.01, 0.1), effects.measure_repeated_value, measure_history=effects.list_largest_rises
)
OUT_OF_RANGE = AlertRule("out_of_range", (0.002, 0.01), effects.measure_out_of_range)
NEW_VALUES = AlertRule(
    "new_values",
    (0.1, 0.1),
    effects.measure_new_values,
    measure_history=effects.list_novel_shares,
    needs_history=True,
)
NEW_CATEGORIES = AlertRule(
    "new_categories", (0.005, 0.02), effects.measure_new_categories, False, effects.list_novel_shares
)
VANISHED_CATEGORIES = AlertRule("vanished_categories", (0.01, 0.1), effects.measure_vanished_category, False)
CATEGORY_SHARE = AlertRule("category_share", (0.01, 0.1), effects.measure_rare_category, is_ordered=False)
# These measure a share of all rows, and the others a share of the values.
PRESENCE_RULES = (UNREADABLE_VALUES, MISSING_VALUES)
# When one fault shows under several rules, the first that accounts for most of it names it.
RULES = (
    MISSING_COLUMN,
    NOT_CHECKED,
    TYPE_CHANGE,
    UNREADABLE_VALUES,
    MISSING_VALUES,
    INVALID_VALUES,
    REPEATED_VALUE,
    OUT_OF_RANGE,
    NEW_VALUES,
    NEW_CATEGORIES,
    VANISHED_CATEGORIES,
    CATEGORY_SHARE,
    DRIFT,
)
# The kinds of alert on a feature's values, which they may name.
VALUE_KINDS = [rule.kind for rule in RULES if rule.measure or rule == DRIFT]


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
