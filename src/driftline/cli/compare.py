"""`driftline compare`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Exit, Option

from driftline.cli.progress import print_warning, show_progress
from driftline.errors import MonitorDataError, SettingsError

EXIT_ALERT = 1


def _declare_list_option(help_text: str) -> Any:
    return Option(metavar="NAME[,NAME]", help=f"{help_text} May be repeated.")


def compare(
    reference: Annotated[
        str,
        Argument(
            metavar="REFERENCE", help="The data that the model was trained on. With --previous, the log."
        ),
    ],
    production: Annotated[
        str | None,
        Argument(metavar="[PRODUCTION]", help="The data that it sees now. Omit it with --previous."),
    ] = None,
    previous: Annotated[
        str | None,
        Option(metavar="DURATION", help="Compare each window of one file with this period before it."),
    ] = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="A YAML file of monitor keys. The options override it.")
    ] = None,
    time_column: Annotated[
        str | None, Option(metavar="NAME", help="Divide production into windows, and check each.")
    ] = None,
    window: Annotated[
        str | None, Option(metavar="DURATION", help="The window length, such as '7 days'.")
    ] = None,
    every: Annotated[str | None, Option(metavar="DURATION", help="The distance between window ends.")] = None,
    start: Annotated[str | None, Option(metavar="TIME", help="The start of the first window.")] = None,
    timezone: Annotated[str | None, Option(metavar="ZONE", help="Where days begin. Default: UTC.")] = None,
    features: Annotated[list[str] | None, _declare_list_option("Check only these columns.")] = None,
    exclude: Annotated[list[str] | None, _declare_list_option("Leave these columns out.")] = None,
    segments: Annotated[
        list[str] | None, _declare_list_option("Also check each value of these columns.")
    ] = None,
    prediction_column: Annotated[str | None, Option(metavar="NAME", help="The model's output.")] = None,
    target_column: Annotated[
        str | None, Option(metavar="NAME", help="The label. Production may lack it.")
    ] = None,
    version_column: Annotated[
        str | None, Option(metavar="NAME", help="Check each model version against its own reference rows.")
    ] = None,
    reference_where: Annotated[str | None, Option(metavar="SQL", help="Filter the reference's rows.")] = None,
    production_where: Annotated[str | None, Option(metavar="SQL", help="Filter production's rows.")] = None,
    adversarial: Annotated[
        bool | None, Option("--adversarial/--no-adversarial", help="Run the classifier. Default: run it.")
    ] = None,
    prints_json: Annotated[bool, Option("--json", help="Print the newest window's report_json.")] = False,
    prints_full_json: Annotated[
        bool,
        Option(
            "--full-json", help="Print the health, and every window's alerts, checks and features, as JSON."
        ),
    ] = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write the HTML report.")] = None,
    fails_on_alert: Annotated[
        bool,
        Option("--fail-on-alert", help="Exit with 1 if any window alerts, and 2 if the data is unchecked."),
    ] = False,
) -> None:
    """Compare two files, or a log with its past, with no dbt project.

    Ranks the columns that differ. Each side is a Parquet, CSV, Excel or JSON Lines file, a directory,
    a quoted pattern such as 'logs/*.parquet', or a DuckDB or SQLite table such as app.db:predictions.
    """
    if html and html.suffix.lower() not in (".html", ".htm"):
        # If the file name was forgotten, the next argument is a data file, which must not be overwritten.
        raise SettingsError(f"--html needs a file name that ends in .html; got {html}.")
    if prints_json and prints_full_json:
        raise SettingsError("Pass either --json or --full-json.")
    options = {
        "time_column": time_column,
        "window": window,
        "every": every,
        "start": start,
        "timezone": timezone,
        "features": _split_names(features),
        "exclude": _split_names(exclude),
        "segments": _split_names(segments),
        "prediction_column": prediction_column,
        "target_column": target_column,
        "version_column": version_column,
        "reference_where": reference_where,
        "production_where": production_where,
        "adversarial": adversarial,
    }
    settings = _read_config(config) if config else {}
    settings |= {key: value for key, value in options.items() if value is not None}
    if previous is not None:
        settings["reference"] = {"previous": previous}
    baseline, log = _choose_sides(reference, production, settings.get("reference"))

    with show_progress(
        f"Comparing {log} with {reference if production else 'its earlier rows'}"
    ) as report_progress:
        from driftline.api.comparison import run_comparison

        report = run_comparison(baseline, log, settings, report_progress=report_progress)
    if html:
        report.to_html(html)
        print(f"Wrote {html}", file=sys.stderr)
    if prints_json or prints_full_json:
        for note in report.notes:
            print_warning(note)
    print(report.report_json if prints_json else report.to_json() if prints_full_json else report)
    if fails_on_alert and report.health == "alert":
        raise Exit(EXIT_ALERT)
    if fails_on_alert and report.health == "unchecked":
        raise MonitorDataError(report.verdict)


def _choose_sides(first_path: str, second_path: str | None, reference: object) -> tuple[object, str]:
    """Return the reference and production, given the arguments and the setting `reference`."""
    if isinstance(reference, dict):
        if second_path is not None:
            raise SettingsError(
                "A rolling baseline (--previous, or reference.previous in --config) takes one file; "
                f"got {first_path} and {second_path}."
            )
        return reference, first_path
    if second_path is None:
        raise BadParameter(
            f"PRODUCTION is missing. Pass a second file, or compare {first_path} with its earlier rows: "
            "--previous '8 weeks' --time-column NAME."
        )
    return first_path, second_path


def _split_names(values: list[str] | None) -> list[str] | None:
    return [name.strip() for value in values for name in value.split(",")] if values else None


def _read_config(path: Path) -> dict[str, Any]:
    import yaml

    try:
        with path.open("rb") as file:
            settings = yaml.safe_load(file) or {}
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise SettingsError(f"Cannot read --config {path}: {error}") from error
    if not isinstance(settings, dict):
        raise SettingsError(f"--config {path} must map monitor keys to values, as in `time_column: ts`.")
    return settings
