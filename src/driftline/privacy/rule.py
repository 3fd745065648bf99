"""Decides whether a value may be shown. Every table, file, message and log follows these decisions."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from driftline.privacy import marks
from driftline.privacy.personal_names import is_common_word, is_name_word

# A text column with more distinct values than this is masked, unless they are all codes.
MAX_SHOWN_CATEGORIES = 50
MAX_CODE_LENGTH = 4
# A text or a word that fewer rows have could identify one of them.
MIN_SHOWN_ROWS = 10
# Only this many characters of a value are searched for personal data, so a longer one is never shown unnamed.
MAX_EXAMINED_LENGTH = 500
# This many of a column's distinct values are enough to tell whether it is personal.
MAX_EXAMINED_VALUES = 500
LEAF_PATH = re.compile(r"[^.\s()]+(\.\w+)+")


class Exposure(Enum):
    """Which of a column's values may be shown."""

    # The user has named the column.
    ALL = auto()
    # As COMMON, however many there are. A leaf or a version column is named in order to be watched.
    UNMARKED = auto()
    # Numbers, and the texts that are not personal and are codes or have MIN_SHOWN_ROWS rows.
    COMMON = auto()
    # None, because the column has too many distinct values.
    NONE = auto()
    # None, because the column is personal. Work tables and compiled SQL keep none of it either.
    PERSONAL = auto()

    @property
    def is_masked(self) -> bool:
        """Whether no value may be shown."""
        return self in (Exposure.NONE, Exposure.PERSONAL)


@dataclass(frozen=True)
class PrivacyRule:
    """The column names that decide exposure in one monitor, each list sorted and in lower case."""

    # Named under `show_values` or `segments`, or under `features` and not a leaf.
    shown_names: Sequence[str]
    # The version column and the leaves, each with the path that it reads.
    watched_paths: Mapping[str, str]
    # Marked by `contains_pii` in dbt's `meta`.
    marked_names: Sequence[str]
    # Named in `drift_redact`, in this run or an earlier one.
    redacted_names: Sequence[str]

    def get_exposure(self, name: str, has_personal_content: bool = False) -> Exposure:
        """Return a column's exposure, as far as it does not depend on the column's categories."""
        key = name.lower()
        spellings = (name, self.watched_paths.get(key, name))
        if self.is_redacted(name):
            return Exposure.PERSONAL
        if key in self.shown_names:
            return Exposure.ALL
        if (
            has_personal_content
            or _is_listed(spellings, self.marked_names)
            or any(map(marks.is_personal_column_name, spellings))
        ):
            return Exposure.PERSONAL
        return Exposure.UNMARKED if key in self.watched_paths else Exposure.COMMON

    def is_redacted(self, name: str) -> bool:
        """Return whether `drift_redact` has named a column, which masks it in every role."""
        return _is_listed((name, self.watched_paths.get(name.lower(), name)), self.redacted_names)

    def is_version_shown(self, column_name: str, value: str) -> bool:
        """Return whether a value of the version column may be part of a monitor's name."""
        return not self.get_exposure(column_name, marks.is_personal_version(value)).is_masked


def _is_listed(spellings: Collection[str], names: Collection[str]) -> bool:
    """A listed column includes its leaves and its measures."""
    return any(f"{spelling.lower()}.".startswith(f"{name}.") for spelling in spellings for name in names)


def restrict_by_variety(exposure: Exposure, value_count: int, max_length: float) -> Exposure:
    """Return the exposure of a text column that has at least this many distinct values, and this length."""
    is_varied = value_count > MAX_SHOWN_CATEGORIES and max_length > MAX_CODE_LENGTH
    return Exposure.NONE if exposure == Exposure.COMMON and is_varied else exposure


def restrict_by_content(exposure: Exposure, values: Sequence[str | None]) -> Exposure:
    """Return the exposure of a text column, given up to MAX_EXAMINED_VALUES of its distinct values."""
    texts = [value[:MAX_EXAMINED_LENGTH] for value in values if value is not None]
    return Exposure.PERSONAL if marks.has_personal_texts(texts, len(values)) else exposure


def get_min_row_count(category: str) -> int | None:
    """Return how many rows of one side must have a category for it to be shown, or None if it never is."""
    if len(category) > MAX_EXAMINED_LENGTH or marks.is_personal_text(category):
        return None
    return 0 if len(category) <= MAX_CODE_LENGTH else MIN_SHOWN_ROWS


def mask_digits(cell: str) -> str:
    """Return the format of a number or a date, for a message that is written before columns are judged."""
    return re.sub(r"\d", "#", cell)


def is_word_shown(word: str, uncapitalized_text_count: int) -> bool:
    """Return whether a word of a text feature may be shown, given how many texts have it without a capital.

    Counting only those texts leaves out the names that no list has.
    """
    return uncapitalized_text_count >= MIN_SHOWN_ROWS and (is_common_word(word) or not is_name_word(word))
