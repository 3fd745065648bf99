"""Locates a project's report tables. dbt reads the profile, so env_var() and DBT_TARGET work as in dbt."""

import os
from contextlib import chdir
from pathlib import Path
from typing import Any

from dbt.cli.flags import Flags
from dbt.cli.types import Command
from dbt.config.runtime import load_profile
from dbt.flags import set_flags
from dbt_common.context import set_invocation_context
from dbt_common.exceptions import DbtBaseException
from dotenv import find_dotenv, load_dotenv

from driftline.errors import InputError, SettingsError
from driftline.reporting.database_file import DatabaseFile
from driftline.reporting.tables import ReportLocation
from driftline.reporting.warehouse import Warehouse


def find_project_reports(
    project_directory: Path | None, profiles_directory: Path | None, target: str | None, schema: str | None
) -> ReportLocation:
    """Return the location of the reports. An argument that is None takes dbt's default.

    Like dbt, this loads the nearest `.env` file into the process's environment.
    """
    for directory in (project_directory, profiles_directory):
        if directory and not directory.is_dir():
            raise InputError(f"There is no directory {directory}.")
    load_dotenv(find_dotenv(usecwd=True), override=False)
    set_invocation_context(os.environ)
    options = {
        "project_dir": project_directory and project_directory.resolve(),
        "profiles_dir": profiles_directory and profiles_directory.resolve(),
        "target": target,
    }
    try:
        # dbt looks for profiles.yml in the working directory.
        with chdir(project_directory or "."):
            flags: Any = Flags.from_dict(
                Command.DEBUG, {key: value for key, value in options.items() if value}
            )
            project_root = Path(flags.PROJECT_DIR).resolve()
        if not (project_root / "dbt_project.yml").is_file():
            raise InputError(
                f"{project_root} is not in a dbt project. Pass --project-dir DIR or --database FILE."
            )
        set_flags(flags)
        credentials: Any = load_profile(str(project_root), {}, flags.PROFILE, flags.TARGET).credentials
    except DbtBaseException as error:
        raise SettingsError(
            f"dbt cannot read the project's profile (see --profiles-dir and --target). {error}"
        ) from error
    schema = schema or f"{credentials.schema}_drift"
    if credentials.type != "duckdb":
        return Warehouse(credentials, schema)
    return DatabaseFile(project_root / Path(credentials.path).expanduser(), schema)
