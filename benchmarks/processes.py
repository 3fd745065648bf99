"""Start a tool as a whole process, with its telemetry off, and measure it."""

import json
import math
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

NO_TELEMETRY = {
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DO_NOT_TRACK": "1",
    "NML_DISABLE_USAGE_LOGGING": "1",
}


@dataclass(frozen=True)
class Measurement:
    """The wall time, peak memory and outcome of one run."""

    seconds: float
    gigabytes: float
    outcome: str  # finished, unfinished (timed out, so both metrics are lower bounds) or failed
    # The largest difference from scipy, by statistic, where the results were checked.
    errors: dict[str, float] = field(default_factory=dict)
    # On PostgreSQL and Spark: the reference's rows that were read, as a multiple of its size.
    passes: float = 0
    # On PostgreSQL: the queries that the server received, dbt's own included.
    round_trips: int = 0

    @property
    def finished(self) -> bool:
        """Whether the run succeeded within its timeout."""
        return self.outcome == "finished"


@dataclass(frozen=True)
class Command:
    """A subprocess whose output goes to `log`."""

    arguments: list[str | Path]
    log: Path
    environment: dict[str, str] = field(default_factory=dict)

    def measure(self, timeout: float = math.inf) -> Measurement:
        """Run the command, killing it after `timeout` seconds."""
        self.log.parent.mkdir(parents=True, exist_ok=True)
        wrapper: list[str | Path] = [
            sys.executable,
            Path(__file__).with_name("measure_process.py"),
            str(timeout),
            self.log,
        ]
        environment = os.environ | NO_TELEMETRY | self.environment
        output = subprocess.check_output([*wrapper, *self.arguments], env=environment, cwd=self.log.parent)
        measurement = Measurement(**json.loads(output))
        if measurement.outcome == "failed":
            print(
                self.log.read_text()[-2000:],
                f"The command failed; its full log is {self.log}",
                file=sys.stderr,
            )
        return measurement

    def run(self) -> None:
        """Run the command, and exit if it fails."""
        if not self.measure().finished:
            raise SystemExit(1)
