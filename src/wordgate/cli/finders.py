"""Finds matches in a block of lines, with the results of screening each line alone."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, count
from typing import NamedTuple

from wordgate import Guard, ProfanityFilter, ToneValidator, WordFilter, WordGuard
from wordgate.cli.reading import Block


class Finding(NamedTuple):
    """`entry` matched `block.text[start:end]`, which stands for `length` characters."""

    entry: str
    start: int
    end: int
    length: int


def find_in_lines(guard: Guard, block: Block) -> Iterator[Finding]:
    # These two never look past a line's end, so the core can take the block in one call.
    if isinstance(guard, WordFilter | ProfanityFilter):
        yield from find_in_text(guard, block.text)
        return
    lines = block.text.split("\n")
    starts = list(accumulate(map(len, lines), initial=0))
    for index in blocked_indices(guard, lines):
        yield from find_in_text(guard, lines[index].removesuffix("\r"), starts[index] + index)


def blocked_indices(guard: Guard, texts: Sequence[str]) -> Iterator[int]:
    """No Python code runs for a text that passes."""
    return compress(count(), map(guard.blocks, texts))


def find_in_text(guard: Guard, text: str, offset: int = 0) -> Iterator[Finding]:
    """The matches in one text. A tone that is not allowed is a match of all of it."""
    if isinstance(guard, WordGuard):
        for entry, start, end in guard.find(text):
            yield Finding(entry, offset + start, offset + end, end - start)
    elif isinstance(guard, ToneValidator) and text.strip() and guard.blocks(text):
        yield Finding(guard.detect(text).value, offset, offset + len(text), len(text))
