"""Suggestions for misspelt names."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

MAX_LISTED_CHOICES = 5
# One wrong letter in a word of three has a similarity of 0.67.
MIN_SIMILARITY = 0.65


def suggest_choice(value: object, choices: Iterable[str]) -> str:
    """Return sentences that name the choice most similar to `value`, if any, and the choices if they are few.

    The result is empty only if there are no choices.
    """
    names = list(dict.fromkeys(choices))
    similarities = {name: _compute_similarity(str(value).lower(), name.lower()) for name in names}
    closest = max(names, key=similarities.__getitem__, default=None)
    sentences = [f"Did you mean '{closest}'?"] if closest and similarities[closest] >= MIN_SIMILARITY else []
    if len(names) > MAX_LISTED_CHOICES:
        sentences = sentences or [f"None of the {len(names)} choices is similar."]
    elif len(names) > len(sentences):
        sentences.append(f"The choices are {', '.join(names)}.")
    return " ".join(sentences)


def _compute_similarity(text: str, name: str) -> float:
    """Compare only the words that differ, so that `weight_column` is not similar to `time_column`."""
    text_words, name_words = (re.findall(r"[^\W_]+", each) for each in (text, name))
    text_rest = "".join(word for word in text_words if word not in name_words)
    name_rest = "".join(word for word in name_words if word not in text_words)
    if text_words and name_words and not (text_rest and name_rest):
        # One has all the words of the other. The name closest in length ranks first.
        return 1 - (1 - MIN_SIMILARITY) * len(text_rest + name_rest) / len(text + name)
    return SequenceMatcher(None, text_rest, name_rest).ratio()
