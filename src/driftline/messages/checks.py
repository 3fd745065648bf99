"""Why a check was not run, and what an all-clear leaves out."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from driftline.findings.checks import Check, CheckName, Reason

MAX_LISTED_NAMES = 5
REASONS = {
    Reason.SMALL_SAMPLE: "a side has fewer than min_rows rows, so only a gross fault would alert",
    Reason.NEW_LEVEL: "the earlier change has become the baseline",
    Reason.EXPECTED_PAUSE: "the feed has few or no rows, as is usual for it at this time",
    Reason.NO_ROWS: "the window has no rows",
    Reason.NO_VALUES: "the window has no values of the column",
    Reason.TOO_FEW_ROWS: "there are too few rows to rule out chance",
    Reason.SMALL_SEGMENTS: "a segment has fewer than min_rows values, so only a gross fault would alert",
    Reason.NO_BASELINE: "there is no baseline to compare with yet",
    Reason.BASELINE_TOO_VARIABLE: "the baseline varies so much that no change could exceed the threshold",
    Reason.MISSING_COLUMN: "the column is not in production",
    Reason.LEFT_OUT: "the column is left out of the features",
    Reason.CALENDAR: "the column follows the calendar, and the baseline does not cover its cycle",
    Reason.IDENTIFIER: "the column numbers the rows",
    Reason.NO_FEATURES: "every feature is accepted, follows the calendar or is not tabular",
    Reason.LABELS_PENDING: "the window's labels are incomplete",
    Reason.TOO_FEW_LABELS: "there are fewer than min_rows labelled rows",
}
WINDOW_CHECK_LABELS = {
    CheckName.ROW_COUNT: "the row count",
    CheckName.VOLUME: "volume",
    CheckName.UNDATED_ROWS: "undated rows",
    CheckName.SEGMENTS: "some segments",
    CheckName.ADVERSARIAL: "the adversarial classifier",
    CheckName.RELATIONSHIP: "the relationships between features",
    CheckName.PERFORMANCE: "model performance",
}


def render_reason(reason: Reason) -> str:
    """Return a reason as a sentence."""
    text = REASONS[reason]
    return f"{text[0].upper()}{text[1:]}."


def describe_unchecked(checks: Iterable[Check]) -> str | None:
    """Return the checks that could not have failed, grouped by reason, or None if there are none."""
    subjects: defaultdict[Reason, dict[str, None]] = defaultdict(dict)
    for check in checks:
        if check.reason and not check.could_fail:
            subjects[check.reason][check.feature or WINDOW_CHECK_LABELS[check.name]] = None
    return "; ".join(f"{list_names(names)} ({REASONS[reason]})" for reason, names in subjects.items()) or None


def list_names(names: Collection[str]) -> str:
    """Return the first names, and the number of the others."""
    listed, rest = ", ".join(list(names)[:MAX_LISTED_NAMES]), len(names) - MAX_LISTED_NAMES
    return f"{listed} and {rest:,} more" if rest > 0 else listed
