"""One run of each tool of the speed benchmark on a workload."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from dbt_runs import DbtProject
from environments import build_peer_command, install_environment
from peers.job import Job
from processes import Command, Measurement
from projects import create_one_model_project
from timing import measure_first_run
from workloads import Workload


def compute_max_errors(expected: pd.DataFrame, actual: pd.DataFrame) -> dict[str, float]:
    """Return the largest absolute errors of Driftline's scores. A missing score is an infinite error."""
    key = ["window_start", "feature"]
    expected, actual = expected.set_index(key), actual.set_index(key)
    scores = ["drift_score", "p_value"]
    errors = (expected[scores] - actual[scores].reindex(expected.index)).abs().fillna(float("inf"))
    is_ks = expected["p_value"].notna()
    return {
        "D": errors["drift_score"][is_ks].max(),
        "p": errors["p_value"][is_ks].max(),
        "TVD": errors["drift_score"][~is_ks].max(),
    }


@dataclass(frozen=True)
class SpeedRunner:
    """Measures the tools on one workload."""

    name: str
    workload: Workload
    work_directory: Path

    @property
    def directory(self) -> Path:
        """The directory of this workload's outputs."""
        return self.work_directory / "speed" / self.name

    def get_verdicts_path(self, peer: str) -> Path:
        """Return the path of the Parquet file that `peer` writes."""
        return self.directory / f"{peer}.parquet"

    def build_command(self, peer: str, options: list[str]) -> Command:
        """Return the command that runs `peer` on the workload."""
        reference, production = (
            self.workload.write_reference(self.work_directory),
            self.workload.write_production(self.work_directory),
        )
        columns = pq.read_schema(reference)
        numeric = [column.name for column in columns if column.type in (pa.float64(), pa.int64())]
        text = [column.name for column in columns if column.type == pa.string()]
        job = Job(str(reference), numeric, text, {self.name: (str(production), numeric + text)}, options)
        return build_peer_command(peer, job, self.get_verdicts_path(peer), self.work_directory)

    def measure_peer(self, peer: str, options: list[str], timeout: float) -> Measurement:
        """Measure one run of `peer`."""
        return self.build_command(peer, options).measure(timeout)

    def measure_driftline(self, settings: dict[str, bool], timeout: float) -> Measurement:
        """Measure a first `dbt run`, and check its scores against the scipy script's."""
        monitors = {self.name: self.workload.build_monitor(self.work_directory) | settings}
        dbt = DbtProject(self.directory / "driftline", monitors, self.workload.end)
        measurement = measure_first_run(dbt, timeout, has_parse_cache=True)
        if not measurement.finished:
            return measurement
        if not self.get_verdicts_path("script").exists():
            self.build_command("script", []).run()
        expected = pd.read_parquet(self.get_verdicts_path("script"))
        return replace(measurement, errors=compute_max_errors(expected, dbt.read_report("drift_features")))

    def measure_files(self, program: Path, arguments: list[str | Path], timeout: float) -> Measurement:
        """Measure a process that takes the two files as its last arguments."""
        files = (
            self.workload.write_reference(self.work_directory),
            self.workload.write_production(self.work_directory),
        )
        return Command([program, *arguments, *files], self.directory / "files.log").measure(timeout)

    def measure_numpy(self, timeout: float) -> Measurement:
        """Measure the tuned NumPy script."""
        script = Path(__file__).parent / "peers" / "run_numpy.py"
        return self.measure_files(install_environment("script", self.work_directory), [script], timeout)

    def measure_api(self, timeout: float) -> Measurement:
        """Measure a process that calls `driftline.compare` once, without the classifier."""
        code = "import sys, driftline; print(driftline.compare(*sys.argv[1:], adversarial=False).has_alert)"
        return self.measure_files(Path(sys.executable), ["-c", code], timeout)

    def measure_command(self, timeout: float) -> Measurement:
        """Measure `driftline compare` with default settings."""
        return self.measure_files(Path(sys.executable).with_name("driftline"), ["compare"], timeout)

    def measure_repeated_run(self, has_time_column: bool, timeout: float) -> Measurement:
        """Measure a `dbt run` that finds nothing new."""
        monitor = self.workload.build_monitor(self.work_directory)
        if not has_time_column:
            monitor = {side: monitor[side] for side in ("reference", "production")}
        directory = self.directory / ("repeated" if has_time_column else "repeated_untimed")
        dbt = DbtProject(directory, {self.name: monitor}, self.workload.end)
        # An earlier run may have been of other code.
        dbt.build_command("run").run()
        return dbt.build_command("run").measure(timeout)

    def measure_bare_dbt(self, timeout: float) -> Measurement:
        """Measure `dbt run` on a project with one trivial model."""
        project = create_one_model_project(self.work_directory / "projects" / "bare", with_driftline=False)
        return measure_first_run(
            DbtProject(self.directory / "dbt", {}, project=project), timeout, has_parse_cache=True
        )
