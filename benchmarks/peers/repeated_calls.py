"""Times repeated calls of a library in one process. Every environment imports it, so it needs only pandas."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import pandas as pd

CALL_COUNT = 5


def time_calls(compare_frames: Callable[[pd.DataFrame, pd.DataFrame], object]) -> None:
    """Write the median seconds per call, given the arguments `REFERENCE PRODUCTION OUTPUT.json`.

    The first call is not timed, because it includes lazy imports.
    """
    reference_path, production_path, output_path = map(Path, sys.argv[1:])
    reference, production = pd.read_parquet(reference_path), pd.read_parquet(production_path)
    compare_frames(reference, production)
    durations = []
    for _ in range(CALL_COUNT):
        start = time.perf_counter()
        compare_frames(reference, production)
        durations.append(time.perf_counter() - start)
    output_path.write_text(json.dumps(median(durations)))
