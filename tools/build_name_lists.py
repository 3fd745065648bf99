"""Writes the lists of names and of common words in src/driftline/privacy/data from Faker's locales.

Importing every locale takes 30 times as long as reading the lists, and a fixed list masks the same values
wherever Driftline is installed. Run it with: uv run --with faker tools/build_name_lists.py
"""

import importlib
import pkgutil
from collections.abc import Iterator
from importlib.metadata import distribution

from faker.providers import person
from faker.providers.lorem import en_US as english

from driftline.privacy.personal_names import DATA_DIRECTORY, split_words

# Shorter words are mostly codes and particles. One character is a whole name in Chinese.
MIN_LATIN_LENGTH = 3


def list_names(attribute_part: str) -> Iterator[str]:
    """Yield the one-word names in each locale's attributes whose name contains `attribute_part`."""
    for module in pkgutil.iter_modules(person.__path__):
        provider = importlib.import_module(f"{person.__name__}.{module.name}").Provider
        for attribute in dir(provider):
            names = getattr(provider, attribute)
            if attribute_part not in attribute or not isinstance(names, tuple | list | dict):
                continue
            for words in (split_words(name) for name in names if isinstance(name, str) and "{" not in name):
                if len(words) == 1 and (len(words[0]) >= MIN_LATIN_LENGTH or not words[0].isascii()):
                    yield words[0]


def main() -> None:
    common_words = set(english.Provider.word_list).union(*english.Provider.parts_of_speech.values())
    lists = {
        "given_names": set(list_names("first_")),
        "family_names": set(list_names("last_")),
        "common_words": set(filter(str.islower, common_words)),
    }
    for name, words in lists.items():
        (DATA_DIRECTORY / f"{name}.txt").write_text("\n".join(sorted(words)) + "\n", encoding="utf-8")
    license_text = distribution("faker").read_text("licenses/LICENSE.txt")
    credit = "The lists in this directory come from the Python package Faker, under this license:"
    (DATA_DIRECTORY / "LICENSE").write_text(f"{credit}\n\n{license_text}", encoding="utf-8")


if __name__ == "__main__":
    main()
