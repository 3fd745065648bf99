"""Reads the staged copies of the stored reports."""

from collections import defaultdict
from dataclasses import fields, replace

from duckdb import DuckDBPyRelation

from driftline.config.durations import to_local_seconds
from driftline.config.source_columns import remove_enum_values
from driftline.planning.history import History, StoredColumn, StoredWindow


def read_histories(windows: DuckDBPyRelation, columns: DuckDBPyRelation) -> defaultdict[str, History]:
    """Return each monitor's history, by name."""
    histories: defaultdict[str, History] = defaultdict(History)
    for row in windows.to_arrow_table().to_pylist():
        if row["is_interrupted_rebuild"]:
            name = row["features_monitor"]
            histories[name] = replace(histories[name], has_interrupted_rebuild=True)
        if row["monitor"] is None:
            continue
        first_row_at, end = row["first_row_at"], to_local_seconds(row["window_end"])
        row |= {
            "start": to_local_seconds(row["window_start"]),
            "end": end,
            "first_row_time": to_local_seconds(first_row_at) if first_row_at else None,
            "absent_features": frozenset(map(str.lower, row["absent_features"] or ())),
        }
        values = (row[field.name] for field in fields(StoredWindow))
        histories[row["monitor"]].windows[end] = StoredWindow(*values)
    for row in columns.to_arrow_table().to_pylist():
        # Format 1 stored the values of an enum inside a nested type.
        production_type, previous_type = (
            row[name] and remove_enum_values(row[name])
            for name in ("production_type", "previous_production_type")
        )
        histories[row["monitor"]].columns[row["column_name"].lower()] = StoredColumn(
            name=row["column_name"],
            is_watched_feature=row["role"] == "feature",
            was_checked=row["has_had_verdict"],
            is_lost=bool(row["is_lost"]),
            # Formats 1 and 2 lack the column, and took a feature that production never had as training-only.
            is_optional=row["role"] == "feature" and not row["is_required"],
            production_type=production_type,
            previous_production_type=previous_type,
            changed_at=row["changed_at"],
        )
    return histories
