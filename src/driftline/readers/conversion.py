"""Turns the staged sides of a monitor into sources with typed columns."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from driftline.config.column_uses import ColumnUses
from driftline.readers.column_types import ColumnPair, Conversion
from driftline.readers.epochs import convert_epoch_columns
from driftline.readers.input_columns import InputTable
from driftline.readers.source import Source
from driftline.readers.sql import replace_columns, translate_errors, write_parquet
from driftline.readers.staging import StagedInput, Typing


class InputConverter:
    """Remembers each input's scans and typed copies, so that monitors on one file share them."""

    def __init__(
        self, connection: DuckDBPyConnection, temporary_directory: Path, warn: Callable[[str], None]
    ) -> None:
        self._connection, self._temporary_directory, self._warn = connection, temporary_directory, warn
        self._tables: dict[str, InputTable] = {}
        self._copies: dict[str, str] = {}
        self._warnings: set[str] = set()

    def convert_inputs(self, inputs: Sequence[StagedInput], uses: ColumnUses) -> list[Source]:
        """Return a source for each of `inputs`: the reference and production, or production alone.

        Raises InputError if a column that the monitor reads is ambiguous, or an input is unreadable.
        """
        tables = [self._get_table(staged) for staged in inputs]
        conversions: list[dict[str, Conversion | None]] = [{} for _ in tables]
        with translate_errors(" or ".join(dict.fromkeys(staged.label for staged in inputs))):
            for name, side_names in _match_names(tables, uses):
                columns = [tables[side].columns[side_name] for side, side_name in side_names.items()]
                pair = ColumnPair(columns, uses.get_use(name), self._warn_once)
                for index, side in enumerate(side_names):
                    conversions[side][columns[index].name] = pair.convert_side(index)
        return [
            self._create_source(staged, {name: each for name, each in by_name.items() if each}, uses)
            for staged, by_name in zip(inputs, conversions, strict=True)
        ]

    def _get_table(self, staged: StagedInput) -> InputTable:
        if staged.sql not in self._tables:
            with translate_errors(staged.label):
                self._tables[staged.sql] = InputTable(self._connection, staged)
        return self._tables[staged.sql]

    def _create_source(
        self, staged: StagedInput, conversions: dict[str, Conversion], uses: ColumnUses
    ) -> Source:
        sql = replace_columns(staged.sql, {name: each.sql for name, each in conversions.items()})
        numeric_text_names = frozenset(name for name, each in conversions.items() if each.is_numeric_text)
        with translate_errors(staged.label):
            # Every column of a text file is parsed, which would cost too much at each scan.
            if staged.typing is Typing.NONE:
                if sql not in self._copies:
                    self._copies[sql] = write_parquet(
                        self._connection, f"from {sql}", self._temporary_directory
                    )
                sql = self._copies[sql]
            source = Source(sql, numeric_text_names)
            return convert_epoch_columns(self._connection, source, staged.label, uses.time_columns)

    def _warn_once(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            self._warn(message)


def _match_names(tables: Sequence[InputTable], uses: ColumnUses) -> Iterator[tuple[str, dict[int, str]]]:
    """Yield each column's name in the settings, and its names on the sides, by index in `tables`."""
    unmatched = [set(table.columns) for table in tables]
    names = [*uses.reference_names, *(name for table in tables for name in table.columns)]
    for name in names:
        side_names = [name] * len(tables)
        if len(tables) > 1 and uses.reference_names.get(name) in unmatched[0]:
            side_names[0] = uses.reference_names[name]
        if matched := {side: each for side, each in enumerate(side_names) if each in unmatched[side]}:
            yield name, matched
        for side, each in matched.items():
            unmatched[side].remove(each)
