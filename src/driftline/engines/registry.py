"""The engines, by the type of their dbt adapter."""

from driftline.engines.base import Engine
from driftline.engines.duckdb import DuckDBEngine
from driftline.engines.postgres import PostgresEngine
from driftline.engines.spark import SparkEngine
from driftline.errors import SettingsError

ENGINES: dict[str, type[Engine]] = {
    engine.dialect.name: engine for engine in (DuckDBEngine, PostgresEngine, SparkEngine)
}


def get_engine_type(adapter_type: str) -> type[Engine]:
    """Return the engine of a dbt adapter, or raise SettingsError."""
    if adapter_type not in ENGINES:
        raise SettingsError(
            f"The target's type must be one of {', '.join(ENGINES)}; got {adapter_type!r}. "
            "Choose another target with --target."
        )
    return ENGINES[adapter_type]
