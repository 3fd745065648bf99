"""Counts and fingerprints of whole sides. Their hashes are part of the storage format."""

from collections.abc import Iterator

from driftline.config.columns import Role
from driftline.engines.base import Engine
from driftline.engines.dialects import Dialect
from driftline.planning.plan import Monitor, MonitorSources
from driftline.sql.rows import SideRows
from driftline.sql.scans import Scan, ScanTable

# Sums of hashes are taken modulo these primes, so that they fit a bigint.
ROW_HASH_MODULUS, GROUP_HASH_MODULUS = 4_294_967_291, 9_007_199_254_740_881
# Rows are split by hash into this many groups, whose sizes show how many rows are copies.
HASH_GROUP_COUNT = 64


def _select_fingerprinted_rows(rows: SideRows) -> str:
    """Return the rows with row_hash, and with missing_hash: which of the unread columns are missing."""
    dialect, monitor, side = rows.dialect, rows.monitor, rows.side
    sources = filter(None, map(side.get_source, monitor.unread_columns))
    flags = [rows.render_missing_flag(source) for source in sources]
    missing_hash = dialect.render_hash(flags + ([side.time.sql] if side.time else [])) if flags else "0"
    select = rows.select_columns(monitor.columns, [f"{missing_hash} as missing_hash"])
    return dialect.select_with_group_key(select, rows.render_row_hash(monitor.columns), "row_hash")


def _render_copies_per_row(dialect: Dialect) -> str:
    """Return the copies that a typical row has: an aggregate over the sizes of the groups of row_hash.

    They are uneven when equal rows land together. It is halved, so that noise leaves it at 1.
    """
    size = dialect.render_cast("row_count", "double")
    return f"greatest(1, (sum({size} * {size}) / sum({size}) - sum({size}) / {HASH_GROUP_COUNT}) / 2)"


def _render_aliases(prefix: str, expressions: list[str]) -> str:
    return "".join(f", {expression} as {prefix}_{index}" for index, expression in enumerate(expressions))


def _render_group_array(dialect: Dialect, function: str, prefix: str, count: int) -> str:
    return dialect.render_double_array([f"{function}({prefix}_{index})" for index in range(count)])


def _list_bucket_scans(engine: Engine, monitor: MonitorSources) -> Iterator[Scan]:
    dialect = engine.dialect
    rows = SideRows(dialect, monitor, monitor.production)
    outcomes = monitor.list_columns(Role.PREDICTION, Role.TARGET)
    is_labelled = " and ".join(f"{rows.get_values(each).render_code()} is not null" for each in outcomes)
    label_hash = rows.render_row_hash(outcomes) if outcomes else "0"
    minimums = [f"min({rows.get_values(each).render_number()})" for each in monitor.possible_counters]
    value_counts = [
        f"count({values.render_number() if values.column.is_number else values.render_category()})"
        for values in map(rows.get_values, monitor.presence_columns)
    ]
    yield Scan(
        f"""select
            bucket,
            sum(row_count),
            sum(labelled_count),
            sum(hash_sum) % {GROUP_HASH_MODULUS},
            sum(label_hash_sum) % {GROUP_HASH_MODULUS},
            sum(missing_hash_sum) % {GROUP_HASH_MODULUS},
            sum(lowest_hash % {ROW_HASH_MODULUS}),
            min(first_second),
            {_render_copies_per_row(dialect)},
            {_render_group_array(dialect, "min", "minimum", len(minimums))},
            {_render_group_array(dialect, "max", "value_count", len(value_counts))}
        from (
            select
                bucket,
                count(*) as row_count,
                count(case when {is_labelled or "true"} then 1 end) as labelled_count,
                sum(row_hash % {ROW_HASH_MODULUS}) as hash_sum,
                sum({label_hash} % {ROW_HASH_MODULUS}) as label_hash_sum,
                sum(missing_hash % {ROW_HASH_MODULUS}) as missing_hash_sum,
                min(row_hash) as lowest_hash,
                min(seconds) as first_second
                {_render_aliases("minimum", minimums)}{_render_aliases("value_count", value_counts)}
            from ({_select_fingerprinted_rows(rows)}) as hashed_rows
            group by bucket, row_hash % {HASH_GROUP_COUNT}
        ) as hash_groups
        group by bucket"""
    )


# One row per monitor and time bucket of production that has rows. Rows with no readable time have no bucket.
BUCKET_TOTALS = ScanTable(
    "bucket_totals",
    {
        "bucket": "bigint",
        "row_count": "bigint",
        "labelled_count": "bigint",
        "hash_sum": "bigint",
        "label_hash_sum": "bigint",
        "missing_hash_sum": "bigint",
        "distinct_hash_sum": "bigint",
        "first_second": "double",
        "copies_per_row": "double",
        "minimums": "double[]",
        "has_values": "double[]",
    },
    _list_bucket_scans,
)


def _list_reference_scans(engine: Engine, monitor: MonitorSources) -> Iterator[Scan]:
    dialect = engine.dialect
    rows = SideRows(dialect, monitor, monitor.pooled_reference)
    flag_tests = [
        f"max(cast({rows.get_values(each).render_number()} not in (0, 1) as integer))"
        for each in monitor.possible_flags
    ]
    yield Scan(
        f"""select
            substr(md5(concat(sum(row_count), ':', sum(hash_sum % {GROUP_HASH_MODULUS}))), 1, 16),
            coalesce(sum(row_count), 0),
            {_render_copies_per_row(dialect)},
            max(last_second) - min(first_second),
            sum(missing_hash_sum) % {GROUP_HASH_MODULUS},
            {_render_group_array(dialect, "max", "is_not_flag", len(flag_tests))}
        from (
            select
                count(*) as row_count,
                sum(row_hash % {ROW_HASH_MODULUS}) as hash_sum,
                sum(missing_hash % {ROW_HASH_MODULUS}) as missing_hash_sum,
                min(seconds) as first_second,
                max(seconds) as last_second
                {_render_aliases("is_not_flag", flag_tests)}
            from ({_select_fingerprinted_rows(rows)}) as hashed_rows
            group by row_hash % {HASH_GROUP_COUNT}
        ) as hash_groups"""
    )


# One row per monitor. The whole reference is hashed in every run, so no change to it is missed.
REFERENCE_TOTALS = ScanTable(
    "reference_totals",
    {
        "reference_id": "text",
        "row_count": "bigint",
        "copies_per_row": "double",
        "covered_seconds": "double",
        "missing_hash_sum": "bigint",
        "is_not_flag": "double[]",
    },
    _list_reference_scans,
)


def _list_missing_count_scans(engine: Engine, monitor: Monitor) -> Iterator[Scan]:
    for side in monitor.sides:
        rows = SideRows(engine.dialect, monitor, side)
        sources = (getattr(status, side.name) for status in monitor.unscored_columns)
        flags = [
            f"{rows.render_missing_flag(each)} as is_missing_{index}" for index, each in enumerate(sources)
        ]
        yield Scan(
            f"""select {side.is_production}, bucket, count(*),
                {_render_group_array(engine.dialect, "count", "is_missing", len(flags))}
            from ({rows.select_columns([], flags)}) as side_rows
            group by bucket"""
        )


# One row per monitor, side and time bucket: the number of missing values in each column that is no feature.
MISSING_COUNTS = ScanTable(
    "missing_counts",
    {"is_production": "boolean", "bucket": "bigint", "row_count": "bigint", "missing_counts": "double[]"},
    _list_missing_count_scans,
)
