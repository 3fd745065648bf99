"""Adds a side's derived features to its select: `sql` expressions, and the leaves of structs and JSON."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from driftline.config.settings import FeatureSettings
from driftline.config.source_columns import Family, SourceColumn
from driftline.config.validation import combine_problems
from driftline.engines.base import Engine
from driftline.errors import EngineError
from driftline.readers.cell_forms import is_stray

PATH = re.compile(r"\w+(\.\w+)+")
JSON_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?")
# A JSON leaf has no type, so it is numeric if this many of its first values are, apart from stray words.
TYPE_PROBE_ROWS = 200


def add_derived_columns(
    engine: Engine,
    select: str,
    columns: list[SourceColumn],
    features: Mapping[str, FeatureSettings],
    is_required: bool,
    register_expression: Callable[[str, str], None],
) -> tuple[str, list[SourceColumn]]:
    """Return the select and its columns, with each derived feature under its name.

    An expression that does not compile is an error if `is_required`, and otherwise a missing column.
    `register_expression` receives the name and the SQL of each one that does.
    """
    by_name = {column.name.lower(): column for column in columns}
    derived: dict[str, SourceColumn | None] = {}
    expressions, problems = [], []
    for index, (name, feature) in enumerate(features.items()):
        text = feature.sql or name
        head, *keys = text.split(".")
        is_path = bool(keys) and text.lower() not in by_name and head.lower() in by_name
        is_path &= not feature.sql or PATH.fullmatch(text) is not None
        if not is_path and not feature.sql:
            continue
        expression = engine.dialect.render_path(by_name[head.lower()], keys) if is_path else text
        aliased = f"({expression}\n) as drift_derived_{index}"
        try:
            [column] = engine.describe(f"select {aliased} from ({select}) as source_table")
        except EngineError as error:
            problems.append(f"features.{name} cannot be computed; got {text!r}. {error.summary}")
            derived[name.lower()] = None
            continue
        register_expression(name, expression)
        if is_path and column.family == Family.TEXT and not feature.type:
            column = replace(column, is_numeric_text=_holds_numbers(engine, select, expression))
        expressions.append(aliased)
        derived[name.lower()] = replace(column, name=name)
    if problems and is_required:
        raise combine_problems(problems)
    if expressions:
        select = f"select *, {', '.join(expressions)} from ({select}) as source_table"
    kept = [column for column in columns if column.name.lower() not in derived]
    return select, [*kept, *filter(None, derived.values())]


def _holds_numbers(engine: Engine, select: str, expression: str) -> bool:
    leaves = f"select {expression} as leaf from ({select}) as source_table"
    rows = engine.fetch_values(
        f"select leaf from ({leaves}) as leaves where leaf is not null limit {TYPE_PROBE_ROWS}"
    )
    number_count = sum(JSON_NUMBER.fullmatch(str(value)) is not None for (value,) in rows)
    return is_stray(len(rows) - number_count, number_count)
