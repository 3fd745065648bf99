"""Computes a value from a side's column. config/feature_types.py says which type uses which reader."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from driftline.config.durations import DAY_SECONDS
from driftline.config.feature_types import Reader
from driftline.config.source_columns import SourceColumn
from driftline.engines.dialects import Dialect
from driftline.statistics.tokens import UNSPACED_RANGES

# One word. In a script without spaces, each character counts as one.
WORD_PATTERN = rf"[{UNSPACED_RANGES}]|[^\s{UNSPACED_RANGES}]+"


@dataclass(frozen=True)
class ColumnReader:
    """`row_seconds` is the expression for the row's local time.

    Empty texts and zero vectors have flags and alerts of their own, so the other measures leave them out.
    """

    dialect: Dialect
    column: SourceColumn
    row_seconds: str
    timezone: str
    # Returns a column that holds a costly expression, which an engine would evaluate once per occurrence.
    share_expression: Callable[[str], str]

    def render_value(self, reader: Reader) -> str:
        """Return the expression of one reader."""
        renderers: dict[Reader, Callable[[], str]] = {
            Reader.PRESENCE: lambda: self._render_if_present(self.dialect.render_double(1)),
            Reader.CONTENT_HASH: lambda: self.dialect.render_hash([self.column.sql]),
            Reader.AGE_IN_DAYS: self._render_age_in_days,
            Reader.TEXT_LENGTH: lambda: (
                f"case when {self._has_text} then {self._render_length('length', self._text)} end"
            ),
            Reader.WORD_COUNT: self._render_word_count,
            Reader.IS_EMPTY: lambda: f"(not {self._has_text})",
            Reader.VECTOR_LENGTH: lambda: self._render_length(
                self.dialect.array_length_function, self.column.identifier
            ),
            Reader.NORM: self._render_norm,
            Reader.IS_ZERO: lambda: self._render_if_present(f"{self._sum_of_squares} = 0"),
            # On every engine, NaN is greater than infinity.
            Reader.HAS_NAN: lambda: self._render_if_present(
                f"{self._sum_of_squares} >= {self.dialect.render_double(math.inf)}"
            ),
        }
        return renderers[reader]()

    @property
    def _text(self) -> str:
        return self.dialect.render_cast(self.column.sql, "text")

    @property
    def _has_text(self) -> str:
        return self.share_expression(self.dialect.render_match(self._text, r"\S"))

    @property
    def _sum_of_squares(self) -> str:
        return self.share_expression(self.dialect.render_sum_of_squares(self.column.identifier))

    def _render_if_present(self, value: str) -> str:
        return f"case when {self.column.identifier} is not null then {value} end"

    def _render_length(self, function: str, value: str) -> str:
        return self.dialect.render_cast(f"{function}({value})", "double")

    def _render_age_in_days(self) -> str:
        time = self.dialect.render_local_timestamp(self.column, self.timezone)
        return f"({self.row_seconds} - {self.dialect.render_epoch_seconds(time)}) / {DAY_SECONDS}"

    def _render_word_count(self) -> str:
        count = self.share_expression(self.dialect.render_match_count(self._text, WORD_PATTERN))
        return self.dialect.render_cast(f"nullif({count}, 0)", "double")

    def _render_norm(self) -> str:
        """It is rounded, because the last digits of a normalised vector's norm depend on the hardware."""
        norm = f"nullif(nullif(least(sqrt({self._sum_of_squares}), 1e12), 1e12), 0)"
        return self._render_if_present(
            f"{self.dialect.render_cast(f'floor({norm} * 1e4 + 0.5)', 'double')} / 1e4"
        )
