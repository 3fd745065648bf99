"""Bundles the dbt package in the wheel. An editable install uses the checkout instead."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class DbtPackageHook(BuildHookInterface):
    """Adds the files that match the hook's `patterns` in pyproject.toml."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Map each file to driftline/dbt_package. Static `force-include` has no globs."""
        if version == "editable":
            return
        for pattern in self.config["patterns"]:
            for path in Path(self.root).glob(pattern):
                if "__pycache__" not in path.parts:
                    relative_path = path.relative_to(self.root).as_posix()
                    build_data["force_include"][str(path)] = f"driftline/dbt_package/{relative_path}"
