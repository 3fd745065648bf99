"""Samples, which depend on the rows' contents alone, and never on their order or the number of threads."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from driftline.config.columns import Role
from driftline.engines.base import Engine
from driftline.engines.dialects import HASH_RANGE, Dialect
from driftline.planning.plan import Monitor, Side
from driftline.planning.sampling import CONTENT_LENGTH, CONTENT_ROWS_PER_BUCKET, PRODUCTION_ROWS_PER_BUCKET
from driftline.planning.text_profiles import PROFILED_LENGTH, TEXT_FORMS
from driftline.sql.rows import SideRows
from driftline.sql.scans import Scan, ScanTable
from driftline.sql.values import render_case, render_category_code

SAMPLE_COLUMNS = {"seconds": "double", "draw": "double", "sampled_values": "double[]"}


def _select_hashed_rows(rows: SideRows, extra: Sequence[str]) -> str:
    columns = rows.monitor.columns
    return f"""select *, {rows.render_row_hash(columns)} as row_hash
        from ({rows.select_columns(columns, extra)}) as side_rows"""


def _select_draws(dialect: Dialect, rated_rows: str, kept_rate: str = "rate") -> str:
    """Return rows sampled at their `rate`, each with a uniform `draw` below it.

    A smaller sample is therefore a prefix. Equal rows share a hash and would be taken all or none, so
    `copies` times too many are taken by hash, and then thinned copy by copy. The draws depend on
    `rate`, so a smaller sample that must be part of this one sets `kept_rate` instead.
    """
    hash_range = dialect.render_double(HASH_RANGE)
    candidates = f"select * from ({rated_rows}) as rated_rows where row_hash < rate * copies * {hash_range}"
    draw = f"least(1, rate * copies) * {dialect.render_hash(['row_hash', 'copy_number'])} / {hash_range}"
    return f"""select * from (
            select *, {draw} as draw from ({dialect.select_numbered_copies(candidates)}) as candidates
        ) as draws where draw < {kept_rate}"""


def _select_at_rate(rows: SideRows, rate: float, copies_per_row: float, extra: Sequence[str]) -> str:
    render_double = rows.dialect.render_double
    rated_rows = f"""select *, {render_double(rate)} as rate, {render_double(copies_per_row)} as copies
        from ({_select_hashed_rows(rows, extra)}) as hashed_rows"""
    return _select_draws(rows.dialect, rated_rows)


def _sample_reference(dialect: Dialect, monitor: Monitor, rate: float, extra: Sequence[str] = ()) -> str:
    rows = SideRows(dialect, monitor, monitor.pooled_reference)
    return _select_at_rate(rows, rate, monitor.totals.sampling.copies_per_row, extra)


def _sample_production(
    dialect: Dialect, monitor: Monitor, side: Side, row_count: int, extra: Sequence[str] = ()
) -> str:
    """Return about `row_count` rows from each bucket of this run's windows, and fewer from earlier ones."""
    volume, first_read = monitor.volume, min(window.first_read_bucket for window in monitor.windows)
    is_read = volume.buckets >= min(first_read, monitor.windows[0].first_bucket - monitor.history_buckets)
    buckets = volume.buckets[is_read]
    sizes, kept_counts = (
        volume.count_rows(buckets),
        np.where(buckets < first_read, monitor.history_rows_per_bucket, row_count),
    )
    rates = dialect.select_numbers(
        {
            "bucket": ("bigint", buckets.tolist()),
            "rate": ("double", np.minimum(1, row_count / sizes).tolist()),
            "kept_rate": ("double", np.minimum(1, kept_counts / sizes).tolist()),
            "copies": ("double", volume.copies_per_row[is_read].tolist()),
        }
    )
    rated_rows = f"""select {dialect.get_broadcast_hint("rates")} hashed_rows.*, rate, kept_rate, copies
        from ({_select_hashed_rows(SideRows(dialect, monitor, side), extra)}) as hashed_rows
        inner join ({rates}) as rates on rates.bucket = hashed_rows.bucket"""
    return _select_draws(dialect, rated_rows, "kept_rate")


def _render_sampled_row(rows: SideRows, categorical_indexes: Collection[int] = ()) -> str:
    """Return an array of a row's values. In `categorical_indexes`, text among numbers is a category."""
    return rows.dialect.render_double_array(
        [
            rows.get_values(column).render_sampled_value(column.index in categorical_indexes)
            for column in rows.monitor.columns
        ]
    )


def _list_text_traits(rows: SideRows) -> list[str]:
    """Return three arrays, with the form, the length and the number of word gaps of each text column."""
    dialect = rows.dialect
    texts = [
        f"substr({rows.get_values(column).render_category()}, 1, {PROFILED_LENGTH})"
        for column in rows.monitor.text_columns
    ]
    forms = [
        render_case(
            {dialect.render_match(text, form.pattern): str(code) for code, form in enumerate(TEXT_FORMS)}
        )
        for text in texts
    ]
    lengths = [f"length({text})" for text in texts]
    word_gaps = [dialect.render_match_count(text, r"\s+") for text in texts]
    return [dialect.render_double_array(each) for each in (forms, lengths, word_gaps)]


def _render_class_codes(rows: SideRows) -> str:
    """For a text target, return the codes of its largest label and of the labels that the settings name."""
    dialect, monitor, labels = rows.dialect, rows.monitor, []
    target = monitor.get_column(Role.TARGET)
    if target and not target.is_number and monitor.get_column(Role.PREDICTION):
        labels = [
            f"max({dialect.render_binary_collation(rows.get_values(target).render_category())}) over ()"
        ]
        labels += [
            dialect.render_cast(dialect.quote_literal(each), "text")
            for each in monitor.settings.named_classes
        ]
    return dialect.render_double_array([render_category_code(dialect, label) for label in labels])


def _list_reference_scans(engine: Engine, monitor: Monitor) -> Iterator[Scan]:
    dialect, sampling = engine.dialect, monitor.totals.sampling
    rows = SideRows(dialect, monitor, monitor.reference)
    profiles = (
        f"case when draw < {dialect.render_double(sampling.profile_rate)} then {array} end"
        for array in (*_list_text_traits(rows), _render_class_codes(rows))
    )
    yield Scan(
        f"""select seconds, draw, {_render_sampled_row(rows)}, {", ".join(profiles)}
        from ({_sample_reference(dialect, monitor, sampling.rate)}) as sampled_rows"""
    )


REFERENCE_SAMPLE = ScanTable(
    "int_drift__reference_sample",
    SAMPLE_COLUMNS | dict.fromkeys(["text_forms", "text_lengths", "word_gaps", "class_codes"], "double[]"),
    _list_reference_scans,
    is_cached=True,
)


def _list_production_scans(engine: Engine, monitor: Monitor) -> Iterator[Scan]:
    rows = SideRows(engine.dialect, monitor, monitor.sampled_production)
    sample = _sample_production(engine.dialect, monitor, rows.side, PRODUCTION_ROWS_PER_BUCKET)
    yield Scan(
        f"""select seconds, draw, {_render_sampled_row(rows, monitor.categorical_indexes)}
        from ({sample}) as sampled_rows"""
    )


PRODUCTION_SAMPLE = ScanTable("int_drift__production_sample", SAMPLE_COLUMNS, _list_production_scans)


def _list_content_scans(engine: Engine, monitor: Monitor) -> Iterator[Scan]:
    dialect = engine.dialect
    for feature in monitor.content_features:
        for side in monitor.reference, monitor.production:
            source = side.get_source(feature.column)
            assert source and source.origin
            content, values = source.origin.identifier, "null, content"
            if feature.type.content == "text_value":
                content = f"substr({dialect.render_cast(source.origin.sql, 'text')}, 1, {CONTENT_LENGTH})"
                values = "content, null"
            extra = [f"{content} as content"]
            if side.is_production:
                sample = _sample_production(dialect, monitor, side, CONTENT_ROWS_PER_BUCKET, extra)
            else:
                sample = _sample_reference(dialect, monitor, monitor.totals.sampling.content_rate, extra)
            yield Scan(
                f"""select {feature.column.index}, {side.is_production}, bucket, seconds, draw, {values}
                from ({sample}) as sampled_rows"""
            )


# One row per text or embedding feature and sampled row, from the reference and from each time bucket.
CONTENT_SAMPLES = ScanTable(
    "content_samples",
    {
        "column_index": "bigint",
        "is_production": "boolean",
        "bucket": "bigint",
        "seconds": "double",
        "draw": "double",
        "text_value": "text",
        "vector": "double[]",
    },
    _list_content_scans,
)
