"""Fixtures that open an input and fetch its rows."""

from dataclasses import dataclass

import duckdb
import pytest

from driftline.readers.files import open_path
from driftline.readers.frames import open_frame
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


@pytest.fixture
def connection():
    with duckdb.connect(config={"threads": 1}) as connection:
        yield connection


@pytest.fixture
def read_path(connection, tmp_path, tmp_path_factory, monkeypatch):
    """Open a path relative to `tmp_path`, and fetch the rows on another database."""
    monkeypatch.chdir(tmp_path)

    def read(path, **options):
        warnings = []
        directory = tmp_path_factory.mktemp("key=value [1]")
        source = open_path(connection, path, temporary_directory=directory, warn=warnings.append, **options)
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
    def read(frame, **options):
        warnings = []
        source = open_frame(
            connection, frame, name="reference", temporary_directory=tmp_path, warn=warnings.append, **options
        )
        connection.execute(f"from {source.sql}").fetchall()  # The next scan must return the rows again.
        return fetch_result(connection, source, warnings)

    return read
