"""`driftline export`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from driftline.cli.location import (
    Database,
    ProfilesDirectory,
    ProjectDirectory,
    Schema,
    Target,
    find_location,
)


def export(
    file_format: Annotated[
        Literal["parquet", "csv", "duckdb"] | None,
        Option("--format", help="Default: duckdb if --output ends in .duckdb, otherwise parquet."),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "-o",
            "--output",
            metavar="PATH",
            help="A directory, or the file for duckdb. Default: drift_export, or drift_export.duckdb.",
        ),
    ] = None,
    project_directory: ProjectDirectory = None,
    profiles_directory: ProfilesDirectory = None,
    target: Target = None,
    database: Database = None,
    schema: Schema = None,
) -> None:
    """Copy the report tables for a BI tool.

    Copies the report tables, and nothing else, to Parquet, CSV or a separate DuckDB file.
    """
    from driftline.reporting.export import export_reports

    file_format = file_format or ("duckdb" if output and output.suffix == ".duckdb" else "parquet")
    output = output or Path("drift_export.duckdb" if file_format == "duckdb" else "drift_export")
    location = find_location(project_directory, profiles_directory, target, database, schema)
    tables = export_reports(location, output, file_format)
    print(f"Exported {len(tables)} report tables to {output}")
