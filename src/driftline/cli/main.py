"""The entry point: registers the commands, and maps exceptions to exit codes."""

import atexit
import functools
import gc
import io
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from driftline import __version__
from driftline.cli.compare import compare
from driftline.cli.demo import demo
from driftline.cli.export import export
from driftline.cli.notify import notify
from driftline.cli.report import report
from driftline.errors import DriftlineError

COMMANDS: list[Callable[..., None]] = [demo, compare, report, notify, export]
EXIT_ERROR = 2


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit code."""
    # SIGTERM must clean up as Ctrl-C does, because temporary directories hold user data.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The interpreter would otherwise search the objects of every imported library for cycles before it exits.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    app = typer.Typer(
        add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
    )
    app.callback()(_declare_global_options)
    for command in COMMANDS:
        app.command()(_handle_errors(command))
    try:
        typer.main.get_command(app).main(argv, prog_name="driftline", windows_expand_args=False)
    except SystemExit as exit_request:
        return int(exit_request.code or 0)
    return 0


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"driftline {__version__}")
        raise typer.Exit


def _declare_global_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Find out whether production data still looks like the training data."""


def _handle_errors[**Parameters](command: Callable[Parameters, None]) -> Callable[Parameters, None]:
    """Exit with EXIT_ERROR on any exception. Python's own exit code, 1, would mean an alert."""

    @functools.wraps(command)
    def run_command(*arguments: Parameters.args, **options: Parameters.kwargs) -> None:
        try:
            command(*arguments, **options)
        except typer.Exit, typer.BadParameter:
            raise
        except (DriftlineError, OSError) as error:
            print(f"driftline: {error}", file=sys.stderr)
            raise typer.Exit(EXIT_ERROR) from error
        except Exception as error:
            traceback.print_exc()
            raise typer.Exit(EXIT_ERROR) from error

    return run_command
