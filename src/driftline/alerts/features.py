"""Decides, for one feature in one segment, whether a window needs a look, with one diagnosis per fault."""

from dataclasses import dataclass, field, replace

import numpy as np

from driftline.alerts import rules
from driftline.alerts.acceptance import apply_acceptance, renew_alert
from driftline.alerts.comparison import Comparison, Score
from driftline.alerts.diagnosis import Finding, diagnose_fault
from driftline.alerts.drift import DriftFinder, DriftVerdict
from driftline.alerts.faults import ValueFinder
from driftline.alerts.lasting_faults import list_lasting_faults
from driftline.alerts.policy import POLICY
from driftline.alerts.presence import PresenceFinder
from driftline.alerts.thresholds import Thresholds
from driftline.config.columns import Role
from driftline.config.durations import DAY_SECONDS
from driftline.findings.alerts import Alert
from driftline.findings.checks import STATUS_REASONS, Check, CheckName, Reason
from driftline.messages import notes
from driftline.messages.alerts import render_alert
from driftline.planning.plan import WHOLE_TABLE, Feature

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


def evaluate_feature(comparison: Comparison, test_count: int) -> Verdict:
    """Return the verdict on one window."""
    series, score, window = comparison.series, comparison.score, comparison.window
    monitor, feature, tracker = series.monitor, series.feature, series.tracker
    if feature.column.role == Role.TARGET and window.is_provisional:
        return Verdict([], DriftVerdict(note=notes.PROVISIONAL_TARGET), [], Reason.LABELS_PENDING)
    if score.production_rows and not score.reference_rows and feature.column.production:
        return _evaluate_without_baseline(comparison)
    is_whole, open_kinds = score.segment_id == WHOLE_TABLE, tracker.get_open_kinds(window)
    is_volatile = feature.column.role == Role.PREDICTION or not is_whole
    thresholds = Thresholds(test_count, feature.min_effects, open_kinds, is_volatile, score.status != "ok")
    presence_finder = PresenceFinder(comparison, thresholds)
    presence = presence_finder.check_presence() or presence_finder.check_value_counts()
    verdict, findings = _evaluate_values(comparison, thresholds)
    if is_whole and feature.has_presence_checks and feature.column.production and score.production_rows:
        verdict.checks.append(presence_finder.measure_power())
    # The few values of a small sample can be equal by chance.
    is_stuck = bool(findings) and score.status == "ok" and comparison.counts.is_stuck
    if presence:
        # Missing values that are not random move the others too, by up to their own share.
        findings = [each for each in findings if POLICY.min_explained_share * each.size > presence.size]

    def finish_finding(finding: Finding) -> Finding:
        finding = replace(finding, is_shift=finding.is_shift and not is_stuck)
        alert = finding.grade_severity(tracker.measure_alerting_seconds(window)).alert
        alert = replace(alert, requires_recovery=alert.requires_recovery or is_stuck)
        return replace(finding, alert=apply_acceptance(monitor, window, alert))

    alerts = [finish_finding(presence).alert] if presence else []
    alerts += diagnose_fault(list(map(finish_finding, findings)), open_kinds)
    if not alerts and is_whole and score.production_rows:
        alerts = [renew_alert(monitor, window, alert) for alert in tracker.list_unrefuted_alerts(window)]
    return verdict.add_alerts(alerts)


def _evaluate_values(comparison: Comparison, thresholds: Thresholds) -> tuple[Verdict, list[Finding]]:
    """Return the checks on a feature's values and their findings, in the order of the rules."""
    feature, score, cells = comparison.series.feature, comparison.score, comparison.cells
    # The cells of a text or an embedding only count rows. steps/content.py decides on its drift.
    if (
        score.status not in SCORED_STATUSES
        or feature.type.content
        or not (cells and cells.reference_counts.any())
    ):
        return Verdict(unchecked_reason=_explain_unchecked(score)), []
    if not comparison.counts.window.any():
        return Verdict(unchecked_reason=Reason.NO_VALUES), []
    value_finder, is_whole = ValueFinder(comparison, thresholds), score.segment_id == WHOLE_TABLE
    if (measure := feature.column.measure) and measure.defect:
        checks = [value_finder.measure_power(is_defect_flag=True)] if is_whole else []
        return Verdict(checks=checks), list(value_finder.check_defects(measure.defect))
    if feature.artefact and _lacks_cycle_coverage(comparison):
        note = notes.ARTEFACT_NOTES[feature.artefact]
        return Verdict([], DriftVerdict(note=note), [], Reason(feature.artefact)), []
    drift_finder = DriftFinder(comparison, thresholds)
    drift = drift_finder.find_drift()
    findings = [*value_finder.check_cells(), *filter(None, [drift.finding])]
    checks = (
        [value_finder.measure_power(is_defect_flag=False), drift_finder.measure_power()] if is_whole else []
    )
    return Verdict([], drift, checks), findings or list(value_finder.check_stuck_value())


def _explain_unchecked(score: Score) -> Reason:
    if score.status == "all_missing" and score.production_missing_share != 1:
        return Reason.NO_BASELINE
    return STATUS_REASONS.get(score.status, Reason.TOO_FEW_ROWS)


def _evaluate_without_baseline(comparison: Comparison) -> Verdict:
    cells, score, window, series = comparison.cells, comparison.score, comparison.window, comparison.series
    shares = {
        rules.MISSING_VALUES.kind: score.production_missing_share or 0,
        rules.UNREADABLE_VALUES.kind: score.unreadable_share or 0,
    }
    counts = cells.count_production(window.first_bucket, window.window_id) if cells else np.zeros(1)
    if cells and counts.any():
        shares[rules.REPEATED_VALUE.kind] = counts.max() / counts.sum()
        shares[rules.INVALID_VALUES.kind] = counts[cells.lows > 0].sum() / counts.sum()
    alerts = [
        renew_alert(series.monitor, window, alert)
        for alert in list_lasting_faults(series.tracker.list_open_alerts(window), shares)
    ]
    note = notes.NO_HISTORY if score.status == "no_history" else None
    return Verdict(alerts, DriftVerdict(note=note), [], Reason.NO_BASELINE)


def _lacks_cycle_coverage(comparison: Comparison) -> bool:
    """A calendar feature needs a reference that covers a year, or a shorter cycle twice."""
    series, cycle_days = comparison.series, comparison.series.feature.cycle_days
    if cycle_days is None or not series.monitor.follows_calendar(series.feature, comparison.span):
        return False
    history = comparison.history
    covered_days = history.covered_days if history.source == "reference" and history.is_sufficient else 0
    if previous := series.monitor.schedule.previous:
        covered_days = previous.mean_seconds / DAY_SECONDS if history.source == "production" else 0
    return covered_days < (0.98 if cycle_days > 100 else 2) * cycle_days
