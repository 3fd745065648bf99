"""What a monitor's settings say about each column, as far as that decides how its text is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Self

from driftline.config.dependent_columns import mentions_column
from driftline.config.feature_types import CATEGORICAL, EMBEDDING, NUMERIC, TEXT
from driftline.config.settings import MonitorSettings


class Use(Enum):
    """A column's role or declared type."""

    # Only its missing values are read, if anything.
    UNUSED = auto()
    # It becomes a feature if its type allows that.
    DISCOVERED = auto()
    # A setting or a SQL expression names it, and gives it no type.
    NAMED = auto()
    # Its values are labels: a segment, an id, an entity, a group, or a declared category or text.
    KEY = auto()
    VERSION = auto()
    TIME = auto()
    NUMBER = auto()
    EMBEDDING = auto()


DECLARED_USES = {
    NUMERIC.name: Use.NUMBER,
    CATEGORICAL.name: Use.KEY,
    TEXT.name: Use.KEY,
    EMBEDDING.name: Use.EMBEDDING,
}


@dataclass(frozen=True)
class ColumnUses:
    """The uses of a monitor's columns. All names are lowercase."""

    by_name: Mapping[str, Use] = field(default_factory=dict)
    default: Use = Use.DISCOVERED
    # The reference's name for each production column that has another name there.
    reference_names: Mapping[str, str] = field(default_factory=dict)
    # The settings' SQL conditions and expressions.
    sql: str = ""

    @classmethod
    def from_settings(cls, settings: MonitorSettings) -> Self:
        """Return the uses that `settings` imply."""
        features, splits = settings.declared_features, settings.splits.values()
        # A derived feature's type is that of its expression, and not that of a column with its name.
        declared = {name: feature for name, feature in features.items() if not feature.sql}
        keys = [settings.entity_column, settings.id_column, *settings.segments, *(s.group for s in splits)]
        outcomes = [settings.prediction_column, settings.target_column]
        # A later entry overrides an earlier one.
        uses = [
            *((name, Use.UNUSED) for name in settings.exclude),
            *((name, Use.NAMED) for name in declared),
            *((name, Use.KEY) for name in keys),
            *(
                (name, DECLARED_USES[each.type])
                for name, each in declared.items()
                if each.type in DECLARED_USES
            ),
            *((name, Use.NAMED) for name in [*outcomes, *(settings.probability_columns or {}).values()]),
            (settings.version_column, Use.VERSION),
            (settings.time_column, Use.TIME),
            (settings.reference_time_column, Use.TIME),
        ]
        renamed = [(name, feature.reference_column) for name, feature in declared.items()]
        renamed.append((settings.time_column or "", settings.reference_time_column))
        expressions = [settings.reference_where, settings.production_where]
        expressions += [*(feature.sql for feature in features.values()), *(split.where for split in splits)]
        return cls(
            {name.lower(): use for name, use in uses if name},
            Use.DISCOVERED if settings.discovers_features else Use.UNUSED,
            {name.lower(): reference_name.lower() for name, reference_name in renamed if reference_name},
            "\n".join(filter(None, expressions)).lower(),
        )

    def get_use(self, name: str) -> Use:
        """Return the use of the column with the lowercase `name`."""
        use = self.by_name.get(name, self.default)
        if use in (Use.UNUSED, Use.DISCOVERED) and mentions_column(self.sql, name):
            return Use.NAMED
        return use

    @property
    def time_columns(self) -> list[str]:
        """The names of the time column on either side."""
        return [name for name, use in self.by_name.items() if use is Use.TIME]
