"""The options with which `report`, `notify` and `export` locate the report tables."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from driftline.cli.dbt_installation import INSTALL_HINT, is_dbt_installed
from driftline.errors import SettingsError

if TYPE_CHECKING:
    from driftline.reporting.tables import ReportLocation

ProjectDirectory = Annotated[
    Path | None, Option("--project-dir", metavar="DIR", help="The dbt project. Default: the enclosing one.")
]
ProfilesDirectory = Annotated[
    Path | None, Option("--profiles-dir", metavar="DIR", help="The directory of profiles.yml.")
]
Target = Annotated[str | None, Option("--target", metavar="NAME", help="The profile's target.")]
Database = Annotated[
    Path | None, Option("--database", metavar="FILE", help="A DuckDB file, instead of a project.")
]
Schema = Annotated[
    str | None,
    Option("--schema", metavar="NAME", help="The reports' schema. Default: <target schema>_drift."),
]


def find_location(
    project_directory: Path | None,
    profiles_directory: Path | None,
    target: str | None,
    database: Path | None,
    schema: str | None,
) -> ReportLocation:
    """Return the location that the options name. Only a project needs dbt."""
    from driftline.reporting.database_file import DatabaseFile

    if database is not None:
        if project_directory or profiles_directory or target:
            raise SettingsError(
                "--database names the file itself: leave out --project-dir, --profiles-dir and --target."
            )
        return DatabaseFile(database, schema)
    if not is_dbt_installed():
        raise SettingsError(
            f"Pass --database FILE. Reading a project's profile instead needs dbt 1.12. {INSTALL_HINT}"
        )

    from driftline.reporting.dbt_profile import find_project_reports

    return find_project_reports(project_directory, profiles_directory, target, schema)
