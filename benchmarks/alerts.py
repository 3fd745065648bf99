"""False positive and detection rates on real series and on simulated feeds, for Driftline and its peers.

The peers' verdicts are cached in the work directory; Driftline runs every time.
After changing a series or a fault, delete alerts/ there.
"""

import argparse
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pandas as pd
from console import create_parser, print_table, report_progress, resolve_path
from environments import VERSIONS
from faults import LARGE_FAULTS, MODERATE_FAULTS, SMALL_FAULTS
from null_samples import measure_false_positive_rates
from periodic_feeds import measure_feeds
from series import STATIONARY, DataFiles, read_series
from series_list import SERIES
from verdicts import PERMUTED, UNTOUCHED, Case, Outcome, run_driftline, run_peer

PEERS = {"nannyml": "NannyML", "evidently": "Evidently"}
PARTS = [*PEERS, "driftline", "draws", "feeds"]
INCIDENTS, CRITICAL = "Incidents per 100 untouched windows", "Critical ones"
ALERTING, NOISE = "Untouched windows with an alert, %", "Permuted windows with an alert, %"
MODERATE, LARGE = "Moderate faults caught, %", "Large faults caught, %"
HEADLINES = [INCIDENTS, CRITICAL, ALERTING, NOISE, MODERATE, LARGE]


def compute_rates(case: Case, outcome: Outcome) -> dict[str, float | None]:
    """Return the headline rates and each fault's. Faults weigh equally, whatever their number of features."""
    window_count, flags = len(case.window_bounds) - 1, outcome.flags
    alerting_counts = flags.groupby("copy")["window_start"].nunique()
    caught = pd.Series(
        {
            name: 100
            * pd.Index(fault.list_features(case.series)).isin(flags["feature"][flags["copy"] == name]).mean()
            for name, fault in case.faults.items()
        }
    )
    return {
        INCIDENTS: 100 * outcome.incident_count / window_count,
        CRITICAL: outcome.critical_count and 100 * outcome.critical_count / window_count,
        ALERTING: 100 * alerting_counts.get(UNTOUCHED, 0) / window_count,
        NOISE: 100 * alerting_counts.get(PERMUTED, 0) / window_count,
        MODERATE: caught.reindex(list(MODERATE_FAULTS)).mean(),
        LARGE: caught.reindex(list(LARGE_FAULTS)).mean(),
        **caught.to_dict(),
    }


def measure_series(arguments: argparse.Namespace, name: str) -> list[dict[str, object]]:
    """Return a row of rates for each selected tool and baseline."""
    series = next(each for each in SERIES if each.name == name)
    case = Case(series, read_series(series, DataFiles(arguments.data_directory, arguments.work_directory)))

    def run_tools() -> Iterator[tuple[str, Outcome]]:
        if "driftline" in arguments.only:
            yield from ((f"Driftline, {baseline}", each) for baseline, each in run_driftline(case).items())
        for peer in [each for each in PEERS if each in arguments.only]:
            yield f"{PEERS[peer]} {VERSIONS[peer]}", run_peer(peer, case, arguments.work_directory)

    report_progress(f"Running {name}")
    return [
        {"Group": series.group, "Series": name, "Tool": tool} | compute_rates(case, outcome)
        for tool, outcome in run_tools()
    ]


def format_mean_and_range(values: pd.Series) -> str:
    """Return the mean, with the lowest and the highest value in brackets."""
    return f"{values.mean():.1f} ({values.min():.0f} to {values.max():.0f})" if values.notna().any() else ""


def print_rates(rates: pd.DataFrame, has_detail: bool) -> None:
    """Print each group's rates, and with `has_detail` those of each series."""
    for group, rows in rates.groupby("Group"):
        by_tool = rows.groupby("Tool", sort=False)
        if group == STATIONARY:
            print_table(str(group), by_tool[[ALERTING, *SMALL_FAULTS]].mean().round().reset_index())
            continue
        print_table(f"{group}: mean (range)", by_tool[HEADLINES].agg(format_mean_and_range).reset_index())
        faults = [name for name in MODERATE_FAULTS | LARGE_FAULTS if name in rows]
        print_table(f"{group}: faults caught, %", by_tool[faults].mean().round().reset_index())
        if has_detail:
            print_table(f"{group}: by series", rows[["Series", "Tool", *HEADLINES]].round(1))


def parse_arguments() -> argparse.Namespace:
    """Return the command-line arguments."""
    parser = create_parser(__doc__)
    parser.add_argument(
        "data_directory", type=resolve_path, help="holds the Parquet files that docs/alert-benchmark.md lists"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="what to run (default: all)")
    names = [series.name for series in SERIES]
    parser.add_argument("--series", nargs="+", choices=names, default=names, help="default: all")
    parser.add_argument("--detail", action="store_true", help="add a table by series")
    parser.add_argument("--jobs", type=int, default=1, help="the number of series to run at once")
    return parser.parse_args()


def main() -> None:
    """Run the benchmark and print its tables."""
    arguments = parse_arguments()
    if {*PEERS, "driftline"} & set(arguments.only):
        with ProcessPoolExecutor(arguments.jobs) as executor:
            results = executor.map(partial(measure_series, arguments), arguments.series)
            print_rates(pd.DataFrame([row for rows in results for row in rows]), arguments.detail)
    if "draws" in arguments.only:
        print_table("Independent draws", measure_false_positive_rates())
    if "feeds" in arguments.only:
        print_table("Periodic feeds", measure_feeds())


if __name__ == "__main__":
    main()
