"""Opens and describes the two sides of a monitor."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

from driftline.config.column_uses import ColumnUses
from driftline.config.relations import parse_relation_call
from driftline.config.settings import MonitorSettings
from driftline.config.source_columns import SourceColumn
from driftline.engines.duckdb import DuckDBEngine
from driftline.errors import EngineError, InputError, SettingsError
from driftline.readers.conversion import InputConverter
from driftline.readers.source import Source, get_file_format, is_file_path
from driftline.readers.staging import StagedInput, Typing
from driftline.runtime.run import Run
from driftline.statistics.import_lock import IMPORT_LOCK
from driftline.steps.derived_columns import add_derived_columns

TABLE_NAME = re.compile(r"[\w$]+(\.[\w$]+){0,2}")
# How dbt-duckdb renders a source that has an external_location.
QUOTED_PATH = re.compile(r"'((?:[^']|'')*)'")
EPHEMERAL_PREFIX = "__dbt__cte__"

type SideKey = Literal["reference", "production"]


@dataclass(frozen=True)
class OpenedSide:
    """A side's filtered rows as a select, and their columns."""

    select: str
    columns: list[SourceColumn]
    is_cheap_to_rescan: bool


class SideOpener:
    """Opens each file once for all monitors."""

    def __init__(self, run: Run) -> None:
        self.run, self.relations = run, run.relations
        self._files: dict[str, StagedInput] = {}

    def open_sides(self, monitor_name: str, settings: MonitorSettings) -> tuple[OpenedSide, OpenedSide]:
        """Describe the reference and production, or raise an error that names a side's key and value."""
        keys: list[SideKey] = ["production"] if settings.previous else ["reference", "production"]
        found = [self._find_source(key, getattr(settings, key)) for key in keys]
        sources = self._convert_files(settings, dict(zip(keys, found, strict=True)))
        sides = [self._open_side(monitor_name, settings, key, source) for key, source in sources.items()]
        if len(sides) > 1 and sides[0].select == sides[1].select:
            raise SettingsError(
                f"reference and production must be different rows; both are {settings.production!r}. "
                "To compare each window with those before it, write `reference: {previous: 8 weeks}`. "
                "Or separate the sides with reference_where and production_where."
            )
        return sides[0], sides[-1]

    def _convert_files(
        self, settings: MonitorSettings, sides: Mapping[SideKey, Source | StagedInput]
    ) -> dict[SideKey, Source]:
        """Type the sides that are files. A table on the other side is evidence, and stays as it is."""
        tables = {key: side for key, side in sides.items() if isinstance(side, Source)}
        if len(tables) == len(sides):
            return tables
        inputs = [
            StagedInput.from_sql(key, f"({self._select_source(settings, key, side)[0]})", Typing.FIXED)
            if isinstance(side, Source)
            else side
            for key, side in sides.items()
        ]
        converted = self._converter.convert_inputs(inputs, ColumnUses.from_settings(settings))
        return dict(zip(sides, converted, strict=True)) | tables

    @cached_property
    def _converter(self) -> InputConverter:
        assert isinstance(self.run.engine, DuckDBEngine)
        cursor = self.run.engine.get_cursor()
        return InputConverter(cursor, self.run.temporary_directory, self.run.warn)

    def _select_source(
        self, settings: MonitorSettings, key: SideKey, source: Source
    ) -> tuple[str, list[SourceColumn]]:
        ctes = self.relations.get(None) if EPHEMERAL_PREFIX in source.sql else None
        select = f"{f'with {ctes} ' if ctes else ''}select * from {source.sql}"
        problem = f"{key} cannot be read; got {getattr(settings, key)!r}."
        return select, self._describe_select(select, problem, "Name a relation that exists.")

    def _open_side(
        self, monitor_name: str, settings: MonitorSettings, key: SideKey, source: Source
    ) -> OpenedSide:
        select, columns = self._select_source(settings, key, source)
        if condition := getattr(settings, f"{key}_where"):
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
            self.run.engine,
            select,
            columns,
            settings.declared_features,
            is_required,
            partial(self.run.diagnosis.add_expression, monitor_name, key, select),
        )
        return OpenedSide(select, columns, self.run.engine.is_cheap_to_rescan(select))

    def _describe_select(self, select: str, problem: str, fix: str) -> list[SourceColumn]:
        try:
            return self.run.engine.describe(select)
        except EngineError as error:
            raise SettingsError(f"{problem} {error.summary} {fix}".strip()) from None

    def _find_source(self, key: SideKey, expression: str) -> Source | StagedInput:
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
                return self._stage_file(key, quoted[1].replace("''", "'"))
            return Source(self.relations[expression])
        if is_file_path(expression):
            return self._stage_file(key, expression)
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

    def _stage_file(self, key: SideKey, path: str) -> StagedInput:
        with IMPORT_LOCK:
            from driftline.readers.files import stage_path

        run, engine = self.run, self.run.engine
        if not isinstance(engine, DuckDBEngine):
            raise SettingsError(
                f"{key} must name a table; got {path!r}. Only DuckDB reads a file by its path."
            )
        if path not in self._files:
            try:
                self._files[path] = stage_path(
                    engine.get_cursor(),
                    path,
                    temporary_directory=run.temporary_directory,
                    search_directories=engine.list_search_directories(),
                    warn=run.warn,
                )
            except InputError as error:
                raise InputError(f"{key} cannot be read. {error}") from None
        return self._files[path]
