"""Copies the flights example to a directory of the user's."""

import shutil
from pathlib import Path

from driftline.errors import InputError
from driftline.package_files import PACKAGE_DIRECTORY

EXAMPLE_DIRECTORY = PACKAGE_DIRECTORY / "examples" / "flights"
EXAMPLE_PATTERNS = ("README.md", "dbt_project.yml", "profiles.yml", "data/*", "macros/*", "models/*.*")
DATABASE_NAME = "flights.duckdb"
# Distinguishes an earlier demo, which may be rebuilt, from any other directory.
MARKER_NAME = ".driftline-demo"


def copy_example(directory: Path) -> None:
    """Add the example's files that `directory` lacks. Existing files are not changed."""
    is_occupied = directory.exists() and (directory.is_file() or any(directory.iterdir()))
    if is_occupied and not (directory / MARKER_NAME).exists():
        raise InputError(f"{directory} already holds other files. Name a new directory: driftline demo DIR")
    directory.mkdir(parents=True, exist_ok=True)
    (directory / MARKER_NAME).touch()
    for pattern in EXAMPLE_PATTERNS:
        for source in EXAMPLE_DIRECTORY.glob(pattern):
            destination = directory / source.relative_to(EXAMPLE_DIRECTORY)
            if not destination.exists():
                destination.parent.mkdir(exist_ok=True)
                shutil.copyfile(source, destination)
