"""Opens the two sides of a comparison."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from duckdb import DuckDBPyConnection

from driftline.config.column_uses import ColumnUses
from driftline.config.settings import MonitorSettings
from driftline.readers.conversion import InputConverter
from driftline.readers.files import stage_path
from driftline.readers.frames import stage_frame
from driftline.readers.source import Source
from driftline.readers.staging import StagedInput


def open_inputs(
    connection: DuckDBPyConnection,
    reference: object,
    production: object,
    settings: MonitorSettings,
    *,
    temporary_directory: Path,
    warn: Callable[[str], None],
) -> dict[str, Source]:
    """Return the sources named `reference` and `production`. Each argument is a path or a data frame.

    A rolling baseline in `settings` has no `reference` source.
    """

    def stage_side(name: str, data: object) -> StagedInput:
        if isinstance(data, str | os.PathLike):
            return stage_path(connection, os.fspath(data), temporary_directory=temporary_directory, warn=warn)
        return stage_frame(connection, data, name=name, temporary_directory=temporary_directory)

    converter, uses = (
        InputConverter(connection, temporary_directory, warn),
        ColumnUses.from_settings(settings),
    )
    if settings.previous:
        [source] = converter.convert_inputs([stage_side("production", production)], uses)
        return {"production": source}
    staged = stage_side("reference", reference)
    inputs = [
        staged,
        staged if _is_same_input(reference, production) else stage_side("production", production),
    ]
    reference_source, production_source = converter.convert_inputs(inputs, uses)
    # The run refuses equal SQL on both sides, because each window would match itself in the reference.
    # Without windows that cannot hide a fault, and comparing a table with itself is a common first test.
    if reference_source.sql == production_source.sql and not settings.time_column:
        production_source = replace(production_source, sql=f"(select * from {production_source.sql})")
    return {"reference": reference_source, "production": production_source}


def _is_same_input(reference: object, production: object) -> bool:
    if isinstance(reference, str | os.PathLike) and isinstance(production, str | os.PathLike):
        return os.path.abspath(reference) == os.path.abspath(production)
    return reference is production
