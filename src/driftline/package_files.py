"""The location of the dbt package's files."""

from pathlib import Path

_MODULE_DIRECTORY = Path(__file__).resolve().parent
_BUNDLED_DIRECTORY = _MODULE_DIRECTORY / "dbt_package"

# A wheel bundles the dbt package. In an editable install, the checkout is the dbt package.
PACKAGE_DIRECTORY = _BUNDLED_DIRECTORY if _BUNDLED_DIRECTORY.is_dir() else _MODULE_DIRECTORY.parents[1]
