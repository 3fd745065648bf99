"""Reads the dbt package's files: its models, their dependencies and the reports' contracts."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from driftline.engines.base import Table
from driftline.engines.dialects import DUCKDB
from driftline.package_files import PACKAGE_DIRECTORY
from driftline.runtime.project import Model

REPORT_SCHEMA, WORK_SCHEMA = "main_drift", "main_drift_work"
# The package's models name each other only by literals.
REF_CALL = re.compile(r"""\bref\("(\w+)"\)""")


@cache
def list_model_files() -> Mapping[str, Path]:
    """Return each model's file, by the model's name."""
    files = [*PACKAGE_DIRECTORY.glob("models/**/*.sql"), *PACKAGE_DIRECTORY.glob("python_checks/*.py")]
    return {file.stem: file for file in sorted(files)}


@cache
def read_text(file: Path) -> str:
    """Return a package file's text."""
    return file.read_text(encoding="utf-8")


@cache
def read_reports() -> Mapping[str, Any]:
    """Return each report's properties, by its name."""
    files = sorted(PACKAGE_DIRECTORY.glob("models/reports/*.yml"))
    return {
        report["name"]: report
        for file in files
        for report in yaml.load(read_text(file), yaml.CSafeLoader)["models"]
    }


def load_models(database: str) -> dict[str, Model]:
    """Return the models as dbt would resolve them for the schema `main` of a DuckDB database."""
    models = {}
    for name, file in list_model_files().items():
        report = read_reports().get(name, {})
        schema = REPORT_SCHEMA if report else WORK_SCHEMA
        models[name] = Model(
            name=name,
            table=Table(database, schema, name, f"{DUCKDB.quote_identifier(database)}.{schema}", DUCKDB),
            parents=frozenset(REF_CALL.findall(read_text(file))),
            column_types={column["name"]: column["data_type"] for column in report.get("columns", [])},
            meta=report.get("config", {}).get("meta", {}),
        )
    return models
