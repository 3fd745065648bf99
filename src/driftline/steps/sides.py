"""Opens and describes the two sides of a monitor."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from driftline.config.relations import parse_relation_call
from driftline.config.settings import MonitorSettings
from driftline.config.source_columns import SourceColumn
from driftline.engines.duckdb import DuckDBEngine
from driftline.errors import EngineError, InputError, SettingsError
from driftline.readers.source import Source, get_file_format, is_file_path
from driftline.runtime.run import Run
from driftline.statistics.import_lock import IMPORT_LOCK
from driftline.steps.derived_columns import add_derived_columns

TABLE_NAME = re.compile(r"[\w$]+(\.[\w$]+){0,2}")
# How dbt-duckdb renders a source that has an external_location.
QUOTED_PATH = re.compile(r"'((?:[^']|'')*)'")
EPHEMERAL_PREFIX = "__dbt__cte__"


@dataclass(frozen=True)
class OpenedSide:
    """A side's filtered rows as a select, and their columns."""

    select: str
    columns: list[SourceColumn]
    is_cheap_to_rescan: bool


class SideOpener:
    """`relations` has the SQL of each ref() and source(), and under None the ephemeral models' CTEs."""

    def __init__(self, run: Run, relations: Mapping[str | None, str]) -> None:
        self.run, self.relations = run, relations
        self._files: dict[tuple[str, tuple[str, ...]], Source] = {}

    def open_side(self, settings: MonitorSettings, key: Literal["reference", "production"]) -> OpenedSide:
        """Describe one side, or raise an error that names its key and value."""
        expression, condition = getattr(settings, key), getattr(settings, f"{key}_where")
        source = self._find_source(settings, key, expression)
        ctes = self.relations.get(None) if EPHEMERAL_PREFIX in source.sql else None
        select = f"{f'with {ctes} ' if ctes else ''}select * from {source.sql}"
        columns = self._describe_select(
            select, f"{key} cannot be read; got {expression!r}.", "Name a relation that exists."
        )
        if condition:
            # Spark would read `where (name)` as a table alias with a column list.
            select += f" where 1 = 1 and ({condition}\n)"
            self._describe_select(
                select, f"{key}_where must be a valid SQL condition; got {condition!r}.", ""
            )
        columns = [
            replace(each, is_numeric_text=each.name in source.numeric_text_columns) for each in columns
        ]
        is_required = key == "reference" or settings.previous is not None
        select, columns = add_derived_columns(
            self.run.engine, select, columns, settings.declared_features, is_required
        )
        return OpenedSide(select, columns, self.run.engine.is_cheap_to_rescan(select))

    def _describe_select(self, select: str, problem: str, fix: str) -> list[SourceColumn]:
        try:
            return self.run.engine.describe(select)
        except EngineError as error:
            raise SettingsError(f"{problem} {error.summary} {fix}".strip()) from None

    def _find_source(self, settings: MonitorSettings, key: str, expression: str) -> Source:
        if expression in self.run.project.sources:
            return self.run.project.sources[expression]
        if parse_relation_call(expression):
            if expression not in self.relations:
                raise SettingsError(
                    f"{key} was not resolved in this run; got {expression!r}. Run `dbt build`."
                )
            quoted = QUOTED_PATH.fullmatch(self.relations[expression])
            # Left to itself, DuckDB would type an external file from its first rows.
            if quoted and get_file_format(quoted[1]) and "://" not in quoted[1]:
                return self._open_file(settings, key, quoted[1].replace("''", "'"))
            return Source(self.relations[expression])
        if is_file_path(expression):
            return self._open_file(settings, key, expression)
        if not TABLE_NAME.fullmatch(expression):
            raise SettingsError(
                f"{key} must be ref('model'), source('source', 'table'), a table's name or a file's path; "
                f"got {expression!r}."
            )
        parts, quote = expression.split("."), self.run.engine.dialect.quote_identifier
        policy = self.run.project.quoting[-len(parts) :]
        return Source(
            ".".join(
                quote(part) if is_quoted else part for part, is_quoted in zip(parts, policy, strict=True)
            )
        )

    def _open_file(self, settings: MonitorSettings, key: str, path: str) -> Source:
        with IMPORT_LOCK:
            from driftline.readers.files import open_path

        run, engine = self.run, self.run.engine
        if not isinstance(engine, DuckDBEngine):
            raise SettingsError(
                f"{key} must name a table; got {path!r}. Only DuckDB reads a file by its path."
            )
        time_columns = tuple(filter(None, (settings.time_column, settings.reference_time_column)))
        if (path, time_columns) not in self._files:
            try:
                self._files[path, time_columns] = open_path(
                    engine.connection.get_cursor(),
                    path,
                    temporary_directory=run.temporary_directory,
                    search_directories=engine.list_search_directories(),
                    time_columns=time_columns,
                    warn=run.warn,
                )
            except InputError as error:
                raise InputError(f"{key} cannot be read. {error}") from None
        return self._files[path, time_columns]
