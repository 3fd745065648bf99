"""False alerts and detection rates of content drift, beside Evidently's, on real text and embeddings."""

import json
import os
import subprocess
from pathlib import Path

import pandas as pd
from console import create_parser, print_table, report_progress, resolve_path
from content_corpora import CORPORA
from content_trials import Trial, generate_trials
from environments import install_environment
from processes import NO_TELEMETRY

from driftline.statistics.content import MIN_CONTENT_EFFECT, compare_embeddings, compare_texts

BENCHMARK_DIRECTORY = Path(__file__).parent
# The alert level of 0.01, corrected for five tests.
ALPHA = 0.01 / 5
ENVIRONMENT = os.environ | NO_TELEMETRY | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(BENCHMARK_DIRECTORY)}


def evaluate_trial(trial: Trial) -> dict[str, str | float]:
    """Return Driftline's result for `trial`."""
    if trial.column == "text":
        shift = compare_texts(trial.reference.tolist(), trial.production.tolist())
    else:
        shift = compare_embeddings(trial.reference, trial.production)
    assert shift is not None
    is_alert = shift.p_value < ALPHA and shift.effect > MIN_CONTENT_EFFECT
    return trial.describe() | {"is_alert": is_alert, "p_value": shift.p_value, "effect": shift.effect}


def run_evidently(corpus_name: str, work_directory: Path) -> pd.DataFrame:
    """Return Evidently's verdict on each trial. Delete the cached JSON file after changing the trials."""
    path = work_directory / "content" / f"{corpus_name}.evidently.json"
    if not path.exists():
        python = install_environment("evidently", work_directory)
        script = BENCHMARK_DIRECTORY / "peers" / "run_evidently_content.py"
        path.write_bytes(subprocess.check_output([python, script, corpus_name, path.parent], env=ENVIRONMENT))
    return pd.DataFrame(json.loads(path.read_text()))


def summarize_results(results: pd.DataFrame) -> pd.DataFrame:
    """Return the alert rates of Driftline and Evidently, with a column per share of new rows."""
    groups = results.groupby(["column", "row_count", "new_share"], sort=False)
    rates = groups[["is_alert", "is_evidently_alert"]].mean().map("{:.0%}".format)
    table = (rates["is_alert"] + " / " + rates["is_evidently_alert"]).unstack()
    table.columns = [f"{share:.0%} new" if share else "No shift" for share in table.columns]
    table = table.sort_index(ascending=[False, True])
    return table.rename_axis(["Type", "Rows a side"]).reset_index()


def main() -> None:
    """Embed each corpus, run both tools on its trials, and print the tables."""
    parser = create_parser(__doc__)
    parser.add_argument(
        "--root",
        dest="root_directory",
        type=resolve_path,
        default=Path("/"),
        help="directory under which Debian's wordnet-base and fortunes are installed (default: /)",
    )
    parser.add_argument("--corpus", nargs="+", choices=CORPORA, default=["definitions", "quotations"])
    arguments = parser.parse_args()
    directory = arguments.work_directory / "content"
    embedder = install_environment("embedder", arguments.work_directory)
    for name in arguments.corpus:
        script = BENCHMARK_DIRECTORY / "content_corpora.py"
        subprocess.run(
            [embedder, script, arguments.root_directory, directory, name], env=ENVIRONMENT, check=True
        )
        report_progress(f"{name}: running the trials")
        results = pd.DataFrame(map(evaluate_trial, generate_trials(name, directory)))
        results["is_evidently_alert"] = run_evidently(name, arguments.work_directory)["is_alert"]
        results.to_csv(directory / f"{name}.csv", index=False)
        print_table(f"{name}: alert rate, Driftline / Evidently", summarize_results(results))
        effects = results.pivot_table("effect", ["column", "row_count"], "new_share").round(3)
        print_table(f"{name}: mean effect, by share of new rows", effects.reset_index().astype(str))


if __name__ == "__main__":
    main()
