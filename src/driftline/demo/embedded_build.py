"""Builds the example's monitors without dbt, from the example's own model and macro files."""

import runpy
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import duckdb
import jinja2
import yaml

from driftline.config.relations import RelationCall, list_relation_calls
from driftline.config.variables import parse_variables
from driftline.demo.example import DATABASE_NAME
from driftline.embedded.runner import run_models
from driftline.engines.dialects import DUCKDB
from driftline.errors import EngineError
from driftline.readers.source import Source


def build_example(
    project_directory: Path, *, warn: Callable[[str], None], report_progress: Callable[[int, int], None]
) -> None:
    """Build the models that the project's monitors read, then the report tables. dbt tests do not run."""
    try:
        with duckdb.connect(project_directory / DATABASE_NAME) as connection:
            project = _ExampleProject(project_directory, connection)
            calls = list_relation_calls(parse_variables(project.variables))
            sources = {call.expression: Source(project.resolve_call(call)) for call in calls}
            run_models(
                connection,
                project.variables,
                sources=sources,
                project_directory=project_directory.resolve(),
                warn=warn,
                report_progress=report_progress,
            )
    except (duckdb.Error, jinja2.TemplateError, yaml.YAMLError) as error:
        raise EngineError(f"Cannot build {project_directory} without dbt: {error}") from error


class _ExampleProject:
    """The part of dbt's context that the example uses: `ref`, `source`, `var` and its macros."""

    def __init__(self, directory: Path, connection: duckdb.DuckDBPyConnection) -> None:
        self._directory, self._connection = directory.resolve(), connection
        self._built_models: set[str] = set()
        self.variables: dict[str, Any] = _read_yaml(directory / "dbt_project.yml").get("vars", {})
        self._environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
        self._environment.globals |= {
            "ref": self._build_model,
            "source": self._find_source,
            "var": self.variables.get,
        }
        self._macros = "".join(path.read_text(encoding="utf-8") for path in directory.glob("macros/*.sql"))

    def resolve_call(self, call: RelationCall) -> str:
        """Return the SQL for a `ref` or `source`. A model is built on first use, after its parents."""
        return (
            self._build_model(call.arguments[-1])
            if call.function == "ref"
            else self._find_source(*call.arguments)
        )

    def _build_model(self, name: str) -> str:
        table = f"main.{DUCKDB.quote_identifier(name)}"
        if name not in self._built_models:
            self._built_models.add(name)
            path = self._directory / "models" / f"{name}.py"
            if path.exists():
                dbt = SimpleNamespace(ref=lambda model: self._connection.table(self._build_model(model)))
                self._connection.register(
                    "model_result", runpy.run_path(str(path))["model"](dbt, self._connection)
                )
                query = "select * from model_result"
            else:
                template = self._macros + path.with_suffix(".sql").read_text(encoding="utf-8")
                query = self._environment.from_string(template).render()
            self._connection.execute(f"create or replace table {table} as {query}")
        return table

    def _find_source(self, source_name: str, table_name: str) -> str:
        for path in self._directory.glob("models/*.yml"):
            for source in _read_yaml(path).get("sources", []):
                for table in source["tables"]:
                    if (source["name"], table["name"]) == (source_name, table_name):
                        return DUCKDB.quote_literal(
                            self._directory / table["config"]["meta"]["external_location"]
                        )
        raise EngineError(f"{self._directory} has no source {source_name}.{table_name}.")


def _read_yaml(path: Path) -> Any:
    return yaml.safe_load(path.read_text(encoding="utf-8")) or {}
