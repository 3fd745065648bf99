"""Finds the delimiter and the header of a CSV file in its first records."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from driftline.errors import InputError
from driftline.readers.cell_forms import MISSING_MARKERS, PLACEHOLDERS
from driftline.readers.sql import check_unique_names

DELIMITERS = ("\t", ";", ",", "|")
SAMPLE_RECORD_COUNT = 100
# A cell that is a number, a date or a time.
NUMERIC_CELL = re.compile(r"[-+]?\d[-\d.,/: ]*([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Record:
    """One row of a CSV file, which may span several lines."""

    index: int
    line_number: int
    cells: list[str]

    @property
    def filled_width(self) -> int:
        """The cell count without trailing empty cells."""
        return max((index + 1 for index, cell in enumerate(self.cells) if cell), default=0)


@dataclass(frozen=True)
class CsvLayout:
    """Columns with an empty name are not read: they hold row numbers or follow a trailing delimiter."""

    delimiter: str
    header: Record
    warnings: tuple[str, ...]


def read_records(path: Path, label: str, delimiter: str, *, strict: bool = False) -> Iterator[Record]:
    """Yield every record of a UTF-8 file, with its cells stripped."""
    with path.open(encoding="utf-8", newline="") as file:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)
        line_number = 1
        try:
            for index, cells in enumerate(reader):
                yield Record(index, line_number, [cell.strip() for cell in cells])
                line_number = reader.line_num + 1
        except csv.Error:
            raise InputError(
                f'{label}, line {line_number}: a quoted cell does not end. Write a quote inside a cell as "".'
            ) from None
        except UnicodeError:
            raise InputError(f"{label}: the text is not valid UTF-8 throughout. Save it as UTF-8.") from None


def detect_layout(path: Path, label: str, delimiters: tuple[str, ...] = DELIMITERS) -> CsvLayout:
    """Return the layout of a UTF-8 file. Raise InputError if it has no usable header."""
    samples = {delimiter: _read_sample(path, label, delimiter) for delimiter in delimiters}
    delimiter = max(samples, key=lambda candidate: _score_split(samples[candidate]))
    if not samples[delimiter]:
        raise InputError(f"{label}: the file is empty.")
    header = _find_header(samples[delimiter])
    location = f"{label}, line {header.line_number}"
    if any(re.fullmatch(r"-?\d+[.,]\d+", cell) for cell in header.cells):
        raise InputError(f"{location}: the header holds a decimal number. Add a row of column names.")
    below = [record for record in samples[delimiter] if record.index > header.index]
    if below and _is_second_header(header, below[0], below[1:]):
        raise InputError(
            f"{label}, line {below[0].line_number}: this row holds words unlike the values below it, so it "
            "looks like a second header. Keep only the row that has the column names: this one or line "
            f"{header.line_number}."
        )
    check_unique_names(location, filter(None, header.cells))
    return CsvLayout(delimiter, header, tuple(_describe_unnamed_columns(location, header, below)))


def _read_sample(path: Path, label: str, delimiter: str) -> list[Record]:
    records = (record for record in read_records(path, label, delimiter) if any(record.cells))
    sample = list(islice(records, 1))
    # An error in a later record is reported when the whole file is read, if DuckDB also rejects it.
    with suppress(InputError):
        sample.extend(islice(records, SAMPLE_RECORD_COUNT))
    return sample


def _score_split(records: list[Record]) -> tuple[bool, bool, int, int]:
    """Rank a delimiter: it splits the records, many have the same width, and that width is large."""
    counts = Counter(len(record.cells) for record in records)
    width = max(counts, key=lambda candidate: counts[candidate] * min(candidate, 2), default=0)
    if width == 2 and len(records[0].cells) == 1 and _find_header(records).index == records[0].index:
        # The header is one name, so the delimiter is part of the values, as in a column of decimal commas.
        return False, False, 0, 0
    splits_only_the_header = width == 1 and len(records[0].cells) > 1
    return width > 1, splits_only_the_header, counts[width], width


def _find_header(records: list[Record]) -> Record:
    """Return the first record that is not a title. A spreadsheet pads titles to the width of the table."""
    filled_counts = [sum(map(bool, record.cells)) for record in records]
    for index, record in enumerate(records[:-1]):
        following = records[index + 1]
        is_mostly_filled = filled_counts[index] > max(filled_counts) / 2 or record.filled_width == 2 == len(
            following.cells
        )
        is_followed_by_data = any(NUMERIC_CELL.fullmatch(cell) for cell in following.cells)
        is_narrower = record.filled_width < following.filled_width
        if is_mostly_filled and (is_followed_by_data or not is_narrower):
            return record
        if len(record.cells) == 1 and re.fullmatch(r"-?\d+,\d+", ",".join(following.cells)):
            return record
    return records[-1]


def _is_second_header(header: Record, candidate: Record, body: list[Record]) -> bool:
    """Return whether `candidate` holds distinct words that are unlike the values of `body`."""
    names = [cell for cell in candidate.cells if cell not in ("NA", *MISSING_MARKERS, *PLACEHOLDERS)]
    if len(set(names)) < header.filled_width or not all(name[0].isidentifier() for name in names):
        return False
    columns = [
        Counter(cell for record in body for cell in record.cells[index : index + 1] if cell)
        for index in range(len(candidate.cells))
    ]
    if any(name in column for name, column in zip(candidate.cells, columns, strict=True)):
        return False
    numeric_column_count = sum(
        sum(bool(NUMERIC_CELL.fullmatch(cell)) for cell in column.elements()) > column.total() / 2
        for column in columns
    )
    # One word above numbers may be a stray value, unless the header only numbers the columns, as in X1, X2.
    if len(header.cells) > 1 and all(cell[-1:].isdigit() for cell in header.cells):
        return numeric_column_count > 0 or all(min(column.values(), default=0) > 1 for column in columns)
    return numeric_column_count > 1


def _describe_unnamed_columns(location: str, header: Record, body: list[Record]) -> Iterator[str]:
    """The first column is exempt, because pandas and R write row numbers there without a name."""
    for index, name in enumerate(header.cells):
        if index and not name and any(any(record.cells[index : index + 1]) for record in body):
            yield (
                f"{location}: column {index + 1} has values but no name in this header, so it is ignored. "
                "Name it, or remove the rows above the real header."
            )
