"""NannyML's CBPE or DLE with their defaults. Arguments: a JSON job, and the Parquet file to write."""

import json
import sys

import nannyml
import pandas as pd


def estimate_metrics(job: dict) -> pd.DataFrame:
    """Return the estimate and its band for each chunk and metric."""
    reference, production = pd.read_parquet(job["reference"]), pd.read_parquet(job["production"])
    options = {"y_pred": "predicted", "y_true": "actual", "metrics": job["metrics"]}
    options |= {"timestamp_column_name": "at", "chunk_period": job["period"]}
    for side in (reference, production):
        texts = side.select_dtypes("string").columns
        side[texts] = side[texts].astype(object)
        if job["task"] == "binary":
            side["score"], side["predicted"] = side["predicted"], (side["predicted"] >= 0.5).astype(int)
    if job["task"] == "regression":
        estimator = nannyml.DLE(feature_column_names=job["features"], **options)
    else:
        scores = job["probability_columns"] or "score"
        estimator = nannyml.CBPE(y_pred_proba=scores, problem_type=f"classification_{job['task']}", **options)
    chunks = estimator.fit(reference).estimate(production).filter(period="analysis").to_df()
    names = {
        "value": "estimated_value",
        "lower_confidence_boundary": "estimate_low",
        "upper_confidence_boundary": "estimate_high",
    }
    return pd.concat(
        chunks[metric][list(names)]
        .rename(columns=names)
        .assign(metric=metric, window_start=chunks["chunk", "start_date"])
        for metric in job["metrics"]
    )


if __name__ == "__main__":
    # DLE fails on the string type of pandas 3.
    pd.options.future.infer_string = False
    estimate_metrics(json.loads(sys.argv[1])).to_parquet(sys.argv[2])
