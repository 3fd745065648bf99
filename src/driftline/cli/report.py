"""`driftline report`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Option

from driftline.cli.location import (
    Database,
    ProfilesDirectory,
    ProjectDirectory,
    Schema,
    Target,
    find_location,
)
from driftline.errors import SettingsError


def report(
    output_directory: Annotated[
        Path, Option("-o", "--output", metavar="DIR", help="The directory to write to.")
    ] = Path("drift_report"),
    monitors: Annotated[
        list[str] | None,
        Option("--monitor", metavar="NAME", help="Only this monitor and its versions. May be repeated."),
    ] = None,
    as_of: Annotated[
        str | None,
        Option(
            metavar="TIME",
            help="Report on the last window that had ended by this date or time, in the monitor's time zone.",
        ),
    ] = None,
    project_directory: ProjectDirectory = None,
    profiles_directory: ProfilesDirectory = None,
    target: Target = None,
    database: Database = None,
    schema: Schema = None,
) -> None:
    """Write an HTML page, a Markdown record and JSON files.

    Writes report.html, report.md and one JSON file per window from the report tables.
    """
    from driftline.reporting.files import write_report_files
    from driftline.reporting.queries import QUERIED_TABLES, read_reports
    from driftline.reporting.terminal import escape_control_characters
    from driftline.reporting.text import format_overall_verdict

    if output_directory.is_file() or output_directory.suffix == ".html":
        raise SettingsError(
            f"The report is several files, so --output must be a directory; got {output_directory}."
        )
    as_of_time = None if as_of is None else _parse_as_of(as_of)
    location = find_location(project_directory, profiles_directory, target, database, schema)
    with location.connect(QUERIED_TABLES) as connection:
        reports = read_reports(connection, monitors or (), as_of_time)
    write_report_files(reports, output_directory)
    print(escape_control_characters(format_overall_verdict(reports)))
    print(f"Wrote report.html, report.md and json/ to {output_directory}")


def _parse_as_of(text: str) -> datetime:
    try:
        as_of = datetime.fromisoformat(text)
    except ValueError:
        raise SettingsError(f"--as-of must be like 2024-03-01 or '2024-03-01 09:00'; got {text!r}.") from None
    if as_of.tzinfo:
        raise SettingsError(
            f"--as-of is in each monitor's time zone, so it must have no offset; got {text!r}."
        )
    return as_of
