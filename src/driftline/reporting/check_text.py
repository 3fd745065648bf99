"""The checks that could not have failed, as a compact list."""

from collections import defaultdict
from dataclasses import dataclass

from driftline.findings.checks import CheckName, Outcome
from driftline.messages.checks import WINDOW_CHECK_LABELS
from driftline.reporting.formatting import format_code
from driftline.reporting.monitor_report import MonitorReport


@dataclass(frozen=True)
class SkippedChecks:
    """The columns that lack the same checks for one reason. A check of the window is its own subject."""

    subjects: list[str]
    check_names: tuple[str, ...]
    reason: str


def group_skipped_checks(report: MonitorReport) -> list[SkippedChecks]:
    """Return the report's rows of drift_checks whose outcome is `not_checked`, in groups."""
    check_names: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for row in report.checks:
        if row["outcome"] == Outcome.NOT_CHECKED:
            subject = row["feature"] or WINDOW_CHECK_LABELS[CheckName(row["check_name"])].capitalize()
            check_names[subject, row["reason"]] += [format_code(row["check_name"])] if row["feature"] else []
    subjects = defaultdict(list)
    for (subject, reason), names in check_names.items():
        subjects[tuple(names), reason].append(subject)
    return [SkippedChecks(each, names, reason) for (names, reason), each in subjects.items()]
