"""Task metrics and query plans from Spark's event log."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd


def get_log_settings(directory: Path) -> dict[str, str]:
    """Create `directory`, and return the Spark settings that write an event log to it."""
    directory.mkdir(parents=True, exist_ok=True)
    return {
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": directory.as_uri(),
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
        # Vectored reads are not counted.
        "spark.hadoop.parquet.hadoop.vectored.io.enabled": "false",
    }


def read_events(directory: Path, event_type: str) -> Iterator[Any]:
    """Yield the completely written events of `event_type`."""
    for file in sorted(directory.glob("app-*")):
        with open(file) as lines:
            for line in lines:
                if event_type in line[:120] and line.endswith("\n"):
                    yield json.loads(line)


def read_tasks(directory: Path) -> pd.DataFrame:
    """Return one row of I/O metrics per finished task."""
    return pd.DataFrame(
        {
            "executor": event["Task Info"]["Executor ID"],
            "rows_read": metrics["Input Metrics"]["Records Read"],
            "bytes_read": metrics["Input Metrics"]["Bytes Read"],
            "rows_shuffled": metrics["Shuffle Read Metrics"]["Total Records Read"],
            "bytes_shuffled": metrics["Shuffle Write Metrics"]["Shuffle Bytes Written"],
            "bytes_to_driver": metrics["Result Size"],
        }
        for event in read_events(directory, "SparkListenerTaskEnd")
        if (metrics := event.get("Task Metrics"))
    )


def read_plans(directory: Path) -> list[Any]:
    """Return each query's physical plan, as a tree of nodeName, simpleString and children."""
    return [event["sparkPlanInfo"] for event in read_events(directory, "SparkListenerSQLExecutionStart")]


def count_scanned_rows(directory: Path, table_name: str) -> int:
    """Return the number of rows that all scans of a table have read."""
    nodes = [
        event["sparkPlanInfo"] for event in read_events(directory, "SparkListenerSQLAdaptiveExecutionUpdate")
    ]
    nodes += read_plans(directory)
    for node in nodes:
        nodes += node["children"]
    counter_ids = {
        metric["accumulatorId"]
        for node in nodes
        if node["nodeName"].startswith("Scan") and table_name in node["nodeName"]
        for metric in node["metrics"]
        if metric["name"] == "number of output rows"
    }
    return sum(
        int(counter["Update"])
        for event in read_events(directory, "SparkListenerTaskEnd")
        for counter in event["Task Info"]["Accumulables"]
        if counter["ID"] in counter_ids
    )
