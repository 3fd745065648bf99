"""Turns Driftline's errors into dbt's, which it prints without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

from dbt_common.exceptions import DbtRuntimeError

from driftline.errors import DriftlineError, RunError


@contextmanager
def translate_errors() -> Iterator[None]:
    """Raise DbtRuntimeError for any DriftlineError."""
    try:
        yield
    except DriftlineError as error:
        raise DbtRuntimeError(str(error) if isinstance(error, RunError) else f"Driftline: {error}") from error
