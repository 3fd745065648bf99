"""The layout and encoding of CSV files."""

import gzip
import traceback
from compression import zstd
from datetime import datetime

import pytest

from driftline.errors import InputError
from driftline.readers import decoding

CLEAN = "size,price,colour,day\n3,1.5,red,2024-03-01\n1200,1234.25,,2024-03-15\n,0.125,blue,2024-04-02\n"
ROWS = [
    (3, 1.5, "red", datetime(2024, 3, 1)),
    (1200, 1234.25, None, datetime(2024, 3, 15)),
    (None, 0.125, "blue", datetime(2024, 4, 2)),
]
HEADER, *LINES = CLEAN.splitlines(keepends=True)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")

SAME_AS_CLEAN = {
    "clean": CLEAN,
    "decimal_commas": SEMICOLONS,
    "thousands_points": SEMICOLONS.replace("1200", "1.200").replace("1234", "1.234"),
    "thousands_commas": CLEAN.replace("1200", '"1,200"').replace("1234.25", '"1,234.25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bom_and_crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank_rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "title": "Sales, March\n\n" + SEMICOLONS,
    "padded_title": "Sales,,,\n\nExported by,O'Brien,,\n,,,\n" + CLEAN,
    "na": CLEAN.replace(",,", ",NA,").replace("\n,", "\nNA,"),
    "other_markers": CLEAN.replace(",,", ",#N/A,").replace("\n,", "\n-,"),
    "line_of_spaces": HEADER + LINES[0] + "   \n" + LINES[1] + LINES[2] + "\t\n",
    "mixed_line_endings": CLEAN.replace("\n", "\r\n", 2),
    "carriage_returns": CLEAN.replace("\n", "\r"),
    "multiline_title": '"Sales\nMarch",,,\n' + CLEAN,
    "repeated_header": HEADER + LINES[0] + HEADER + LINES[1] + LINES[2],
    "trailing_delimiters": HEADER + "".join(LINES).replace("\n", ",\n"),
    "totals": CLEAN + "Total,1235.875,,\n",
    "header_case": HEADER.upper() + "".join(LINES),
    "spaces": CLEAN.replace(",", ", "),
    "row_numbers": "," + HEADER + "".join(f"{n},{line}" for n, line in enumerate(LINES)),
    "day_first": CLEAN.replace("2024-03-01", "1/3/2024")
    .replace("2024-03-15", "15/3/2024")
    .replace("2024-04-02", "02/04/2024"),
}
ONE_COLUMN = {
    "late_decimal": ("x\n" + "1\n" * 30_000 + "1.4\n", [1] * 30_000 + [1.4]),
    "codes": ("x\n007\n12\n", ["007", "12"]),
    "yes_no": ("x\nyes\nno\n", ["yes", "no"]),
    "booleans": ("x\nTrue\nFALSE\n", [True, False]),
    "missing_rows": ('x\n1\nNA\n""\n', [1, None, None]),
    "none_is_a_word": ("x\nBrick\nNone\n", ["Brick", "None"]),
    "three_decimals": ("x\n1.234\n5.678\n", [1.234, 5.678]),
    "odd_name": ('"it\'s ""{{ x }}"""\n1\n', [1]),
    "decimal_commas": ("x\n1,5\n2,25\n", [1.5, 2.25]),
    "sum_by_chance": ("x\n1\n2\n3\n6\n", [1, 2, 3, 6]),
    "total_is_a_category": ("x\ntotal\npartial\ntotal\n", ["total", "partial", "total"]),
    "long_cell": ("x\na\n" + "b" * 200_000 + "\n", ["a", "b" * 200_000]),
    "regions": ("x\nEU\nNA\n", ["EU", "NA"]),
    "stray_word": ("x\n1\n2\noops\n", ["1", "2", "oops"]),
}
REJECTED = {
    "unclear_comma": ("x;y\n1,234;a\n5;b\n", '"x" holds numbers like #,###, so its decimal mark is unclear'),
    "unclear_point": ("x;y\n1.234;a\n5;b\n", '"x" holds numbers like #.###, so its decimal mark is unclear'),
    "both_marks": ("x;y\n1,5;a\n2.5;b\n", "like #.# and #,#"),
    "unclear_date": ("x,y\n01/02/2024,a\n", "whether the day or the month comes first"),
    "ragged": ("x,y\n1,2\n3,4,5\n6\n7,8\n", "different numbers of cells"),
    "twice": ("x,X\n1,2\n", "two columns are called x and X"),
    "no_header": ("1.5,a\n2.5,b\n", "Add a row of column names"),
    "short_header": ("x,y\n1,2,3\n4,5,6\n", "line 2: the lines have different numbers of cells"),
    "short_rows": ("x,y\n1\n2\n3\n", "line 2: the lines have different numbers of cells"),
    "open_quote": ('x,y\n1,a\n2,"b\n3,c\n', "line 3: a quoted cell does not end"),
    "no_rows": ("x,y\n", "no rows below the header"),
    "empty": ("", "the file is empty"),
}


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_variant_gives_the_rows_of_the_clean_file(read_text, name):
    result = read_text(SAME_AS_CLEAN[name])
    assert [column.lower() for column in result.types] == ["size", "price", "colour", "day"]
    assert result.rows == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "X1,X2\nage,income\n31,1.5\n45,2.5\n",
        "X1,X2\nage,city\n31,Paris\n45,Rome\n",
        "X1,X2\n_id,age\n1,31\n2,45\n",
        "X1,X2\ncity,plan\n" + "Paris,free\nRome,paid\n" * 2,
        "0,1\nage,city\n31,Paris\n45,Rome\n",
        ",X1,X2,Y\nID,limit,sex,default\n1,200,f,0\n2,NA,m,1\n",
        "person,person,home\nage,income,city\n31,1.5,Paris\n45,2.5,Rome\n",
    ],
)
def test_second_header_is_rejected_with_its_line(read_text, text):
    with pytest.raises(InputError, match=r"data\.csv, line 2: .* second header"):
        read_text(text)


@pytest.mark.parametrize(
    "first_line", ["unknown,2,Oslo", "NA,-,Oslo", "unknown,unknown,Oslo", "$5,$6,Oslo", "low,high,Rome"]
)
def test_words_in_the_first_row_are_not_a_second_header(read_text, first_line):
    assert len(read_text(f"a,b,city\n{first_line}\n1,2,Rome\n3,4,Rome\n").rows) == 3


def test_unique_first_row_among_unique_texts_is_not_a_second_header(read_text):
    assert len(read_text("q1,q2\ngood,fast\nbad,slow\nfair,slow\n").rows) == 3


@pytest.mark.parametrize(
    ("text", "column_number"),
    [("city,,price\nRome,2,3.5\n", 2), ("Report,Sales,\nDate,2024-03-01,\ncity,size,price\nRome,2,3\n", 3)],
)
def test_unnamed_column_with_values_gives_a_warning(read_text, text, column_number):
    assert f"data.csv, line 1: column {column_number} has values but no name" in read_text(text).warnings[0]


@pytest.mark.parametrize("text", [SAME_AS_CLEAN["row_numbers"], CLEAN.replace("\n", ",\n")])
def test_row_numbers_and_empty_unnamed_columns_give_no_warning(read_text, text):
    assert read_text(text).warnings == []


@pytest.mark.parametrize(
    ("lines", "line_number"),
    [
        ("Total,3\na,1\nb,2\n", 2),
        ("a,1\nb,2\nTotal,3\nSource: finance,\n", 4),
        ("a,1\nSubtotal,1\nb,2\nSubtotal,2\nTotal,3\n", 3),
    ],
)
def test_total_label_before_the_last_row_gives_a_warning(read_text, lines, line_number):
    warning = read_text("name,count\n" + lines).warnings[-1]
    assert f"data.csv, line {line_number}: this row is labelled as a total" in warning


def test_header_of_integers_below_a_title(read_text):
    assert list(read_text("Sales\n2022,2023,2024\n1,2,3\n4,5,6\n").types) == ["2022", "2023", "2024"]


def test_column_names_may_equal_internal_aliases(read_text):
    text = "c1,c0,cell,original,form,cells,number,is_number\n1,$2,a,b,3.5,,7,1\n1,$2,a,b,3.5,,8,x\n"
    assert read_text(text).rows[0] == (1, 2, "a", "b", 3.5, None, 7, "1")


def test_column_types(read_text):
    result = read_text("a,b,c,d,e,f,g\n1,1.5,x,true,2024-03-01,2024-03-01T10:00:00Z,\n")
    expected = ["BIGINT", "DOUBLE", "VARCHAR", "BOOLEAN", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE", "VARCHAR"]
    assert list(result.types.values()) == expected


def test_glob_matches_columns_by_name(read_path, tmp_path):
    (tmp_path / "part1.csv").write_text(HEADER + LINES[0])
    (tmp_path / "part2.csv").write_text("Title\n" + HEADER.upper() + LINES[1] + LINES[2])
    result = read_path("part*.csv")
    assert list(result.types) == ["size", "price", "colour", "day"]
    assert result.rows == ROWS


@pytest.mark.parametrize(("extension", "compress"), [("gz", gzip.compress), ("zst", zstd.compress)])
def test_compressed_file(read_path, tmp_path, extension, compress):
    (tmp_path / f"data.csv.{extension}").write_bytes(compress(CLEAN.encode()))
    assert read_path(f"data.csv.{extension}").rows == ROWS


def test_truncated_archive_is_rejected(read_path, tmp_path):
    (tmp_path / "data.csv.gz").write_bytes(gzip.compress(CLEAN.encode())[:-12])
    with pytest.raises(InputError, match="truncated"):
        read_path("data.csv.gz")


@pytest.mark.parametrize("name", ONE_COLUMN)
def test_values_are_preserved(read_text, name):
    text, expected = ONE_COLUMN[name]
    assert read_text(text).values == expected


def test_column_name_is_preserved(read_text):
    assert list(read_text(ONE_COLUMN["odd_name"][0]).types) == ['it\'s "{{ x }}"']


def test_na_among_codes_gives_a_warning(read_text):
    [warning] = read_text(ONE_COLUMN["regions"][0]).warnings
    assert 'data.csv, line 3: column "x" holds NA among codes like EU' in warning


def test_codes_give_no_warning(read_text):
    assert read_text(ONE_COLUMN["codes"][0]).warnings == []


@pytest.mark.parametrize("name", REJECTED)
def test_ambiguous_or_invalid_file_is_rejected_with_the_cause(read_text, name):
    text, expected = REJECTED[name]
    with pytest.raises(InputError, match=r"^data\.csv(, line \d+)?: ") as error:
        read_text(text, features=["x"])
    assert expected in str(error.value)


def test_line_number_counts_titles_blank_lines_and_quoted_newlines(read_text):
    with pytest.raises(InputError, match="line 8: column"):
        read_text('Title\n\nx;y\n5;"a\nb"\n\n;\n1,234;c\n')


def test_traceback_does_not_quote_the_line(read_text):
    text = "x,y\n1,2\n3,4,ada@example.com\n5,6\n"
    with pytest.raises(InputError, match="line 3") as error:
        read_text(text)
    assert "ada@" not in "".join(traceback.format_exception(error.value))


@pytest.mark.parametrize("last_line", ["Total,10,5", "Grand total:,,", ",10,5", "Yhteensä,10,5", ",10,"])
def test_totals_row_is_ignored_with_a_warning(read_text, last_line):
    result = read_text(f"name,a,b\nw,1,1\nx,2,1\ny,3,1\nz,4,2\n{last_line}\n")
    assert result.values == ["w", "x", "y", "z"]
    assert result.warnings == ["data.csv, line 6: this row holds totals, so it is ignored."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("word", ["café", "Zürich", "São Paulo", "ÅÄÖ", "£ and €", "“naïve”"])
def test_small_file_is_decoded(read_text, encoding, word):
    result = read_text(f"city,count\n{word},1\n", encoding=encoding)
    assert (result.rows, result.warnings) == ([(word, 1)], [])


@pytest.mark.parametrize(
    ("encoding", "cities"),
    [
        ("cp1252", ["München", "Zürich", "São Paulo"]),
        ("cp1250", ["Łódź", "Kraków", "Gdańsk"]),
        ("cp1251", ["Москва", "Казань", "Самара"]),
        ("gbk", ["北京", "上海", "广州"]),
        ("euc-kr", ["서울", "부산", "대구"]),
    ],
)
def test_legacy_encoding_is_decoded_with_a_warning(read_text, encoding, cities):
    lines = [f"{city},{index}\n" for index, city in enumerate(cities * 50)]
    result = read_text("city,count\n" + "".join(lines), encoding=encoding)
    assert result.values == cities * 50
    [warning] = result.warnings
    assert "data.csv: the text is not UTF-8, and is read as " in warning


def test_invalid_byte_after_the_encoding_sample_is_rejected(read_text, monkeypatch):
    monkeypatch.setattr(decoding, "SAMPLE_BYTE_COUNT", 20)
    with pytest.raises(InputError, match="not valid UTF-8 throughout"):
        read_text("x\n" + "plain\n" * 5000 + "café\n", encoding="cp1252")


def test_one_late_accent_is_decoded(read_text):
    assert read_text("x\n" + "plain text\n" * 30_000 + "café\n", encoding="cp1252").values[-1] == "café"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("byte_count", [60, 100, 101])
def test_encoding_sample_may_end_inside_a_character(read_text, monkeypatch, byte_count, encoding):
    monkeypatch.setattr(decoding, "SAMPLE_BYTE_COUNT", byte_count)
    assert set(read_text("x\n" + "a" * 97 + "€é\n", encoding=encoding).values) == {"a" * 97 + "€é"}


def test_a_footer_is_named_in_a_warning(read_text):
    [warning] = read_text("shop,x,y\na,1,2\nb,3,4\nc,5,7\nExported on Monday,,\n").warnings
    assert "line 5: the last row has only its first cell" in warning
