"""Checks the lists that guards are given. An error gives an entry's place, never its text."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, takewhile
from typing import Any

from wordgate._core.text.fold import Fold
from wordgate.errors import ConfigError
from wordgate.lists.entry import MAX_ENTRY_LENGTH, Entry, InvisibleEntry

MAX_ENTRIES = 1_000_000
MAX_LIST_LENGTH = 32 << 20


def checked_entries(
    name: str, words: Iterable[str], *, sees_invisible: bool = False
) -> tuple[str, ...]:
    """The entries of the argument `name`. A set is sorted, so that ties never depend on hashing."""
    _check_is_list(name, words)
    entries: list[Any] = []
    total = 0
    remaining = iter(words)
    # In batches: each check is then one C loop, and an endless iterable is still refused early.
    while batch := list(islice(remaining, 1024)):
        if not set(map(type, batch)) <= {str, Entry} or max(map(len, batch)) > MAX_ENTRY_LENGTH:
            batch = list(_each_checked(name, batch, len(entries), sees_invisible))
        entries += batch
        total += sum(map(len, batch))
        if len(entries) > MAX_ENTRIES:
            raise ConfigError(f"{name} passes the limit of {MAX_ENTRIES:,} entries")
        if total > MAX_LIST_LENGTH:
            raise ConfigError(f"{name} passes the limit of 32 Mi characters a list")
    return tuple(sorted(entries) if isinstance(words, set | frozenset) else entries)


def _check_is_list(name: str, words: object) -> None:
    if isinstance(words, str | bytes | bytearray):
        kind = "one string"
    elif hasattr(words, "readline"):
        kind = "an open file, whose lines keep their line breaks"
    elif hasattr(type(words), "columns"):
        kind = "a table; give one of its columns"
    elif isinstance(words, Mapping) or not isinstance(words, Iterable):
        kind = type(words).__name__
    else:
        return
    raise ConfigError(
        f"{name} must be a list of strings, not {kind}. To read a file, use read_words(path)"
    )


def _each_checked(
    name: str, batch: Iterable[object], first_index: int, sees_invisible: bool
) -> Iterator[str]:
    for index, entry in enumerate(batch, first_index):
        if not isinstance(entry, str):
            raise ConfigError(f"{name}[{index}] must be a string, not {type(entry).__name__}")
        if isinstance(entry, InvisibleEntry) and not sees_invisible:
            raise ConfigError(f"{entry.place}: the entry is empty or blank once normalised")
        if len(entry) > MAX_ENTRY_LENGTH:
            raise ConfigError(
                f"{name}[{index}] passes the limit of {MAX_ENTRY_LENGTH:,} characters an entry"
            )
        # Other subclasses, such as NumPy's, are made plain. `str()` would give an enum's name.
        yield entry if isinstance(entry, Entry) else str.__str__(entry)


def check_line_ends(name: str, words: Iterable[str], entries: tuple[str, ...]) -> None:
    """`file.readlines()` gives entries that match only at the end of a line.

    A tuple is taken as it is, so pickles and policies keep entries that are meant so.
    """
    if isinstance(words, tuple):
        return
    lines = sum(1 for _ in takewhile(lambda entry: entry.endswith("\n"), entries))
    if lines >= max(2, len(entries) - 1):  # a file's last line may have no break
        raise ConfigError(
            f"{name}: the entries end in line breaks, as a file's lines do. To read a file, use "
            "read_words(path); if the breaks are meant, give the entries as a tuple"
        )


def folded_entries(name: str, entries: Iterable[str], fold: Fold) -> list[str]:
    folded = [fold.apply(entry) for entry in entries]  # `map` would let no other thread run
    if not all(map(str.strip, folded)):
        index = next(index for index, entry in enumerate(folded) if not entry.strip())
        raise ConfigError(f"{name}[{index}] is empty or blank once normalised")
    return folded


def check_flags(**flags: object) -> None:
    """The string "false" is true, and would quietly change what is screened."""
    for name, value in flags.items():
        if not isinstance(value, bool):
            raise ConfigError(f"{name} must be True or False, not {type(value).__name__}")
