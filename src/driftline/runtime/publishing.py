"""Writes a run's rows to the reports. `meta.replaces` names the stored rows that they replace."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime

from driftline.config.durations import to_datetime
from driftline.engines.dialects import DUCKDB, Dialect
from driftline.runtime.monitor_names import render_is_any_own, render_is_window
from driftline.runtime.project import Model
from driftline.runtime.run import Run
from driftline.runtime.workspace import name_work_table


def publish_report(run: Run, model: Model, compiled_sql: str | None) -> None:
    """Atomically replace a report's stale rows with the model's, unless that would change nothing.

    `compiled_sql` is None if the model has no rows in this run.
    """
    run.reports.create_if_absent(model)
    engine, keys = run.engine, []
    rows: AbstractContextManager[str] = nullcontext(engine.dialect.select_empty(model.column_types))
    if compiled_sql and model.meta.get("is_scan"):
        keys = [(each.name, None) for each in run.monitors if each.name in run.weightings]
        rows = nullcontext(_select_contract(run, model, engine.dialect, compiled_sql))
    elif compiled_sql and run.workspace.store_rows(
        model.name, _select_contract(run, model, DUCKDB, compiled_sql)
    ):
        window_end = "window_end" if "window_end" in model.column_types else "null"
        keys = run.workspace.engine.fetch_values(
            f"select distinct monitor, {window_end} from {name_work_table(model.name)}"
        )
        rows = engine.stage_rows(run.workspace.engine, name_work_table(model.name))
    is_replaced = (
        _render_is_replaced(run, model, keys) if model.name in run.reports.occupied_names else "false"
    )
    if _has_changes(run, model, bool(keys), is_replaced):
        with rows as select:
            engine.replace_rows(model.table, list(model.column_types), select, is_replaced)
        run.reports.occupied_names.add(model.name)
        run.reader.forget_copies(model.name)


def _select_contract(run: Run, model: Model, dialect: Dialect, compiled_sql: str) -> str:
    """Return the model's rows in the contract's types, without those of monitors that have failed since."""
    values = (
        {}
        if model.meta.get("keeps_computed_at")
        else {"computed_at": dialect.render_timestamp(run.computed_at)}
    )
    names = [monitor.name for monitor in run.monitors]
    if model.meta.get("includes_failures"):
        names += [*run.errors, *run.retired, *run.unchanged]
    is_written = (
        "true" if model.meta.get("replaces") == "table" else dialect.render_is_in("report.monitor", names)
    )
    columns = model.render_columns(dialect, values, "report")
    return f"select {columns} from ({compiled_sql}\n) as report where {is_written}"


def _has_changes(run: Run, model: Model, has_rows: bool, is_replaced: str) -> bool:
    if is_replaced == "false":
        return has_rows
    if not has_rows:
        return bool(run.engine.fetch_values(f"select 1 from {model.table} where {is_replaced} limit 1"))
    if is_replaced != "true":
        return True
    stored, fresh = f"({run.reader.select_rows(model.name)})", f"(from {name_work_table(model.name)})"
    return bool(
        run.workspace.engine.fetch_values(
            f"({stored} except all {fresh}) union all ({fresh} except all {stored}) limit 1"
        )
    )


def _render_is_replaced(run: Run, model: Model, fresh_keys: Collection[tuple[str, datetime | None]]) -> str:
    """`fresh_keys` has the monitor and the window's end of the new rows."""
    dialect, replaces = run.engine.dialect, model.meta.get("replaces", "window")
    if replaces in ("nothing", "table"):
        return "true" if replaces == "table" else "false"
    if replaces == "run":
        return dialect.render_is_in("monitor", [monitor.name for monitor in run.monitors])
    if replaces == "latest":
        configured = run.variables.monitors
        is_replaced = render_is_any_own(dialect, run.replaced_latest_names, configured)
        # This also removes the versions that no longer serve, and the monitors that are not configured.
        return f"{is_replaced} or not ({render_is_any_own(dialect, configured, configured)})"
    names = {monitor.name for monitor in run.monitors if monitor.is_rebuild}
    if replaces == "monitor":
        return dialect.render_is_in("monitor", sorted(names | {name for name, _ in fresh_keys}))
    ends = defaultdict(set)
    for monitor in run.monitors:
        ends[monitor.name] = {to_datetime(window.end) for window in monitor.windows if window.is_stored}
    for name, end in fresh_keys:
        ends[name] |= {end} if end else set()
    conditions = dialect.render_is_in("monitor", sorted(names)), render_is_window(dialect, ends)
    return " or ".join(each for each in conditions if each != "false") or "false"
