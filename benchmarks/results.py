"""Measurements stored as JSON lines, and their table cells."""

import json
import os
import platform
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd
from processes import Measurement

TOLERANCES = {"D": 1e-12, "p": 1e-6, "TVD": 1e-12}


def describe_machine() -> str:
    """Return the hardware and the software versions as one line."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    cpu = next((line.split(":")[1].strip() for line in lines if "model name" in line), platform.machine())
    software = ", ".join(f"{name} {version(name)}" for name in ("dbt-core", "dbt-duckdb", "duckdb"))
    return f"{os.cpu_count()} cores ({cpu}), {memory:.0f} GB, Python {platform.python_version()}, {software}"


@dataclass(frozen=True)
class Result:
    """The runs of one variant in one batch, which is one invocation of a benchmark."""

    batch: str
    runs: list[Measurement]

    @property
    def outcome(self) -> str:
        """The outcome of the first run that did not finish, or `finished`."""
        return next((run.outcome for run in self.runs if not run.finished), "finished")

    def median(self, metric: str) -> float:
        """Return the median of the `Measurement` field named `metric`."""
        return float(median(getattr(run, metric) for run in self.runs))

    def format_cells(self, decimals: int = 1) -> dict[str, str]:
        """Return the time and memory columns of a table row, with `decimals` digits for seconds."""
        if self.outcome == "failed":
            return {"Wall time": "failed"}
        bound = "over " if self.outcome == "unfinished" else ""
        seconds = [run.seconds for run in self.runs]
        return {
            "Wall time": f"{bound}{self.median('seconds'):.{decimals}f} s",
            "Range": f"{min(seconds):.{decimals}f} to {max(seconds):.{decimals}f} s"
            if len(seconds) > 1
            else "",
            "Peak memory": f"{bound}{self.median('gigabytes'):.2f} GB",
            "Passes": f"{self.median('passes'):g}" if self.median("passes") else "",
            "Round trips": f"{self.median('round_trips'):g}" if self.median("round_trips") else "",
            "Runs": str(len(seconds)),
        }

    def format_accuracy(self) -> dict[str, str]:
        """Return the largest differences from scipy in any run, or {} if nothing was checked."""
        errors = pd.DataFrame(run.errors for run in self.runs).max()
        if errors.empty:
            return {}
        is_exact = all(errors[name] <= tolerance for name, tolerance in TOLERANCES.items())
        return dict(errors.map("{:.0e}".format)) | {"Within tolerance": "yes" if is_exact else "**no**"}


# By group (a workload or a scaling dimension) and variant.
Results = dict[tuple[str, str], Result]


class ResultLog:
    """An append-only file of measurements. Each instance starts a batch."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.batch = datetime.now(UTC).isoformat(timespec="seconds")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()

    def append(self, group: str, variant: str, measurement: Measurement) -> None:
        """Store one measurement."""
        line = {"batch": self.batch, "machine": describe_machine(), "group": group, "trial": variant}
        with self.path.open("a") as file:
            print(json.dumps(line | {"measurement": asdict(measurement)}), file=file)

    def read_lines(self) -> list[dict[str, Any]]:
        """Return every stored record."""
        return [json.loads(line) for line in self.path.read_text().splitlines()]

    def read_latest(self) -> Results:
        """Return each variant's newest batch, so that timings of older code never enter a median."""
        results: Results = {}
        for line in self.read_lines():
            key = line["group"], line["trial"]
            if key not in results or results[key].batch != line["batch"]:
                results[key] = Result(line["batch"], [])
            results[key].runs.append(Measurement(**line["measurement"]))
        return results
