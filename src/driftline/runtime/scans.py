"""The scans of one work table, and the statements that run them."""

from dataclasses import dataclass, field

from driftline.config.fingerprints import FEATURE_IDS_PER_MONITOR
from driftline.planning.plan import MonitorSources

# What each id column gains when monitor_id rises by 1.
ID_STEPS = {"monitor_id": 1, "feature_id": FEATURE_IDS_PER_MONITOR}


@dataclass(frozen=True)
class Scan:
    """A select that reads users' tables. A failure without a `monitor` fails the run."""

    monitor: MonitorSources | None
    select: str
    cache_key: str | None


@dataclass
class ScanList:
    """A model's rows as separate selects, so that memory and planning time stay bounded."""

    column_types: dict[str, str]
    is_cached: bool
    # Whether scans that differ only in their monitors' ids have the same rows, as they read no work table.
    is_shared: bool
    # The keys that the table holds now, and those that this run needs, each with its monitor's name.
    stored_keys: list[str] = field(default_factory=list)
    current_keys: dict[str, str] = field(default_factory=dict)
    pending: list[Scan] = field(default_factory=list)

    def list_statements(self) -> list[tuple[list[str], str]]:
        """Return each select to run, after the names of the monitors that get its rows."""
        groups: dict[object, list[Scan]] = {}
        for index, scan in enumerate(self.pending):
            # In decimal, a feature's id starts with its monitor's.
            key = (
                scan.select.replace(str(scan.monitor.monitor_id), "\0")
                if self.is_shared and scan.monitor
                else index
            )
            groups.setdefault(key, []).append(scan)
        return [
            ([scan.monitor.name for scan in group if scan.monitor], self._render_select(group))
            for group in groups.values()
        ]

    def _render_select(self, group: list[Scan]) -> str:
        """Return a select that runs the first scan of `group`, and has its rows once for each scan."""
        first = group[0]
        if len(group) == 1 and not first.cache_key:
            return first.select
        if len(group) == 1:
            return f"select *, '{first.cache_key}' as cache_key from ({first.select}\n) as cached_scan"
        ids = [scan.monitor.monitor_id for scan in group if scan.monitor]
        owners = ", ".join(
            f"(cast({monitor_id - ids[0]} as bigint), '{scan.cache_key}')"
            for monitor_id, scan in zip(ids, group, strict=True)
        )
        columns = [
            f"{name} + id_offset * {ID_STEPS[name]}" if name in ID_STEPS else name
            for name in self.column_types
        ]
        return f"""select {", ".join(columns + ["cache_key"] * self.is_cached)}
            from ({first.select}\n) as shared_scan ({", ".join(self.column_types)})
            cross join (values {owners}) as owners (id_offset, cache_key)"""
