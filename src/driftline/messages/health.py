"""Why a monitor has its health. No sentence here has a value of a column."""

from collections.abc import Sequence

from driftline.findings.checks import Reason
from driftline.messages.checks import REASONS
from driftline.messages.numbers import format_share

RETIRED = "The monitor is past its end, or is no longer configured."
STALE = "The monitor has no recent window. Run the driftline models."
FAILED = "The last run failed: drift_runs has its error."
NO_INCIDENT = "No incident is open."
MAX_LISTED_INCIDENTS = 3
MORE_ROWS_ADVICE = "Use a longer window, or lower min_rows."
ADVICE = {
    Reason.SMALL_SAMPLE: MORE_ROWS_ADVICE,
    Reason.TOO_FEW_ROWS: MORE_ROWS_ADVICE,
    Reason.NO_ROWS: "Check the feed.",
    Reason.NO_BASELINE: "Check the reference, or wait until production covers reference.previous.",
}


def describe_missing_verdict(reason: Reason | None) -> str:
    """Return why a window has no verdict, given the reason of its first feature."""
    cause = REASONS[reason] if reason else "no feature was checked"
    advice = ADVICE.get(reason or Reason.LEFT_OUT, "See the reason of each feature's checks.")
    return f"The window has no verdict, because {cause}. {advice}"


def describe_unchecked_versions(names: Sequence[str], share: float, largest_gap: str) -> str:
    """Return why a monitor is unchecked, given its versions without a verdict and their share of the rows."""
    return (
        f"{format_share(share)} of the newest rows are unchecked: those of {', '.join(names)}. {largest_gap}"
    )


def describe_incidents(status: str, incidents: Sequence[tuple[str, str | None]]) -> str:
    """Return the number of incidents with `status`, and the kind and the feature of the first few."""
    subjects = [f"{kind} on {feature}" if feature else kind for kind, feature in incidents]
    rest = len(subjects) - MAX_LISTED_INCIDENTS
    listed = ", ".join(subjects[:MAX_LISTED_INCIDENTS]) + (f" and {rest:,} more" if rest > 0 else "")
    count = "1 incident is" if len(subjects) == 1 else f"{len(subjects):,} incidents are"
    return f"{count} {status}: {listed}."
