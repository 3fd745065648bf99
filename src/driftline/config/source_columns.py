"""A column of a user's table, as an engine describes it."""

import re
from dataclasses import dataclass
from enum import StrEnum

ENUM_TYPE = re.compile(r"ENUM\((?:'(?:[^']|'')*'|[, ])*\)")

NUMBER = r"(float|double|double precision|real|numeric|decimal\([\d, ]+\)|u?(tiny|small|big)?int(eger)?)"
NUMBER_ARRAY_TYPE = re.compile(rf"{NUMBER}\[\d*\]|array<{NUMBER}>", re.IGNORECASE)


class Family(StrEnum):
    """A group of SQL types that are read alike."""

    INTEGER = "integer"
    FLOAT = "float"
    DOUBLE = "double"
    BOOLEAN = "boolean"
    TEXT = "text"
    TIME = "time"
    ZONED_TIME = "zoned_time"
    OTHER = "other"


@dataclass(frozen=True)
class SourceColumn:
    """`sql` is the expression that reads the column."""

    name: str
    sql: str
    type: str
    family: Family
    # The quoted name, for what needs the column's own type.
    identifier: str = ""
    # For a number that a reader computes from a column, that column.
    origin: SourceColumn | None = None
    # Text from a file, a data frame or JSON that holds numbers, and at most a few other words.
    is_numeric_text: bool = False

    @property
    def is_number(self) -> bool:
        """Whether the type is numeric."""
        return self.family in (Family.INTEGER, Family.FLOAT, Family.DOUBLE)

    @property
    def is_number_or_boolean(self) -> bool:
        """Whether every value can be cast to a double."""
        return self.is_number or self.family == Family.BOOLEAN

    @property
    def is_array(self) -> bool:
        """Whether the type is an array of numbers."""
        return NUMBER_ARRAY_TYPE.fullmatch(self.type) is not None

    @property
    def is_time(self) -> bool:
        """Whether the type is a date or a timestamp."""
        return self.family in (Family.TIME, Family.ZONED_TIME)


def remove_enum_values(type_name: str) -> str:
    """Return a type's name without the values of its enums, which are the user's data."""
    return ENUM_TYPE.sub("ENUM", type_name)
