"""Removes masked values from the work tables when a run ends."""

from collections.abc import Iterable

from driftline.config.columns import Role
from driftline.engines.base import name_staged_table
from driftline.planning.plan import Monitor
from driftline.runtime.run import Run
from driftline.runtime.work_tables import WorkTables

SAMPLE_CACHE, CELL_CACHE = "int_drift__reference_sample", "int_drift__reference_cells"
# The other work tables that hold values of the user's columns, or hashes of them.
VALUE_MODELS = (
    "int_drift__baseline_cells",
    "int_drift__bins",
    "int_drift__bucket_totals",
    "int_drift__category_proportions",
    "int_drift__cell_values",
    "int_drift__content_samples",
    "int_drift__ecdf_gaps",
    "int_drift__losses",
    "int_drift__production_cells",
    "int_drift__production_sample",
    "int_drift__widest_gaps",
)


def remove_masked_values(run: Run, work_tables: WorkTables, written_names: set[str]) -> None:
    """Empty the tables that may hold a masked value, and remove such values from the reference cache.

    A monitor that has failed, or whose run has stopped early, counts as personal throughout.
    """
    decided = [each for each in run.monitors if _is_decided(each)]
    is_all_decided = len(decided) == len(run.sources) and not run.errors and not run.unchanged
    if is_all_decided and not any(map(_has_masked_values, decided)):
        return
    sample_table = run.project.models[SAMPLE_CACHE].table
    existing_names = run.engine.list_tables(sample_table)
    # An interrupted model may have left its rows in a staged table.
    names = [
        *(name for name in VALUE_MODELS if name in written_names),
        *map(name_staged_table, written_names),
    ]
    run.engine.execute_atomically(
        *(f"truncate table {sample_table.rename(name)}" for name in names if name in existing_names)
    )
    if SAMPLE_CACHE in written_names & existing_names:
        kept_names = {monitor.name for monitor in decided if not monitor.personal_indexes}
        if keys := work_tables.list_cache_keys(SAMPLE_CACHE, other_than=kept_names):
            work_tables.replace_cache(
                SAMPLE_CACHE, f"from {sample_table} where cache_key not in ({_render_literals(keys)})"
            )
    if CELL_CACHE in written_names & existing_names:
        _clean_cell_cache(run, work_tables, decided)


def _is_decided(monitor: Monitor) -> bool:
    """A monitor with no window to compute has a sample, but no cells."""
    return monitor.has_final_exposures or monitor.is_total or bool(monitor.features and not monitor.windows)


def _has_masked_values(monitor: Monitor) -> bool:
    return bool(monitor.personal_indexes or monitor.content_features) or any(
        each.has_masked_reference_text or each.has_masked_production_values for each in monitor.features
    )


def _clean_cell_cache(run: Run, work_tables: WorkTables, decided: list[Monitor]) -> None:
    """Drop each scan that has a personal column, and the text of the other masked categories."""
    # Every feature's cells have the hashes of the segments.
    kept = [each for each in decided if all(column.role != Role.SEGMENT for column in each.personal_columns)]
    keys = work_tables.list_cache_keys(CELL_CACHE, other_than={monitor.name for monitor in kept})
    personal_ids = [
        each.feature_id
        for monitor in kept
        for each in monitor.features
        if each.is_personal or each.has_personal_category
    ]
    masked_ids = [
        each.feature_id for monitor in kept for each in monitor.features if each.has_masked_reference_text
    ]
    if not (keys or personal_ids or masked_ids):
        return
    table, values = run.project.models[CELL_CACHE].table, {}
    source = str(table)
    if masked_ids:
        source += f""" left join (
            select feature_id, cell, is_cached from {run.project.models["int_drift__shown_categories"].table}
        ) as shown using (feature_id, cell)"""
        values["category"] = (
            f"case when feature_id not in ({_render_literals(masked_ids)}) or is_cached then category end"
        )
    conditions = [f"cache_key not in ({_render_literals(keys)})"] if keys else []
    if personal_ids:
        personal_keys = (
            f"select cache_key from {table} where feature_id in ({_render_literals(personal_ids)})"
        )
        conditions.append(f"cache_key not in (select distinct cache_key from ({personal_keys}) as personal)")
    work_tables.replace_cache(CELL_CACHE, f"from {source} where {' and '.join(conditions) or 'true'}", values)


def _render_literals(values: Iterable[int | str]) -> str:
    return ", ".join(map(repr, values))
