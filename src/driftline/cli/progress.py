"""Shows progress and warnings on stderr."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

LOG_INTERVAL_SECONDS = 5


def print_warning(message: str) -> None:
    """Print `message`, which may quote user data."""
    from driftline.reporting.terminal import escape_control_characters

    print(f"Warning: {escape_control_characters(message)}", file=sys.stderr)


@contextmanager
def show_progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a callback for a step's number and the step count. Only a terminal gets a progress bar."""
    print(description, file=sys.stderr)
    logger, handler = logging.getLogger("driftline.progress"), _ProgressPrinter()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with _show_bar() if sys.stderr.isatty() else nullcontext(_create_step_logger()) as report_progress:
            yield report_progress
    finally:
        logger.removeHandler(handler)


class _ProgressPrinter(logging.Handler):
    """Prints how far a long step has come. A version's name is user data."""

    def emit(self, record: logging.LogRecord) -> None:
        from driftline.reporting.terminal import escape_control_characters

        print(f"  {escape_control_characters(record.getMessage())}", file=sys.stderr)


@contextmanager
def _show_bar() -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=None)
        yield lambda step, step_count: progress.update(task, completed=step, total=step_count)


def _create_step_logger() -> Callable[[int, int], None]:
    logged_at = time.monotonic()

    def log_step(step: int, step_count: int) -> None:
        nonlocal logged_at
        if time.monotonic() - logged_at >= LOG_INTERVAL_SECONDS:
            logged_at = time.monotonic()
            print(f"  step {step} of {step_count}", file=sys.stderr)

    return log_step
