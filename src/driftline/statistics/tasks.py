"""A model's task, and the SQL that turns one row into the keys and terms from which its metrics follow.

The SQL reads the columns `predicted`, `actual` and `probability_<index>`, and the task's `constants`.
"""

import sys
from dataclasses import dataclass
from typing import Literal

# Outside these magnitudes a square overflows or underflows, which is an error on PostgreSQL.
MAX_MAGNITUDE, MIN_MAGNITUDE = 1e150, 1e-150
# Rounding can put a probability this far outside 0 to 1.
PROBABILITY_TOLERANCE = 1e-6
# scikit-learn's log loss clips probabilities here.
MIN_PROBABILITY = sys.float_info.epsilon
CALIBRATION_BIN_COUNT = 10


@dataclass(frozen=True)
class ModelTask:
    """Classes are values as samples hold them: a number, or the hash of a text."""

    name: Literal["regression", "binary", "multiclass"]
    is_inferred: bool
    # A typical target. Deviations from it keep the target's variance precise.
    center: float = 0
    positive_class: float | None = None
    # Set if a binary task's predictions are scores rather than labels.
    threshold: float | None = None
    # The class of each of a multiclass task's probability columns.
    classes: tuple[float, ...] = ()
    has_probabilities: bool = False

    @property
    def has_classes(self) -> bool:
        """Whether the target is a class."""
        return self.name != "regression"

    @property
    def predicts_labels(self) -> bool:
        """Whether the prediction is a class."""
        return self.has_classes and self.threshold is None

    @property
    def constants(self) -> dict[str, float]:
        """The columns that are equal in every row."""
        constants = {"center": self.center, "positive": self.positive_class, "threshold": self.threshold}
        constants |= {f"class_{index}": code for index, code in enumerate(self.classes)}
        return {name: value for name, value in constants.items() if value is not None}

    @property
    def rankings(self) -> list[tuple[str, str]]:
        """The score column and the class constant of each ROC curve."""
        if self.threshold is not None:
            return [("predicted", "positive")]
        return [(f"probability_{index}", f"class_{index}") for index in range(len(self.classes))]

    @property
    def keys_sql(self) -> dict[str, str]:
        """What rows are grouped by. With a threshold, class 1 is the positive class and 0 any other."""
        predicted, actual = ("predicted", "actual") if self.has_classes else ("0", "0")
        if self.threshold is not None:
            predicted, actual = _render_flag("predicted >= threshold"), _render_flag("actual = positive")
        calibration_bin = "0"
        if self.has_probabilities:
            # Comparisons, because floor(0.7 * 10) depends on rounding.
            edges = (index / CALIBRATION_BIN_COUNT for index in range(1, CALIBRATION_BIN_COUNT))
            calibration_bin = " + ".join(_render_flag(f"confidence > {edge}") for edge in edges)
        return {"predicted_class": predicted, "actual_class": actual, "calibration_bin": calibration_bin}

    @property
    def derived_sql(self) -> dict[str, str]:
        """Further columns that the keys and terms read.

        `confidence` is the probability of the positive class, or in a multiclass task of the predicted one.
        """
        if not self.has_probabilities:
            return {}
        if self.threshold is not None:
            return {
                "confidence": "predicted",
                "likelihood": "case when actual = positive then predicted else 1 - predicted end",
            }
        cases = " ".join(f"when {code} then {score}" for score, code in self.rankings)
        return {
            "confidence": f"case predicted {cases} else 0 end",
            "likelihood": f"case actual {cases} else 0 end",
        }

    @property
    def terms_sql(self) -> dict[str, str]:
        """What is summed over each group of rows."""
        if not self.has_classes:
            error, is_nonzero = "predicted - actual", f"abs(actual) > {MIN_MAGNITUDE}"
            return {
                "row_count": "1",
                "error": error,
                "absolute_error": f"abs({error})",
                "squared_error": _render_square(error),
                "nonzero_count": _render_flag(is_nonzero),
                "relative_error": f"case when {is_nonzero} and abs({error}) > {MIN_MAGNITUDE} "
                f"then abs(({error}) / actual) else 0 end",
                "deviation": "actual - center",
                "squared_deviation": _render_square("actual - center"),
            }
        if not self.has_probabilities:
            return {"row_count": "1"}
        is_valid = " and ".join(
            f"abs({score} - 0.5) <= {0.5 + PROBABILITY_TOLERANCE}" for score, _ in self.rankings
        )
        is_event = "actual = predicted" if self.threshold is None else "actual = positive"
        log_loss = f"-ln(least(greatest(likelihood, {MIN_PROBABILITY}), {1 - MIN_PROBABILITY}e0))"
        return {
            "row_count": "1",
            "valid_count": _render_flag(is_valid),
            "log_loss": f"case when {is_valid} then {log_loss} else 0 end",
            "calibration_gap": f"case when {is_valid} then {_render_flag(is_event)} - confidence else 0 end",
        }


def _render_flag(condition: str) -> str:
    return f"case when {condition} then 1 else 0 end"


def _render_square(value: str) -> str:
    return f"case when abs({value}) > {MIN_MAGNITUDE} then power({value}, 2) else 0 end"
