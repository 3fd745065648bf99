"""Opens the two sides of a comparison."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from driftline.readers.files import open_path
from driftline.readers.frames import open_frame
from driftline.readers.source import Source


def open_inputs(
    connection: DuckDBPyConnection,
    reference: object,
    production: object,
    settings: Mapping[str, Any],
    *,
    temporary_directory: Path,
    warn: Callable[[str], None],
) -> dict[str, Source]:
    """Return the sources named `reference` and `production`. Each argument is a path or a data frame.

    A rolling baseline in `settings` has no `reference` source.
    """
    time_columns = [settings[key] for key in ("time_column", "reference_time_column") if settings.get(key)]
    options: dict[str, Any] = {
        "temporary_directory": temporary_directory,
        "time_columns": time_columns,
        "warn": warn,
    }

    def open_side(name: str, data: object) -> Source:
        if isinstance(data, str | os.PathLike):
            return open_path(connection, os.fspath(data), **options)
        return open_frame(connection, data, name=name, **options)

    if isinstance(settings["reference"], Mapping):
        return {"production": open_side("production", production)}
    reference_source = open_side("reference", reference)
    if not _is_same_input(reference, production):
        return {"reference": reference_source, "production": open_side("production", production)}
    if time_columns:
        return {"reference": reference_source, "production": reference_source}
    # The run refuses equal SQL on both sides, because each window would match itself in the reference.
    # Without windows that cannot hide a fault, and comparing a table with itself is a common first test.
    production_source = replace(reference_source, sql=f"(select * from {reference_source.sql})")
    return {"reference": reference_source, "production": production_source}


def _is_same_input(reference: object, production: object) -> bool:
    if isinstance(reference, str | os.PathLike) and isinstance(production, str | os.PathLike):
        return os.path.abspath(reference) == os.path.abspath(production)
    return reference is production
