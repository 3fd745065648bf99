"""Release 0.2.0, from the repository's history, in an environment with its own locked dependencies."""

import io
import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

from dbt_runs import REPOSITORY, DbtProject
from environments import run_uv

COMMIT = "db6545c"
NAME = "Driftline 0.2.0"


def use_last_release(dbt: DbtProject, work_directory: Path) -> DbtProject:
    """Return `dbt` on that release."""
    project, environment = work_directory / "projects" / COMMIT, work_directory / "environments" / COMMIT
    if not (environment / "bin" / "driftline").exists():
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=REPOSITORY)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(project, filter="data")
        run_uv("venv", "--no-project", "--clear", "--python", sys.executable, environment)
        options: list[str | Path] = ["--python", environment, "--constraint", project / "requirements.lock"]
        run_uv("pip", "install", "--compile-bytecode", *options, f"{project}[postgres,spark]")
    return replace(dbt, project=project, program=(environment / "bin" / "dbt",))
