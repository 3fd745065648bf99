"""Judges a window by the expectations that it must meet, which need not be those of the current reference.

A frozen window keeps those that it was stored with. While a metric is worse, a rolling baseline keeps those
from before it became worse.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

from driftline.alerts.policy import POLICY
from driftline.config.durations import to_datetime, to_local_seconds
from driftline.performance.harm import CRITICAL_RUN_LENGTH
from driftline.performance.metric_assessment import Breach, MetricAssessment
from driftline.performance.metric_recovery import has_recovered
from driftline.performance.verdict_history import PastVerdict
from driftline.planning.plan import Window
from driftline.planning.schedule import Schedule, shift_time


def restore_expectations(assessment: MetricAssessment, stored: PastVerdict) -> MetricAssessment:
    """Return a frozen window's assessment under the reference value, threshold and estimate of `stored`."""
    if stored.reference_value is None:
        return assessment
    metric, estimate = assessment.metric, _to_number(stored.estimated_value)
    restored = _replace_threshold(assessment, stored)
    # The interval widens with the threshold if fewer rows are labelled than both were computed for.
    factor = _compute_error_ratio(assessment, stored)
    low, high = (
        estimate + factor * (end - estimate) if factor > 1 else end
        for end in map(_to_number, (stored.estimate_low, stored.estimate_high))
    )
    restored = replace(
        restored,
        estimated_value=estimate,
        estimate_low=max(low, metric.bounds[0]),
        estimate_high=min(high, metric.bounds[1]),
    )
    # The stored verdict may rest on a run of windows past a lower threshold, which is not stored.
    stored_harm = metric.compute_harm(_to_number(stored.realized_value), stored.reference_value)
    was_worse = stored.worse_since if stored.evidence else stored.is_worse
    is_unchanged = bool(was_worse) and restored.known_harm >= stored_harm - 1e-9 * abs(stored_harm)
    is_past = restored.known_harm > restored.harm_threshold
    if is_past or (is_unchanged and restored.known_harm > restored.floor):
        is_lasting = is_unchanged and stored.severity == "critical"
        return replace(restored, harm=_create_breach(restored, is_lasting, is_held=not is_past))
    is_estimate_past = metric.compute_harm(estimate, stored.reference_value) > restored.harm_threshold
    if restored.uses_estimate and stored.is_worse and is_estimate_past:
        return replace(restored, harm=Breach("estimated", estimate, restored.threshold))
    return restored


def follow_incident(
    assessments: list[MetricAssessment],
    open_verdicts: Mapping[str, list[PastVerdict]],
    schedule: Schedule,
    window: Window,
) -> list[MetricAssessment]:
    """Return one segment's assessments, given each metric's run of worse verdicts before `window`."""
    runs = {name: [each for each in run if each.worse_since] for name, run in open_verdicts.items()}
    # A segment's metrics reach their new level together, so that its incident ends for one reason.
    has_outlasted = any(
        _has_outlasted_baseline(runs[each.metric.name], schedule, window)
        for each in assessments
        if each.metric.alerts
    )
    was_critical = any(run and run[-1].severity == "critical" for run in open_verdicts.values())
    followed = []
    for assessment in assessments:
        name = assessment.metric.name
        if open_verdicts[name]:
            # A limit's margin keeps chance from opening an incident, and must not close one.
            limits = tuple(
                replace(limit, margin=0)
                if limit.compute_excess(_to_number(open_verdicts[name][-1].realized_value)) > 0
                else limit
                for limit in assessment.limits
            )
            assessment = replace(assessment, limits=limits)
        continued = _continue_run(assessment, runs[name], schedule, window)
        if runs[name] and (has_outlasted or _has_outlasted_baseline(runs[name], schedule, window)):
            is_new_level = continued.worse_since is not None and assessment.harm is None
            continued = replace(_continue_run(assessment, [], schedule, window), is_new_level=is_new_level)
        first_end = to_local_seconds(continued.worse_since) if continued.worse_since else window.end
        is_brief = schedule.has_time and POLICY.is_brief(2 * window.end - window.start - first_end)
        followed.append(replace(continued, was_critical=was_critical, is_brief=is_brief))
    followed = _drop_unconfirmed_harms(followed)
    if any(each.can_alert and each.is_worse is None and open_verdicts[each.metric.name] for each in followed):
        # The other metrics cannot show that this one has recovered.
        return [each if each.is_worse else each.without_verdict() for each in followed]
    return followed


def _continue_run(
    assessment: MetricAssessment, run: list[PastVerdict], schedule: Schedule, window: Window
) -> MetricAssessment:
    if run and schedule.previous:
        assessment = _keep_earlier_baseline(assessment, run[0])
    harm = assessment.harm
    if run and not harm and assessment.has_labels and not _has_recovered(assessment, run, window):
        harm = _create_breach(assessment, is_held=True)
    if not harm or harm.evidence == "estimated":
        return assessment
    if run and _is_lasting(assessment, run, schedule, window):
        harm = replace(harm, is_lasting=True)
    return replace(assessment, harm=harm, worse_since=run[-1].worse_since if run else to_datetime(window.end))


def _keep_earlier_baseline(assessment: MetricAssessment, first: PastVerdict) -> MetricAssessment:
    """Judge by the expectations of the first worse window, because its rolling baseline had no harm."""
    kept = replace(_replace_threshold(assessment, first), has_earlier_baseline=True)
    breach, metric = assessment.harm, assessment.metric
    if breach:
        # Keep what the window's own baseline has shown about a run of windows, or about the estimate.
        bound = min(kept.harm_threshold, metric.compute_harm(breach.bound, assessment.reference_value))
        if metric.compute_harm(breach.value, kept.reference_value) > bound:
            breach = replace(breach, bound=metric.add_harm(kept.reference_value, bound))
            kept = replace(kept, harm=breach)
    if kept.known_harm > kept.harm_threshold and not (kept.harm and kept.harm.evidence != "estimated"):
        return replace(kept, harm=_create_breach(kept))
    return kept


def _replace_threshold(assessment: MetricAssessment, source: PastVerdict) -> MetricAssessment:
    """Return `assessment` with the reference value and the threshold of `source`, and with no harm."""
    metric, reference_value = assessment.metric, _to_number(source.reference_value)
    floor, harm_threshold = assessment.floor, assessment.harm_threshold
    if metric.floor_metric == metric.name and assessment.reference_value > 0:
        floor *= reference_value / assessment.reference_value
    if source.alert_threshold is not None:
        harm_threshold = metric.compute_harm(source.alert_threshold, reference_value)
        harm_threshold *= _compute_error_ratio(assessment, source)
    threshold = metric.add_harm(reference_value, max(harm_threshold, floor))
    return replace(assessment, reference_value=reference_value, floor=floor, threshold=threshold, harm=None)


def _compute_error_ratio(assessment: MetricAssessment, source: PastVerdict) -> float:
    """Return by how much the sampling error exceeds the one that the threshold of `source` allows for."""
    count = source.labelled_rows if source.evidence == "realized" else assessment.row_count
    return math.sqrt(max((count or 0) / max(assessment.known_count, 1), 1))


def _create_breach(assessment: MetricAssessment, is_lasting: bool = False, is_held: bool = False) -> Breach:
    return Breach(
        assessment.known_evidence, assessment.known_value, assessment.threshold, 1, is_lasting, is_held
    )


def _has_recovered(assessment: MetricAssessment, run: list[PastVerdict], window: Window) -> bool:
    if math.isnan(assessment.known_harm + assessment.threshold):
        return True
    harms = [_compute_past_harm(assessment, each, each.realized_value) for each in run]
    overlap_count = sum(each.window_end > to_datetime(window.start) for each in run)
    return has_recovered(
        assessment.known_harm, harms, assessment.harm_threshold, assessment.floor, overlap_count
    )


def _is_lasting(
    assessment: MetricAssessment, run: list[PastVerdict], schedule: Schedule, window: Window
) -> bool:
    """Return whether enough separate windows are past their thresholds, where no reference can tell."""
    if window.is_stored and not assessment.has_earlier_baseline:
        return False
    oldest_end = to_datetime(shift_time(window.end, schedule.window, 1 - CRITICAL_RUN_LENGTH))
    first_index = max(
        (index for index, each in enumerate(run) if each.window_end <= oldest_end), default=None
    )
    return (
        first_index is not None
        and assessment.known_harm > assessment.harm_threshold
        and all(
            _compute_past_harm(assessment, each, each.realized_value)
            > _compute_past_harm(assessment, each, each.alert_threshold)
            for each in run[first_index:]
        )
    )


def _has_outlasted_baseline(run: list[PastVerdict], schedule: Schedule, window: Window) -> bool:
    """Return whether the whole rolling baseline of `window` is from after the run began."""
    if not (schedule.previous and run and (since := run[-1].worse_since)):
        return False
    began = shift_time(to_local_seconds(since), schedule.step, -1)
    return shift_time(window.start, schedule.previous, -1) >= began


def _drop_unconfirmed_harms(assessments: list[MetricAssessment]) -> list[MetricAssessment]:
    harmed = {each.metric.name for each in assessments if each.harm}
    return [
        each if each.metric.confirmed_by in (None, *harmed) else replace(each, harm=None, worse_since=None)
        for each in assessments
    ]


def _compute_past_harm(assessment: MetricAssessment, verdict: PastVerdict, value: float | None) -> float:
    return assessment.metric.compute_harm(_to_number(value), _to_number(verdict.reference_value))


def _to_number(value: float | None) -> float:
    return math.nan if value is None else value
