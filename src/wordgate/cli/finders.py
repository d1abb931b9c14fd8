"""Finds matches in a block of lines, with the results of screening each line alone."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, count, pairwise
from typing import NamedTuple, cast

from wordgate import Guard, ToneValidator, WordGuard
from wordgate.cli.reading import Block

_STARS = re.compile(r"\*+")


class Hit(NamedTuple):
    """`entry` matched `block.text[start:end]`, which stands for `length` characters."""

    entry: str
    start: int
    end: int
    length: int


class Finder(NamedTuple):
    guard: Guard
    masks: bool
    """Its hits are widened to all that `mask` covers, and name no entry."""

    def in_lines(self, block: Block) -> Iterator[Hit]:
        if self.guard._stays_in_line:
            yield from self.in_text(block.text)
            return
        lines = block.text.split("\n")
        starts = list(accumulate(map(len, lines), initial=0))
        for index in self.blocked_indices(lines):
            yield from self.in_text(lines[index].removesuffix("\r"), starts[index] + index)

    def blocked_indices(self, texts: Sequence[str]) -> Iterator[int]:
        """No Python code runs for a text that passes."""
        return compress(count(), map(self.guard.blocks, texts))

    def in_text(self, text: str, offset: int = 0) -> Iterator[Hit]:
        for entry, start, end in self._matches(text):
            yield Hit(entry, offset + start, offset + end, end - start)

    def _matches(self, text: str) -> Iterable[tuple[str, int, int]]:
        """A tone that is not allowed is a match of all of the text."""
        if self.guard._judges_tone:
            if text.strip() and self.guard.blocks(text):
                return [(cast(ToneValidator, self.guard).detect(text).value, 0, len(text))]
            return []
        guard = cast(WordGuard, self.guard)
        matches = guard.find(text)
        if not (matches and self.masks):
            return matches
        return _covered(text, guard.mask(text), [match.start for match in matches])


def _covered(text: str, masked: str, starts: list[int]) -> Iterator[tuple[str, int, int]]:
    """The runs of stars that the mask made, cut so that each match still counts once."""
    for run in _STARS.finditer(masked):
        inside = starts[bisect_left(starts, run.start()) : bisect_left(starts, run.end())]
        if inside or not text.startswith(run[0], run.start()):
            for start, end in pairwise([run.start(), *inside[1:], run.end()]):
                yield "", start, end
