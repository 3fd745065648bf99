"""Fixtures that open an input and fetch its rows."""

from dataclasses import dataclass
from pathlib import Path

import duckdb
import pytest

from driftline.config.column_uses import ColumnUses
from driftline.config.settings import parse_settings
from driftline.readers.conversion import InputConverter
from driftline.readers.files import stage_path
from driftline.readers.frames import stage_frame
from driftline.readers.source import Source


@dataclass
class Result:
    source: Source
    types: dict
    rows: list
    warnings: list

    @property
    def values(self):
        return [row[0] for row in self.rows]


def fetch_result(connection, source, warnings):
    relation = connection.sql(f"from {source.sql} where true")
    types = dict(zip(relation.columns, map(str, relation.types), strict=True))
    return Result(source, types, relation.fetchall(), warnings)


def convert_inputs(connection, inputs, directory, warnings, settings):
    uses = ColumnUses.from_settings(parse_settings({"reference": "r", "production": "p"} | settings))
    return InputConverter(connection, directory, warnings.append).convert_inputs(inputs, uses)


@pytest.fixture
def connection():
    with duckdb.connect(config={"threads": 1}) as connection:
        yield connection


@pytest.fixture
def read_path(connection, tmp_path, tmp_path_factory, monkeypatch):
    """Open a path relative to `tmp_path`, and fetch the rows on another database."""
    monkeypatch.chdir(tmp_path)

    def read(path, search_directories=(), **settings):
        warnings = []
        directory = tmp_path_factory.mktemp("key=value [1]")
        staged = stage_path(
            connection,
            path,
            temporary_directory=directory,
            search_directories=search_directories,
            warn=warnings.append,
        )
        [source] = convert_inputs(connection, [staged], directory, warnings, settings)
        with duckdb.connect(config={"threads": 1}) as other_connection:
            return fetch_result(other_connection, source, warnings)

    return read


@pytest.fixture
def read_text(read_path, tmp_path):
    def read(text, name="data.csv", encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_path(name, **options)

    return read


@pytest.fixture
def read_frame(connection, tmp_path):
    def read(frame, **settings):
        warnings = []
        staged = stage_frame(connection, frame, name="reference", temporary_directory=tmp_path)
        [source] = convert_inputs(connection, [staged], tmp_path, warnings, settings)
        connection.execute(f"from {source.sql}").fetchall()  # The next scan must return the rows again.
        return fetch_result(connection, source, warnings)

    return read


@pytest.fixture
def read_sides(connection, tmp_path):
    """Read a reference and production together. A side is the text of a CSV file, a path or a frame."""

    def stage_side(name, data):
        if isinstance(data, str):
            (tmp_path / f"{name}.csv").write_text(data)
            data = tmp_path / f"{name}.csv"
        if isinstance(data, Path):
            return stage_path(connection, str(data), temporary_directory=tmp_path, warn=pytest.fail)
        return stage_frame(connection, data, name=name, temporary_directory=tmp_path)

    def read(reference, production, **settings):
        warnings, inputs = [], [stage_side("reference", reference), stage_side("production", production)]
        sources = convert_inputs(connection, inputs, tmp_path, warnings, settings)
        return [fetch_result(connection, source, warnings) for source in sources]

    return read
