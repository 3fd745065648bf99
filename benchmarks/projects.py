"""Temporary dbt projects and profiles, for benchmarks that need other settings than the repository's."""

from pathlib import Path

import yaml
from dbt_runs import REPOSITORY


def create_one_model_project(directory: Path, with_driftline: bool) -> Path:
    """Write a dbt project with one trivial model, and return its directory."""
    (directory / "models").mkdir(parents=True, exist_ok=True)
    (directory / "models" / "one.sql").write_text("select 1 as one\n")
    (directory / "dbt_project.yml").write_text(yaml.safe_dump({"name": "one_model", "profile": "driftline"}))
    if with_driftline:
        (directory / "packages.yml").write_text(yaml.safe_dump({"packages": [{"local": str(REPOSITORY)}]}))
        # Equivalent to `dbt deps` for a local package.
        link = directory / "dbt_packages" / "driftline"
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(REPOSITORY)
    return directory


def write_memory_limited_profile(directory: Path, limit: str) -> Path:
    """Write the shipped profile with DuckDB's `memory_limit` set, and return its directory."""
    profiles = yaml.safe_load((REPOSITORY / "profiles" / "profiles.yml").read_text())
    profiles["driftline"]["outputs"]["duckdb"].setdefault("settings", {})["memory_limit"] = limit
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "profiles.yml").write_text(yaml.safe_dump(profiles))
    return directory
