"""Converts a text file to uncompressed UTF-8."""

import gzip
import shutil
import zlib
from collections.abc import Callable
from compression import zstd
from pathlib import Path
from typing import IO, Any

import chardet

from driftline.errors import InputError
from driftline.readers.sql import create_temporary_path

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
# Bounds the time and memory that detection takes on a large file.
SAMPLE_BYTE_COUNT = 16 * 2**20
DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".zst": zstd.open}


def convert_to_utf8(path: Path, label: str, temporary_directory: Path) -> Path:
    """Return `path` if it is plain UTF-8, and otherwise a converted copy."""
    open_file: Callable[..., IO[Any]] = DECOMPRESSORS.get(path.suffix.lower(), open)
    try:
        with open_file(path, "rb") as file:
            sample = file.read(SAMPLE_BYTE_COUNT) + file.readline(SAMPLE_BYTE_COUNT)
        encoding = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=ENCODINGS)["encoding"]
        if encoding is None:
            raise InputError(f"{label}: the file is binary, but its extension names a text format.")
        if encoding == "utf-8" and open_file is open:
            return path
        copy = create_temporary_path(temporary_directory, "txt")
        with (
            open_file(path, "rt", encoding=encoding, newline="") as source,
            copy.open("w", encoding="utf-8", newline="") as target,
        ):
            shutil.copyfileobj(source, target)
    except UnicodeError:
        raise InputError(
            f"{label}: the text is not UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
        ) from None
    except EOFError, gzip.BadGzipFile, zlib.error, zstd.ZstdError:
        raise InputError(f"{label}: the file is truncated or is not in {path.suffix} format.") from None
    return copy
