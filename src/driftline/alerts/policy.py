"""The constants of the alert rules. Each rule's floors are in rules.py. docs/alerts.md explains them."""

from dataclasses import dataclass

from driftline.config.durations import DAY_SECONDS


@dataclass(frozen=True)
class AlertPolicy:
    """The fields are in the order of the pipeline's stages."""

    # Measure: a value is out of range beyond this share of the reference's range.
    range_margin: float = 0.25
    # The range leaves out isolated values among this share of the reference at each end.
    outlier_share: float = 0.001
    # A category's share has changed grossly when it has grown or shrunk by this factor.
    share_ratio: float = 3
    # A feature with up to this many categories has classes, each of which matters however rare it is.
    max_class_count: int = 10
    # A feature is continuous if more than this share of the reference's rows are alone in their cell.
    max_singleton_share: float = 0.02
    # A value that fills this share of a window is stuck.
    stuck_share: float = 0.95
    # Up to this many rows with one time are one event. More are a batch, whose variation the history shows.
    max_event_rows: int = 20

    # Baseline: fewer separate windows than this do not show how windows vary.
    min_windows: int = 6
    # Until production has that many, each of its windows is cut into this many parts.
    part_count: int = 7
    # The ordinary level of a distance is this quantile of the windows that had no alert.
    distance_quantile: float = 0.95
    # With n separate windows, the level grows by the factor 1 + this / n, because they may all be calm.
    short_history_margin: float = 4
    # In production, the level is at least this multiple of the median of all windows, alerting or not.
    median_factor: float = 2
    # For a correlation, which varies widely in a few rows, it is at least this multiple in any history.
    correlation_factor: float = 3.5
    # Among parts of windows, it is this multiple of this quantile of their steps.
    part_factor: float = 1.25
    part_quantile: float = 0.75
    # A feature follows a cycle if windows at one phase are at most this fraction as far apart as others.
    cycle_distance_ratio: float = 0.75
    # Windows up to this many days apart in the year are in one season.
    season_days: int = 45

    # Threshold: the multiple of the ordinary level that alerts.
    threshold_factor: float = 1.5
    # A floor is this multiple of the feature's variation, within the two floors of its rule.
    distance_floor_factor: float = 5
    share_floor_factor: float = 3
    # Total variation adds up the small changes of every category.
    min_categorical_floor: float = 0.05
    # Weeks straddle months differently each year, by up to half of their days.
    calendar_floor: float = 0.5
    # In a sample under `min_rows`, only an effect above this alerts.
    gross_effect: float = 0.5
    # The smallest distance of a trend, and the smallest change of a correlation.
    trend_floor: float = 0.2
    correlation_floor: float = 0.4
    # Missing values come in bursts, so without the reference's windows a fall in them needs this size.
    missing_fall_floor: float = 0.1
    # An open alert stays while its effect exceeds this fraction of its threshold.
    hold_fraction: float = 0.7
    # It is not held once the difference has shrunk to this fraction.
    recovered_fraction: float = 0.3
    # Earlier windows add evidence if the newest shows at least this fraction of their difference.
    min_current_fraction: float = 0.7

    # Suppress: last year's windows within this many days of the date show the season.
    last_year_days: int = 21

    # Diagnose: the share of the largest effect that a rule must account for to name a fault, and to go on.
    min_explained_share: float = 0.7
    min_kept_share: float = 0.2
    # An effect under this multiple of its threshold is marginal, unless it is nearly total.
    marginal_ratio: float = 2
    max_marginal_effect: float = 0.9
    # An effect that is not marginal is critical from this size. A shift must also last over this many days.
    critical_effect: float = 0.2
    critical_shift_days: int = 3
    # Two features' alerts have one cause if their affected rows have at least this correlation.
    min_shared_correlation: float = 0.3

    def is_brief(self, alerting_seconds: float) -> bool:
        """Return whether a shift is so short that it may be a holiday, and so is not yet critical."""
        return alerting_seconds <= self.critical_shift_days * DAY_SECONDS


POLICY = AlertPolicy()
