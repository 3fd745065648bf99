"""Driftline: data drift monitoring as a dbt package and a Python library."""

# Every dbt run imports this module, so it imports nothing, not even typing.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from driftline.api.assertions import assert_no_drift
    from driftline.api.comparison import compare
    from driftline.api.report import Report
    from driftline.errors import DriftlineError

__all__ = ["DriftlineError", "Report", "__version__", "assert_no_drift", "compare"]
__version__ = "0.2.0"

_LAZY_ATTRIBUTES = {
    "assert_no_drift": "driftline.api.assertions",
    "compare": "driftline.api.comparison",
    "Report": "driftline.api.report",
    "DriftlineError": "driftline.errors",
    "errors": "driftline.errors",
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _LAZY_ATTRIBUTES:
        raise AttributeError(f"module 'driftline' has no attribute {name!r}")
    module = import_module(_LAZY_ATTRIBUTES[name])
    return module if name == "errors" else getattr(module, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY_ATTRIBUTES})
