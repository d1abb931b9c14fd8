"""Reads and checks word lists. An error gives an entry's place, never its text."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from wordgate._core.text.fold import Fold
from wordgate.errors import ConfigError
from wordgate.lists.entry import MAX_ENTRY_LENGTH, Entry

MAX_ENTRIES = 1_000_000
MAX_LIST_LENGTH = 32 << 20


def checked_entries(name: str, words: Iterable[str]) -> tuple[str, ...]:
    """The entries of the argument `name`. A set is sorted, so that ties never depend on hashing."""
    if isinstance(words, str | bytes | bytearray):
        raise ConfigError(f"{name} must be a list of strings, not one string")
    if isinstance(words, Mapping) or not isinstance(words, Iterable):
        raise ConfigError(f"{name} must be a list of strings, not {type(words).__name__}")
    entries: list[Any] = []
    total = 0
    remaining = iter(words)
    # In batches: each check is then one C loop, and an endless iterable is still refused early.
    while batch := list(islice(remaining, 1024)):
        if not set(map(type, batch)) <= {str, Entry} or max(map(len, batch)) > MAX_ENTRY_LENGTH:
            batch = list(_each_checked(name, batch, len(entries)))
        entries += batch
        total += sum(map(len, batch))
        if len(entries) > MAX_ENTRIES:
            raise ConfigError(f"{name} passes the limit of {MAX_ENTRIES:,} entries")
        if total > MAX_LIST_LENGTH:
            raise ConfigError(f"{name} passes the limit of 32 Mi characters a list")
    return tuple(sorted(entries) if isinstance(words, set | frozenset) else entries)


def _each_checked(name: str, batch: Iterable[object], first_index: int) -> Iterator[str]:
    for index, entry in enumerate(batch, first_index):
        if not isinstance(entry, str):
            raise ConfigError(f"{name}[{index}] must be a string, not {type(entry).__name__}")
        if len(entry) > MAX_ENTRY_LENGTH:
            raise ConfigError(
                f"{name}[{index}] passes the limit of {MAX_ENTRY_LENGTH:,} characters an entry"
            )
        # Other subclasses, such as NumPy's, are made plain. `str()` would give an enum's name.
        yield entry if isinstance(entry, Entry) else str.__str__(entry)


def folded_entries(name: str, entries: Iterable[str], fold: Fold) -> list[str]:
    folded = list(map(fold.apply, entries))
    if not all(map(str.strip, folded)):
        index = next(index for index, entry in enumerate(folded) if not entry.strip())
        raise ConfigError(f"{name}[{index}] is empty or blank once normalised")
    return folded


def check_flags(**flags: object) -> None:
    """The string "false" is true, and would quietly change what is screened."""
    for name, value in flags.items():
        if not isinstance(value, bool):
            raise ConfigError(f"{name} must be True or False, not {type(value).__name__}")


def read_words(path: str | os.PathLike[str], encoding: str = "utf-8-sig") -> list[str]:
    """One entry a line, trimmed, with blank lines skipped. There is no comment syntax."""
    words = []
    try:
        with open(path, encoding=encoding) as lines:
            for number, line in enumerate(lines, 1):
                # UTF-16 with no BOM decodes as UTF-8, into entries that would never match.
                if "\0" in line:
                    raise ConfigError(
                        f"{os.fspath(path)}:{number}: holds a NUL, so it is not {encoding} text; "
                        "save it as UTF-8"
                    )
                # Joining files leaves a BOM at the start of a line.
                if word := line.strip().lstrip("\ufeff").strip():
                    words.append(word)
    except UnicodeError as error:
        raise ConfigError(
            f"{os.fspath(path)}: not {encoding} text; save it as UTF-8, or name its encoding"
        ) from error
    return words
