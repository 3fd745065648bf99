"""Recognises the names of people, from lists of given and family names in many languages."""

import re
import unicodedata
from collections.abc import Callable, Collection
from functools import cache
from itertools import pairwise
from pathlib import Path

DATA_DIRECTORY = Path(__file__).with_name("data")
# The vowel signs of Indic scripts and Thai are part of a word, but `\w` does not match them.
WORD = re.compile(r"(?:[^\W\d_]|[\u0900-\u0e4e])+")
# Accents and apostrophes, which people leave out when they type a name.
OPTIONAL_CHARACTERS = re.compile("[\u0300-\u036f'\u2019]")
CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z])")
TITLES = frozenset({"mr", "mrs", "ms", "miss", "dr", "prof", "herr", "frau", "mme"})
PARTICLES = frozenset({"al", "bin", "da", "de", "del", "der", "di", "dos", "du", "el", "la", "van", "von"})
INITIAL = re.compile("[a-z]")
MAX_NAME_WORDS = 4
# Chinese, Japanese and Korean names are written without a space, family name first.
UNSPACED_NAME = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,6}")


def split_words(text: str) -> list[str]:
    """Return the words of `text` as the lists spell them: in lower case, and without accents."""
    decomposed = unicodedata.normalize("NFKD", CAMEL_CASE_BOUNDARY.sub(" ", text)).casefold()
    return WORD.findall(unicodedata.normalize("NFC", OPTIONAL_CHARACTERS.sub("", decomposed)))


@cache
def _load_list(name: str) -> frozenset[str]:
    return frozenset((DATA_DIRECTORY / f"{name}.txt").read_text(encoding="utf-8").split())


def is_common_word(word: str) -> bool:
    """Return whether a word in lower case is among the 2,000 or so commonest in English."""
    return word in _load_list("common_words")


def _is_unspaced_name(word: str) -> bool:
    return UNSPACED_NAME.fullmatch(word) is not None and any(
        word[:length] in _load_list("family_names") and word[length:] in _load_list("given_names")
        for length in range(1, len(word))
    )


def is_name_word(word: str) -> bool:
    """Return whether a single word is a listed given or family name."""
    return any(
        each in _load_list("given_names") or each in _load_list("family_names") or _is_unspaced_name(each)
        for each in split_words(word)
    )


def contains_full_name(text: str) -> bool:
    """Return whether `text` has a given name next to a family name, or either of them after a title."""
    words = [word for word in split_words(text) if word not in PARTICLES and not INITIAL.fullmatch(word)]
    # Otherwise, that order would match "North America".
    may_be_reversed = "," in text or not text.isascii()
    return any(map(_is_unspaced_name, words)) or any(
        (first in TITLES and is_name_word(second))
        or (first in _load_list("given_names") and second in _load_list("family_names"))
        or (may_be_reversed and first in _load_list("family_names") and second in _load_list("given_names"))
        for first, second in pairwise(words)
    )


def _has_listed_name(text: str) -> bool:
    words = split_words(" ".join(reversed(text.split(","))))
    return 1 < len(words) <= MAX_NAME_WORDS and (
        words[0] in _load_list("given_names") or words[-1] in _load_list("family_names")
    )


def _has_name_shape(text: str) -> bool:
    words = text.replace(",", " ").split()
    return (
        1 < len(words) <= MAX_NAME_WORDS
        and text.istitle()
        and not any(map(str.isdigit, text))
        and not any(is_common_word(word.lower()) and not is_name_word(word) for word in words)
    )


def _is_listed(list_name: str) -> Callable[[str], bool]:
    return lambda text: " ".join(split_words(text)) in _load_list(list_name)


# Many places, colours and brands pass these tests, so each is evidence only about a whole column. Each has
# the share of the column's distinct values that must pass it, and their minimum number.
COLUMN_TESTS = (
    (_has_listed_name, 0.7, 4),
    (_is_listed("given_names"), 0.8, 5),
    (_is_listed("family_names"), 0.8, 5),
    # For the names that the lists lack.
    (_has_name_shape, 0.9, 10),
)


def is_name_column(values: Collection[str], value_count: int) -> bool:
    """Return whether a column holds names, given some or all of its `value_count` distinct values."""
    return any(
        sum(map(passes_test, values)) >= max(min_share * value_count, min_count)
        for passes_test, min_share, min_count in COLUMN_TESTS
    )
