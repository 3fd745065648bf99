"""Scores the content of a text or an embedding, and decides whether its change needs a look."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from driftline.alerts import rules
from driftline.alerts.history import History
from driftline.alerts.policy import POLICY
from driftline.alerts.thresholds import scale_level
from driftline.findings.alerts import Alert, Severity
from driftline.findings.details import ContentChange
from driftline.planning.plan import Feature, Monitor
from driftline.planning.sampling import CONTENT_ROWS
from driftline.statistics.arrays import Floats
from driftline.statistics.content import MIN_CONTENT_EFFECT, ContentShift, compare_embeddings, compare_texts
from driftline.statistics.significance import ALPHA

BASELINE_WINDOWS = 8
COMPARISONS: dict[str | None, Callable[[Any, Any], ContentShift | None]] = {
    "text_value": lambda reference, production: compare_texts(list(reference), list(production)),
    "vector": compare_embeddings,
}


@dataclass(frozen=True)
class ContentSample:
    """Texts, or the rows of a matrix, in the order of their draws."""

    seconds: Floats
    values: NDArray[Any]


class ContentEvaluator:
    """Compares windows with one sample of the reference."""

    def __init__(self, monitor: Monitor, feature: Feature, reference: ContentSample) -> None:
        self.monitor, self.feature, self.reference = monitor, feature, reference

    def compare_sample(self, production: ContentSample) -> ContentShift | None:
        """Return the window's shift, or None if a side has too few usable values."""
        return self._compare_samples(self.reference.values, production.values)

    def check_shift(self, shift: ContentShift, is_open: bool) -> tuple[float, Alert | None]:
        """Return the effect's threshold, and an alert if the shift is large, significant and unusual."""
        if shift.effect <= MIN_CONTENT_EFFECT or shift.p_value >= ALPHA / (
            1 if is_open else len(self.monitor.features)
        ):
            return MIN_CONTENT_EFFECT, None
        threshold = max(MIN_CONTENT_EFFECT, scale_level(self._ordinary_level, len(self.monitor.features)))
        if shift.effect <= threshold * (POLICY.hold_fraction if is_open else 1):
            return threshold, None
        details = ContentChange(shift.effect, () if self.feature.is_masked else shift.words)
        is_critical = shift.effect > max(POLICY.marginal_ratio * threshold, POLICY.critical_effect)
        severity: Severity = "critical" if is_critical else "warning"
        return threshold, Alert(rules.DRIFT.kind, severity, details, self.feature.name)

    @cached_property
    def _ordinary_level(self) -> float:
        """The level of some reference windows against the rest. An effect that may be chance is 0."""
        schedule, seconds, values = self.monitor.schedule, self.reference.seconds, self.reference.values
        history = History.from_times(schedule, seconds, schedule.buckets_per_window)
        if not history.is_sufficient:
            return 0
        history = history.select_separate(BASELINE_WINDOWS)
        masks = ((seconds >= start) & (seconds < start + history.length) for start in history.starts)
        shifts = (self._compare_samples(values[~mask], values[mask]) for mask in masks)
        effects = [shift.effect * (shift.p_value < ALPHA) if shift else np.nan for shift in shifts]
        return float(history.compute_level(np.array(effects)))

    def _compare_samples(self, reference: NDArray[Any], production: NDArray[Any]) -> ContentShift | None:
        size = min(len(reference), len(production), CONTENT_ROWS)
        return COMPARISONS[self.feature.type.content](reference[:size], production[:size]) if size else None
