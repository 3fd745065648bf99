"""A feature's verdict, scores and advice in words, for every report format."""

from collections import defaultdict

from driftline.reporting.formatting import NO_VALUE, format_code, format_number, format_quantity
from driftline.reporting.incident_text import get_advice, get_finding
from driftline.reporting.monitor_report import MonitorReport, Row

TEST_NAMES = {"ks": "KS", "total_variation": "TVD", "classifier": "Classifier"}

# The choices of the page's verdict filter.
VERDICT_FILTERS = {
    "alert": "Alert",
    "alerted_earlier": "Alert in another window",
    "differs": "Differs",
    "accepted": "Accepted",
    "stable": "Stable",
    "no_verdict": "No verdict",
}


def get_state(row: Row) -> str:
    """Return a feature's or a segment's `alert`, `status` and `drift_detected` as one label."""
    if row["alert"] or row.get("has_alert"):
        return "alert"
    if row["status"] != "ok":
        return format_code(row["status"])
    if row["drift_detected"]:
        return "accepted" if row["accepted_reason"] else "differs"
    return "stable"


def list_states(report: MonitorReport) -> list[str]:
    """Return the state of each feature. A measure is no feature, and its alert is that of its source."""
    alerting = {row["measure_of"] for row in report.features if row["has_alert"]}
    return [
        "alert" if row["feature"] in alerting else get_state(row)
        for row in report.features
        if not row["measure_of"]
    ]


def list_verdicts(feature: Row) -> list[str]:
    """Return the keys of VERDICT_FILTERS that select `feature`."""
    state = get_state(feature)
    verdicts = [state if state in VERDICT_FILTERS else "no_verdict"]
    return [*verdicts, "alerted_earlier"] if count_other_alerts(feature) else verdicts


def count_other_alerts(feature: Row) -> int:
    """Return the number of other windows of the heat map in which `feature` alerts."""
    return int(feature["alert_window_count"] - feature["has_alert"])


def list_findings(feature: Row, alerts: list[Row]) -> list[str]:
    """Return what the `alerts` of a window say about `feature`, or else its note."""
    findings = [
        get_finding(alert)
        for alert in alerts
        if (alert["feature"], alert["window_end"]) == (feature["feature"], feature["window_end"])
    ]
    return findings or ([feature["note"]] if feature["note"] else [])


def describe_statistics(feature: Row) -> list[str]:
    """Return items such as 'median 41 → 66', from the reference to production."""
    items = [
        f"{label} {format_quantity(before)} → {format_quantity(after)}"
        for name, label in (("median", "median"), ("mean", "mean"), ("std", "standard deviation"))
        if (before := feature[f"reference_{name}"]) is not None
        and (after := feature[f"production_{name}"]) is not None
    ]
    before, after = feature["reference_missing_share"], feature["production_missing_share"]
    if None not in (before, after) and (before or after):
        items.append(f"missing {before:.1%} → {after:.1%}")
    return items


def describe_scores(feature: Row) -> list[str]:
    """Return the feature's secondary scores that are known, each with its name."""
    scores = {
        "p-value": format_number(feature["p_value"], ".2g"),
        "PSI": format_number(feature["psi"]),
        "Jensen-Shannon": format_number(feature["js_distance"]),
        "Wasserstein": format_quantity(feature["wasserstein_distance"]),
        "AUC alone": format_number(feature["feature_auc"], ".2f"),
    }
    return [f"{name} {value}" for name, value in scores.items() if value != NO_VALUE]


def explain_alert_score(feature: Row) -> str | None:
    """Return how the score behind drift alerts relates to `drift_score`, if they differ."""
    score, alert_score = feature["drift_score"], feature["alert_score"]
    if score is None or alert_score is None or f"{score:.3f}" == f"{alert_score:.3f}":
        return None
    return (
        f"The score is {score:.3f} against the whole reference, and {alert_score:.3f} against its most "
        f"similar period. Drift alerts use the second, above {feature['alert_threshold']:.3f}."
    )


def get_recommendation(report: MonitorReport, feature: Row) -> str:
    """Return the one action for a flagged feature, or the reason why it needs none."""
    for incident in report.current_incidents:
        if incident["feature"] == (feature["measure_of"] or feature["feature"]):
            reason = incident["accepted_reason"]
            return f"Accepted: {reason}" if reason else get_advice(report, incident)
    if feature["accepted_reason"]:
        return f"Accepted: {feature['accepted_reason']}"
    return feature["recommendation"] or feature["note"] or NO_VALUE


def group_other_advice(report: MonitorReport) -> list[tuple[str, list[str]]]:
    """Return each distinct recommendation for features outside incidents, with those features."""
    covered = {incident["feature"] for incident in report.current_incidents}
    features = defaultdict(list)
    for row in report.flagged_features:
        is_covered = row["has_alert"] or (row["measure_of"] or row["feature"]) in covered
        if not is_covered and (row["recommendation"] or row["accepted_reason"]):
            features[get_recommendation(report, row)].append(row["feature"])
    return list(features.items())
