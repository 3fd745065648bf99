"""Suggestions for misspelt names."""

from collections.abc import Iterable
from difflib import get_close_matches

MAX_LISTED_CHOICES = 5


def suggest_choice(value: object, choices: Iterable[str]) -> str:
    """Return a sentence that names the choice closest to `value`, and lists the choices if they are few."""
    by_lowercase = {choice.lower(): choice for choice in choices}
    closest = get_close_matches(str(value).lower(), by_lowercase, n=1, cutoff=0)
    sentences = [f"Did you mean '{by_lowercase[name]}'?" for name in closest]
    if 1 < len(by_lowercase) <= MAX_LISTED_CHOICES:
        sentences.append(f"The choices are {', '.join(by_lowercase.values())}.")
    return " ".join(sentences)
