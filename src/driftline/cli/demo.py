"""`driftline demo`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from driftline.cli.dbt_installation import INSTALL_HINT, is_dbt_installed
from driftline.cli.progress import print_warning, show_progress


def demo(
    directory: Annotated[
        Path,
        Argument(metavar="DIR", help="A new directory, or an earlier demo to rebuild with your edits."),
    ] = Path("driftline-demo"),
) -> None:
    """Build an example dbt project on real flights.

    Copies a dbt project on New York's 2013 flights, builds it and prints the findings.
    """
    from driftline.demo.example import DATABASE_NAME, copy_example
    from driftline.reporting.database_file import DatabaseFile
    from driftline.reporting.files import write_text
    from driftline.reporting.queries import read_reports
    from driftline.reporting.rendering import render_html
    from driftline.reporting.terminal import render_text

    copy_example(directory)
    _build_project(directory)
    database, page = directory / DATABASE_NAME, directory / "report.html"
    with DatabaseFile(database).connect() as connection:
        reports = read_reports(connection)
    for report in reports:
        print(f"\n{render_text(report)}")
    write_text(page, render_html(reports))
    print(f"\nProject:  {directory}\nDatabase: {database} (schema main_drift)\nReport:   {page}")


def _build_project(directory: Path) -> None:
    from driftline.demo.dbt_process import install_package, run_dbt

    install_package(directory)
    if is_dbt_installed("dbt-duckdb"):
        with show_progress(
            f"Running `dbt build` on New York's 2013 flights in {directory}"
        ) as report_progress:
            run_dbt(directory, "build", warn=print_warning, report_progress=report_progress)
        return

    from driftline.demo.embedded_build import build_example

    description = (
        f"Building the reports on New York's 2013 flights in {directory} with the embedded runner.\n"
        f"The example's tests and gate are skipped: they need dbt 1.12 and dbt-duckdb.\n{INSTALL_HINT}"
    )
    with show_progress(description) as report_progress:
        build_example(directory, warn=print_warning, report_progress=report_progress)
