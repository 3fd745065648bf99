"""Decides whether a data fault lasts, once the rows from before it are no longer available."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from driftline.alerts import rules
from driftline.alerts.policy import POLICY
from driftline.findings.alerts import Alert
from driftline.findings.details import ShareChange


def list_lasting_faults(open_alerts: Iterable[Alert], shares: Mapping[str, float]) -> list[Alert]:
    """Return the open faults that a window still shows, against the shares that were stored with them.

    `shares` has the window's share for each kind. That of `repeated_value` is its commonest value's.
    """
    lasting = []
    for alert in open_alerts:
        details = alert.details
        if not alert.requires_recovery:
            continue
        if alert.kind in shares and isinstance(details, ShareChange):
            if shares[alert.kind] - details.expected_share > POLICY.recovered_fraction * details.effect_size:
                lasting.append(replace(alert, details=replace(details, share=shares[alert.kind])))
        elif shares.get(rules.REPEATED_VALUE.kind, 0) >= POLICY.stuck_share:
            lasting.append(alert)
    return lasting
