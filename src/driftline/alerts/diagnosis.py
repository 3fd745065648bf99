"""Stage 5, diagnose: which of a feature's findings names the fault, and how severe it is."""

from dataclasses import dataclass, replace

from driftline.alerts import rules
from driftline.alerts.policy import POLICY
from driftline.findings.alerts import Alert

VOLATILE_FLOORS = {rule.kind: rule.floors[1] for rule in rules.RULES}


@dataclass(frozen=True)
class Finding:
    """An alert that one rule would raise, and the share of the rows that it accounts for."""

    size: float
    alert: Alert
    # Whether ordinary values have become more or less common, as they may on a holiday.
    is_shift: bool = False

    def grade_severity(self, alerting_seconds: float) -> Finding:
        """Return the finding with its severity, in an incident that has lasted `alerting_seconds`."""
        is_brief = self.is_shift and POLICY.is_brief(alerting_seconds)
        is_critical = self.size >= POLICY.critical_effect and not (self.alert.is_marginal or is_brief)
        return replace(self, alert=replace(self.alert, severity="critical" if is_critical else "warning"))


def is_marginal(size: float, threshold: float) -> bool:
    """Return whether an effect is so near its threshold that it may come and go."""
    return bool(size < min(POLICY.marginal_ratio * threshold, POLICY.max_marginal_effect))


def diagnose_fault(findings: list[Finding], open_kinds: frozenset[str]) -> list[Alert]:
    """Return the alert that names the fault. Beside accepted drift, a large data fault alerts too."""
    if not findings:
        return []
    largest = max(finding.size for finding in findings)
    kept = [each for each in findings if each.alert.kind in open_kinds]
    kept = [each for each in kept if each.size >= POLICY.min_kept_share * largest]
    alert = (kept or [each for each in findings if each.size >= POLICY.min_explained_share * largest])[
        0
    ].alert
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
