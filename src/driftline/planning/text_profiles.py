"""Recognises kinds of text from traits that SQL computes, so that no work table holds the text itself."""

from dataclasses import dataclass

import numpy as np

from driftline.privacy.marks import EMAIL_PATTERN, MIN_PERSONAL_SHARE, PERSONAL_VALUE_PATTERN
from driftline.statistics.arrays import Floats

# Only this many characters of each value are examined.
PROFILED_LENGTH = 100
MAX_CATEGORIES = 1000
# Text with more words or characters than this on average is free text, if it is also varied.
FREE_TEXT_WORD_GAPS, FREE_TEXT_LENGTH = 4, 60
EMPTY = "empty, or nearly so, in the reference"


@dataclass(frozen=True)
class TextForm:
    """A pattern, and the reason for leaving out a column that mostly matches it."""

    pattern: str
    reason: str | None = None
    is_personal: bool = False
    may_be_number: bool = False


# A value has the first form that it matches.
TEXT_FORMS = (
    TextForm(r"^(\d{4}-\d\d-\d\d([T ]\d\d:.*)?|\d\d?[/.]\d\d?[/.]\d{4}( \d\d?:.*)?)$", "date or time"),
    TextForm(f"^{EMAIL_PATTERN}$", "identifier: email addresses", is_personal=True),
    TextForm(r"^[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12,}$", "identifier: UUIDs or hashes"),
    TextForm(r'^(\{"|\[[\[{"])', "nested values"),
    TextForm(r"^\s*[+-]?(\d{1,8}|\d*\.\d+|\d+\.)([eE][+-]?\d+)?\s*$", may_be_number=True),
    TextForm(r"^\d+$", is_personal=True, may_be_number=True),
    TextForm(PERSONAL_VALUE_PATTERN, is_personal=True),
)


@dataclass(frozen=True)
class TextProfile:
    """For each profiled value: its index in TEXT_FORMS or -1, its length and its number of word gaps."""

    forms: Floats
    lengths: Floats
    word_gaps: Floats

    def _compute_share(self, forms: list[TextForm]) -> float:
        return float(np.isin(self.forms, [TEXT_FORMS.index(form) for form in forms]).mean())

    @property
    def is_personal(self) -> bool:
        """Whether the values are mostly personal data."""
        personal = [form for form in TEXT_FORMS if form.is_personal]
        return len(self.forms) > 0 and self._compute_share(personal) > MIN_PERSONAL_SHARE

    def explain_unusable(self, distinct_count: int, value_count: int) -> str | None:
        """Return why a column with so many distinct values among its sampled ones is no feature."""
        if not len(self.forms):
            return EMPTY
        for form in TEXT_FORMS:
            if form.reason and self._compute_share([form]) > 0.5:
                return form.reason
        is_varied = distinct_count > min(100, value_count / 5)
        if is_varied and (
            self.word_gaps.mean() >= FREE_TEXT_WORD_GAPS or self.lengths.mean() > FREE_TEXT_LENGTH
        ):
            return "free text"
        if distinct_count > MAX_CATEGORIES or (value_count >= 20 and distinct_count > 0.8 * value_count):
            if self._compute_share([form for form in TEXT_FORMS if form.may_be_number]) > 0.9:
                return "identifier, or numbers stored as text: declare it with type numeric to watch it"
            return "identifier or free text: too many distinct values"
        return None
