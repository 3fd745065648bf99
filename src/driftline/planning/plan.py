"""The plan: typed objects that say what a run computes. Scans are built from it, and Python steps read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from driftline.config.columns import EXCLUDED, SCORED_ROLES, TIME_COLUMN, VERSION_COLUMN, Column, Role
from driftline.config.durations import DAY_SECONDS, to_local_seconds
from driftline.config.feature_types import FeatureType
from driftline.config.fingerprints import FEATURE_IDS_PER_MONITOR, compute_monitor_id
from driftline.config.settings import Acceptance, MonitorSettings
from driftline.config.source_columns import Family, SourceColumn
from driftline.planning.grid import Grid
from driftline.planning.history import History
from driftline.planning.labels import LabelMaturity
from driftline.planning.sampling import ReferenceSampling, count_history_rows
from driftline.planning.schedule import Schedule
from driftline.planning.volume import ProductionVolume
from driftline.privacy.rule import Exposure, PrivacyRule
from driftline.statistics.tasks import ModelTask

if TYPE_CHECKING:
    from driftline.statistics.ratio_trees import RatioForest

# Rows that are read once per feature are shared by at most this many features.
FEATURES_PER_SCAN = 40
# The segment id of all rows.
WHOLE_TABLE = 0
# A table without times is treated as a week when judging calendar features.
UNTIMED_DAYS = 7
UNCHECKED_REASONS = (EXCLUDED, TIME_COLUMN, VERSION_COLUMN)

type Artefact = Literal["calendar", "identifier"]


@dataclass(frozen=True)
class TimeRange:
    """Local times from `start` up to `end`. `earliest_instant` is a bound in UTC that an index can serve."""

    start: datetime | None
    end: datetime | None
    earliest_instant: datetime | None


@dataclass(frozen=True)
class Side:
    """The rows of one side: a filtered relation, within some time ranges."""

    name: Literal["reference", "production"]
    select: str
    time: SourceColumn | None
    is_cheap_to_rescan: bool
    # Empty for all rows.
    time_ranges: tuple[TimeRange, ...] = ()
    # The bucket of every row, if they all have the same one.
    only_bucket: int | None = None
    # If set, `select` has all versions, and a row counts if it meets this or is in `inherited_ranges`.
    version_condition: str | None = None
    inherited_ranges: tuple[TimeRange, ...] = ()

    @property
    def is_production(self) -> bool:
        """Whether this is production."""
        return self.name == "production"

    def get_source(self, column: Column) -> SourceColumn | None:
        """Return this side's column, if it has it."""
        return column.production if self.is_production else column.reference

    def should_rescan(self, feature_count: int) -> bool:
        """Return whether each feature should read the relation again, rather than share a copy."""
        converts_times = self.is_production and self.time and self.time.family != Family.TIME
        return self.is_cheap_to_rescan and feature_count <= FEATURES_PER_SCAN and not converts_times


@dataclass(frozen=True)
class Window:
    """A window that this run computes. It covers the buckets from `first_bucket` to `window_id`."""

    window_id: int
    first_bucket: int
    start: int
    end: int
    # The number of buckets from its first row to its last.
    occupied_span: int
    # The buckets of its rolling baseline.
    baseline: range | None
    # This run reads every bucket from here to the window's last.
    first_read_bucket: int
    reference_rows: int
    production_rows: int
    labelled_rows: int | None
    first_row_time: float | None
    rows_id: str
    distinct_rows_id: str
    labels_id: str | None
    # False if the stored results must stay. It is then computed for drift_latest or for realized metrics.
    is_stored: bool
    # Whether it is the newest window of the schedule.
    is_latest: bool
    # Whether it is the newest with `min_rows` rows, at which weights and splits aim.
    is_newest_filled: bool
    # Whether some of its labels have yet to arrive. None without a target.
    is_provisional: bool | None = None

    @property
    def span(self) -> int:
        """The number of buckets."""
        return self.window_id - self.first_bucket + 1


@dataclass(frozen=True)
class WindowUpdate:
    """New bookkeeping for a stored window whose scores stay."""

    monitor: str
    window_end: datetime
    labelled_rows: int | None
    rows_id: str | None
    labels_id: str | None
    updates_metrics: bool


@dataclass(frozen=True)
class Feature:
    """A column that is scored: a feature, the prediction or the target."""

    column: Column
    feature_id: int
    type: FeatureType
    threshold: float
    # The floors that the user has set, by alert kind.
    min_effects: Mapping[str, float]
    # The entries of `accepted` that have not expired.
    acceptances: tuple[Acceptance, ...]
    grid: Grid | None
    artefact: Artefact | None
    cycle_days: float | None
    exposure: Exposure
    # Whether its absence from production alerts.
    is_required: bool
    was_in_production: bool
    # These follow from its cells: whether the reference has a personal category, and whether its cells have
    # text that the cache must not keep.
    has_personal_category: bool = False
    has_masked_reference_text: bool = False

    @property
    def name(self) -> str:
        """The column's name."""
        return self.column.name

    @property
    def is_masked(self) -> bool:
        """Whether none of its values may be shown."""
        return self.exposure.is_masked

    @property
    def is_shown(self) -> bool:
        """Whether all of its values may be shown."""
        return self.exposure == Exposure.ALL

    @property
    def is_personal(self) -> bool:
        """Whether SQL that holds one of its values must be hidden."""
        return self.exposure == Exposure.PERSONAL

    @property
    def accepted_reason(self) -> str | None:
        """The reasons given under `accepted`."""
        return " ".join(entry.reason for entry in self.acceptances) or None

    @property
    def has_presence_checks(self) -> bool:
        """False for a target, which arrives late, and a measure, which is missing where its feature is."""
        return self.column.role not in (Role.TARGET, Role.MEASURE)

    @property
    def is_tabular(self) -> bool:
        """Whether it has one value per row, as segments and the adversarial classifier require."""
        return self.column.role == Role.FEATURE and not self.type.content

    @property
    def is_discrete(self) -> bool:
        """Whether values repeat so often that counting them before assigning cells is faster."""
        return self.grid is None or self.grid.is_discrete

    def get_raw_type(self, side: Side) -> tuple[str, Family]:
        """Return what identifies the SQL type of the values that are read from a side."""
        source = getattr(self.column, side.name)
        return source.type, source.family

    def has_categories(self, side: Side) -> bool:
        """Return whether the side's cells have text: categories, or a mark on unreadable numbers."""
        return not self.type.is_ordered or not getattr(self.column, side.name).is_number_or_boolean


@dataclass(frozen=True)
class ColumnStatus:
    """A row of drift_columns."""

    name: str
    feature: Feature | None
    reason: str | None
    reference: SourceColumn | None
    production: SourceColumn | None
    previous_production_type: str | None
    changed_at: datetime | None
    # Whether it was checked before, and the reference no longer allows that.
    is_lost: bool
    was_checked: bool
    is_left_out_by_settings: bool

    @property
    def is_checked(self) -> bool:
        """Whether its type, its presence and its missing values can alert."""
        return self.reference is not None and self.reason not in UNCHECKED_REASONS


@dataclass(frozen=True)
class Weighting:
    """The trees that weight the reference's rows, the columns that they read, and the fold's key."""

    forest: RatioForest
    columns: list[Column]
    key: Column
    id_column: Column
    # The window that the weights aim at.
    window_end: datetime


@dataclass(frozen=True)
class Reference:
    """Totals of the whole reference."""

    reference_id: str
    row_count: int
    # A sum of hashes of which left-out columns are missing.
    missing_hash_sum: int
    # The indexes of the columns that hold only 0 and 1.
    flag_indexes: frozenset[int]
    sampling: ReferenceSampling


@dataclass(frozen=True)
class Version:
    """A value of a monitor's `version_column`."""

    monitor_name: str
    # An alias, if the value is masked.
    value: str | None
    # Production's rows of all versions, and the condition that selects this one's.
    all_rows_select: str
    condition: str


@dataclass(frozen=True)
class MonitorSources:
    """A monitor's settings, matched with its two sides and its history."""

    name: str
    monitor_id: int
    settings: MonitorSettings
    settings_id: str
    production_id: str
    schedule: Schedule
    reference: Side
    production: Side
    columns: list[Column]
    left_out: list[Column]
    # The numeric columns that may hold only 0 and 1, judging by their first rows.
    possible_flags: list[Column]
    privacy: PrivacyRule
    history: History
    is_rebuild: bool
    # Whether a later window of the schedule is stored, or the monitor is retired, so that none is the latest.
    is_backfill: bool
    # Windows that start before this local time are not read.
    lookback_start: int | None
    # With `version_column`, the monitor itself reads no column and checks only the volume of all versions.
    is_total: bool
    # For the monitor of one version, that version.
    version: Version | None
    # The stored windows of any version whose fault a rolling baseline excludes, and `ignore_periods`.
    fault_periods: tuple[tuple[int, int], ...]
    # The buckets in which a version's rolling baseline has the other versions' rows.
    inherited_buckets: tuple[range, ...]
    # With a rolling baseline, the first bucket in which each column has values, by the column's index.
    first_value_buckets: Mapping[int, int]

    @property
    def configured_name(self) -> str:
        """The key in `drift_monitors`, which a monitor shares with its versions."""
        return self.version.monitor_name if self.version else self.name

    @property
    def total_id(self) -> int:
        """The `monitor_id` of `configured_name`."""
        return compute_monitor_id(self.configured_name)

    @property
    def is_rolling(self) -> bool:
        """Whether each window is compared with production's own preceding rows."""
        return self.schedule.previous is not None

    @property
    def sides(self) -> list[Side]:
        """The sides whose rows are compared. A rolling monitor's `reference` only profiles columns."""
        return [self.production] if self.is_rolling else [self.reference, self.production]

    def get_column(self, role: Role) -> Column | None:
        """Return the first column in `role`."""
        return next(iter(self.list_columns(role)), None)

    def list_columns(self, *roles: str) -> list[Column]:
        """Return the columns in these roles."""
        return [column for column in self.columns if column.role in roles]

    @property
    def pooled_reference(self) -> Side:
        """The reference as one bucket, so that the SQL that reads it does not depend on the schedule."""
        return replace(self.reference, only_bucket=0)

    def get_feature_id(self, column: Column) -> int:
        """Return the id of a column's rows in the work tables."""
        return self.monitor_id * FEATURE_IDS_PER_MONITOR + column.index

    @property
    def text_columns(self) -> list[Column]:
        """The scored columns whose sampled text is profiled."""
        return [column for column in self.list_columns(*SCORED_ROLES) if not column.is_number]

    @property
    def presence_columns(self) -> list[Column]:
        """The columns of which each bucket records whether it has a value."""
        return self.list_columns(*SCORED_ROLES) if self.is_rolling else []

    @property
    def possible_counters(self) -> list[Column]:
        """The features that could be row numbers."""
        columns = self.list_columns(Role.FEATURE)
        return [
            column for column in columns if column.reference and column.reference.family == Family.INTEGER
        ]

    @property
    def unread_columns(self) -> list[Column]:
        """The columns on both sides of which only the missing values are read."""
        return [
            column
            for column in self.left_out
            if column.reference and column.production and column.reason not in UNCHECKED_REASONS
        ]

    def follows_calendar(self, feature: Feature, span: int) -> bool:
        """Return whether the feature has a cycle that `span` buckets do not hold a whole number of times."""
        days = span * self.schedule.bucket_seconds / DAY_SECONDS if self.schedule.has_time else UNTIMED_DAYS
        return feature.cycle_days is not None and days % feature.cycle_days != 0


@dataclass(frozen=True)
class Monitor(MonitorSources):
    """The complete plan of a monitor. `features` and `column_statuses` follow once its sample is taken."""

    totals: Reference
    # What stored windows must have been compared with to be computed again.
    reference_id: str
    volume: ProductionVolume
    windows: list[Window]
    window_updates: list[WindowUpdate]
    # `production`, and the rows before its windows that alerts read.
    recent_production: Side
    # The number of production's buckets before a window from which it learns. 0 if the reference serves.
    history_buckets: int
    # `production`, and those buckets.
    sampled_production: Side
    label_maturity: LabelMaturity
    # Production's lowest value of each of `possible_counters`, by the column's index.
    production_minimums: Mapping[int, float]
    # What the model predicts, if there are a prediction and a target.
    task: ModelTask | None = None
    features: list[Feature] = field(default_factory=list)
    column_statuses: list[ColumnStatus] = field(default_factory=list)
    # In a total, the rows of each version that the reference lacks.
    unreferenced_versions: dict[str | None, ProductionVolume] = field(default_factory=dict)
    # Those of `columns` that their names or their sampled values mark as personal, whether scored or not.
    personal_columns: list[Column] = field(default_factory=list)

    @cached_property
    def relabelled_ends(self) -> set[int]:
        """The ends of the stored windows whose scores stay, while their model verdicts are replaced."""
        return {to_local_seconds(each.window_end) for each in self.window_updates if each.updates_metrics}

    @property
    def unscored_columns(self) -> list[ColumnStatus]:
        """The columns on both sides that are no features, and whose missing values are counted."""
        return [
            each for each in self.column_statuses if each.is_checked and not each.feature and each.production
        ]

    @property
    def personal_indexes(self) -> set[int]:
        """The indexes of the columns that are personal, or have a personal category in the reference."""
        features = (each for each in self.features if each.is_personal or each.has_personal_category)
        return {column.index for column in (*self.personal_columns, *(each.column for each in features))}

    @property
    def content_features(self) -> list[Feature]:
        """The texts and embeddings that both sides have."""
        return [feature for feature in self.features if feature.type.content and feature.column.production]

    @property
    def history_rows_per_bucket(self) -> int:
        """The number of rows that are sampled from each bucket of production's history."""
        return count_history_rows(self.history_buckets, len(self.columns), bool(self.settings.segments))

    @property
    def categorical_indexes(self) -> list[int]:
        """The indexes of the columns that are scored as categories."""
        return [feature.column.index for feature in self.features if not feature.type.is_ordered]

    def list_segments(self, feature: Feature) -> list[Column]:
        """Return the columns by which a scored column is segmented."""
        segments = self.list_columns(Role.SEGMENT) if feature.is_tabular else []
        return [column for column in segments if column.name.lower() != feature.name.lower()]
