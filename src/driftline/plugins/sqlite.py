"""A dbt-duckdb plugin that loads SQLite tables as sources."""

from pathlib import Path

import pyarrow as pa
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.adapters.duckdb.utils import SourceConfig

from driftline.errors import InputError
from driftline.readers.sqlite import read_table


class Plugin(BasePlugin):
    """Loads a source from the SQLite file that its `meta.path` names."""

    def load(self, source_config: SourceConfig) -> pa.Table:
        """Return the source's whole table."""
        if "path" not in source_config:
            raise InputError(f"Source {source_config.name} needs its SQLite file as `path` under `meta`.")
        return read_table(Path(source_config["path"]), source_config.identifier)
