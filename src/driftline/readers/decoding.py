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

# Bounds the time and memory that detection takes on a large file.
SAMPLE_BYTE_COUNT = 16 * 2**20
DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".zst": zstd.open}


def convert_to_utf8(path: Path, label: str, temporary_directory: Path, warn: Callable[[str], None]) -> Path:
    """Return `path` if it is plain UTF-8, and otherwise a converted copy."""
    open_file: Callable[..., IO[Any]] = DECOMPRESSORS.get(path.suffix.lower(), open)
    try:
        with open_file(path, "rb") as file:
            sample = file.read(SAMPLE_BYTE_COUNT) + file.readline(SAMPLE_BYTE_COUNT)
        encoding = chardet.detect(
            sample, max_bytes=len(sample) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB, compat_names=False
        )["encoding"]
        if encoding is None:
            raise InputError(f"{label}: the file is binary, but its extension names a text format.")
        # ASCII is a subset of UTF-8, and the rest of the file may go beyond it.
        encoding = encoding.replace("ascii", "utf-8")
        if encoding == "utf-8" and open_file is open:
            return path
        if not encoding.startswith("utf"):
            warn(
                f"{label}: the text is not UTF-8, and is read as {encoding}. The file does not state its "
                "encoding, so letters outside ASCII may be wrong. Save it as UTF-8."
            )
        copy = create_temporary_path(temporary_directory, "txt")
        with (
            open_file(path, "rt", encoding=encoding, newline="") as source,
            copy.open("w", encoding="utf-8", newline="") as target,
        ):
            shutil.copyfileobj(source, target)
    except UnicodeError:
        raise InputError(f"{label}: the text is not valid {encoding} throughout. Save it as UTF-8.") from None
    except EOFError, gzip.BadGzipFile, zlib.error, zstd.ZstdError:
        raise InputError(f"{label}: the file is truncated or is not in {path.suffix} format.") from None
    return copy
