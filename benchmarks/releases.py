"""Release 0.1.0, from the repository's history, in an environment with its own locked dependencies."""

import io
import subprocess
import tarfile
from dataclasses import replace
from pathlib import Path

from dbt_runs import REPOSITORY, DbtProject
from environments import run_uv

COMMIT = "f5dff4e"
NAME = "Driftline 0.1.0"
# Its dbt does not run on later versions.
PYTHON_VERSIONS = ">=3.11,<3.14"


def use_first_release(dbt: DbtProject, work_directory: Path, needs_wrapper: bool = False) -> DbtProject:
    """Return `dbt` on that release. On PostgreSQL and Spark it `needs_wrapper`, which is `driftline dbt`."""
    project, environment = work_directory / "projects" / COMMIT, work_directory / "environments" / COMMIT
    if not (environment / "bin" / "driftline").exists():
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=REPOSITORY)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(project, filter="data")
        run_uv("venv", "--no-project", "--clear", "--python", PYTHON_VERSIONS, environment)
        options: list[str | Path] = ["--python", environment, "--constraint", project / "requirements.lock"]
        run_uv("pip", "install", "--no-config", "--compile-bytecode", *options, f"{project}[postgres,spark]")
    program = (environment / "bin" / "driftline", "dbt") if needs_wrapper else (environment / "bin" / "dbt",)
    return replace(dbt, project=project, program=program)
