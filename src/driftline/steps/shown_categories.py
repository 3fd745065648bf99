"""int_drift__shown_categories: applies the privacy rule to the categories of columns that are not named."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa
from duckdb import DuckDBPyRelation

from driftline.config.limits import CATEGORY_LIMIT
from driftline.planning.plan import WHOLE_TABLE, Feature, Monitor
from driftline.privacy import rule
from driftline.privacy.rule import Exposure
from driftline.runtime.run import Run
from driftline.steps.reference_cache import store_reference_scans
from driftline.steps.tables import to_table


@dataclass(frozen=True)
class ShownCategory:
    """A category that may be shown for a window in which one side has at least `min_row_count` rows of it."""

    feature_id: int
    cell: int
    min_row_count: int
    # Whether the reference has that many, so that its cache may keep the text.
    is_cached: bool


@dataclass(frozen=True)
class SideCategories:
    """One side's categories of a feature. An earlier run may have removed texts from the reference cache."""

    count: int = 0
    text_count: int = 0
    max_length: int = 0
    examples: Sequence[str | None] = ()
    # The cell and the text of each one that is a code, or has enough rows to be shown.
    candidates: Sequence[tuple[int, str]] = ()


def select_shown_categories(
    run: Run, reference_cells: DuckDBPyRelation, production_cells: DuckDBPyRelation
) -> pa.Table:
    """Return the categories that may be shown, and store in the reference cache what it may keep."""
    feature_ids = [
        feature.feature_id
        for monitor in run.due_monitors
        for feature in monitor.features
        if not feature.type.is_ordered and feature.exposure in (Exposure.UNMARKED, Exposure.COMMON)
    ]
    sides = [_read_categories(cells, feature_ids) for cells in (reference_cells, production_cells)]
    cell_counts = [_count_categories(run, cells) for cells in (reference_cells, production_cells)]

    def select_for_monitor(monitor: Monitor) -> Iterator[ShownCategory]:
        features = []
        for feature in monitor.features:
            category_count = max(counts.get(feature.feature_id, 0) for counts in cell_counts)
            CATEGORY_LIMIT.check_count(category_count, f"categories in {feature.name}")
            feature, shown = _apply_rule(feature, *(side[feature.feature_id] for side in sides))
            features.append(feature)
            yield from shown
        run.set_plan(replace(monitor, features=features))

    rows, cached_cells = run.collect_rows(run.due_monitors, select_for_monitor), defaultdict(list)
    for row in rows:
        if row.is_cached:
            cached_cells[row.feature_id].append(row.cell)
    store_reference_scans(run, cached_cells)
    return to_table(ShownCategory, rows)


def _count_categories(run: Run, cells: DuckDBPyRelation) -> dict[int, int]:
    ids = [each.feature_id for plan in run.due_monitors for each in plan.features if not each.type.is_ordered]
    listed = ", ".join(map(str, ids)) or "null"
    rows = cells.filter(f"segment_id = {WHOLE_TABLE} and feature_id in ({listed})")
    return dict(rows.aggregate("feature_id, count(distinct cell)").fetchall())


def _apply_rule(
    feature: Feature, reference: SideCategories, production: SideCategories
) -> tuple[Feature, list[ShownCategory]]:
    exposure, shown, has_personal_category = feature.exposure, {}, False
    if not feature.column.is_number:
        exposure = rule.restrict_by_content(exposure, reference.examples)
        exposure = rule.restrict_by_variety(exposure, reference.count, reference.max_length)
    for side in () if exposure.is_masked else (reference, production):
        for cell, text in side.candidates:
            if cell in shown:
                continue
            if (min_row_count := rule.get_min_row_count(text)) is not None:
                shown[cell] = ShownCategory(feature.feature_id, cell, min_row_count, side is reference)
            elif side is reference:
                has_personal_category = True
    cached_count = sum(each.is_cached for each in shown.values())
    return replace(
        feature,
        exposure=exposure,
        has_personal_category=has_personal_category,
        has_masked_reference_text=cached_count < reference.text_count,
    ), list(shown.values())


def _read_categories(cells: DuckDBPyRelation, feature_ids: list[int]) -> defaultdict[int, SideCategories]:
    """Return a side's categories by feature id. A feature can have millions, so SQL summarises them."""
    categories: defaultdict[int, SideCategories] = defaultdict(SideCategories)
    if not feature_ids:
        return categories
    listed = ", ".join(map(str, feature_ids))
    is_candidate = f"row_count >= {rule.MIN_SHOWN_ROWS} or length(text) <= {rule.MAX_CODE_LENGTH}"
    summaries = (
        cells.filter(f"feature_id in ({listed}) and segment_id = {WHOLE_TABLE} and cell is not null")
        .aggregate("feature_id, cell, min(category) as text, sum(row_count) as row_count", "feature_id, cell")
        .aggregate(
            # A text that the cache has dropped was no code.
            f"""feature_id, count(*), count(text),
            max(coalesce(length(text), {rule.MAX_CODE_LENGTH + 1})),
            list(text order by cell)[:{rule.MAX_EXAMINED_VALUES}],
            coalesce(list((cell, text)) filter (text is not null and ({is_candidate})), [])""",
            "feature_id",
        )
    )
    return categories | {feature_id: SideCategories(*values) for feature_id, *values in summaries.fetchall()}
