"""What marks a column or a value as personal data."""

import re
from collections.abc import Collection
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from driftline.privacy.personal_names import contains_full_name, is_name_column

# A column is personal if more than this share of its values is.
MIN_PERSONAL_SHARE = 0.5
# Whole numbers of this size and of similar length are telephone, card, account or identity numbers.
MIN_PERSONAL_NUMBER = 1e8
PLACEHOLDER_NUMBERS = [2.0**31 - 1, 2.0**32 - 1, 2.0**63, *(10.0**digits - 1 for digits in range(9, 16))]

# These patterns also run in SQL, so they use only syntax that DuckDB, PostgreSQL and Spark share.
EMAIL_PATTERN = r"[^@\s]+@[^@\s]+\.\w+"
NUMBER_PATTERN = "|".join(
    [
        r"(^|[^\d.])(\d{1,3}\.){3}\d{1,3}($|[^\d.])",  # IPv4
        r"([0-9a-fA-F]{1,4}:){3}[0-9a-fA-F:]|(^|\s)[0-9a-fA-F]{4}(:[0-9a-fA-F]{1,4})*::",  # IPv6
        r"(\d[ ()./-]{0,2}){8}\d",  # Telephone, card, account and identity numbers
        r"\+(\d[ ()-]{0,2}){7}|^\d{3}[ -]\d{4}$",  # Short telephone numbers
        r"^[A-Z]{2}( ?\d\d){3} ?[A-D]$",  # National Insurance numbers
    ]
)
PERSONAL_VALUE_PATTERN = f"{EMAIL_PATTERN}|{NUMBER_PATTERN}"
EMAIL, PERSONAL_NUMBER = re.compile(EMAIL_PATTERN), re.compile(NUMBER_PATTERN)
STREET_ADDRESS = re.compile(
    r"""
    \b\d{1,5}[a-z]?,?\s+ ([\w.'-]+\s+){1,4}
      (street|st|road|rd|avenue|ave|boulevard|blvd|lane|ln|court|ct|place|pl|terrace|crescent|square|parkway
      |highway|circle|close|gardens|grove|row|trail|dr|(?<!wheel\s)(?<!disk\s)(?<!hard\s)drive|way)\b
    | \w(stra(ss|ß)e|str\.|weg|gasse|allee|platz|straat|laan|gracht|gatan?|gade|vägen|vej|veien|katu)
      \s+\d{1,4}[a-z]?\b
    | \b(stra(ss|ß)e|utca|sokak|cad(desi|\.))\s+\d
    | \b\d{1,4}[a-z]?,?\s+(rue|avenue|boulevard|chemin|impasse|allée|quai)\s
    | (?:^|,\s)(via|viale|piazza|corso|calle|avenida|paseo|plaza|rua|ul\.|ulica|ул\.|улица)
      \s+[^\W\d][\w\s.'-]{2,40},?\s+\d
    | \b(p\.?\s?o\.?\s+box|postfach)\s+\d
    | \d(丁目|番地) | [路街]\d+[号號]
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Versions are often named by a time, a hash or dotted numbers, which resemble personal numbers.
VERSION_NUMBER = re.compile(
    r"""
    (^|\D) ( (19|20)\d\d[-./]?(0[1-9]|1[0-2])[-./]?[0-3]\d | 1[4-9]\d{8}(\d{3})?$ )
    | ^\D*\d(\.\d+)+ | ^(?=.*[a-z])[a-zA-Z\d_:-]{7,}$
    """,
    re.VERBOSE,
)

PERSON = "first|middle|last|full|given|family|maiden|nick|sur|user|customer|client|patient|employee|contact"
PERSONAL_COLUMN_NAME = re.compile(
    rf"""
    name
    | (?!(is|has|uses|n|num|no)_) (.*_)?
      ( ({PERSON}|person|holder|owner|member|recipient|sender|passenger|student|guest)_?name
      | e_?mail | (tele|cell)?phone | tel | mobile_(number|num|no) | msisdn | fax
      | ip | ipv[46] | ssn | nino | passport | iban | password | credit_?card
      | (card|cc|account|acct|licen[cs]e|social_security|insurance)_?(number|num|no|nr)
      | (national|tax)_?(id|number)
      | (address|addr|street)(_?(line|name|text|full))? | house_?(number|no)
      | dob | date_?of_?birth | birth(_?(date|day|dt))? | born(_(on|at|date))?
      | (salary|salaries|wages?|income|earnings|compensation|remuneration|(base|gross|net|hourly|annual)_?pay)
        (_(amount|annual|monthly|gross|net|usd|eur|gbp|in_usd))? | pay_?rate
      | (diagnos[ie]s|icd_?(9|10|11)?|diseases?|illness|medications?|prescriptions?|allerg(y|ies)|disability
        |symptoms?|hiv|pregnan(t|cy))(_(code|name|status|text|description))?
      | (medical|health)_?(conditions?|history) )
      (_?(address|addr|number|num|no|nr|(last_?)?\d+))?
    | pay | (.*_)?card_last_?\d
    """,
    re.VERBOSE,
)


def is_personal_column_name(column_name: str) -> bool:
    """Return whether a column's name says that it holds personal data."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", column_name).strip("_").lower()
    return PERSONAL_COLUMN_NAME.fullmatch(words) is not None


def _identifies_person(text: str) -> bool:
    return bool(EMAIL.search(unquote(text)) or STREET_ADDRESS.search(text)) or contains_full_name(text)


def is_personal_text(text: str) -> bool:
    """Return whether `text` contains a person's name, a street or email address, or a personal number."""
    return PERSONAL_NUMBER.search(text) is not None or _identifies_person(text)


def is_personal_version(text: str) -> bool:
    """Return whether the name of a model's version is personal data."""
    return _identifies_person(text) if VERSION_NUMBER.search(text) else is_personal_text(text)


def has_personal_texts(values: Collection[str], value_count: int) -> bool:
    """Return whether a column is personal, given some or all of its `value_count` distinct values."""
    return sum(map(is_personal_text, values)) > MIN_PERSONAL_SHARE * value_count or is_name_column(
        values, value_count
    )


def has_personal_outliers(values: NDArray[np.float64], reference_magnitude: float) -> bool:
    """Return whether some of `values` look like personal numbers, and are far above the reference's.

    Round numbers and PLACEHOLDER_NUMBERS come from a change of unit or a default, which an alert should name.
    """
    values = values[
        np.isfinite(values) & (values >= max(MIN_PERSONAL_NUMBER, 10 * float(reference_magnitude)))
    ]
    return bool(((values % 1 == 0) & (values % 1000 != 0) & ~np.isin(values, PLACEHOLDER_NUMBERS)).any())


def has_personal_numbers(values: NDArray[np.float64]) -> bool:
    """Return whether a numeric column's sampled values are telephone, card, account or identity numbers."""
    # Zero and negative numbers are placeholders in such columns.
    values = values[values > 0]
    if not len(values) or (values != np.floor(values)).any():
        return False
    low, high = np.quantile(values, [0.25, 0.75], method="nearest")
    return bool(low >= MIN_PERSONAL_NUMBER and high < 100 * float(low))
