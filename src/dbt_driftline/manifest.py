"""Reads what a run needs from dbt's graph and configuration."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from driftline.engines.base import Table
from driftline.engines.registry import get_engine_type
from driftline.errors import SettingsError
from driftline.runtime.project import Model, Project

PACKAGE_PREFIX = "model.driftline."


def read_project(adapter: Any, graph: Mapping[str, Any]) -> Project:
    """Return the package's models and the project's conventions."""
    nodes = [node for node_id, node in graph["nodes"].items() if node_id.startswith(PACKAGE_PREFIX)]
    policy = adapter.Relation.create(quote_policy=adapter.config.quoting).quote_policy
    return Project(
        models={node["name"]: _read_model(adapter, node) for node in nodes},
        directory=Path(adapter.config.project_root).resolve(),
        quoting=tuple(
            adapter.config.quoting.get(part, getattr(policy, part))
            for part in ("database", "schema", "identifier")
        ),
        personal_columns=_find_personal_columns([*graph["nodes"].values(), *graph["sources"].values()]),
    )


def _read_model(adapter: Any, node: Mapping[str, Any]) -> Model:
    materialization = node["config"]["materialized"]
    if not materialization.startswith("drift_"):
        raise SettingsError(
            f"dbt_project.yml applies +materialized: {materialization} to {node['name']}, "
            "which would lose the history. Under `models:`, move it below your own project's name."
        )
    schema = adapter.Relation.create(node["database"], node["schema"], quote_policy=adapter.config.quoting)
    parents = (
        parent.removeprefix(PACKAGE_PREFIX)
        for parent in node["depends_on"]["nodes"]
        if parent.startswith(PACKAGE_PREFIX)
    )
    is_report = materialization == "drift_report"
    return Model(
        name=node["name"],
        table=Table(
            node["database"],
            node["schema"],
            node["alias"],
            schema.without_identifier().render(),
            get_engine_type(adapter.type()).dialect,
        ),
        parents=frozenset(parents),
        column_types={name: column["data_type"] for name, column in node["columns"].items() if is_report},
        meta=node["config"].get("meta") or {},
    )


def _find_personal_columns(nodes: list[Mapping[str, Any]]) -> dict[str, frozenset[str]]:
    marked: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
    for node in nodes:
        for name, column in node.get("columns", {}).items():
            meta = (column.get("meta") or {}) | ((column.get("config") or {}).get("meta") or {})
            if meta.get("contains_pii"):
                for table_name in filter(None, (node["name"], node.get("alias"), node.get("identifier"))):
                    marked[table_name.lower()] |= {name.lower()}
    return dict(marked)
