"""The peers' own environments, with pinned versions and compiled bytecode, and the commands that use them."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from peers.job import Job
from processes import Command

VERSIONS = {"evidently": "0.7.23", "nannyml": "0.13.1"}
SHARED_REQUIREMENTS = ["numpy==2.4.6", "pyarrow==27.0.0", "scipy==1.17.1"]
REQUIREMENTS = {
    "script": [*SHARED_REQUIREMENTS, "pandas==3.1.2"],
    # huggingface-hub 2.10 raises OverflowError if HF_HUB_ETAG_TIMEOUT is very large.
    "embedder": ["huggingface-hub==1.33.0", "numpy==2.6.0", "onnxruntime==1.32.0", "tokenizers==1.0.1"],
    # Evidently does not work with pandas 3, and NannyML imports statsmodels without declaring it.
    "evidently": [
        *SHARED_REQUIREMENTS,
        f"evidently=={VERSIONS['evidently']}",
        "pandas==2.3.3",
        "scikit-learn==1.9.1",
    ],
    "nannyml": [
        *SHARED_REQUIREMENTS,
        f"nannyml=={VERSIONS['nannyml']}",
        "pandas==3.1.2",
        "scikit-learn==1.9.1",
        "statsmodels==0.15.0",
    ],
}


def run_uv(*arguments: str | Path) -> None:
    """Run uv, preferring the one installed beside this interpreter."""
    program = shutil.which(
        "uv", path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    )
    if program is None:
        raise SystemExit("The benchmarks install what they need with uv. Run `pip install uv` first.")
    subprocess.run([program, "--quiet", *arguments], check=True)


def install_environment(peer: str, work_directory: Path) -> Path:
    """Create or update the virtual environment of `peer`, and return its interpreter."""
    directory = work_directory / "environments" / peer
    python, requirements_file = directory / "bin" / "python", directory / "installed.txt"
    expected_requirements = "\n".join(REQUIREMENTS[peer])
    if not requirements_file.exists() or requirements_file.read_text() != expected_requirements:
        run_uv("venv", "--allow-existing", "--python", sys.executable, directory)
        run_uv("pip", "install", "--compile-bytecode", "--python", python, *REQUIREMENTS[peer])
        requirements_file.write_text(expected_requirements)
    return python


def build_peer_command(peer: str, job: Job, verdicts_path: Path, work_directory: Path) -> Command:
    """Return the command that runs `job` with `peer` and writes `verdicts_path`."""
    verdicts_path.parent.mkdir(parents=True, exist_ok=True)
    job_file = verdicts_path.with_suffix(".json")
    job_file.write_text(json.dumps(asdict(job)))
    script = Path(__file__).parent / "peers" / f"run_{peer}.py"
    return Command(
        [install_environment(peer, work_directory), script, job_file, verdicts_path],
        verdicts_path.with_suffix(".log"),
    )
