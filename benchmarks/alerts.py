"""False positive and detection rates on real series and on simulated feeds, for Driftline and its peers.

The peers' verdicts are cached in the work directory; Driftline runs every time.
After changing a series or a fault, delete series/ and alerts/ there.
"""

import argparse

import pandas as pd
from console import create_parser, print_table, report_progress, resolve_path
from faults import LARGE_FAULTS, RAMP, SMALL_FAULTS, UNMODIFIED
from null_samples import measure_false_positive_rates
from periodic_feeds import measure_feeds
from series import SERIES, STATIONARY
from verdicts import (
    ALERT,
    PEER_RULES,
    RULES,
    load_peer_verdicts,
    prepare_case,
    read_driftline_report,
    read_driftline_verdicts,
    run_driftline,
)

PARTS = [*PEER_RULES, "driftline", "draws", "feeds"]
ANY_ALERT = "Untouched weeks with any alert"
INCIDENTS = "New incidents a year"


def format_percentages(shares: pd.DataFrame) -> pd.DataFrame:
    """Return `shares` as percentage strings, with the index as columns."""
    return shares.map("{:.1%}".format, na_action="ignore").reset_index().rename(columns={"rule": "Rule"})


def count_incidents_per_year(flags: pd.DataFrame) -> float:
    """Return how often per year a feature starts to alert. Features that start in one week count once."""
    by_week = flags.pivot_table("flagged", "window_start", "feature", aggfunc="any").astype(bool)
    return float((by_week & ~by_week.shift(fill_value=False)).any(axis="columns").mean() * 52)


def compute_rates(verdicts: pd.DataFrame, alerts: pd.DataFrame | None) -> pd.DataFrame:
    """Return the false positive, detection and incident rates, by rule and series."""
    keys = ["rule", "series"]
    unmodified = everything = verdicts[verdicts["copy"] == UNMODIFIED]
    if alerts is not None:
        # Driftline also has alerts on the whole window, such as volume and the classifier.
        own = alerts[
            (alerts["copy"] == UNMODIFIED)
            & alerts["feature"].isna()
            & alerts["series"].isin(verdicts["series"])
        ]
        own = own.assign(rule=ALERT, feature=own["kind"], flagged=True)[unmodified.columns].astype(
            {"rule": unmodified["rule"].dtype}
        )
        everything = pd.concat([unmodified, own])
    shares = pd.DataFrame(
        {
            "Untouched feature-weeks flagged": unmodified.groupby(keys)["flagged"].mean(),
            # Faults have equal weights, regardless of their feature counts.
            "Faults caught": compute_rates_by_copy(verdicts, keys)
            .reindex(columns=list(LARGE_FAULTS))
            .mean(axis="columns"),
            ANY_ALERT: everything.groupby([*keys, "window_start"])["flagged"].any().groupby(keys).mean(),
        }
    )
    weeks = everything.groupby(keys)
    shares[INCIDENTS] = weeks.apply(count_incidents_per_year)
    return shares


def format_rates(rates: pd.DataFrame) -> pd.DataFrame:
    """Return the table of `compute_rates` as text."""
    return format_percentages(rates.drop(columns=INCIDENTS)).assign(
        **{INCIDENTS: rates[INCIDENTS].map("{:.1f}".format).to_numpy()}
    )


def compute_rates_by_copy(verdicts: pd.DataFrame, rows: list[str]) -> pd.DataFrame:
    """Return the flagged share of feature-weeks, with a column per copy of production."""
    return verdicts.pivot_table("flagged", rows, "copy", observed=True)


def print_small_faults(verdicts: pd.DataFrame) -> None:
    """Print the detection rates on stationary data, and the week in which each feature's ramp is caught."""
    table = format_percentages(compute_rates_by_copy(verdicts, ["rule"])[[UNMODIFIED, *SMALL_FAULTS]])
    ramp = verdicts[verdicts["copy"] == RAMP]
    weeks = (ramp["window_start"] - ramp["window_start"].min()).dt.days // 7 + 1
    first_weeks = weeks.where(ramp["flagged"]).groupby([ramp["rule"], ramp["feature"]]).min()
    table["Ramp caught in week"] = first_weeks.map("{:.0f}".format).groupby("rule").agg(", ".join).to_numpy()
    print_table("Small faults in independent draws from Adult", table)


def print_verdicts(verdicts: pd.DataFrame, alerts: pd.DataFrame | None, detail: bool) -> None:
    """Print the mean rates of each group of series, and with `detail` the rates by series and feature."""
    verdicts = verdicts.astype({"rule": pd.CategoricalDtype(RULES)}).reset_index(drop=True)
    groups = verdicts["series"].map({series.name: series.group for series in SERIES})
    for group, rows in verdicts.groupby(groups):
        if group == STATIONARY:
            print_small_faults(rows)
        else:
            by_series = compute_rates(rows, alerts)
            print_table(f"{group}: means over the series", format_rates(by_series.groupby("rule").mean()))
            if detail:
                print_table(f"{group}: by series", format_rates(by_series))
        if detail and alerts is not None:
            by_feature = compute_rates_by_copy(rows[rows["rule"] == ALERT], ["series", "feature"])
            print_table("Weeks in which Driftline alerts, by feature", format_percentages(by_feature))


def print_false_positives(alerts: pd.DataFrame) -> None:
    """Print Driftline's alert counts on unmodified weeks."""
    false_positives = alerts[(alerts["copy"] == UNMODIFIED) & (alerts["severity"] != "info")].fillna(
        {"feature": ""}
    )
    counts = false_positives.groupby(["series", "kind", "feature"])["window_start"].nunique()
    print_table("Driftline's alerts on untouched weeks", counts.reset_index(name="weeks"))


def parse_arguments() -> argparse.Namespace:
    """Return the command-line arguments."""
    parser = create_parser(__doc__)
    parser.add_argument(
        "data_directory", type=resolve_path, help="holds the Parquet files that docs/alert-benchmark.md lists"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="what to run (default: all)")
    names = [series.name for series in SERIES]
    parser.add_argument("--series", nargs="+", choices=names, default=names, help="default: all")
    parser.add_argument("--detail", action="store_true", help="add tables by series, fault and feature")
    return parser.parse_args()


def main() -> None:
    """Run the benchmark and print its tables."""
    arguments = parse_arguments()
    work_directory, selected_parts = arguments.work_directory, arguments.only
    cases = [
        prepare_case(series, arguments.data_directory, work_directory)
        for series in SERIES
        if series.name in arguments.series
    ]
    verdicts = [
        load_peer_verdicts(peer, cases, work_directory, can_run=peer in selected_parts) for peer in PEER_RULES
    ]
    alerts = None
    if "driftline" in selected_parts:
        report_progress("Running Driftline")
        runs = {case.series.name: run_driftline(case) for case in cases}
        verdicts.append(read_driftline_verdicts(runs, cases))
        alerts = read_driftline_report(runs, "drift_alerts").query("severity != 'info'")
    if any(peer_rows is not None for peer_rows in verdicts):
        print_verdicts(pd.concat(verdicts), alerts, arguments.detail)
    if alerts is not None and arguments.detail:
        print_false_positives(alerts)
    if "draws" in selected_parts:
        print_table("Independent draws", measure_false_positive_rates())
    if "feeds" in selected_parts:
        print_table("Periodic feeds", measure_feeds())


if __name__ == "__main__":
    main()
