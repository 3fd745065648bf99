"""The earlier verdicts on each metric of a monitor and its versions, stored or computed in this run."""

from bisect import bisect_left, insort
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from driftline.findings.performance import Evidence

# A column of `segments` and one of its values. Both are None for the whole window.
type SegmentLabel = tuple[str | None, str | None]


@dataclass(frozen=True)
class PastVerdict:
    """A row of drift_performance or drift_segment_performance, with its window's `labels_id`."""

    monitor: str
    window_end: datetime
    segment_column: str | None
    segment_value: str | None
    metric: str
    labels_id: str | None
    reference_value: float | None
    realized_value: float | None
    alert_threshold: float | None
    labelled_rows: int | None
    evidence: Evidence | None
    is_worse: bool | None
    worse_since: datetime | None
    severity: str | None
    estimated_value: float | None = None
    estimate_low: float | None = None
    estimate_high: float | None = None
    is_extrapolated: bool | None = None
    note: str | None = None

    def has_same_definition(self, labels_id: str | None) -> bool:
        """Return whether its metric is computed from the same columns and settings as `labels_id` names."""
        return not self.labels_id or self.labels_id.partition("-")[0] == (labels_id or "").partition("-")[0]


class VerdictHistory:
    """Holds the verdicts that labels gave. It may lack passes that follow a pass and precede another."""

    def __init__(self) -> None:
        self._verdicts: defaultdict[tuple[SegmentLabel, str], dict[str, list[PastVerdict]]] = defaultdict(
            dict
        )

    def add_verdict(self, verdict: PastVerdict) -> None:
        """Record a verdict, unless it follows from an estimate."""
        if verdict.evidence in ("realized", "best_case"):
            by_monitor = self._verdicts[(verdict.segment_column, verdict.segment_value), verdict.metric]
            insort(by_monitor.setdefault(verdict.monitor, []), verdict, key=_get_end)

    def list_open_verdicts(
        self, monitor: str, segment: SegmentLabel, metric: str, window_end: datetime
    ) -> list[PastVerdict]:
        """Return the unbroken run of worse verdicts before a window, oldest first.

        A version without such a run inherits that of the version that has the newest verdict, so that a
        rollout does not end it.
        """
        candidates = []
        for name, verdicts in self._verdicts[segment, metric].items():
            if count := bisect_left(verdicts, window_end, key=_get_end):
                last, is_own = verdicts[count - 1], name == monitor
                rank = (is_own and bool(last.is_worse), last.window_end, is_own, bool(last.is_worse), name)
                candidates.append((rank, verdicts, count))
        if not candidates:
            return []
        _, verdicts, count = max(candidates, key=lambda candidate: candidate[0])
        newest_first = (verdicts[index] for index in reversed(range(count)))
        return list(takewhile(lambda verdict: verdict.is_worse, newest_first))[::-1]


def _get_end(verdict: PastVerdict) -> datetime:
    return verdict.window_end
