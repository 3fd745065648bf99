"""Tables of a year, half of it production, that no setting was tuned on: SQL that creates `whole`."""

from dataclasses import dataclass, field

from dbt_runs import REPOSITORY, Monitor
from peers.job import TIME_COLUMN

START, END = "2013-07-01", "2013-12-30"
# Each {u} is an independent uniform variate, hashed from the row index.
SHAPES = {
    "heavy ties": "case when {u} < 0.9 then 0 else round({u} * 1000) / 10 end",
    "3 tight clusters": "floor({u} * 3) * 1e6 + {u} * 1e-3",
    "20 orders of magnitude": "pow(10, {u} * 20 - 10)",
    "900 categories": "'shop ' || cast(pow({u}, 3) * 899 as integer)",
}
UNIFORM, MANY_CLUSTERS = "{u}", "floor({u} * 300) * 1e3 + {u} * 1e-5"
TEXT = "array_to_string([{words}], ' ')".replace(
    "{words}",
    ", ".join(
        ["translate(cast(cast(pow({u}, 3) * 5000 as integer) as text), '0123456789', 'aeioubdkmt')"] * 12
    ),
)
EMBEDDING = "list_transform(range(768), lambda j: cast(hash(hash(i * 1000 + j)) / pow(2, 64) - 0.5 as float))"


@dataclass(frozen=True)
class BenchmarkInput:
    """The SQL that creates `whole`, and the monitor keys beyond its tables and its schedule."""

    sql: str
    settings: Monitor = field(default_factory=dict)


def build_table_sql(row_count: int, shapes: list[str], name: str = "whole", extra: str = "") -> str:
    """Return SQL that creates a table with the columns x0, x1, ... and then the `extra` ones."""
    columns = [f"timestamp '2013-01-01' + to_seconds(i * 31363200 // {row_count}) as {TIME_COLUMN}"]
    uniform_count = 0
    for index, shape in enumerate(shapes):
        while "{u}" in shape:
            uniform_count += 1
            shape = shape.replace("{u}", f"(hash(hash(i * 100 + {uniform_count})) / pow(2, 64))", 1)
        columns.append(f"{shape} as x{index}")
    rows = f"select {', '.join(columns)} from range({row_count}) as numbers (i)"
    return f"create table {name} as select * {extra} from ({rows})"


def list_shape_inputs() -> dict[str, BenchmarkInput]:
    """Return real flights, and tables with difficult distributions."""
    flights = REPOSITORY / "examples/flights/data/flights.parquet"
    mixed = list(SHAPES.values())
    return {
        "real flights": BenchmarkInput(
            f"create table whole as select * rename (scheduled_at as {TIME_COLUMN}) from '{flights}'"
        ),
        "four difficult shapes, 20,000 rows": BenchmarkInput(build_table_sql(20_000, mixed)),
        "four difficult shapes, 5,000,000 rows": BenchmarkInput(build_table_sql(5_000_000, mixed)),
        "a view over a join, 5,000,000 rows": BenchmarkInput(
            f"""{build_table_sql(5_000_000, mixed, "facts")};
            create table shops as
                select 'shop ' || i as x3, i % 37 as size, 'r' || i % 9 as region from range(900) as s (i);
            create view whole as select * exclude (x3) from facts inner join shops using (x3)"""
        ),
    }


def list_feature_inputs() -> dict[str, BenchmarkInput]:
    """Return an input for each costly feature, at its usual size and at ten times that."""
    plain = [UNIFORM, *SHAPES.values()]
    # Each of the 20 versions serves for 9 days of production, and has a twentieth of the reference.
    version = f"""case when {TIME_COLUMN} < '{START}' then hash(x0) % 20
        else least(date_diff('day', date '{START}', {TIME_COLUMN}) // 9, 19) end as version"""
    outcomes = """x0 as score, x0 > hash(x0) / pow(2, 64) as label, 'region ' || hash(x2) % 10 as region"""
    features: dict[str, tuple[int, list[str], str, Monitor]] = {
        "rolling baseline": (200_000, plain, "", {"reference": {"previous": "8 weeks"}}),
        "20 versions": (200_000, plain, f", {version}", {"version_column": "version"}),
        "metrics in 10 segments": (
            200_000,
            plain,
            f", {outcomes}",
            {"prediction_column": "score", "target_column": "label", "segments": ["region"]},
        ),
        "text": (100_000, [TEXT], "", {"features": {"x0": "text"}}),
        "768-dimensional embeddings": (20_000, [EMBEDDING], "", {"features": {"x0": "embedding"}}),
    }
    return {
        f"{name}, {factor * row_count:,} rows": BenchmarkInput(
            build_table_sql(factor * row_count, shapes, extra=extra), settings
        )
        for name, (row_count, shapes, extra, settings) in features.items()
        for factor in (1, 10)
    }
