"""Writes the lists of given and family names in src/driftline/privacy/data from Faker's locales.

Importing every locale takes 30 times as long as reading the lists, and a fixed list masks the same values
wherever Driftline is installed. Run it with: uv run --with faker tools/build_name_lists.py
"""

import importlib
import pkgutil
from collections.abc import Iterator
from importlib.metadata import distribution

from faker.providers import person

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
    for file_name, attribute_part in (("given_names.txt", "first_"), ("family_names.txt", "last_")):
        names = sorted(set(list_names(attribute_part)))
        (DATA_DIRECTORY / file_name).write_text("\n".join(names) + "\n", encoding="utf-8")
    license_text = distribution("faker").read_text("licenses/LICENSE.txt")
    credit = "The names in this directory come from the Python package Faker, under this license:"
    (DATA_DIRECTORY / "LICENSE").write_text(f"{credit}\n\n{license_text}", encoding="utf-8")


if __name__ == "__main__":
    main()
