"""Detects the `dbt` extra without importing dbt."""

import re

INSTALL_HINT = 'Install Driftline\'s `dbt` extra: pip install ".[dbt]" in a clone.'


def is_dbt_installed(*adapters: str) -> bool:
    """Return whether the environment has a supported dbt-core, and each of the distributions `adapters`."""
    from importlib.metadata import PackageNotFoundError, version

    try:
        core_version, *_ = [version(name) for name in ("dbt-core", *adapters)]
    except PackageNotFoundError:
        return False
    return (1, 12) <= tuple(map(int, re.findall(r"\d+", core_version)[:2])) < (2, 0)
