"""Stable names for the masked values that identify rows of the history: segments and model versions."""

import re
import secrets
from collections.abc import Iterable
from functools import cached_property

from driftline.config.version_keys import get_version_key
from driftline.engines.base import Engine, Table

KEY_TABLE = "drift_alias_key"
ALIAS_DIGITS = 8
# Format 2 numbered the segments that `drift_redact` masked.
ALIAS = re.compile(rf"value ([0-9a-f]{{{ALIAS_DIGITS}}}|\d+)")


class Aliases:
    """An alias is a keyed hash. The key is in no export, so a reader of one cannot test guesses."""

    def __init__(self, engine: Engine, report: Table) -> None:
        self.engine, self.table = engine, report.rename(KEY_TABLE)

    def render_alias(self, text_sql: str) -> str:
        """Return the expression for the alias of a text, which is NULL for NULL."""
        return f"'value ' || substr(md5({self._key_sql} || {text_sql}), 1, {ALIAS_DIGITS})"

    def fetch_aliases(self, values: Iterable[str]) -> dict[str, str]:
        """Return the alias of each value."""
        if not (literals := "), (".join(map(self.engine.dialect.quote_literal, set(values)))):
            return {}
        rows = self.engine.fetch_values(
            f"select original, {self.render_alias('original')} as alias "
            f"from (values ({self.engine.hide_sql(literals)})) as originals (original)"
        )
        return {str(original): str(alias) for original, alias in rows}

    def fetch_version_aliases(self, values: Iterable[str]) -> dict[str, str]:
        """Return the alias of each model version, which its spellings share."""
        keys = {version: get_version_key(version, is_number=False) for version in values}
        aliases = self.fetch_aliases(keys.values())
        return {version: aliases[key] for version, key in keys.items()}

    @cached_property
    def _key_sql(self) -> str:
        """The key's placeholder. The first use stores a random key beside the reports."""
        engine = self.engine
        if not engine.has_table(self.table):
            engine.create_table(self.table, {"alias_key": "text"})
        keys = [key for (key,) in engine.fetch_values(f"select alias_key from {self.table}")]
        key_sql = engine.hide_sql(engine.dialect.quote_literal(keys[0] if keys else secrets.token_hex(16)))
        if not keys:
            select = f"select {engine.dialect.render_cast(key_sql, 'text')} as alias_key"
            engine.replace_rows(self.table, ["alias_key"], select, "false")
        return key_sql
