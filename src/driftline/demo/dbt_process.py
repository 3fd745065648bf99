"""Runs dbt in a subprocess, and turns its log into progress, warnings and one error."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from driftline.errors import EngineError
from driftline.package_files import PACKAGE_DIRECTORY

PACKAGE_PATTERNS = (
    "dbt_project.yml",
    "macros/**/*.*",
    "models/**/*.*",
    "python_checks/**/*.*",
    "tests/dbt/*.sql",
)

# After the cause, dbt lists the macro stack and DuckDB the failing SQL.
ERROR_CONTEXT = re.compile(r"\n\s*(?:> in macro|LINE \d+:)")
ERROR_HEADING = re.compile(r"|Encountered an error:|(Compilation|Runtime|Database) Error\b.*")


def install_package(project_directory: Path) -> None:
    """Do what `dbt deps` would, without the cost of starting dbt a second time."""
    installed_directory = project_directory / "dbt_packages" / "driftline"
    if installed_directory.is_symlink():
        installed_directory.unlink()
    elif installed_directory.exists():
        shutil.rmtree(installed_directory)
    for pattern in PACKAGE_PATTERNS:
        for source in PACKAGE_DIRECTORY.glob(pattern):
            destination = installed_directory / source.relative_to(PACKAGE_DIRECTORY)
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, destination)
    packages_file = project_directory / "packages.yml"
    if not packages_file.exists():
        packages_file.write_text(
            f"packages:\n  - local: {json.dumps(str(PACKAGE_DIRECTORY))}\n", encoding="utf-8"
        )


def run_dbt(
    project_directory: Path,
    *arguments: str,
    warn: Callable[[str], None] = lambda message: None,
    report_progress: Callable[[int, int], None] = lambda step, step_count: None,
) -> None:
    """Run dbt with the profile in `project_directory`, or raise EngineError with its first error."""
    # DBT_* variables and .env files are meant for the user's own project.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")} | {
        "PYTHON_DOTENV_DISABLED": "1",
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
        "DO_NOT_TRACK": "1",
        "PYTHONUTF8": "1",
    }
    command = [sys.executable, "-P", "-c", "from dbt.cli.main import cli; cli()", *arguments]
    command += ["--profiles-dir", ".", "--log-format", "json", "--log-format-file", "text", "--no-use-colors"]
    with subprocess.Popen(
        command,
        cwd=project_directory,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        try:
            first_error = _read_log(process.stdout or (), warn, report_progress)
        except KeyboardInterrupt:
            process.kill()
            raise
    if process.returncode:
        raise EngineError(first_error or f"dbt stopped with exit code {process.returncode}.")


def _read_log(
    lines: Iterable[str], warn: Callable[[str], None], report_progress: Callable[[int, int], None]
) -> str:
    """Return the first error, or else the last line that is not JSON, which ends a traceback."""
    errors, warnings, last_plain_line = [], set(), ""
    for line in lines:
        try:
            event = json.loads(line)
        except json.JSONDecodeError:
            last_plain_line = line.strip() or last_plain_line
            continue
        message, data = event["info"]["msg"], event["data"]
        match event["info"]["name"]:
            case "LogStartLine":
                report_progress(data["index"], data["total"])
            case "JinjaLogWarning" if message not in warnings:
                warnings.add(message)
                warn(message)
            case "LogTestResult" if data["status"] == "fail":
                errors.append(f"The test {data['name']} failed, so dbt skipped the models downstream of it.")
            case "RunResultError" | "MainEncounteredError":
                errors.append(_extract_cause(message))
    return errors[0] if errors else last_plain_line


def _extract_cause(message: str) -> str:
    lines = map(str.strip, ERROR_CONTEXT.split(message)[0].splitlines())
    return "\n".join(line for line in lines if not ERROR_HEADING.fullmatch(line)).removeprefix("Driftline ")
