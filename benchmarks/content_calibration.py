"""The distribution of the content p-value on random splits. Run content.py first, to embed the corpora."""

import numpy as np
import pandas as pd
from console import create_parser, print_table

from driftline.statistics.content import compare_embeddings, compare_texts

ROW_COUNT = 200
TRIAL_COUNT = 1000
LEVELS = (0.1, 0.01, 0.002)
CASES = [("quotations", "text", compare_texts), ("definitions", "embedding", compare_embeddings)]


def main() -> None:
    """Print the share of p-values below each level."""
    directory = create_parser(__doc__).parse_args().work_directory / "content"
    random, rows = np.random.default_rng(100), []
    for corpus_name, column, compare in CASES:
        pool = np.load(directory / f"{corpus_name}.base.npz")[column]
        splits = (random.choice(pool, (2, ROW_COUNT), replace=False) for _ in range(TRIAL_COUNT))
        p_values = np.array([compare(*split).p_value for split in splits])
        shares = {f"p < {level}": f"{(p_values < level).mean():.1%}" for level in LEVELS}
        rows.append({"Data": f"{corpus_name}, {column}"} | shares)
    print_table(f"No shift, {TRIAL_COUNT:,} splits of {ROW_COUNT} rows a side", pd.DataFrame(rows))


if __name__ == "__main__":
    main()
