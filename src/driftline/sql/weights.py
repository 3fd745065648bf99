"""Weights every reference row by the density ratio's trees. The rows stay in the engine."""

from typing import TYPE_CHECKING

from driftline.engines.base import Engine
from driftline.engines.dialects import Dialect
from driftline.planning.plan import Monitor, Weighting
from driftline.sql.rows import SideRows
from driftline.sql.values import render_case

if TYPE_CHECKING:
    from driftline.statistics.ratio_trees import Leaf, Split


def select_weights(engine: Engine, monitor: Monitor, weighting: Weighting) -> str:
    """Return a monitor's rows of drift_weights, without `computed_at`. The weights have a mean of 1."""
    dialect = engine.dialect
    rows = SideRows(dialect, monitor, monitor.reference)
    row_id = rows.get_values(weighting.id_column).render_category()
    if monitor.privacy.is_redacted(weighting.id_column.name):
        row_id = f"'value ' || {dialect.render_cast(f'row_number() over (order by {row_id})', 'text')}"
    ratio = _render_density_ratio(dialect, weighting)
    ratio = engine.hide_sql(ratio) if monitor.personal_indexes else ratio
    values = {
        each.index: rows.get_values(each).render_sampled_value()
        for each in (*weighting.columns, weighting.key)
    }
    return f"""with encoded as (
            select {row_id} as id, {", ".join(f"{sql} as v{index}" for index, sql in values.items())}
            from ({rows.select_columns(monitor.columns)}) as side_rows
        ),
        ratios as (select id, {ratio} as weight from encoded),
        totals as (
            select avg(weight) as mean_weight,
                sum(weight) * sum(weight) / sum(weight * weight) as effective_sample_size
            from ratios
        )
        select {dialect.quote_literal(monitor.name)} as monitor, id, weight / mean_weight as weight,
            effective_sample_size, {dialect.render_timestamp(weighting.window_end)} as weighted_for
        from ratios cross join totals"""


def _render_density_ratio(dialect: Dialect, weighting: Weighting) -> str:
    """Return the clipped ratio of a row with the columns v<index>, from the ensemble not trained on it."""
    forest, render_double = weighting.forest, dialect.render_double
    scores = (
        f"when {index} then {render_double(ensemble.intercept)} + {render_double(forest.slope)} * "
        f"({' + '.join(['0', *(_render_tree(dialect, weighting, tree) for tree in ensemble.trees)])})"
        for index, ensemble in enumerate(forest.ensembles)
    )
    fold = f"coalesce(cast(v{weighting.key.index} as bigint) % {len(forest.ensembles)}, 0)"
    return f"exp(least(ln({render_double(forest.max_weight)}), case {fold} {' '.join(scores)} end))"


def _render_tree(dialect: Dialect, weighting: Weighting, node: Leaf | Split) -> str:
    from driftline.statistics.ratio_trees import Leaf

    if isinstance(node, Leaf):
        return dialect.render_double(node.value)
    value = f"v{weighting.columns[node.feature_index].index}"
    conditions = [f"{value} is null" if node.matches_missing else "false"]
    if node.threshold is not None:
        conditions.append(f"{value} <= {dialect.render_double(node.threshold)}")
    conditions += [f"{value} = {dialect.render_double(category)}" for category in node.categories]
    matched, unmatched = (_render_tree(dialect, weighting, each) for each in (node.matched, node.unmatched))
    return render_case({" or ".join(conditions): matched}, unmatched)
