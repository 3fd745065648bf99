"""Splits a monitor with a `version_column` into a total and one monitor per version."""

from collections.abc import Mapping
from dataclasses import replace

from driftline.config.fingerprints import compute_monitor_id
from driftline.config.limits import VERSION_LIMIT
from driftline.config.source_columns import SourceColumn
from driftline.errors import SettingsError
from driftline.planning.history import History
from driftline.planning.plan import MonitorSources, Side, Version
from driftline.runtime.monitor_names import name_version
from driftline.runtime.run import Run


def split_by_version(
    run: Run,
    monitor: MonitorSources,
    reference_columns: list[SourceColumn],
    production_columns: list[SourceColumn],
    histories: Mapping[str, History],
    family: list[History],
) -> list[MonitorSources]:
    """Return the total, and then a monitor for each version that production has.

    `family` has the histories of the monitor and all of its versions.
    """
    reference_version, production_version = (
        _render_version(run, columns, str(monitor.settings.version_column))
        for columns in (reference_columns, production_columns)
    )
    settings = monitor.settings.model_copy(
        update={"adversarial": False, "entity_column": None, "segments": []}
    )
    # The inherited columns tell the total whether any version has had a verdict.
    total_history = monitor.history.inherit_columns(family, shares_reference=True)
    monitors = [
        replace(monitor, settings=settings, columns=[], left_out=[], history=total_history, is_total=True)
    ]
    for value in _list_versions(run, monitor, str(production_version)):
        name = name_version(monitor.name, value)
        if name in run.variables.monitors:
            raise SettingsError(
                f"its version {value!r} has the name of the monitor '{name}'. Rename that monitor."
            )
        history = histories[name].inherit_columns(family, monitor.is_rolling or not reference_version)
        condition = _render_condition(run, str(production_version), value)
        monitors.append(
            replace(
                monitor,
                name=name,
                monitor_id=compute_monitor_id(name),
                reference=_filter_side(run, monitor.reference, reference_version, value),
                production=_filter_side(run, monitor.production, production_version, value),
                history=history,
                is_rebuild=monitor.is_rebuild or history.has_interrupted_rebuild,
                version=Version(monitor.name, value, monitor.production.select, condition),
            )
        )
    return monitors


def _render_version(run: Run, columns: list[SourceColumn], name: str) -> str | None:
    column = next((column for column in columns if column.name.lower() == name.lower()), None)
    return run.engine.dialect.render_cast(column.sql, "text") if column else None


def _list_versions(run: Run, monitor: MonitorSources, version: str) -> list[str | None]:
    side, condition = monitor.production, "true"
    # Without converting times, this keeps every version that the lookback's own filter could find.
    if (
        side.time
        and side.time.is_time
        and side.time_ranges
        and (earliest := side.time_ranges[0].earliest_instant)
    ):
        condition = f"{side.time.sql} >= {run.engine.dialect.render_timestamp(earliest)}"
    versions = f"select distinct {version} as model_version from ({side.select}) as side where {condition}"
    rows = run.engine.fetch_values(
        f"select model_version, count(*) over () as version_count "
        f"from ({versions}) as versions limit {VERSION_LIMIT.maximum}"
    )
    VERSION_LIMIT.check_count(
        int(str(rows[0][1])) if rows else 0, f"versions in {monitor.settings.version_column}"
    )
    return sorted((None if value is None else str(value) for value, _ in rows), key=str)


def _filter_side(run: Run, side: Side, version: str | None, value: str | None) -> Side:
    if version is None:
        return side
    condition = _render_condition(run, version, value)
    return replace(side, select=f"select * from ({side.select}) as all_versions where {condition}")


def _render_condition(run: Run, version: str, value: str | None) -> str:
    return f"{version} is null" if value is None else f"{version} = {run.engine.dialect.quote_literal(value)}"
