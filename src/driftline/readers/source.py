"""The result type of the readers, and the file extensions that they accept."""

import re
from dataclasses import dataclass
from typing import Literal

type FileFormat = Literal["parquet", "csv", "json", "excel"]

FORMAT_EXTENSIONS: dict[FileFormat, tuple[str, ...]] = {
    "parquet": ("parquet", "pq"),
    "csv": ("csv", "tsv", "txt"),
    "json": ("jsonl", "ndjson", "json"),
    "excel": ("xlsx", "xlsm", "xlsb", "xls", "ods"),
}


@dataclass(frozen=True)
class Source:
    """Rows that DuckDB can scan repeatedly."""

    sql: str
    """An expression that can follow FROM and be followed by WHERE."""

    numeric_text_columns: frozenset[str] = frozenset()
    """Text columns that are numeric apart from stray words. `try_cast(... as double)` reads the numbers."""


def get_file_format(path: str) -> FileFormat | None:
    """Return the format that the extension of `path` names, ignoring a `.gz` or `.zst` suffix."""
    match = re.search(r"\.(\w+?)(\.gz|\.zst)?$", path.lower())
    return next((name for name, known in FORMAT_EXTENSIONS.items() if match and match[1] in known), None)


def is_file_path(text: str) -> bool:
    """Return whether `text` is a path, a glob or `file:table`, rather than a name like `analytics.orders`."""
    # `raw.json` and `warehouse.ods` are plausible table names. As files, they are written `./raw.json`.
    if re.fullmatch(r"(?i)[\w$]+(\.[\w$]+)?\.(json|ods|pq)", text):
        return False
    return "/" in text or get_file_format(text) is not None or re.search(r"\.\w+:.", text) is not None
