"""Builds the work tables, which hold one run's intermediate results and what was learnt from references."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import batched, groupby

from driftline.config.fingerprints import hash_text
from driftline.planning.plan import Monitor, MonitorSources
from driftline.runtime.monitor_names import find_configured_name
from driftline.runtime.project import Model
from driftline.runtime.run import Run
from driftline.runtime.scans import Scan, ScanList

# Rows that were cached in another format are dropped, even those of a monitor that does not run.
CACHE_FORMAT = 2


class WorkTables:
    """Templates declare a table and add scans to it. A scan's failure is its monitor's alone."""

    def __init__(self, run: Run, existing_tables: set[str]) -> None:
        self.run, self.engine, self.existing_tables = run, run.engine, existing_tables
        self._scan_lists: dict[str, ScanList] = {}
        # The scans of each cached model that this run has built.
        self._cached_scans: dict[str, ScanList] = {}

    def declare_scans(
        self, model: Model, column_types: dict[str, str], is_cached: bool, is_shared: bool
    ) -> None:
        """Begin a model that consists of scans. A cached scan runs once per SQL and reference."""
        scans = self._scan_lists[model.name] = ScanList(column_types, is_cached, is_shared)
        if is_cached:
            self._cached_scans[model.name] = scans
        if is_cached and model.name in self.existing_tables:
            rows = self.engine.fetch_values(f"select distinct cache_key from {model.table}")
            scans.stored_keys = [str(key) for (key,) in rows]

    def add_scan(self, model: Model, monitor: MonitorSources | None, select: str) -> bool:
        """Add a select to a model, and return False if its rows are cached."""
        scans, key = self._scan_lists[model.name], None
        if scans.is_cached:
            assert isinstance(monitor, Monitor)
            # reference_id stands for the relation, whose SQL changes when a file is converted again.
            inputs = self.run.engine_version + select.replace(
                monitor.reference.select, monitor.totals.reference_id
            )
            prefix = self._get_key_prefix(scans, monitor.configured_name)
            key = f"{prefix}{hash_text(monitor.name)}-{hash_text(inputs, 32)}"
            scans.current_keys[key] = monitor.name
            if key in scans.stored_keys:
                return False
        scans.pending.append(Scan(monitor, select, key))
        return True

    def build_table(self, model: Model, compiled_sql: str) -> None:
        """Replace a model's table with its scans, or with `compiled_sql` if it has declared none."""
        scans = self._scan_lists.pop(model.name, None)
        first_select = self._select_kept_rows(model, scans) if scans else compiled_sql
        if first_select is None:
            return
        statements = scans.list_statements() if scans else []
        batches = [
            (names, batch)
            for names, group in groupby(statements, key=lambda statement: statement[0])
            for batch in batched((select for _, select in group), self.engine.scans_per_append, strict=False)
        ]
        with self.engine.build_table(model.table, first_select) as append:

            def append_batch(number: int, monitor_names: Sequence[str], selects: Sequence[str]) -> None:
                self.run.progress.log_position(number, len(batches), f"{model.name}: scan")
                if not monitor_names:
                    append(selects)
                elif active_names := [name for name in monitor_names if name not in self.run.errors]:
                    with self.run.isolate_failure(*active_names):
                        append(selects)

            self.engine.run_tasks(
                [partial(append_batch, number, *each) for number, each in enumerate(batches, 1)]
            )

    def list_cache_keys(self, model_name: str, other_than: Collection[str]) -> list[str]:
        """Return the keys that this run has used in a cached model, except those of some monitors."""
        keys = self._cached_scans[model_name].current_keys
        return [key for key, monitor_name in keys.items() if monitor_name not in other_than]

    def replace_cache(self, model_name: str, clauses: str, values: Mapping[str, str] = {}) -> None:
        """Replace a cached model's rows with those of a `from` clause, with `values` for some columns."""
        names = [*self._cached_scans[model_name].column_types, "cache_key"]
        columns = ", ".join(f"{values.get(name, name)} as {name}" for name in names)
        with self.engine.build_table(
            self.run.project.models[model_name].table, f"select {columns} {clauses}"
        ):
            pass

    def _select_kept_rows(self, model: Model, scans: ScanList) -> str | None:
        """Return the select that starts the table, or None if the table stays as it is."""
        if not scans.is_cached:
            return self.engine.dialect.select_empty(scans.column_types)
        # A monitor or version that sits this run out keeps its rows. One that is not configured, or is
        # redacted, loses them.
        variables = self.run.variables
        redacted = {find_configured_name(name, variables.monitors) for name in variables.redacted}
        configured = tuple(self._get_key_prefix(scans, name) for name in variables.monitors.keys() - redacted)
        scanned = {key.partition("-")[0] for key in scans.current_keys}
        kept = [
            key
            for key in scans.stored_keys
            if key in scans.current_keys
            or (key.startswith(configured) and key.partition("-")[0] not in scanned)
        ]
        if not kept:
            return self.engine.dialect.select_empty(scans.column_types | {"cache_key": "text"})
        if kept == scans.stored_keys and not scans.pending:
            return None
        return f"select * from {model.table} where cache_key in ({', '.join(map(repr, kept))})"

    @staticmethod
    def _get_key_prefix(scans: ScanList, monitor_name: str) -> str:
        return hash_text(f"{CACHE_FORMAT}{scans.column_types}{monitor_name}", 16)
