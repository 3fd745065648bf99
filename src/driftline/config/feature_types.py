"""The table of feature types."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Measure:
    """A property of a text or an embedding that SQL computes for every row. It is scored as NAME.suffix."""

    suffix: str
    # The macro that computes it from the column.
    reader_macro: str
    # For a flag that marks invalid values, what they are.
    defect: str | None = None


@dataclass(frozen=True)
class FeatureType:
    """How a column of this type is read, summarised and scored."""

    name: str
    stattest: str
    # The macro that assigns each row to a cell.
    cell_macro: str
    # The setting that holds the default threshold of `drift_detected`.
    threshold_setting: str
    # Ordered cells form an ECDF. Unordered cells are categories, and missing is one of them.
    is_ordered: bool
    # The macro that turns the column into the number that is summarised, if it is not read as it is.
    reader_macro: str | None = None
    measures: tuple[Measure, ...] = ()
    # The column of int_drift__content_samples from which a classifier scores it. Its cells only count rows.
    content: Literal["text_value", "vector"] | None = None


NUMERIC = FeatureType("numeric", "ks", "assign_numeric_cells", "ks_alpha", is_ordered=True)
CATEGORICAL = FeatureType(
    "categorical", "total_variation", "assign_category_cells", "tvd_threshold", is_ordered=False
)
TIMESTAMP = replace(NUMERIC, name="timestamp", reader_macro="read_age_in_days")
TEXT = replace(
    NUMERIC,
    name="text",
    stattest="classifier",
    reader_macro="read_presence",
    content="text_value",
    measures=(
        Measure("length", "read_text_length"),
        Measure("word_count", "read_word_count"),
        Measure("is_empty", "read_is_empty", defect="empty texts"),
    ),
)
EMBEDDING = replace(
    TEXT,
    name="embedding",
    content="vector",
    measures=(
        Measure("length", "read_vector_length"),
        Measure("norm", "read_norm"),
        Measure("is_zero", "read_is_zero", defect="zero vectors"),
        Measure("has_nan", "read_has_nan", defect="vectors with NaN, NULL or infinity"),
    ),
)
FEATURE_TYPES = {each.name: each for each in (NUMERIC, CATEGORICAL, TIMESTAMP, TEXT, EMBEDDING)}
