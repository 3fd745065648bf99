"""Keeps the parts of a statement that hold masked values out of compiled files and logs."""

import re
import secrets


class HiddenSql:
    """A placeholder stands for such a part until the statement is sent to the engine."""

    def __init__(self) -> None:
        # The prefix is random, so that no text in the user's data is taken for a placeholder.
        self._prefix = f"masked_{secrets.token_hex(6)}_"
        self._placeholders: dict[str, str] = {}
        self._parts: dict[str, str] = {}

    def hide_part(self, sql: str) -> str:
        """Return the placeholder of an expression or a list of expressions."""
        placeholder = self._placeholders.setdefault(sql, self._prefix + secrets.token_hex(6))
        self._parts[placeholder] = sql
        return placeholder

    def reveal_parts(self, sql: str) -> str:
        """Return a statement with each placeholder replaced."""
        if self._prefix not in sql:
            return sql
        return re.sub(rf"{self._prefix}\w+", lambda match: self.reveal_parts(self._parts[match[0]]), sql)
