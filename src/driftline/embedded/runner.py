"""Executes the package's own model files, in the order of their dependencies, without dbt."""

import logging
import warnings
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from graphlib import TopologicalSorter
from pathlib import Path
from types import MappingProxyType
from typing import Any

from duckdb import DuckDBPyConnection

from driftline.config.variables import parse_variables
from driftline.embedded.package import REPORT_SCHEMA, WORK_SCHEMA, list_model_files, load_models, read_text
from driftline.embedded.templates import ModelRenderer
from driftline.engines.duckdb import DuckDBEngine
from driftline.readers.source import Source
from driftline.runtime.builder import Builder
from driftline.runtime.project import LAST_MODEL, ROOT_MODEL, Project
from driftline.runtime.run import Run
from driftline.runtime.template_host import TemplateHost

logger = logging.getLogger("driftline.progress")


def run_models(
    connection: DuckDBPyConnection,
    variables: Mapping[str, Any],
    *,
    sources: Mapping[str, Source] = MappingProxyType({}),
    project_directory: Path | None = None,
    is_comparison: bool = False,
    warn: Callable[[str], None] = warnings.warn,
    report_progress: Callable[[int, int], None] = lambda *_: None,
) -> None:
    """Build the reports in the schema `main_drift`, as `dbt run` would with these `variables`.

    `sources` maps the text of a monitor's `reference` or `production` to its rows. `report_progress` receives
    the number of models built and their total, and a long model logs its progress at the level INFO.
    With `is_comparison`, no later run will read the database, and the time after production's last row is
    no outage. If monitors fail, RunError is raised after the others' results are stored.
    """
    with DuckDBEngine.from_connection(connection, project_directory) as engine:
        engine.execute(
            f"create schema if not exists {REPORT_SCHEMA}; create schema if not exists {WORK_SCHEMA}"
        )
        [(database,)] = engine.fetch_values("select current_database()")
        project = Project(
            load_models(database), project_directory, sources=sources, is_comparison=is_comparison
        )
        run = Run(
            engine, project, parse_variables(variables), datetime.now(UTC), warn, log_progress=logger.info
        )
        with run.resources:
            build_models(Builder(run), [LAST_MODEL], report_progress)
    run.raise_errors()


def build_models(
    builder: Builder, names: Iterable[str], report_progress: Callable[[int, int], None] = lambda *_: None
) -> None:
    """Build the named models and their ancestors, except those that the builder has built."""
    # Only dbt resolves ref() and source().
    builder.built.add(ROOT_MODEL)
    models, pending, graph = builder.models, set(names) - builder.built, {}
    while pending:
        name = pending.pop()
        graph[name] = sorted(models[name].parents - builder.built)
        pending |= set(graph[name]) - graph.keys()
    renderer = ModelRenderer()
    for index, name in enumerate(TopologicalSorter(dict(sorted(graph.items()))).static_order(), 1):
        if (file := list_model_files()[name]).suffix == ".py":
            builder.build_python_model(name, read_text(file))
        else:
            host = TemplateHost(models, name, builder)
            builder.build_sql_model(name, renderer.render(host) if host.run else "")
        report_progress(index, len(graph))
