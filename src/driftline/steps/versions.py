"""Splits a monitor with a `version_column` into a total and one monitor per version."""

from collections.abc import Mapping
from dataclasses import replace

from driftline.config.fingerprints import compute_monitor_id
from driftline.config.limits import VERSION_LIMIT
from driftline.config.source_columns import SourceColumn
from driftline.config.version_keys import NUMBER, WHOLE_NUMBER, get_version_key
from driftline.engines.dialects import Dialect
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
    dialect, column_name = run.engine.dialect, str(monitor.settings.version_column).lower()
    reference_version = next((each for each in reference_columns if each.name.lower() == column_name), None)
    production_version = next(each for each in production_columns if each.name.lower() == column_name)
    is_number = production_version.is_number
    settings = monitor.settings.model_copy(
        update={"adversarial": False, "entity_column": None, "segments": []}
    )
    # The inherited columns tell the total whether any version has had a verdict.
    total_history = monitor.history.inherit_columns(family, shares_reference=True)
    monitors = [
        replace(monitor, settings=settings, columns=[], left_out=[], history=total_history, is_total=True)
    ]
    values = _merge_spellings(monitor, _list_versions(run, monitor, production_version), is_number, histories)
    aliases = run.aliases.fetch_version_aliases(
        value
        for value in values
        if value and not monitor.privacy.is_version_shown(production_version.name, value)
    )

    def render_condition(column: SourceColumn, value: str | None) -> str:
        condition = _render_condition(dialect, column, value, is_number)
        return run.engine.hide_sql(condition) if value in aliases else condition

    for value in values:
        label = value and aliases.get(value, value)
        name = name_version(monitor.name, label)
        if name in run.variables.monitors:
            raise SettingsError(
                f"its version {label!r} has the name of the monitor '{name}'. Rename that monitor."
            )
        history = histories[name].inherit_columns(family, monitor.is_rolling or not reference_version)
        condition = render_condition(production_version, value)
        reference = monitor.reference
        if reference_version:
            reference = _filter_side(reference, render_condition(reference_version, value))
        monitors.append(
            replace(
                monitor,
                name=name,
                monitor_id=compute_monitor_id(name),
                reference=reference,
                production=_filter_side(monitor.production, condition),
                history=history,
                is_rebuild=monitor.is_rebuild or history.has_interrupted_rebuild,
                version=Version(monitor.name, label, monitor.production.select, condition),
            )
        )
    return monitors


def _list_versions(run: Run, monitor: MonitorSources, column: SourceColumn) -> list[str | None]:
    side, condition, version = monitor.production, "true", run.engine.dialect.render_cast(column.sql, "text")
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


def _merge_spellings(
    monitor: MonitorSources, spellings: list[str | None], is_number: bool, histories: Mapping[str, History]
) -> list[str | None]:
    """Return one spelling of each version: that of its newest stored history, or else production's first."""
    prefix = name_version(monitor.name, "")
    stored_names = sorted(
        (name for name, history in histories.items() if name.startswith(prefix) and history.windows),
        key=lambda name: (max(histories[name].windows), name),
    )
    stored_spellings = (name.removeprefix(prefix) for name in stored_names)
    stored = {get_version_key(spelling, is_number): spelling for spelling in stored_spellings}
    merged: dict[str | None, str | None] = {}
    for spelling in spellings:
        key = spelling and get_version_key(spelling, is_number)
        merged.setdefault(key, spelling if key is None else stored.get(key, spelling))
    return list(merged.values())


def _filter_side(side: Side, condition: str) -> Side:
    return replace(side, select=f"select * from ({side.select}) as all_versions where {condition}")


def _render_condition(dialect: Dialect, column: SourceColumn, value: str | None, is_number: bool) -> str:
    """Return the condition that `column` holds any spelling of `value`. `is_number` is production's type."""
    text = dialect.render_cast(column.sql, "text")
    if value is None:
        return f"{text} is null"
    is_number |= column.is_number
    key, trimmed = get_version_key(value, is_number), f"trim(trailing '0' from {text})"
    if WHOLE_NUMBER.fullmatch(key):
        return f"{column.sql} = {key}" if column.is_number else f"({text} = '{key}' or {trimmed} = '{key}.')"
    condition = f"{text} = {dialect.quote_literal(value)}"
    return f"({condition} or {trimmed} = '{key}')" if is_number and NUMBER.fullmatch(key) else condition
