"""Validation of settings, and the ids that stored reports depend on."""

import pytest

from driftline.config.fingerprints import compute_production_id, compute_settings_id
from driftline.config.relations import parse_relation_call
from driftline.config.settings import parse_settings
from driftline.config.variables import parse_variables
from driftline.errors import SettingsError

VALID = {"reference": "r", "production": "p"}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"time_colum": "at"}, ["time_colum", "Did you mean 'time_column'"]),
        ({"production": None}, ["production is not set"]),
        ({"time_column": 5}, ["time_column must be a non-empty string; got 5."]),
        ({"window": "7 dayz"}, ["window", "7 dayz", "'7 days'"]),
        ({"time_column": "at", "start": "2024-02-30"}, ["start", "2024-02-30"]),
        ({"start": "2024-02-01"}, ["start needs time_column"]),
        ({"adversarial": False, "splits": ["random"]}, ["splits needs adversarial"]),
        ({"timezone": "Europe/Berln"}, ["Did you mean 'Europe/Berlin'"]),
        ({"ks_alpha": 5}, ["ks_alpha", "from 0 to 1"]),
        ({"min_rows": True}, ["min_rows", "positive integer"]),
        ({"features": []}, ["features must name at least one column"]),
        ({"features": {"price": {"type": "numerical"}}}, ["features.price.type", "Did you mean 'numeric'"]),
        ({"features": {"price": {"treshold": 0.1}}}, ["features.price.treshold", "Did you mean 'threshold'"]),
        ({"accepted": ["price"]}, ["accepted", "reason"]),
        ({"splits": {"s": "group"}}, ["splits.s", "{group: column}"]),
        (
            {"production_where": "env = '{{ env_var('E') }}'"},
            ["production_where contains Jinja", "does not render"],
        ),
        ({"window": "soon", "ks_alpha": 5, "exclde": []}, ["3 problems", "window", "ks_alpha", "'exclude'"]),
    ],
)
def test_an_error_names_the_key_the_value_and_the_fix(settings, words):
    with pytest.raises(SettingsError) as error:
        parse_settings(VALID | settings)
    assert [word for word in words if word not in str(error.value)] == []


@pytest.mark.parametrize("key", ["owner", "weight_column", "schedule", "description", "cost_column", "_"])
def test_an_unrelated_key_gets_no_suggestion(key):
    with pytest.raises(SettingsError, match=rf"^{key} is not a known key. None of the \d+ choices"):
        parse_settings(VALID | {key: "x"})


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("target", "target_column"),
        ("timeColumn", "time_column"),
        ("time_zone", "timezone"),
        ("predictions_column", "prediction_column"),
        ("exclude_columns", "exclude"),
        ("segment", "segments"),
    ],
)
def test_a_related_key_gets_a_suggestion(key, expected):
    with pytest.raises(SettingsError, match=f"Did you mean '{expected}'"):
        parse_settings(VALID | {key: "x"})


def test_an_array_literal_is_not_jinja():
    condition = "grid = '{{1, 2}, {3, 4}}'"
    assert parse_settings(VALID | {"production_where": condition}).production_where == condition


def test_null_means_the_default():
    assert parse_settings(VALID | {"window": None, "exclude": None}) == parse_settings(VALID)


def test_the_ids_are_those_of_format_1():
    settings = parse_settings(
        {
            "reference": "training",
            "production": "served",
            "time_column": "day",
            "window": "1 day",
            "min_rows": 20,
        }
        | {"segments": ["shop"], "prediction_column": "guess", "target_column": "truth", "id_column": "key"}
        | {"splits": ["random"], "lookback": "3 days", "show_values": ["shop"]}
    )
    assert (compute_settings_id(settings), compute_production_id(settings)) == (
        "a6477e1e1460",
        "28e67ae337de",
    )


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("ref('a')", ("ref", ("a",), {})),
        ('{{ ref("p", "a", v=2) }}', ("ref", ("p", "a"), {"v": "2"})),
        ("source('s', 't')", ("source", ("s", "t"), {})),
        ("source('s')", None),
        ("reference", None),
    ],
)
def test_relation_calls(expression, expected):
    call = parse_relation_call(expression)
    assert (call and (call.function, call.arguments, call.keywords)) == expected


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"drift_rebuild": ["sails"]}, "Did you mean 'sales'"),
        ({"drift_as_of": "yesterday"}, "drift_as_of must be a date"),
        ({"drift_redact": ["phone"]}, "drift_redact must be a map"),
    ],
)
def test_an_invalid_run_variable(variables, message):
    with pytest.raises(SettingsError, match=message):
        parse_variables({"drift_monitors": {"sales": VALID}} | variables)
