"""The sums and the rankings from which a model's metrics follow."""

from collections.abc import Iterator, Sequence

from driftline.config.columns import Role
from driftline.engines.base import Engine
from driftline.engines.dialects import Dialect, render_aliased
from driftline.planning.plan import WHOLE_TABLE, Monitor, Side
from driftline.sql.rows import SideRows
from driftline.sql.scans import Scan, ScanTable
from driftline.sql.values import render_case
from driftline.statistics.tasks import MAX_MAGNITUDE, ModelTask

LOSS_COLUMNS = {
    "is_reference": "boolean",
    "segment_id": "bigint",
    "bucket": "bigint",
    "window_id": "bigint",
    "is_labelled": "boolean",
    "predicted_class": "double",
    "actual_class": "double",
    "calibration_bin": "double",
    "sums": "double[]",
    "roc_auc": "double",
    "pr_auc": "double",
}
CURVE_KEY = "segment_id, window_id, curve"
# Scores are ranked within about twice this many bands, so that no one worker sorts them all.
BAND_COUNT = 1024

# Each window's id, and the first and the last bucket of the rows that are ranked for it.
type BucketRanges = Sequence[tuple[int, int, int]]


def _select_outcomes(engine: Engine, monitor: Monitor, task: ModelTask, side: Side) -> str:
    """Return a side's rows that have a prediction, with the columns that the task's SQL reads."""
    rows, outcomes = (
        SideRows(engine.dialect, monitor, side),
        monitor.list_columns(Role.PREDICTION, Role.TARGET),
    )
    predicted, actual = (
        rows.get_values(each).render_code(side.is_production and each.index in monitor.categorical_indexes)
        for each in outcomes
    )
    columns = {
        "predicted": predicted,
        "actual": f"case when abs({actual}) < {MAX_MAGNITUDE} then {actual} end",
    }
    for index, column in enumerate(monitor.list_columns(Role.PROBABILITY)):
        columns[f"probability_{index}"] = rows.get_values(column).render_number()
    for column in monitor.list_columns(Role.SEGMENT):
        columns[f"segment_{column.index}"] = rows.get_values(column).render_segment_id()
    is_personal = any(column in monitor.personal_columns for column in outcomes)
    for name, number in task.constants.items():
        literal = engine.dialect.render_double(number)
        columns[name] = engine.hide_sql(literal) if is_personal else literal
    read = monitor.list_columns(Role.PREDICTION, Role.TARGET, Role.PROBABILITY, Role.SEGMENT)
    return f"""select *, {_render_items({"is_labelled": "actual is not null", **task.derived_sql})}
        from (
            select bucket, {_render_items(columns)} from ({rows.select_columns(read)}) as side_rows
        ) as encoded
        where abs(predicted) < {MAX_MAGNITUDE}"""


def _render_items(expressions: dict[str, str]) -> str:
    return render_aliased(expressions, expressions.values())


def _render_row(dialect: Dialect, values: dict[str, str]) -> str:
    """Return the columns of LOSS_COLUMNS, which are NULL unless `values` has them."""
    return ", ".join(
        dialect.render_cast(values.get(name, "null"), each) for name, each in LOSS_COLUMNS.items()
    )


def _select_sums(dialect: Dialect, task: ModelTask, is_reference: bool, segment_id: str) -> str:
    """Among unlabelled rows, only the predicted class and the counts have a meaning."""
    keys = ["segment_id", "bucket", "is_labelled", *task.keys_sql]
    terms = {
        name: dialect.render_cast(sql, "double") for name, sql in (task.keys_sql | task.terms_sql).items()
    }
    sums = dialect.render_double_array([f"sum({name})" for name in task.terms_sql])
    values = {name: name for name in keys} | {"is_reference": str(is_reference), "sums": sums}
    return f"""select {_render_row(dialect, values)}
        from (
            select {segment_id} as segment_id, bucket, is_labelled, {_render_items(terms)} from outcomes
        ) as terms
        group by {", ".join(keys)}"""


def _select_scored_rows(
    dialect: Dialect, task: ModelTask, segment_id: str, ranges: BucketRanges | None
) -> str:
    """Return a row for each labelled row, each of the task's curves, and each window that ranks it."""
    score, positive = (
        render_case({f"curve = {index}": each for index, each in enumerate(columns)})
        for columns in zip(*task.rankings, strict=True)
    )
    curves = "), (".join(map(str, range(len(task.rankings))))
    hint, join = "", ""
    if ranges:
        names = ("window_id", "first_bucket", "last_bucket")
        windows = dialect.select_numbers(
            {name: ("bigint", each) for name, each in zip(names, zip(*ranges, strict=True), strict=True)}
        )
        hint = dialect.get_broadcast_hint("windows")
        join = f"inner join ({windows}) as windows on bucket between first_bucket and last_bucket"
    return f"""select {hint} {segment_id} as segment_id, {"window_id" if ranges else 0} as window_id, curve,
            {score} as score, actual = {positive} as is_positive
        from outcomes cross join (values ({curves})) as curves (curve) {join}
        where is_labelled"""


def _select_aucs(dialect: Dialect, scored_rows: str, is_reference: bool, has_windows: bool) -> str:
    """Return the exact ROC AUC, with ties as a half, and average precision, averaged over the curves."""
    positives, negatives = (
        dialect.render_cast(f"count(case when {each} then 1 end)", "double")
        for each in ("is_positive", "not is_positive")
    )
    in_band = f"over (partition by {CURVE_KEY}, band order by score desc)"
    over_bands = f"over (partition by {CURVE_KEY} order by band desc)"
    values = {"is_reference": str(is_reference), "segment_id": "segment_id", "is_labelled": "true"}
    values |= {
        "window_id": "window_id" if has_windows else "null",
        "roc_auc": "avg(roc_auc)",
        "pr_auc": "avg(pr_auc)",
    }
    return f"""select {_render_row(dialect, values)} from (
            with scores as (
                select {CURVE_KEY}, score, floor({BAND_COUNT} * score / (1 + abs(score))) as band,
                    {positives} as positives, {negatives} as negatives
                from ({scored_rows}) as scored_rows
                where abs(score) < {MAX_MAGNITUDE}
                group by {CURVE_KEY}, score
            ),
            higher_bands as (
                select {CURVE_KEY}, band,
                    sum(sum(positives)) {over_bands} - sum(positives) as higher_positives,
                    sum(sum(negatives)) {over_bands} - sum(negatives) as higher_negatives
                from scores
                group by {CURVE_KEY}, band
            ),
            curve_points as (
                select {CURVE_KEY}, positives, negatives,
                    higher_positives + sum(positives) {in_band} as true_positives,
                    higher_negatives + sum(negatives) {in_band} as false_positives
                from scores inner join higher_bands using ({CURVE_KEY}, band)
            )
            select {CURVE_KEY},
                sum(negatives * (true_positives - positives / 2))
                    / nullif(sum(positives) * sum(negatives), 0) as roc_auc,
                sum(positives * true_positives / (true_positives + false_positives))
                    / nullif(sum(positives), 0) as pr_auc
            from curve_points
            group by {CURVE_KEY}
        ) as aucs
        group by aucs.segment_id, aucs.window_id"""


def _list_rankings(monitor: Monitor, side: Side) -> Iterator[tuple[bool, BucketRanges | None]]:
    """Yield whether each ranking of a side's rows is a reference's, and its windows."""
    if not side.is_production:
        yield True, None
        return
    yield False, [(each.window_id, each.first_bucket, each.window_id) for each in monitor.windows]
    if baselines := [
        (each.window_id, buckets.start, buckets.stop - 1)
        for each in monitor.windows
        for buckets in monitor.schedule.remove_ignored(each.baseline or range(0))
    ]:
        yield True, baselines


def _list_scans(engine: Engine, monitor: Monitor) -> Iterator[Scan]:
    dialect, task = engine.dialect, monitor.task
    assert task
    segment_ids = [
        str(WHOLE_TABLE),
        *(f"segment_{each.index}" for each in monitor.list_columns(Role.SEGMENT)),
    ]
    for side in (
        [monitor.recent_production] if monitor.is_rolling else [monitor.reference, monitor.recent_production]
    ):
        selects = [_select_sums(dialect, task, not side.is_production, each) for each in segment_ids]
        selects += [
            _select_aucs(
                dialect, _select_scored_rows(dialect, task, each, ranges), is_reference, bool(ranges)
            )
            for is_reference, ranges in (_list_rankings(monitor, side) if task.rankings else ())
            for each in segment_ids
        ]
        yield Scan(
            f"with outcomes as ({_select_outcomes(engine, monitor, task, side)})\n"
            + "\nunion all\n".join(selects)
        )


# One row per monitor, side, segment, time bucket and group of outcomes. ROC AUC and PR AUC do not add up, so
# they have one row per window. A fixed reference has no window.
LOSSES = ScanTable("losses", LOSS_COLUMNS, _list_scans)
