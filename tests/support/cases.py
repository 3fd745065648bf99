"""Small untidy inputs, each with the right result: {name: (reference, production, settings, expected)}.

`expected` maps a feature to values of its row in drift_features. None stands for NULL.
"""

import math


def select_rows(**columns):
    """A select from {column: (SQL type, values)}."""

    def quote_literal(value):
        return "null" if value is None else "'" + str(value).replace("'", "''") + "'"

    names = ", ".join(
        f'cast(c{i} as {kind}) as "{name}"' for i, (name, (kind, _)) in enumerate(columns.items())
    )
    lines = zip(*(values for _, values in columns.values()), strict=True)
    values = ", ".join(f"({', '.join(map(quote_literal, line))})" for line in lines)
    return f"select {names} from (values {values}) as t({', '.join(f'c{i}' for i in range(len(columns)))})"


def select_x(kind, *values):
    return select_rows(x=(kind, values))


def make_case(reference, production, settings=None, others=None, **expected):
    return reference, production, settings or {}, ({"x": expected} if expected else {}) | (others or {})


CATEGORICAL = {"features": {"x": "categorical"}}
FOUR = ("integer", [1, 2, 3, 4])
LATER = ("integer", [5, 6, 7, 8])
NAMES = [
    "LoadedAt",
    "order",
    "Unit Price",
    "it's",
    "pm2.5",
    "value",
    "größe",
    "{{ x }}",
    "slot",
    "c0",
    'a""b',
]
LABELS = ["O'Brien", 'a"b', "{{ x }}", "<b>", "=1+1", "back\\slash", "two\nlines"]

CASES = {
    "integer_against_text": make_case(
        select_x("integer", 0, 0, 0, 0), select_x("text", 0, 0, "a", "a"), CATEGORICAL, drift_score=0.5
    ),
    "codes_keep_zeros": make_case(
        select_x("text", "007", 7, 12, 12), select_x("text", 7, 7, 12, 12), drift_score=0.25
    ),
    "integer_against_double": make_case(
        select_x("integer", 1, 2, 3), select_x("double", 1, 2, 3), drift_score=0, stattest="ks"
    ),
    "the_same_declared": make_case(
        select_x("integer", 1, 2, 3), select_x("double", 1, 2, 3), CATEGORICAL, drift_score=0
    ),
    "boolean_against_flag": make_case(
        select_x("boolean", True, False), select_x("integer", 1, 0), drift_score=0, feature_type="categorical"
    ),
    "flag_against_boolean": make_case(
        select_x("double", 1, 0), select_x("boolean", True, False), drift_score=0, feature_type="categorical"
    ),
    "boolean_against_text": make_case(
        select_x("boolean", True, False), select_x("text", "TRUE", 0), drift_score=0
    ),
    "text_against_boolean": make_case(
        select_x("text", "True", "False", 1, 0), select_x("boolean", True, False), drift_score=0
    ),
    "text_against_double": make_case(
        select_x("text", "1.0", "2.50"), select_x("double", 1, 2.5), drift_score=0
    ),
    "codes_against_integer": make_case(
        select_x("text", "007", 12), select_x("integer", 7, 12), drift_score=0.5
    ),
    "date_against_timestamp": make_case(
        select_x("date", "2024-03-01"), select_x("timestamp", "2024-03-01"), CATEGORICAL, drift_score=0
    ),
    "long_codes": make_case(
        select_x("bigint", 2**60, 2**60 + 1), select_x("text", 2**60, 2**60), CATEGORICAL, drift_score=0.5
    ),
    "float_against_double": make_case(
        select_x("float", *[0.1] * 4), select_x("double", *[0.1] * 4), drift_score=0
    ),
    "double_against_float": make_case(
        select_x("double", 0.1, 0.7), select_x("float", 0.1, 0.7), CATEGORICAL, drift_score=0
    ),
    "decimal_against_double": make_case(
        select_x("decimal(9, 2)", 0.1, 19.99), select_x("double", 0.1, 19.99), drift_score=0
    ),
    "few_values_stay_numeric": make_case(
        select_x("integer", 1, 1, 2, 2, 3, 3),
        select_x("double", 1.01, 1.01, 2.01, 2.01, 3.01, 3.01),
        feature_type="numeric",
        drift_score=1 / 3,
        wasserstein_distance=0.01,
        out_of_range_share=1 / 3,
    ),
    "unreadable_text": make_case(
        select_x("integer", 1, 2, 4),
        select_x("text", 1, 2, "oops", 4),
        drift_score=0,
        production_missing_share=0.25,
        unreadable_share=0.25,
    ),
    "text_declared_numeric": make_case(
        select_x("text", "1.0", 2, "NA"),
        select_x("integer", 1, 2),
        {"features": {"x": "numeric"}},
        drift_score=0,
    ),
    "all_missing": make_case(
        select_rows(x=FOUR, y=FOUR),
        select_rows(x=LATER, y=("integer", [None] * 4)),
        drift_score=1,
        p_value=2 / 70,
        others={
            "y": {
                "status": "all_missing",
                "drift_score": None,
                "drift_detected": None,
                "psi": None,
                "reference_missing_share": 0,
                "production_missing_share": 1,
                "alert": True,
            }
        },
    ),
    "missing_column": make_case(
        select_rows(x=FOUR, y=FOUR, z=("text", "aabb")),
        select_rows(x=LATER),
        drift_score=1,
        others={
            name: {"status": "missing_column", "drift_score": None, "drift_detected": None} for name in "yz"
        },
    ),
    "missing_is_a_category": make_case(
        select_x("text", *"aabb"),
        select_x("text", "a", "b", None, None),
        drift_score=0.5,
        production_missing_share=0.5,
    ),
    "three_kinds_of_nothing": make_case(
        select_x("text", "a", None, "NULL", ""), select_x("text", "a", None, None, None), drift_score=0.5
    ),
    "nan_is_missing": make_case(
        select_x("double", 1, 2, 3, 4),
        select_x("double", 1, 2, 3, 4, "NaN", "NaN"),
        drift_score=0,
        production_missing_share=1 / 3,
    ),
    "infinity_is_a_value": make_case(
        select_x("double", 1, 2, 3, 4),
        select_x("double", 1, 2, 3, 4, "Infinity", "Infinity"),
        drift_score=1 / 3,
        wasserstein_distance=0,
    ),
    "infinity_in_the_reference": make_case(
        select_x("double", "-Infinity", 1, 2, "Infinity"),
        select_x("double", 1, 2),
        drift_score=0.25,
        wasserstein_distance=0,
    ),
    "constant": make_case(
        select_x("integer", *[5] * 4),
        select_x("integer", *[5] * 4),
        drift_score=0,
        p_value=1,
        psi=0,
        js_distance=0,
        wasserstein_distance=0,
    ),
    "constant_no_more": make_case(
        select_x("integer", *[5] * 4),
        select_x("integer", 5, 5, 5, 6),
        drift_score=0.25,
        wasserstein_distance=0.25,
    ),
    "ties": make_case(select_x("integer", 1, 1, 1, 2), select_x("integer", 1, 1, 1, 2), drift_score=0),
    "overlap": make_case(
        select_x("integer", *range(1, 6)), select_x("integer", *range(4, 9)), drift_score=0.6, p_value=5 / 14
    ),
    "new_and_gone": make_case(
        select_x("text", *"aabb"),
        select_x("text", *"aacc"),
        drift_score=0.5,
        js_distance=math.sqrt(0.5),
        new_categories=1,
        vanished_categories=1,
        new_category_share=0.5,
    ),
    "empty_bin": make_case(
        select_x("text", *"aabc"),
        select_x("text", *"aabb"),
        drift_score=0.25,
        js_distance=0.394511,
        psi=0.25 * math.log(2) + 0.2499 * math.log(2500),
    ),
    "dominant_value": make_case(
        select_x("integer", *[0] * 19, 5),
        select_x("integer", *[0] * 10, *[5] * 10),
        drift_score=0.45,
        psi=1.324998,
    ),
    "on_the_threshold": make_case(
        select_x("text", *"aaaaabbbbb"),
        select_x("text", *"aaaaaaabbb"),
        drift_score=0.2,
        drift_detected=False,
    ),
    "own_threshold": make_case(
        select_x("text", *"aaaaabbbbb"),
        select_x("text", *"aaaaaaabbb"),
        {"features": {"x": {"threshold": 0.1}}},
        threshold=0.1,
        drift_detected=True,
    ),
    "too_few_rows": make_case(
        select_x("integer", *range(1, 11)),
        select_x("integer", 5, 6),
        {"min_rows": 50},
        drift_score=0.4,
        status="too_few_rows",
        drift_detected=None,
        alert=None,
    ),
    "half_drift": make_case(
        select_rows(**dict.fromkeys("abcdefg", FOUR)),
        select_rows(**dict.fromkeys("abc", LATER), **dict.fromkeys("def", FOUR), g=("integer", [None] * 4)),
        others={"a": {"drift_detected": True}, "d": {"drift_detected": False}, "g": {"drift_detected": None}},
    ),
    "names": make_case(
        select_rows(**dict.fromkeys(NAMES, FOUR)),
        select_rows(**{name.replace("Unit Price", "UNIT PRICE"): LATER for name in NAMES}),
        others={name.replace('""', '"'): {"drift_score": 1} for name in NAMES},
    ),
    "renamed": make_case(
        select_rows(old=FOUR),
        select_rows(x=LATER),
        {"features": {"x": {"reference_column": "old"}}},
        drift_score=1,
    ),
    "integers_beyond_a_double": make_case(
        select_x("bigint", *[2**53] * 4), select_x("bigint", *[2**53 + 1] * 4), drift_score=1
    ),
    "interleaved_large_integers": make_case(
        select_x("bigint", 5, 2**62, 2**62 + 1, 2**62 + 4),
        select_x("bigint", 5, 2**62 + 2, 2**62 + 3, 2**62 + 4),
        drift_score=0.5,
    ),
    "huge_categories": make_case(
        select_x("double", 1e19, "Infinity", 2, 2),
        select_x("double", 1e19, 1e19, "Infinity", 2),
        {"features": {"x": "categorical"}},
        drift_score=0.25,
    ),
    "labels": make_case(select_x("text", *LABELS * 10), select_x("text", *LABELS * 10), drift_score=0),
}
