"""The dbt plugin. dbt imports every module named dbt_*, in every invocation, so this one imports little.

It gives the adapters one method, through which the package's macros reach the Python package.
"""

from typing import Any

import click
from dbt.adapters.base.meta import available
from dbt.adapters.factory import FACTORY
from dbt.plugins.manager import dbtPlugin


def _extend_adapter(base: Any) -> Any:
    class DriftlineAdapter(base):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **keywords: Any) -> None:
            super().__init__(*arguments, **keywords)
            # `dbt retry` gives its flags the name of the command that it repeats.
            command = click.get_current_context(silent=True)
            self.driftline_state: dict[str, Any] = {
                "is_retry": bool(command and command.command.name == "retry")
            }

        @available
        def get_driftline_host(self, context: dict[str, Any], package_version: str) -> Any:
            from dbt_driftline.host import DbtHost

            return DbtHost(self, context, package_version)

        def cancel_open_connections(self) -> Any:
            if invocation := self.driftline_state.get("invocation"):
                invocation.engine.interrupt()
            return super().cancel_open_connections()

        def cleanup_connections(self) -> None:
            if invocation := self.driftline_state.pop("invocation", None):
                invocation.close()
            super().cleanup_connections()

    # dbt derives the name of the adapter's module from the name of its class.
    DriftlineAdapter.__name__ = base.__name__
    return DriftlineAdapter


class DriftlinePlugin(dbtPlugin):
    """Runs after the profile has loaded its adapter's class, and before dbt instantiates it."""

    def initialize(self) -> None:
        """Replace each adapter class with its subclass."""
        for plugin in FACTORY.plugins.values():
            if not hasattr(plugin.adapter, "get_driftline_host"):
                plugin.adapter = _extend_adapter(plugin.adapter)


plugins = [DriftlinePlugin]
