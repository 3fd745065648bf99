"""Decides, for one feature in one segment, whether a window needs a look, with one diagnosis per fault."""

from dataclasses import dataclass, field, replace

import numpy as np

from driftline.alerts import rules
from driftline.alerts.acceptance import apply_acceptance, renew_alert
from driftline.alerts.comparison import FeatureComparison, Finding, Score
from driftline.alerts.drift import DriftFinder, DriftVerdict
from driftline.alerts.effects import CellCounts
from driftline.alerts.faults import FaultFinder
from driftline.alerts.incidents import IncidentTracker
from driftline.alerts.recent_windows import RecentWindows
from driftline.alerts.recovery import list_lasting_faults
from driftline.alerts.thresholds import Thresholds
from driftline.config.columns import Role
from driftline.findings.alerts import Alert
from driftline.findings.checks import STATUS_REASONS, Check, CheckName, Reason
from driftline.messages import notes
from driftline.messages.alerts import render_alert
from driftline.planning.plan import WHOLE_TABLE, Feature, Window

# The share of the largest effect that a rule must account for to name a fault, and to keep naming it.
MIN_EXPLAINED_SHARE, MIN_KEPT_SHARE = 0.7, 0.2
VOLATILE_FLOORS = {rule.kind: rule.floors[1] for rule in rules.RULES}
# Under `min_rows`, the rules still apply to gross faults.
SCORED_STATUSES = ("ok", "too_few_rows")


@dataclass(frozen=True)
class Verdict:
    """A comparison's alerts, with those that need a look first, and the decision on drift."""

    alerts: list[Alert] = field(default_factory=list)
    drift: DriftVerdict = field(default_factory=DriftVerdict)
    # The checks that were run. A segment lists none.
    checks: list[Check] = field(default_factory=list)
    # Why the feature's other checks were not.
    unchecked_reason: Reason = Reason.TOO_FEW_ROWS

    @property
    def note(self) -> str | None:
        """Why the feature alerts, or why a difference does not."""
        if not self.alerts:
            return self.drift.note
        reason = self.alerts[0].accepted_reason
        return notes.ACCEPTED.format(reason=reason) if reason else render_alert(self.alerts[0]).message

    def add_alerts(self, alerts: list[Alert]) -> Verdict:
        """Return the verdict with more alerts."""
        return replace(
            self, alerts=sorted([*self.alerts, *alerts], key=lambda alert: alert.severity == "info")
        )


def list_check_names(feature: Feature) -> list[CheckName]:
    """Return the checks on a feature's rows."""
    names = [CheckName.MISSING_VALUES] if feature.has_presence_checks else []
    if feature.column.measure and feature.column.measure.defect:
        return [CheckName.VALUES]
    return [*names, CheckName.DRIFT] if feature.type.content else [*names, CheckName.VALUES, CheckName.DRIFT]


def evaluate_feature(
    comparison: FeatureComparison, score: Score, window: Window, tracker: IncidentTracker, test_count: int
) -> Verdict:
    """Return the verdict on one window."""
    monitor, feature, cells = comparison.monitor, comparison.feature, comparison.cells
    if feature.column.role == Role.TARGET and window.is_provisional:
        return Verdict([], DriftVerdict(note=notes.PROVISIONAL_TARGET), [], Reason.LABELS_PENDING)
    score, window = comparison.adjust_to_baseline(score, window)
    if score.production_rows and not score.reference_rows and feature.column.production:
        return _evaluate_without_baseline(comparison, score, window, tracker)
    is_whole, open_kinds = comparison.segment_id == WHOLE_TABLE, tracker.get_open_kinds(window)
    is_volatile = feature.column.role == Role.PREDICTION or not is_whole
    thresholds = Thresholds(test_count, feature.min_effects, open_kinds, is_volatile, score.status != "ok")
    faults = FaultFinder(comparison, score, window, thresholds)
    presence = faults.check_presence() or faults.check_value_counts()
    findings: list[Finding] = []
    verdict, is_stuck = Verdict(unchecked_reason=_explain_unchecked(score)), False
    if is_whole and feature.has_presence_checks and feature.column.production and score.production_rows:
        verdict.checks.append(faults.measure_missing_power())
    # The cells of a text or an embedding only count rows. steps/content.py decides on its drift.
    if (
        score.status in SCORED_STATUSES
        and not feature.type.content
        and cells
        and cells.reference_counts.any()
    ):
        recent = RecentWindows(cells, window, tracker)
        counts = CellCounts(recent.count_window(0), cells.reference_counts, cells.lows)
        if not counts.window.any():
            verdict = replace(verdict, unchecked_reason=Reason.NO_VALUES)
        elif (measure := feature.column.measure) and measure.defect:
            findings += faults.check_defects(counts, measure.defect)
            verdict.checks.extend([faults.measure_value_power(counts, True)] if is_whole else [])
        elif feature.artefact and _lacks_cycle_coverage(comparison, window):
            note = notes.ARTEFACT_NOTES[feature.artefact]
            verdict = Verdict([], DriftVerdict(note=note), verdict.checks, Reason(feature.artefact))
        else:
            drift_finder = DriftFinder(comparison, score, window, thresholds, recent)
            verdict = replace(verdict, drift=drift_finder.find_drift())
            findings += [*faults.check_cells(counts, recent), *filter(None, [verdict.drift.finding])]
            findings = findings or list(faults.check_stuck_category(counts, recent))
            # The few values of a small sample can be equal by chance.
            is_stuck = bool(findings) and score.status == "ok" and counts.is_stuck
            if is_whole:
                verdict.checks.extend(
                    [faults.measure_value_power(counts, False), drift_finder.measure_power()]
                )
    if presence:
        # Missing values that are not random move the others too, by up to their own share.
        findings = [finding for finding in findings if MIN_EXPLAINED_SHARE * finding.size > presence.size]

    def finish_alert(alert: Alert) -> Alert:
        alert = replace(alert, requires_recovery=alert.requires_recovery or is_stuck)
        return apply_acceptance(monitor, window, alert)

    findings = [replace(each, alert=finish_alert(each.alert)) for each in findings]
    alerts = [finish_alert(presence.alert)] if presence else []
    alerts += diagnose_fault(findings, open_kinds)
    if not alerts and is_whole and score.production_rows:
        alerts = [renew_alert(monitor, window, alert) for alert in tracker.list_unrefuted_alerts(window)]
    return verdict.add_alerts(alerts)


def _explain_unchecked(score: Score) -> Reason:
    if score.status == "all_missing" and score.production_missing_share != 1:
        return Reason.NO_BASELINE
    return STATUS_REASONS.get(score.status, Reason.TOO_FEW_ROWS)


def _evaluate_without_baseline(
    comparison: FeatureComparison, score: Score, window: Window, tracker: IncidentTracker
) -> Verdict:
    cells, shares = (
        comparison.cells,
        {
            rules.MISSING_VALUES.kind: score.production_missing_share or 0,
            rules.UNREADABLE_VALUES.kind: score.unreadable_share or 0,
        },
    )
    counts = cells.count_production(window.first_bucket, window.window_id) if cells else np.zeros(1)
    if cells and counts.any():
        shares[rules.REPEATED_VALUE.kind] = counts.max() / counts.sum()
        shares[rules.INVALID_VALUES.kind] = counts[cells.lows > 0].sum() / counts.sum()
    alerts = [
        renew_alert(comparison.monitor, window, alert)
        for alert in list_lasting_faults(tracker.list_open_alerts(window), shares)
    ]
    note = notes.NO_HISTORY if score.status == "no_history" else None
    return Verdict(alerts, DriftVerdict(note=note), [], Reason.NO_BASELINE)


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


def _lacks_cycle_coverage(comparison: FeatureComparison, window: Window) -> bool:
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
