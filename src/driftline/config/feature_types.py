"""The table of feature types."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Literal


class Reader(Enum):
    """A value that SQL computes from a column. sql/readers.py has the expressions."""

    PRESENCE = auto()
    CONTENT_HASH = auto()
    AGE_IN_DAYS = auto()
    TEXT_LENGTH = auto()
    WORD_COUNT = auto()
    IS_EMPTY = auto()
    VECTOR_LENGTH = auto()
    NORM = auto()
    IS_ZERO = auto()
    HAS_NAN = auto()


@dataclass(frozen=True)
class Measure:
    """A property of a text or an embedding that SQL computes for every row. It is scored as NAME.suffix."""

    suffix: str
    reader: Reader
    # For a flag that marks invalid values, what they are.
    defect: str | None = None


@dataclass(frozen=True)
class FeatureType:
    """How a column of this type is read, summarised and scored."""

    name: str
    stattest: str
    # The setting that holds the default threshold of `drift_detected`.
    threshold_setting: str
    # Ordered cells form an ECDF. Unordered cells are categories, and missing is one of them.
    is_ordered: bool
    # What turns the column into the number that is summarised, if it is not read as it is.
    reader: Reader | None = None
    measures: tuple[Measure, ...] = ()
    # The column of the content samples from which a classifier scores it. Its cells only count rows.
    content: Literal["text_value", "vector"] | None = None


NUMERIC = FeatureType("numeric", "ks", "ks_alpha", is_ordered=True)
CATEGORICAL = FeatureType("categorical", "total_variation", "tvd_threshold", is_ordered=False)
TIMESTAMP = replace(NUMERIC, name="timestamp", reader=Reader.AGE_IN_DAYS)
TEXT = replace(
    NUMERIC,
    name="text",
    stattest="classifier",
    reader=Reader.PRESENCE,
    content="text_value",
    measures=(
        Measure("length", Reader.TEXT_LENGTH),
        Measure("word_count", Reader.WORD_COUNT),
        Measure("is_empty", Reader.IS_EMPTY, defect="empty texts"),
    ),
)
EMBEDDING = replace(
    TEXT,
    name="embedding",
    content="vector",
    measures=(
        Measure("length", Reader.VECTOR_LENGTH),
        Measure("norm", Reader.NORM),
        Measure("is_zero", Reader.IS_ZERO, defect="zero vectors"),
        Measure("has_nan", Reader.HAS_NAN, defect="vectors with NaN, NULL or infinity"),
    ),
)
FEATURE_TYPES = {each.name: each for each in (NUMERIC, CATEGORICAL, TIMESTAMP, TEXT, EMBEDDING)}
