"""Reads many features in one scan. A part is one feature in one way of segmenting."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import batched

from driftline.config.columns import Role
from driftline.engines.dialects import Dialect
from driftline.planning.plan import FEATURES_PER_SCAN, WHOLE_TABLE, Feature, Monitor, Side
from driftline.sql.rows import SideRows
from driftline.sql.values import render_case

# Features that share no copy of the rows are in smaller scans, which run concurrently.
FEATURES_PER_RESCAN = 5
KEY_NAMES = ("column_index", "segment_id", "bucket")


@dataclass(frozen=True)
class Parts:
    """`select` has each row of a side once for each of some parts, with the keys that vary."""

    select: str
    features: Sequence[Feature]
    # The keys that are the same in all rows. Grouping by them would only cost time.
    constant_keys: Mapping[str, int]

    @property
    def varying_keys(self) -> list[str]:
        """The keys to group by."""
        return [name for name in KEY_NAMES if name not in self.constant_keys]

    def render_keys(self) -> str:
        """Return all keys as items of a select."""
        return ", ".join(
            f"cast({self.constant_keys.get(name, name)} as bigint) as {name}" for name in KEY_NAMES
        )

    def choose_by_feature(
        self, get_expression: Callable[[Feature], str | None], default: str = "null"
    ) -> str:
        """Return the expression of the row's feature, or `default` if it has none."""
        indexes = defaultdict(list)
        for feature in self.features:
            indexes[get_expression(feature) or default].append(str(feature.column.index))
        if len(indexes) == 1:
            return f"({next(iter(indexes))})"
        indexes.pop(default, None)
        return render_case(
            {f"column_index in ({', '.join(each)})": sql for sql, each in indexes.items()}, default
        )


def batch_features(
    dialect: Dialect, monitor: Monitor, sides: Sequence[Side], features: Sequence[Feature]
) -> Iterator[tuple[Feature, ...]]:
    """Divide features among the scans of `sides`."""
    is_rescanned = not dialect.unpivots_features and all(
        each.should_rescan(len(monitor.features)) for each in sides
    )
    return batched(features, FEATURES_PER_RESCAN if is_rescanned else FEATURES_PER_SCAN, strict=False)


def select_parts(
    dialect: Dialect,
    monitor: Monitor,
    side: Side,
    terms: Sequence[tuple[Feature, Mapping[str, str]]],
    summarize: Callable[[Parts], str],
    prefilter: str = "true",
) -> str:
    """Return the union of `summarize` over the parts of some features, each with its columns in `terms`.

    An engine that unpivots summarises all parts at once, and first drops the rows that fail `prefilter`.
    """
    side = side if side.is_production else replace(side, only_bucket=0)
    rows, parts = SideRows(dialect, monitor, side), []
    for feature, columns in terms:
        segment_ids = [rows.get_values(each).render_segment_id() for each in monitor.list_segments(feature)]
        parts += [(feature, segment_id, columns) for segment_id in (None, *segment_ids)]
    selects = []
    for group in [parts] if dialect.unpivots_features else [[part] for part in parts]:
        features = list({feature.feature_id: feature for feature, *_ in group}.values())
        constants = {} if side.time and side.only_bucket is None else {"bucket": side.only_bucket or 0}
        if len(features) == 1:
            constants["column_index"] = features[0].column.index
        if not any(segment_id for _, segment_id, _ in group):
            constants["segment_id"] = WHOLE_TABLE
        # A NULL needs the type of the other parts' values.
        defaults = {
            name: f"case when false then {sql} end" for *_, columns in group for name, sql in columns.items()
        }
        names = [name for name in (*KEY_NAMES[:2], *defaults) if name not in constants]
        values = (
            defaults
            | {
                "column_index": str(feature.column.index),
                "segment_id": segment_id or f"cast({WHOLE_TABLE} as bigint)",
            }
            | dict(columns)
            for feature, segment_id, columns in group
        )
        select = dialect.select_unpivoted(
            "source_rows", names, [[each[name] for name in names] for each in values]
        )
        selects.append(summarize(Parts(select, features, constants)))
    source = rows.select_columns(
        [*(feature.column for feature, _ in terms), *monitor.list_columns(Role.SEGMENT)]
    )
    # The measures of a text or an embedding would each read all of it again.
    has_measures = sum(feature.column.measure is not None for feature, _ in terms) > 1
    is_rescanned = side.should_rescan(len(monitor.features)) and not has_measures
    hint = "not materialized" if is_rescanned else "materialized"
    if dialect.unpivots_features:
        source, hint = f"select * from ({source}) as side_rows where {prefilter}", ""
    return f"with source_rows as {hint} ({source})\n" + "\nunion all\n".join(selects)
