"""Notes on features, drivers and splits, and the log's notices."""

from datetime import datetime

from driftline.config.durations import DAY_SECONDS

MASKED_COLUMN = "Its values are masked. Name it under show_values to see them."
HISTORY_KEPT = (
    "monitor '{monitor}' has a new reference or new settings. drift_latest and the gates use them now, "
    "and the history does from the next window after {end}. "
    "To score the history again, use drift_rebuild."
)

# Notes on a feature.
ARTEFACT_NOTES = {
    "calendar": "Follows the calendar, so every window differs from the reference.",
    "identifier": "Numbers the rows, so every window differs from the reference.",
}
PROVISIONAL_TARGET = "No verdict until the window's labels are complete."
NO_HISTORY = "The log does not cover a whole baseline before this window yet."
TOO_SMALL = "Differs from the reference, but by too little to matter or by no more than chance."
WITHIN_VARIATION = "Differs from the pooled reference, but no more than earlier windows ordinarily do."
ACCEPTED = "Accepted: {reason}"

# Advice for each cause of a driver. It does not assume that the monitor has a model.
RECOMMENDATIONS = {
    "identifier": "It identifies rows, so it always differs. Drop it from the monitor, and from any model "
    "that uses it.",
    "calendar": "It restates the calendar, so any one window differs. Drop it from the monitor, and from any "
    "model whose training rows do not span its whole cycle.",
    "data_fault": "This looks like a fault in the data: see its alert. Fix the pipeline before using "
    "these rows.",
    "interaction": "Its own values look the same, but their relation to other features has changed. "
    "Check the joins that bring them together.",
    "population_change": "Check its unit or coding, and the pipeline that produces it. If they are right, "
    "the population has changed.",
}

# Why a split is or is not recommended.
SPLIT_GAP = "AUC {split_auc:.2f} against production's {production_auc:.2f}"
SPLIT_TOO_SMALL = "One of its two parts has too few rows to compare."
SPLIT_BEST = "It best mimics the real gap: {gap}."
SPLIT_NEAREST = "The nearest to the real gap, though not near: {gap}. Treat its scores with caution."
SPLIT_TIED = "As near to the real gap as the recommended split, which is simpler: {gap}."
SPLIT_EASIER = "Easier than the real gap, so its scores would flatter the model: {gap}."
SPLIT_HARDER = "Harder than the real gap, so its scores would understate the model: {gap}."


def describe_similar_window(start: datetime, seconds: int) -> str:
    """Return the note for a window that resembles the reference window from `start`, `seconds` long."""
    period = {DAY_SECONDS: "day of", 7 * DAY_SECONDS: "week of"}.get(seconds, "window from")
    when = f"{start:%Y-%m-%d}" if seconds % DAY_SECONDS == 0 else f"{start:%Y-%m-%d %H:%M}"
    return f"Differs from the pooled reference, but like the {period} {when}."
