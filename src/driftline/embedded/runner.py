"""Executes the package's own model files, in the order of their dependencies, without dbt."""

import itertools
import logging
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import UTC, datetime
from functools import partial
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

THREAD_COUNT = 3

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
    sorter, renderer = TopologicalSorter(dict(sorted(graph.items()))), ModelRenderer()

    def create_task(name: str) -> Callable[[], None]:
        if (file := list_model_files()[name]).suffix == ".py":
            return partial(builder.build_python_model, name, read_text(file))
        host = TemplateHost(models, name, builder)
        return partial(builder.build_sql_model, name, renderer.render(host) if host.run else "")

    # A stored history is written in one order. A comparison has none, and only its speed matters.
    if builder.run.project.is_comparison:
        _build_concurrently(
            builder.run, sorter, create_task, lambda count: report_progress(count, len(graph))
        )
        return
    for count, name in enumerate(sorter.static_order(), 1):
        create_task(name)()
        report_progress(count, len(graph))


def _build_concurrently(
    run: Run,
    sorter: TopologicalSorter[str],
    create_task: Callable[[str], Callable[[], None]],
    report_count: Callable[[int], None],
) -> None:
    """Start each model once its parents are built, so that Python steps overlap with DuckDB's statements."""
    names: dict[Future[None], str] = {}
    counts = itertools.count(1)
    sorter.prepare()
    with ThreadPoolExecutor(THREAD_COUNT) as executor:
        try:
            while sorter.is_active():
                names |= {executor.submit(create_task(name)): name for name in sorter.get_ready()}
                for future in wait(names, return_when=FIRST_COMPLETED).done:
                    future.result()
                    sorter.done(names.pop(future))
                    report_count(next(counts))
        except BaseException:
            run.progress.is_cancelled = True
            # An interrupt reaches only the statements that are running at that moment.
            while wait([each for each in names if not each.cancel()], timeout=0.05).not_done:
                run.engine.interrupt()
            raise
