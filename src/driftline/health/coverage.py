"""Decides whether a monitor's newest window has a verdict, and lists what it leaves out."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from driftline.config.columns import Role
from driftline.findings.checks import Check, CheckName, Outcome, Reason
from driftline.messages import health as messages
from driftline.messages.checks import describe_unchecked
from driftline.planning.plan import Monitor

# A monitor is unchecked if one version without a verdict has over the first share of the newest window's
# rows, or all of them together have over the second.
MAX_UNCHECKED_VERSION_SHARE, MAX_UNCHECKED_SHARE = 0.05, 0.5


@dataclass(frozen=True)
class Coverage:
    """What was checked in a monitor's newest window."""

    # Whether this or any earlier window has had a verdict on the features.
    has_been_checked: bool
    # None if the run does not compute the newest window, as for a version that no longer serves.
    row_count: int | None = None
    # None if the window has a verdict, and otherwise why it has none.
    gap: str | None = None
    not_checked: str | None = None
    # Whether the feed has few or no rows, as usual at this time.
    is_expected_pause: bool = False


def assess_coverage(monitor: Monitor, outcomes: Mapping[int, Mapping[Check, Outcome]]) -> Coverage:
    """Return the coverage of the newest window. `outcomes` has the checks of each window, by its end."""
    names = {feature.name for feature in monitor.features if feature.column.role == Role.FEATURE}
    has_been_checked = any(_has_verdict(checks, names) for checks in outcomes.values()) or (
        not monitor.is_rebuild and any(column.was_checked for column in monitor.history.columns.values())
    )
    if not (window := next((window for window in monitor.windows if window.is_latest), None)):
        return Coverage(has_been_checked)
    return assess_checks(outcomes[window.end], names, window.production_rows, has_been_checked)


def assess_checks(
    checks: Collection[Check], feature_names: Collection[str], row_count: int, has_been_checked: bool
) -> Coverage:
    """Return the coverage of a window with these checks. Reports also call it for stored windows."""
    is_paused = any(check.reason == Reason.EXPECTED_PAUSE for check in checks)
    gap = None
    if not _has_verdict(checks, feature_names) and not (is_paused and has_been_checked):
        reasons = [
            check.reason
            for check in checks
            if check.feature in feature_names and check.name == CheckName.DRIFT
        ]
        gap = messages.describe_missing_verdict(reasons[0] if reasons else Reason.NO_ROWS)
    return Coverage(has_been_checked, row_count, gap, describe_unchecked(checks), is_paused)


def _has_verdict(checks: Collection[Check], feature_names: Collection[str]) -> bool:
    return any(
        check.feature in feature_names
        and check.name in (CheckName.DRIFT, CheckName.VALUES)
        and check.could_fail
        and check.reason != Reason.SMALL_SAMPLE
        for check in checks
    )


def combine_versions(total: Coverage, versions: Mapping[str, Coverage]) -> Coverage:
    """Return the coverage of a monitor with a `version_column`, from that of each version in the run."""
    serving = {name: each for name, each in versions.items() if each.row_count}
    shares = {
        name: (each.row_count or 0) / (total.row_count or 1) for name, each in serving.items() if each.gap
    }
    gap = None if serving else total.gap
    if (
        max(shares.values(), default=0) > MAX_UNCHECKED_VERSION_SHARE
        or sum(shares.values()) > MAX_UNCHECKED_SHARE
    ):
        largest_gap = str(serving[max(shares, key=shares.__getitem__)].gap)
        gap = messages.describe_unchecked_versions(list(shares), sum(shares.values()), largest_gap)
    if total.is_expected_pause and any(each.has_been_checked for each in (total, *versions.values())):
        gap = None
    omissions = [
        f"{name}: {omission.removesuffix('.')}"
        for name, each in serving.items()
        if (omission := each.gap or each.not_checked)
    ]
    return replace(
        total, gap=gap, not_checked="; ".join(filter(None, [total.not_checked, *omissions])) or None
    )
