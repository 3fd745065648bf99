"""JSON Lines files."""

from datetime import datetime

import pytest

from driftline.errors import InputError

LINES = ['{"x": 1, "day": "2024-03-01", "a": {"b": 1}}', '{"day": "2024-03-02", "x": 2.5}']
ROWS = [(1, datetime(2024, 3, 1), {"b": 1}), (2.5, datetime(2024, 3, 2), None)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines(read_text, encoding):
    assert read_text("\r\n \r\n".join(LINES), "data.jsonl", encoding).rows == ROWS


def test_array_of_objects(read_text):
    assert read_text(f"[{', '.join(LINES)}]", "data.json").rows == ROWS


def test_late_stray_word(read_text):
    result = read_text('{"x": 1.5}\n' * 30_000 + '{"x": "unknown"}\n', "data.jsonl")
    assert result.values[-2:] == ["1.5", "unknown"]
    assert result.source.numeric_text_columns == {"x"}
    assert "record 30001" in result.warnings[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"x": 1}\n\n{"x": "ada\n', "line 3: expected one JSON object per line"),
        ('{"x": 1}\n5\n', "line 2: expected one JSON object per line"),
        ('{"v": 1, "V": 2}\n', "two columns are called V and v"),
        ('{"day": "01-02-2024"}\n', "record 1: .* day or the month"),
        ("", "no JSON objects"),
    ],
)
def test_invalid_file_is_rejected_with_the_cause(read_text, text, expected):
    with pytest.raises(InputError, match=expected):
        read_text(text, "data.jsonl", time_column="day")
