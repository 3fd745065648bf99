"""Decides, for one feature in one segment, whether a window needs a look, with one diagnosis per fault."""

from dataclasses import dataclass, field, replace

from driftline.alerts import messages, rules
from driftline.alerts.acceptance import apply_acceptance
from driftline.alerts.comparison import FeatureComparison, Finding, Score
from driftline.alerts.drift import DriftFinder, DriftVerdict
from driftline.alerts.effects import CellCounts
from driftline.alerts.faults import FaultFinder
from driftline.alerts.incidents import IncidentTracker
from driftline.alerts.recent_windows import RecentWindows
from driftline.alerts.rules import Alert
from driftline.alerts.samples import WHOLE_TABLE
from driftline.alerts.thresholds import Thresholds
from driftline.config.columns import Role
from driftline.planning.plan import Window

# The share of the largest effect that a rule must account for to name a fault, and to keep naming it.
MIN_EXPLAINED_SHARE, MIN_KEPT_SHARE = 0.7, 0.2
VOLATILE_FLOORS = {rule.kind: rule.floors[1] for rule in rules.RULES}


@dataclass(frozen=True)
class Verdict:
    """A comparison's alerts, with those that need a look first, and the decision on drift."""

    alerts: list[Alert] = field(default_factory=list)
    drift: DriftVerdict = field(default_factory=DriftVerdict)

    @property
    def note(self) -> str | None:
        """Why the feature alerts, or why a difference does not."""
        if not self.alerts:
            return self.drift.note
        reason = self.alerts[0].accepted_reason
        return messages.ACCEPTED.format(reason=reason) if reason else self.alerts[0].message

    def add_alerts(self, alerts: list[Alert]) -> Verdict:
        """Return the verdict with more alerts."""
        return replace(
            self, alerts=sorted([*self.alerts, *alerts], key=lambda alert: alert.severity == "info")
        )


def evaluate_feature(
    comparison: FeatureComparison, score: Score, window: Window, tracker: IncidentTracker, test_count: int
) -> Verdict:
    """Return the verdict on one window."""
    if score.status == "no_history":
        return Verdict(drift=DriftVerdict(note=messages.NO_HISTORY))
    if comparison.feature.column.role == Role.TARGET and window.is_provisional:
        return Verdict(drift=DriftVerdict(note=messages.PROVISIONAL_TARGET))
    score, window = comparison.adjust_to_baseline(score, window)
    feature, cells, open_kinds = comparison.feature, comparison.cells, tracker.get_open_kinds(window)
    is_volatile = feature.column.role == Role.PREDICTION or comparison.segment_id != WHOLE_TABLE
    thresholds = Thresholds(test_count, feature.min_effects, open_kinds, is_volatile)
    faults = FaultFinder(comparison, score, window, thresholds)
    presence = faults.check_presence() or faults.check_value_counts()
    findings: list[Finding] = []
    drift = DriftVerdict()
    # The cells of a text or an embedding only count rows. steps/content.py decides on its drift.
    if score.status == "ok" and not feature.type.content and cells and cells.reference_counts.any():
        recent = RecentWindows(cells, window, tracker)
        counts = CellCounts(recent.count_window(0), cells.reference_counts, cells.lows)
        if not counts.window.any():
            pass
        elif (measure := feature.column.measure) and measure.defect:
            findings += faults.check_defects(counts, measure.defect)
        elif feature.artefact and _is_bound_to_differ(comparison, window):
            drift = DriftVerdict(note=messages.ARTEFACT_NOTES[feature.artefact])
        else:
            drift = DriftFinder(comparison, score, window, thresholds, recent).find_drift()
            findings += [*faults.check_cells(counts, recent), *filter(None, [drift.finding])]
    if presence:
        # Missing values that are not random move the others too, by up to their own share.
        findings = [finding for finding in findings if MIN_EXPLAINED_SHARE * finding.size > presence.size]
    findings = [
        replace(each, alert=apply_acceptance(comparison.monitor, window, each.alert)) for each in findings
    ]
    alerts = [apply_acceptance(comparison.monitor, window, presence.alert)] if presence else []
    return Verdict(drift=drift).add_alerts(alerts + diagnose_fault(findings, open_kinds))


def diagnose_fault(findings: list[Finding], open_kinds: frozenset[str]) -> list[Alert]:
    """Return the alert that names the fault. Beside accepted drift, a large data fault alerts too."""
    if not findings:
        return []
    largest = max(finding.size for finding in findings)
    kept = [
        each for each in findings if each.alert.kind in open_kinds and each.size >= MIN_KEPT_SHARE * largest
    ]
    alert = (kept or [each for each in findings if each.size >= MIN_EXPLAINED_SHARE * largest])[0].alert
    if alert.severity == "warning" and any(finding.alert.severity == "critical" for finding in findings):
        alert = replace(alert, severity="critical")
    if alert.kind != rules.DRIFT.kind or not alert.accepted_reason:
        return [alert]
    others = [
        each
        for each in findings
        if each.alert.kind != alert.kind and each.size >= VOLATILE_FLOORS[each.alert.kind]
    ]
    return [*diagnose_fault(others, open_kinds), alert]


def _is_bound_to_differ(comparison: FeatureComparison, window: Window) -> bool:
    """A calendar feature needs a baseline that covers a year, or a shorter cycle twice."""
    feature = comparison.feature
    if feature.cycle_days is None or not comparison.monitor.follows_calendar(
        feature, comparison.get_span(window)
    ):
        return False
    baseline = comparison.get_baseline(window)
    return (
        not baseline
        or baseline.windows.covered_days < (0.98 if feature.cycle_days > 100 else 2) * feature.cycle_days
    )
