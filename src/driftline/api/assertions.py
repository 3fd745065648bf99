"""A comparison as an assertion, for test suites."""

from typing import Any

from driftline.api.comparison import compare
from driftline.api.report import Report
from driftline.findings.health import Health


def assert_no_drift(reference: object, production: object, **settings: Any) -> Report:
    """Compare production data with a reference, and fail unless the comparison passes.

    The arguments are those of `compare`.

    Returns:
        The report, whose `health` is `ok` or `accepted`.

    Raises:
        AssertionError: `health` is `alert` or `unchecked`. The message is the text of the report.
        DriftlineError: A setting is invalid, an input is unreadable, or the data cannot be compared.
    """
    # pytest omits this frame from a traceback, which then ends at the caller's line.
    __tracebackhide__ = True
    report = compare(reference, production, **settings)
    if report.health not in (Health.OK, Health.ACCEPTED):
        raise AssertionError(str(report))
    return report
