"""The built-in lists: one data file for each language."""

import os
from collections.abc import Collection, Iterable

from wordgate.errors import ConfigError
from wordgate.lists.data_file import ALLOW, DataFile
from wordgate.lists.entry import Entry, in_category

CATEGORIES = ("profanity", "slur", "mild", "insult")
DEFAULT_CATEGORIES = ("profanity", "slur")
# Of two entries that match the same text the first wins, so the gravest come first.
_GRAVEST_FIRST = ("slur", "profanity", "insult", "mild")
DATA_FOLDER = os.path.join(os.path.dirname(__file__), "data")


def known_languages() -> list[str]:
    return sorted(name[:-4] for name in os.listdir(DATA_FOLDER) if name.endswith(".txt"))


def builtin_entries(
    languages: Iterable[str], categories: Iterable[str] | None = None, words: Iterable[str] = ()
) -> tuple[list[Entry], list[str]]:
    """The entries of these languages and categories, and the `allow` phrases that they need.

    `words` are the user's own entries. A phrase that would remove one of them is left out.
    """
    languages = checked_names("language", languages, known_languages())
    categories = checked_names(
        "category", DEFAULT_CATEGORIES if categories is None else categories, CATEGORIES
    )
    files = list(map(read_data_file, languages))
    allow = [phrase for file in files for phrase in file.sections[ALLOW]]
    left_out: set[str] = set()
    for file in files:
        for language in languages:
            left_out.update(file.innocent_in[language])
            allow += file.allowed_with[language]
    entries: list[Entry] = []
    for category in filter(categories.__contains__, _GRAVEST_FIRST):
        for file in files:
            texts = [
                text for text in dict.fromkeys(file.sections[category]) if text not in left_out
            ]
            entries += in_category(texts, category)
            left_out.update(texts)
    own = set(map(str.casefold, words))
    return entries, [phrase for phrase in dict.fromkeys(allow) if phrase.casefold() not in own]


def read_data_file(language: str) -> DataFile:
    path = os.path.join(DATA_FOLDER, f"{language}.txt")
    with open(path, encoding="utf-8") as file:
        return DataFile(path, file.read(), CATEGORIES)


def checked_names(noun: str, names: Iterable[str], known: Collection[str]) -> list[str]:
    """`names` without capitals or repeats. There must be some, and each must be `known`."""
    choices = f"choose from {', '.join(known)}"
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise ConfigError(f"give each {noun} in a list, not as one {type(names).__name__}")
    checked = []
    for name in names:
        if not isinstance(name, str) or name.casefold() not in known:
            raise ConfigError(f"unknown {noun} {name!r}; {choices}")
        checked.append(name.casefold())
    if not checked:
        raise ConfigError(f"no {noun} is named; {choices}")
    return list(dict.fromkeys(checked))
