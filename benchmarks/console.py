"""Shared command-line helpers: the `--work` option, progress on stderr and Markdown on stdout."""

import argparse
import sys
from pathlib import Path

import pandas as pd
from dbt_runs import REPOSITORY


def resolve_path(path: str) -> Path:
    """Return `path` as an absolute path."""
    return Path(path).resolve()


def create_parser(description: str | None) -> argparse.ArgumentParser:
    """Return an argument parser with the `--work` option."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--work",
        dest="work_directory",
        type=resolve_path,
        default=REPOSITORY / "build" / "benchmarks",
        help="directory for generated data, the peers' environments and results (default: build/benchmarks)",
    )
    return parser


def report_progress(message: str) -> None:
    """Print `message` to stderr."""
    print(message, file=sys.stderr, flush=True)


def print_table(title: str, table: pd.DataFrame) -> None:
    """Print `table` as Markdown, unless it is empty."""
    if table.empty:
        return
    print(f"### {title}\n")
    for row in [list(table.columns), ["---"] * table.shape[1], *table.fillna("").to_numpy().tolist()]:
        print("|", " | ".join(map(str, row)), "|")
    print()
