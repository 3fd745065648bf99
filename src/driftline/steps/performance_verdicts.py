"""Gives each measured window its verdicts, its alerts and its check, from the verdicts before it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from driftline.config.durations import to_datetime
from driftline.findings.alerts import SEVERITY_RANKS, Alert, serialize_alert
from driftline.findings.checks import Reason
from driftline.messages import performance as messages
from driftline.performance.expectations import follow_incident, restore_expectations
from driftline.performance.metric_assessment import MetricAssessment
from driftline.performance.segments import SegmentPerformance
from driftline.performance.verdict_history import PastVerdict, SegmentLabel, VerdictHistory
from driftline.planning.plan import WHOLE_TABLE, Monitor
from driftline.steps.model_assessment import WindowMeasurement
from driftline.steps.performance_rows import PerformanceRow

# If the whole window alerts, and the worse segments of a column hold more of its rows than this, the harm is
# general and those segments raise no alerts of their own.
MAX_LOCALIZED_SHARE = 2 / 3


class PerformanceJudge:
    """Takes the windows of one monitor and its versions, in the order of their ends."""

    def __init__(self, monitors: list[Monitor], stored: Iterable[PastVerdict]) -> None:
        self.history = VerdictHistory()
        windows = {
            (each.name, to_datetime(window.end)): window for each in monitors for window in each.windows
        }
        labels_id = next(iter(windows.values())).labels_id
        self._frozen: defaultdict[tuple[object, ...], dict[str, PastVerdict]] = defaultdict(dict)
        for verdict in stored:
            if not verdict.has_same_definition(labels_id):
                continue
            key = verdict.monitor, verdict.window_end
            if key not in windows:
                self.history.add_verdict(verdict)
            elif not windows[key].is_stored:
                self._frozen[*key, (verdict.segment_column, verdict.segment_value)][verdict.metric] = verdict

    def judge_window(self, measured: WindowMeasurement) -> Iterator[PerformanceRow]:
        """Yield the rows of the whole window, of each segment that it has, and of its features."""
        segments = {key: self._judge_segment(measured, each) for key, each in measured.segments.items()}
        whole, impacts = segments[WHOLE_TABLE], measured.impacts
        if self._get_frozen(measured, whole.label):
            # They are relative to the current reference.
            impacts = []
        elif not whole.is_explained:
            # Any feature may have caused a harm that the estimate missed.
            impacts = [replace(each, is_harmless=None) if each.is_harmless else each for each in impacts]
        alerts = {key: each.create_alert() for key, each in segments.items()}
        alerts[WHOLE_TABLE] = whole.create_alert(
            [each.feature for each in impacts if each.is_harmless is False]
        )
        is_harmless = (
            measured.has_drift
            and not (whole.is_extrapolated or any(alerts.values()))
            and all(each.is_harmless for each in impacts)
            and whole.assessments[0].is_estimate_harmless
        )
        general_columns = _list_general_columns(segments, alerts)
        for segment_id, segment in segments.items():
            headline, *others = (
                self._create_row(measured, segment_id, segment, each, any(alerts.values()), is_harmless)
                for each in segment.assessments
            )
            if (alert := alerts[segment_id]) and not (
                segment.label[0] in general_columns and not _is_more_severe(alert, alerts[WHOLE_TABLE])
            ):
                headline = replace(
                    headline, alert_severity=alert.severity, alert_details=serialize_alert(alert)
                )
            if segment is whole:
                headline = replace(
                    headline,
                    check_reason=_get_check_reason(segments),
                    detectable_effect=whole.assessments[0].harm_threshold,
                )
            yield from (headline, *others)
        key = measured.monitor.monitor_id, measured.window.window_id, WHOLE_TABLE
        for rank, impact in enumerate(impacts, 1):
            yield PerformanceRow(*key, whole.assessments[0].metric.name, impact_rank=rank, **vars(impact))

    def _get_frozen(self, measured: WindowMeasurement, label: SegmentLabel) -> dict[str, PastVerdict]:
        return self._frozen.get((measured.monitor.name, to_datetime(measured.window.end), label), {})

    def _judge_segment(self, measured: WindowMeasurement, segment: SegmentPerformance) -> SegmentPerformance:
        monitor, window, end = measured.monitor, measured.window, to_datetime(measured.window.end)
        frozen, names = (
            self._get_frozen(measured, segment.label),
            [each.metric.name for each in segment.assessments],
        )
        assessments = [
            restore_expectations(each, frozen[name]) if name in frozen else each
            for name, each in zip(names, segment.assessments, strict=True)
        ]
        if names[0] in frozen and (is_extrapolated := frozen[names[0]].is_extrapolated) is not None:
            segment = replace(segment, is_extrapolated=is_extrapolated)
        # Without times, a window is a whole table, and is unrelated to that of an earlier run.
        history = self.history if segment.has_time else VerdictHistory()
        runs = {name: history.list_open_verdicts(monitor.name, segment.label, name, end) for name in names}
        segment = replace(segment, assessments=follow_incident(assessments, runs, monitor.schedule, window))
        for each in segment.assessments:
            history.add_verdict(
                PastVerdict(
                    monitor.name,
                    end,
                    *segment.label,
                    metric=each.metric.name,
                    labels_id=window.labels_id,
                    reference_value=each.reference_value,
                    realized_value=each.realized_value,
                    alert_threshold=each.threshold,
                    labelled_rows=segment.labelled_count,
                    evidence=each.evidence,
                    is_worse=each.is_worse,
                    worse_since=each.worse_since,
                    severity=segment.get_severity(each),
                )
            )
        return segment

    def _create_row(
        self,
        measured: WindowMeasurement,
        segment_id: int,
        segment: SegmentPerformance,
        assessment: MetricAssessment,
        has_alert: bool,
        is_harmless: bool,
    ) -> PerformanceRow:
        task, stored = (
            measured.monitor.task,
            self._get_frozen(measured, segment.label).get(assessment.metric.name),
        )
        assert task
        notes = [messages.INVALID_NOTE if segment.invalid_share else None]
        if stored is None:
            is_headline = segment.is_whole_window and assessment.metric.is_headline
            notes += [measured.estimate_note, messages.HARMLESS_NOTE if is_harmless and is_headline else None]
        elif not has_alert or stored.estimated_value is None or stored.is_extrapolated:
            # Otherwise the stored note may call the drift harmless.
            notes = [stored.note]
        return PerformanceRow(
            monitor_id=measured.monitor.monitor_id,
            window_id=measured.window.window_id,
            segment_id=segment_id,
            metric=assessment.metric.name,
            task=task.name,
            is_task_inferred=task.is_inferred,
            labelled_rows=segment.labelled_count,
            label_coverage=segment.label_coverage,
            reference_value=assessment.reference_value,
            estimated_value=assessment.estimated_value,
            estimate_low=assessment.estimate_low,
            estimate_high=assessment.estimate_high,
            realized_value=assessment.realized_value,
            alert_threshold=assessment.threshold,
            # Outside an extrapolated interval, the estimate may be what is wrong.
            concept_drift_detected=None if segment.is_extrapolated else assessment.is_outside_estimate,
            is_worse=assessment.is_worse,
            alert=assessment.alert,
            note=" ".join(filter(None, notes)) or None,
            evidence=assessment.evidence,
            is_extrapolated=segment.is_extrapolated,
            worse_since=assessment.worse_since,
            severity=segment.get_severity(assessment),
        )


def _list_general_columns(
    segments: dict[int, SegmentPerformance], alerts: dict[int, Alert | None]
) -> list[str | None]:
    """Return the columns of `segments` that do not locate the harm of the whole window."""
    row_counts: Counter[str | None] = Counter()
    for segment_id, segment in segments.items():
        if alerts[WHOLE_TABLE] and alerts[segment_id] and not segment.is_whole_window:
            row_counts[segment.label[0]] += segment.row_count
    max_count = MAX_LOCALIZED_SHARE * segments[WHOLE_TABLE].row_count
    return [column for column, count in row_counts.items() if count > max_count]


def _is_more_severe(alert: Alert, other: Alert | None) -> bool:
    return other is None or SEVERITY_RANKS[alert.severity] > SEVERITY_RANKS[other.severity]


def _get_check_reason(segments: dict[int, SegmentPerformance]) -> Reason | None:
    is_new_level = any(
        each.is_new_level and each.metric.alerts
        for segment in segments.values()
        for each in segment.assessments
    )
    return segments[WHOLE_TABLE].unchecked_reason or (Reason.NEW_LEVEL if is_new_level else None)
