"""Converts the text of embeddings to arrays: [0.1, 0.2] as a list is printed, and [0.1 0.2] as NumPy's is."""

from driftline.errors import InputError
from driftline.readers.input_columns import InputColumn


def parse_vectors(column: InputColumn) -> str | None:
    """Return SQL for the arrays of `column`, or None if its first cells are mostly something else.

    An unreadable cell becomes [NULL], which the monitor counts as an invalid vector.
    """
    text, table = column.identifier, column.table
    is_present = f"not {column.is_missing_sql}"
    [(array_count, cell_count, abbreviated)] = table.connection.execute(
        rf"""select count(*) filter (regexp_matches({text}, '^\[\s*([-+.\d\]]|np\.|nan|inf|None)')), count(*),
                min({text}) filter (contains({text}, '...') and prefix({text}, '['))
            from {table.sample} where {is_present}"""
    ).fetchall()
    if array_count < cell_count / 2:
        return None
    if abbreviated:
        raise InputError(
            f"{column.locate_cell(abbreviated)} holds arrays that NumPy has abbreviated with '...'. "
            "Convert each with tolist() before saving, or save as Parquet."
        )
    # A list of NumPy scalars is printed as [np.float32(0.1), np.float32(0.2)].
    items = rf"regexp_replace({text}, 'np\.\w+\(|\)', '', 'g')"
    items = rf"regexp_replace({items}, '[\s,]+', ',', 'g')"
    items = f"replace(replace({items}, '[,', '['), ',]', ']')"
    return f"case when {is_present} then coalesce(try_cast({items} as double[]), [null]) end"
