"""Write data/definitions.parquet from WordNet 3.0. README.md has the command."""

import random
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from content_corpora import embed_texts, read_topic

# Ten weeks of 500 rows, and the rows that the planted fault mixes in.
ROW_COUNTS = {"artifact": 5000, "food": 250}
# Rounded embeddings compress to about 1.5 MB.
DECIMAL_COUNT = 2


def main(root_directory: Path) -> None:
    """Sample and embed the definitions of the `wordnet-base` package installed under `root_directory`."""
    rows = [
        {"topic": topic, "row_index": row_index, "body": body}
        for topic, row_count in ROW_COUNTS.items()
        for row_index, body in enumerate(
            random.Random(0).sample(read_topic(root_directory, topic), row_count)
        )
    ]
    embeddings = embed_texts([row["body"] for row in rows]).round(DECIMAL_COUNT) + 0.0
    table = pa.Table.from_pylist(rows).append_column("body_embedding", pa.array(list(embeddings)))
    path = Path(__file__).parent / "data" / "definitions.parquet"
    pq.write_table(table, path, compression="zstd", compression_level=19)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "/"))
