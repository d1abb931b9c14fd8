"""What the word guards share: from every occurrence of an entry to a verdict, spans and a mask."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from wordgate import Match


class Occurrence(NamedTuple):
    """Entry number `rank` spans `text[start:end]` of the original text."""

    start: int
    end: int
    rank: int


class WordGuard(ABC):
    entries: tuple[str, ...]

    @abstractmethod
    def occurrences(self, text: str) -> Iterator[Occurrence]:
        """Every occurrence of every entry, overlapping ones included, in any order."""

    def blocks(self, text: str) -> bool:
        return next(self.occurrences(text), None) is not None

    def find(self, text: str) -> list[Match]:
        """Leftmost, then longest, then first configured, all measured in the original text."""
        matches: list[Match] = []
        for start, end, rank in sorted(self.occurrences(text), key=_precedence):
            if not matches or start >= matches[-1].end:
                matches.append(Match(self.entries[rank], start, end))
        return matches

    def mask(self, text: str, char: str = "*", *, replacement: str | None = None) -> str:
        covered = self.covered(text)
        pieces = []
        for is_masked, places in groupby(range(len(text)), covered.__contains__):
            run = "".join(text[place] for place in places)
            if is_masked:
                run = char * len(run) if replacement is None else replacement
            pieces.append(run)
        return "".join(pieces)

    def covered(self, text: str) -> set[int]:
        """The places of the characters that a mask hides."""
        return {place for start, end, _ in self.occurrences(text) for place in range(start, end)}


def _precedence(occurrence: Occurrence) -> tuple[int, int, int]:
    return occurrence.start, -occurrence.end, occurrence.rank
