"""Entries together with where each was written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence


class WordList:
    """`name` is a file's path, or the key or option that gave the entries."""

    def __init__(self, name: str, entries: Sequence[str]) -> None:
        self.name = name
        self.entries = entries

    def place(self, index: int) -> str:
        return f"{self.name}[{index}]"

    def part(self, indices: Iterable[int]) -> WordList:
        return _Part(self, list(indices))


class _Part(WordList):
    def __init__(self, whole: WordList, indices: list[int]) -> None:
        super().__init__(whole.name, [whole.entries[index] for index in indices])
        self._whole = whole
        self._indices = indices

    def place(self, index: int) -> str:
        return self._whole.place(self._indices[index])


class WordFile(WordList):
    """`lines` has the line of each entry, or works them out if a message ever needs one."""

    def __init__(
        self, name: str, entries: Sequence[str], lines: list[int] | Callable[[], list[int]]
    ) -> None:
        super().__init__(name, entries)
        self._lines = lines

    def place(self, index: int) -> str:
        if callable(self._lines):
            self._lines = self._lines()
        return f"{self.name}:{self._lines[index]}"


def trimmed(text: str) -> str:
    """Joining files leaves a byte-order mark at the start of a line."""
    return text.strip().lstrip("\ufeff").strip()
