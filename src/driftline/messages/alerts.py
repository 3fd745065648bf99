"""Renders an alert from its kind and its details.

A monitor may have no model, so only the alerts of `messages.performance` give advice about one.
"""

from typing import NamedTuple

from driftline.findings import details
from driftline.findings.alerts import Alert
from driftline.findings.performance import Degradation, InvalidProbabilities
from driftline.messages.checks import list_names
from driftline.messages.numbers import format_numbers, format_share
from driftline.messages.performance import render_degradation, render_invalid_probabilities

NO_VERSION = "(missing)"
ACCEPT_ADVICE = "If the change is expected, accept it in the monitor's settings."

SHIFT_VERBS = {
    "window": "has shifted",
    "accumulated": "has drifted over several windows",
    "jump": "has jumped from the preceding windows",
    "trend": "has moved steadily over many windows, too slowly for its rolling baseline",
}
SAME_VALUE = "{feature} is {value} in {share} of its values, against {expected} in the reference."
# The finding and the recommendation of each kind that has a ShareChange.
SHARE_TEMPLATES = {
    "missing_values": (
        "{feature} is missing in {share} of rows, against {expected} in the reference.",
        "Check the join or feed that supplies it.",
    ),
    "unreadable_values": (
        "{feature} has text that is not a number in {share} of rows.",
        "Check its format upstream.",
    ),
    "invalid_values": (
        "{feature} marks {share} of rows as {defect}, against {expected} in the reference.",
        "Check the step that writes them.",
    ),
    "repeated_value": (SAME_VALUE, "Check for a default, a placeholder or a stuck source."),
    "category_share": (SAME_VALUE, "Check the rule or mapping that sets it."),
    "out_of_range": (
        "{feature}: {share} of values are far outside the reference's range{example}.",
        "Check its unit, and look for placeholders.",
    ),
    "new_values": (
        "{feature}: {share} of rows have values not in the reference. {change}",
        "Check its unit, rounding and coding.",
    ),
    "new_categories": (
        "{feature}: {share} of values are categories not in the reference{example}.",
        f"Check for renamed labels upstream. {ACCEPT_ADVICE}",
    ),
    "vanished_categories": (
        "{feature}: no row has {value}, which makes up {expected} of the reference.",
        "Check the filters and mappings upstream.",
    ),
}
# The findings that are worded differently if their value is masked.
SAME_MASKED_VALUE = (
    "{feature}: a single value, which is masked, makes up {share} of its values, "
    "against {expected} in the reference."
)
MASKED_FINDINGS = {
    "repeated_value": SAME_MASKED_VALUE,
    "category_share": SAME_MASKED_VALUE,
    "vanished_categories": (
        "{feature}: a category that makes up {expected} of the reference has no rows. Its name is masked."
    ),
}


class AlertText(NamedTuple):
    """What an alert found, and what to do."""

    finding: str
    recommendation: str | None = None

    @property
    def message(self) -> str:
        """The finding, followed by the recommendation."""
        return " ".join(filter(None, self))


def render_alert(alert: Alert) -> AlertText:
    """Return an alert's text, which names its segment if it has one."""
    match alert.details:
        case Degradation() as facts:
            text = AlertText(*render_degradation(facts))
        case InvalidProbabilities() as facts:
            text = AlertText(*render_invalid_probabilities(facts))
        case _:
            text = (
                _render_column_alert(alert, alert.feature) if alert.feature else _render_window_alert(alert)
            )
    if alert.feature and alert.related_features:
        text = text._replace(finding=f"{text.finding} It changed with {list_names(alert.related_features)}.")
    if alert.segment_column is None or isinstance(alert.details, details.UnreferencedVersion):
        return text
    finding = text.finding if alert.feature else text.finding[0].lower() + text.finding[1:]
    segment = format_segment(alert.segment_column, alert.segment_value)
    return text._replace(finding=f"Where {segment}, {finding}")


def format_segment(column: str, value: str | None) -> str:
    """Return a segment as a condition."""
    return f"{column} is {'missing' if value is None else value}"


def _render_column_alert(alert: Alert, name: str) -> AlertText:
    match alert.details:
        case details.ShareChange() as facts:
            return _render_share_change(alert.kind, name, facts)
        case details.DistributionShift(period=period, change=change):
            suspect = "coding" if change.statistic == "category_share" else "unit"
            return AlertText(
                f"{name} {SHIFT_VERBS[period]}. {_render_change(change)}",
                f"Check its {suspect} and the pipeline that produces it. {ACCEPT_ADVICE}",
            )
        case details.ContentChange(share, words):
            typical = f" These words are typical of the window: {', '.join(words)}." if words else ""
            return AlertText(
                f"{name} has changed in content: about {format_share(share)} of its rows are unlike the "
                f"reference.{typical}",
                "Look for a new source, topic or model upstream.",
            )
        case details.MissingColumn(was_in_production=True):
            return AlertText(f"{name} is not in production.", "Restore the column, or exclude it.")
        case details.MissingColumn():
            return AlertText(
                f"{name} is in the reference, but not in production.",
                "Add it to production. If only training uses it, list it under `exclude`.",
            )
        case details.NewColumn():
            return AlertText(f"{name} has appeared in production. To watch it, add it to the reference.")
        case details.TypeChange(previous_type, current_type):
            return AlertText(
                f"{name} has changed type in production, from {previous_type} to {current_type}.",
                "Check that its consumers still read it correctly.",
            )
        case details.LostFeature(reason):
            return AlertText(
                f"{name} can no longer be checked, because it is left out ({reason}).",
                "Restore it in the reference, name it under features, or exclude it.",
            )
        case details.TooFewRows(side, count, min_rows):
            return AlertText(
                f"{name} can no longer be checked: the {side} has {count:,} values of it, "
                f"and min_rows is {min_rows}.",
                "Check the join or feed that supplies it, or exclude it.",
            )
        case details.Unrecorded():
            return AlertText(f"{name} differs from the reference. Its values are not shown.")
    raise TypeError(f"An alert on a column cannot have details of type {type(alert.details).__name__}.")


def _render_window_alert(alert: Alert) -> AlertText:
    match alert.details:
        case details.NoRows(since=None):
            return AlertText(
                "Production has no rows in any window yet.", "Check the feed and production_where."
            )
        case details.NoRows(since):
            return AlertText(
                f"No production rows since {since:%Y-%m-%d %H:%M}.", "Check that the feed is running."
            )
        case details.EmptySegment(expected):
            return AlertText(
                f"There are no rows, though about {expected:,.0f} were expected.",
                "Check that part of the feed.",
            )
        case details.UnusualVolume(count, expected):
            return AlertText(
                f"The window has {count:,} rows, against about {expected:,.0f} in comparable "
                "earlier windows.",
                "Check that the feed is complete."
                if count < expected
                else "Check for duplicated loads or a new source.",
            )
        case details.UndatedRows(count):
            return AlertText(
                f"Production has {count} row(s) with no readable time, which no window checks.",
                "Check the time column.",
            )
        case details.TooFewRows(side, count, min_rows):
            return AlertText(
                f"The {side} has {count:,} rows, and min_rows is {min_rows}, so drift could not be tested "
                "as in earlier windows.",
                "Check that it is complete.",
            )
        case details.UnreferencedVersion(count):
            return AlertText(
                f"Version {alert.segment_value or NO_VERSION} has {count:,} rows in this window and none in "
                "the reference, so they were not checked.",
                "Add rows of that version to the reference.",
            )
        case details.AdversarialShift(auc, drivers):
            return AlertText(
                f"A classifier separates this window from the reference with an AUC of {auc:.2g}, "
                f"mostly by {' and '.join(drivers)}.",
                f"Check the steps that supply and join those features. {ACCEPT_ADVICE}",
            )
        case details.RelationshipChange((first, second), correlation, expected):
            return AlertText(
                f"The relationship between {first} and {second} has changed: their correlation is "
                f"{correlation:z.2f}, against {expected:z.2f} in the reference.",
                "Check the join that brings them together, and whether one is stale or out of order.",
            )
        case details.MonitorFailure(error):
            return AlertText(
                f"The monitor failed, so nothing was checked: {error}", "Fix the cause, then run dbt again."
            )
    raise TypeError(f"An alert on a window cannot have details of type {type(alert.details).__name__}.")


def _render_share_change(kind: str, name: str, facts: details.ShareChange) -> AlertText:
    finding, recommendation = SHARE_TEMPLATES[kind]
    value = facts.value if facts.value is None or not facts.is_category else f'"{facts.value}"'
    if value is None:
        finding = MASKED_FINDINGS.get(kind, finding)
    return AlertText(
        finding.format(
            feature=name,
            share=format_share(facts.share),
            expected=format_share(facts.expected_share),
            value=value,
            example=f", such as {value}" if value else "",
            change=facts.change and _render_change(facts.change),
            defect=facts.defect,
        ),
        recommendation,
    )


def _render_change(change: details.Change) -> str:
    if change.statistic == "within_cells":
        return "Values that lie close together have moved, by a tiny fraction of their size."
    if change.before is None or change.after is None:
        return "Its values are masked."
    verb = "rose" if change.after > change.before else "fell"
    if change.statistic == "median":
        before, after = format_numbers(change.before, change.after)
        return f"The median {verb} from {before} to {after}."
    shares = f"from {format_share(change.before)} to {format_share(change.after)}"
    if change.value is None:
        if change.statistic == "share_above":
            return f"Its values are masked. The share of them above a fixed level {verb} {shares}."
        return f"The share of one category {verb} {shares}. Its name is masked."
    value = f'"{change.value}"' if isinstance(change.value, str) else format_numbers(change.value)[0]
    preposition = "above" if change.statistic == "share_above" else "of"
    return f"The share {preposition} {value} {verb} {shares}."
