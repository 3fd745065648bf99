"""Matches a monitor's settings with the columns that its two sides have."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from driftline.config.feature_types import (
    CATEGORICAL,
    EMBEDDING,
    FEATURE_TYPES,
    NUMERIC,
    TIMESTAMP,
    FeatureType,
    Measure,
    Reader,
)
from driftline.config.limits import FEATURE_LIMIT
from driftline.config.settings import MonitorSettings
from driftline.config.source_columns import Family, SourceColumn
from driftline.config.suggestions import suggest_choice
from driftline.config.validation import combine_problems
from driftline.errors import MonitorDataError

MAX_LISTED_COLUMNS = 20
EXCLUDED = "excluded"
UNDECLARED = "not among the declared features"
TIME_COLUMN, VERSION_COLUMN = "time column", "version column"

type ColumnsByName = Mapping[str, SourceColumn]


class Role(StrEnum):
    """What a monitor uses a column for."""

    PREDICTION = "prediction"
    TARGET = "target"
    # One class's column in `probability_columns`.
    PROBABILITY = "probability"
    ENTITY = "entity"
    ID = "id"
    SEGMENT = "segment"
    SPLIT = "split"
    FEATURE = "feature"
    MEASURE = "measure"
    # A hash of a text or an embedding, through which fingerprints and samples depend on it.
    CONTENT = "content"
    LEFT_OUT = "left_out"


class Spelling(StrEnum):
    """How both sides write a column's categories, so that equal values of different types match."""

    TEXT = "text"
    # 1.0 and true are written as 1.
    NUMBER = "number"
    # Like NUMBER, but 1 and 0 are written as true and false.
    BOOLEAN = "boolean"
    # A timestamp at midnight is written as its date.
    DATE = "date"


SCORED_ROLES = (Role.FEATURE, Role.MEASURE, Role.PREDICTION, Role.TARGET)


@dataclass(frozen=True)
class Column:
    """A column in one role. A column that is read has an `index`, and is called c<index> in SQL."""

    name: str
    role: Role
    reference: SourceColumn | None
    production: SourceColumn | None = None
    index: int = -1
    is_number: bool = False
    spelling: Spelling = Spelling.TEXT
    is_declared: bool = False
    declared_type: FeatureType | None = None
    threshold: float | None = None
    # What computes its values from each side's `origin`.
    reader: Reader | None = None
    # For a measure, the name of its feature and what it measures.
    measure_of: str | None = None
    measure: Measure | None = None
    # Why the column is left out.
    reason: str | None = None
    # Whether the settings cause that, as opposed to the data.
    is_left_out_by_settings: bool = False

    @property
    def is_float32(self) -> bool:
        """Whether either side is a 4-byte float, so that both are compared at that precision."""
        return any(side and side.family == Family.FLOAT for side in (self.reference, self.production))

    @property
    def is_integer(self) -> bool:
        """Whether both sides have an integer type."""
        return all(side and side.family == Family.INTEGER for side in (self.reference, self.production))

    def normalizes_categories(self, source: SourceColumn | None) -> bool:
        """Return whether a side's categories are numbers that need one spelling, as 1 and 1.0 do."""
        if not source or self.spelling not in (Spelling.NUMBER, Spelling.BOOLEAN):
            return False
        spelled_family = Family.BOOLEAN if self.spelling == Spelling.BOOLEAN else Family.INTEGER
        return source.family != spelled_family or self.is_float32


@dataclass(frozen=True)
class ResolvedColumns:
    """The time column of each side, the columns that are read, and the others."""

    reference_time: SourceColumn | None
    production_time: SourceColumn | None
    columns: list[Column]
    left_out: list[Column]


class ColumnResolver:
    """Looks names up without regard to letter case, and collects every problem."""

    def __init__(
        self,
        settings: MonitorSettings,
        reference: Sequence[SourceColumn],
        production: Sequence[SourceColumn],
        former_names: Sequence[str] = (),
    ) -> None:
        self.settings = settings
        self.problems: list[str] = []
        self.reference = self._index_by_name(reference, "reference")
        self.production = self._index_by_name(production, "production")
        self.either = {**self.production, **self.reference}
        # A column that earlier runs saw may be excluded after it has gone.
        self.former_names = {name.lower() for name in former_names}

    def resolve(self) -> ResolvedColumns:
        """Return the columns, or raise a SettingsError that lists every problem."""
        reference_time, production_time = self._resolve_times()
        reasons = {column.name.lower(): TIME_COLUMN for column in (reference_time, production_time) if column}
        if name := self.settings.version_column:
            self._find_column("version_column", name, self.production, "production")
            reasons[name.lower()] = VERSION_COLUMN
        for name in self.settings.exclude:
            if name.lower() not in self.former_names:
                self._find_column("exclude", name, self.either, "either side")
            reasons[name.lower()] = EXCLUDED
        for name in self.settings.show_values:
            self._find_column("show_values", name, self.either, "either side")
        columns = list(self._resolve_roles())
        reasons |= {column.name.lower(): f"{column.role} column" for column in columns}
        columns += self._resolve_groupings(has_reference_time=reference_time is not None)
        columns += self._resolve_declared_features(reasons, has_reference_time=reference_time is not None)
        columns += self._discover_columns(columns, reasons)
        scored = {column.name.lower(): column for column in columns if column.role in SCORED_ROLES}
        for entry in self.settings.accepted:
            if entry.feature and entry.feature.lower() not in self.either:
                self._find_column("accepted", entry.feature, scored, "the features")
        if self.problems:
            raise combine_problems(self.problems)
        self._check_features([column for column in columns if column.role == Role.FEATURE])
        return ResolvedColumns(
            reference_time,
            production_time,
            _number_columns([column for column in columns if column.role != Role.LEFT_OUT]),
            [column for column in columns if column.role == Role.LEFT_OUT],
        )

    def _index_by_name(self, columns: Sequence[SourceColumn], side: str) -> ColumnsByName:
        by_name: dict[str, SourceColumn] = {}
        for column in columns:
            if (other := by_name.setdefault(column.name.lower(), column)) is not column:
                self.problems.append(
                    f"{side} has the columns {other.name!r} and {column.name!r}, whose names differ only in "
                    "letter case. Rename one in a model."
                )
        return by_name

    def _find_column[T: (SourceColumn, Column)](
        self, key: str, name: str, columns: Mapping[str, T], location: str
    ) -> T | None:
        if name.lower() not in columns:
            suggestion = suggest_choice(name, (column.name for column in columns.values()))
            self.problems.append(f"{key} must name a column of {location}; got {name!r}. {suggestion}")
        return columns.get(name.lower())

    def _resolve_times(self) -> tuple[SourceColumn | None, SourceColumn | None]:
        name, reference_name = self.settings.time_column, self.settings.reference_time_column
        if not name:
            return None, None
        production = self._find_column("time_column", name, self.production, "production")
        reference = self.reference.get(name.lower())
        if reference_name:
            reference = self._find_column(
                "reference_time_column", reference_name, self.reference, "the reference"
            )
        for side, column in (("the reference", reference), ("production", production)):
            if column and not column.is_time and column.family != Family.TEXT:
                self.problems.append(
                    f"time_column must hold dates, timestamps or ISO text; {column.name!r} is {column.type} "
                    f"in {side}. Cast it in a model."
                )
        return reference, production

    def _match_column(self, key: str, name: str, role: Role, reference_name: str | None = None) -> Column:
        reference = self._find_column(key, reference_name or name, self.reference, "the reference")
        if reference and role in (Role.PREDICTION, Role.PROBABILITY, Role.ENTITY, Role.SEGMENT):
            return Column(name, role, reference, self._find_column(key, name, self.production, "production"))
        return Column(name, role, reference, self.production.get(name.lower()))

    def _resolve_roles(self) -> Iterator[Column]:
        for role in (Role.PREDICTION, Role.TARGET, Role.ENTITY, Role.ID):
            if name := getattr(self.settings, f"{role}_column"):
                column = self._match_column(f"{role}_column", name, role)
                yield replace(column, declared_type=self._find_outcome_type(column))
        for name in (self.settings.probability_columns or {}).values():
            column = self._match_column("probability_columns", name, Role.PROBABILITY)
            if (source := column.reference) and not (source.is_number or source.is_numeric_text):
                self.problems.append(f"probability_columns must hold numbers; {name!r} is {source.type}.")
            yield column

    def _find_outcome_type(self, column: Column) -> FeatureType | None:
        """Return the type that `features` declares for the prediction or the target."""
        types = {name.lower(): each.type for name, each in self.settings.declared_features.items()}
        feature_type = FEATURE_TYPES.get(types.get(column.name.lower()) or "")
        is_outcome = column.role in (Role.PREDICTION, Role.TARGET)
        return feature_type if is_outcome and feature_type in (NUMERIC, CATEGORICAL) else None

    def _resolve_groupings(self, has_reference_time: bool) -> Iterator[Column]:
        for name in self.settings.segments:
            yield self._match_column("segments", name, Role.SEGMENT)
        for name, split in self.settings.splits.items():
            if split.split_type == "time" and not has_reference_time:
                self.problems.append(f"splits.{name} needs a time column in the reference. Set time_column.")
            elif split.split_type == "group":
                yield replace(self._match_column(f"splits.{name}", str(split.rule), Role.SPLIT), name=name)
            elif split.split_type == "where":
                yield Column(name, Role.SPLIT, SourceColumn("", f"({split.rule}\n)", "", Family.BOOLEAN))

    def _resolve_declared_features(
        self, reasons: Mapping[str, str], has_reference_time: bool
    ) -> Iterator[Column]:
        skipped = {
            name
            for name, reason in reasons.items()
            if reason in (EXCLUDED, "target column", "prediction column")
        }
        for name, feature in self.settings.declared_features.items():
            if name.lower() in skipped:
                continue
            skipped.add(name.lower())
            column = self._match_column("features", name, Role.FEATURE, feature.reference_column)
            feature_type = FEATURE_TYPES.get(feature.type or "")
            column = replace(
                column, is_declared=True, declared_type=feature_type, threshold=feature.threshold
            )
            if feature_type == TIMESTAMP and not has_reference_time:
                self.problems.append(
                    f"features.{name}.type is timestamp, which is measured as age at the row's time. "
                    "Set time_column to a column that both sides have."
                )
            self.problems += _check_type(column)
            yield from _expand_feature(column)

    def _discover_columns(self, columns: list[Column], reasons: Mapping[str, str]) -> list[Column]:
        scored = [column for column in columns if column.role in SCORED_ROLES]
        used = {column.name.lower() for column in scored}
        used |= {column.reference.name.lower() for column in scored if column.reference}
        discovered = []
        for key in sorted(self.either.keys() - used):
            reference, production = self.reference.get(key), self.production.get(key)
            reason = reasons.get(key) or self._explain_unusable(reference)
            discovered.append(
                Column(
                    self.either[key].name,
                    Role.LEFT_OUT if reason else Role.FEATURE,
                    reference,
                    production,
                    reason=reason,
                    is_left_out_by_settings=key in reasons or not self.settings.discovers_features,
                )
            )
        return discovered

    def _explain_unusable(self, reference: SourceColumn | None) -> str | None:
        if reference is None:
            return "not in the reference"
        if not self.settings.discovers_features:
            return UNDECLARED
        if reference.is_time:
            return "date or time"
        return "nested, binary or UUID values" if reference.family == Family.OTHER else None

    def _check_features(self, features: list[Column]) -> None:
        FEATURE_LIMIT.check_count(len(features), "features")
        if not any(feature.production for feature in features):
            reference, production = (
                ", ".join([column.name for column in side.values()][:MAX_LISTED_COLUMNS])
                for side in (self.reference, self.production)
            )
            raise MonitorDataError(
                f"no usable column is on both sides. "
                f"The reference has {reference}; production has {production}."
            )


def _check_type(column: Column) -> Iterator[str]:
    """Yield a problem if a side's type does not suit the declared type."""
    feature_type = column.declared_type
    for source in (column.reference, column.production if feature_type != NUMERIC else None):
        if not source or not feature_type:
            continue
        is_suitable = {
            NUMERIC: not source.is_time and source.family != Family.OTHER,
            TIMESTAMP: source.is_time or source.family == Family.TEXT,
            EMBEDDING: source.is_array,
        }
        if not is_suitable.get(feature_type, True):
            yield (
                f"features.{column.name}.type is {feature_type.name}, but the column is {source.type}. "
                "Convert it with `sql`, or in a model."
            )
            return


def _expand_feature(column: Column) -> Iterator[Column]:
    """Yield a declared feature as the columns that SQL reads for it."""
    feature_type = column.declared_type
    if not feature_type or not feature_type.reader:
        yield column
        return

    def derive(reader: Reader, family: Family) -> Column:
        reference, production = (
            source and replace(source, family=family, origin=source)
            for source in (column.reference, column.production)
        )
        return replace(column, reference=reference, production=production, reader=reader)

    yield derive(feature_type.reader, Family.DOUBLE)
    if feature_type.content:
        yield replace(derive(Reader.CONTENT_HASH, Family.INTEGER), role=Role.CONTENT, declared_type=None)
    for measure in feature_type.measures:
        yield replace(
            derive(measure.reader, Family.BOOLEAN if measure.defect else Family.DOUBLE),
            name=f"{column.name}.{measure.suffix}",
            role=Role.MEASURE,
            declared_type=CATEGORICAL if measure.defect else NUMERIC,
            threshold=None,
            measure_of=column.name,
            measure=measure,
        )


def _number_columns(columns: list[Column]) -> list[Column]:
    """Give each column its index, and decide whether it is read as a number and how it is spelled."""

    def holds_numbers(column: Column) -> bool:
        source = column.reference
        return bool(source and (source.is_number_or_boolean or source.is_numeric_text))

    def is_number(column: Column) -> bool:
        if column.role in (Role.ENTITY, Role.ID):
            return False
        if column.role == Role.TARGET and columns[0].role == Role.PREDICTION and holds_numbers(columns[0]):
            return True
        return holds_numbers(column) or column.declared_type == NUMERIC

    numbered = [
        replace(column, index=index, is_number=is_number(column)) for index, column in enumerate(columns)
    ]
    outcomes = [column for column in numbered if column.role in (Role.PREDICTION, Role.TARGET)]
    # Predicted and actual labels in text are compared with each other, so they share a spelling.
    labels = [column for column in outcomes if not column.is_number]
    return [
        replace(column, spelling=_choose_spelling(column, labels if column in labels else [column]))
        for column in numbered
    ]


def _choose_spelling(column: Column, peers: list[Column]) -> Spelling:
    """Return the spelling of the reference's type, or for text, that of the production type of `peers`."""
    reference, production = column.reference, column.production
    if not reference:
        return Spelling.TEXT
    if reference.family == Family.BOOLEAN:
        return Spelling.BOOLEAN
    if column.is_number or reference.is_number:
        return Spelling.NUMBER
    if column.role == Role.ID:
        # An id is reported as the reference has it.
        return Spelling.TEXT
    if (
        production
        and production.type != reference.type
        and Family.TIME in (reference.family, production.family)
    ):
        return Spelling.DATE
    sources = [peer.production for peer in peers if peer.production]
    if any(source.family == Family.BOOLEAN for source in sources):
        return Spelling.BOOLEAN
    return Spelling.NUMBER if any(source.is_number for source in sources) else Spelling.TEXT
