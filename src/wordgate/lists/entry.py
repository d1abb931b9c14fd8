"""An entry that carries a category."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import repeat

from wordgate.errors import ConfigError

MAX_ENTRY_LENGTH = 1024


class Entry(str):
    """A `str` with a `category`. It compares and hashes as its text."""

    __slots__ = ("_category",)
    _category: str | None

    def __new__(cls, text: str, category: str | None = None) -> Entry:
        if not isinstance(text, str):
            raise ConfigError(f"an entry must be a string, not {type(text).__name__}")
        if not isinstance(category, str | None):
            raise ConfigError(f"a category must be a string or None, not {type(category).__name__}")
        # `str()` would give an enum member's name.
        entry = super().__new__(cls, str.__str__(text))
        entry._category = category
        return entry

    @property
    def category(self) -> str | None:
        return self._category

    def __reduce__(self) -> tuple[type[Entry], tuple[str, str | None]]:
        """Stored pickles name this class, so it may not move."""
        return Entry, (str(self), self._category)


class InvisibleEntry(Entry):
    """An entry of a file, all of it invisible. A guard that ignores such text names its `place`."""

    __slots__ = ("place",)
    place: str


def category_of(entry: str | None) -> str | None:
    return entry.category if isinstance(entry, Entry) else None


def in_category(texts: Iterable[str], category: str) -> list[Entry]:
    """An `Entry` for each plain string, several times faster than the constructor."""
    entries = list(map(str.__new__, repeat(Entry), texts))
    for entry in entries:
        entry._category = category
    return entries
