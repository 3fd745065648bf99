"""What a model's template can ask of Python, through the macros in macros/host.sql."""

from collections.abc import Mapping
from types import ModuleType
from typing import Self

from driftline.engines.dialects import Dialect
from driftline.planning.plan import MonitorSources
from driftline.runtime import constants
from driftline.runtime.builder import Builder
from driftline.runtime.project import Model
from driftline.runtime.run import Run


class TemplateHost:
    """Serves one model. One that is only being compiled, or that has no work, sees no run."""

    constants: ModuleType = constants

    def __init__(self, models: Mapping[str, Model], model_name: str, builder: Builder | None) -> None:
        self.models, self.model, self.builder = models, models[model_name], builder
        self.dialect: Dialect = self.model.table.dialect
        self.run: Run | None = builder.run if builder and builder.is_needed(model_name) else None

    def enter_model(self) -> Self:
        """Return this host. Under dbt, the call is what starts the run."""
        return self

    def declare_scans(self, column_types: dict[str, str], is_cached: bool, is_shared: bool) -> str:
        """Begin a model that consists of scans, and return the first select of their union."""
        if self.builder and self.run:
            self.builder.work_tables.declare_scans(self.model, column_types, is_cached, is_shared)
        return self.dialect.select_empty(column_types)

    def add_scan(self, monitor: MonitorSources | None, select: str) -> str:
        """Add a scan to the model, and return it as a part of the compiled SQL."""
        if self.builder and not self.builder.work_tables.add_scan(self.model, monitor, select):
            return "\n-- The table already holds the rows of one more scan.\n"
        return f"\nunion all\n{select}\n"

    def select_stored(self, report_name: str) -> str:
        """Return a select of a report as earlier runs left it."""
        if self.builder:
            return self.builder.reports.select_stored(report_name)
        return self.dialect.select_empty(self.models[report_name].column_types)

    def render_report_columns(self, alias: str | None, values: Mapping[str, object]) -> str:
        """Return the contract's columns: from `values`, or else from the relation `alias`, or else NULL."""
        computed_at = self.dialect.render_timestamp(self.run.computed_at) if self.run else "null"
        values = {"computed_at": computed_at, **values}
        return self.model.render_columns(values, alias)
