"""Finds the delimiter and the header of a CSV file, and feeds its records to the reader."""

import csv
import re
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import islice

from wordgate.cli._native.csv_reader import CsvReader
from wordgate.cli._native.finder import Finder
from wordgate.cli.errors import CommandError
from wordgate.cli.reading import Block

MAX_RECORD_LENGTH = 1 << 24  # past this, a quote is taken never to close
_TOP_ROWS = 20
_TITLE_ROWS = 5
_QUOTED = re.compile(r'"[^"]*"?')
_LINE = re.compile(r".*\n|.+")

# A block of whole records, where each ends, and where the header ends or else 0.
Records = tuple[Block, list[int], int]


class Table:
    def __init__(self, finder: Finder, first: Block, delimiters: str, fields: tuple[str, ...]):
        self._finder = finder
        delimiter = _delimiter(first.text, delimiters)
        names, self._header_end = _header(first, delimiter, fields)
        chosen = {index for index, name in enumerate(names) if _is_among(name, fields)}
        self._reader = CsvReader(finder, delimiter, names, chosen if fields else None)

    def read(self, blocks: Iterator[Block]) -> Iterator[Records]:
        """When each block is given, the finder holds what was found in it."""
        rest: Block | None = None
        for block in blocks:
            if rest is not None:
                block = rest._replace(
                    original=rest.original + block.original,
                    text=rest.text + block.text,
                    may_be_damaged=block.may_be_damaged,
                )
            is_hopeless = rest is not None and len(rest.text) > MAX_RECORD_LENGTH
            rest = yield from self._records(block, is_hopeless)
        if rest is not None:
            yield from self._records(rest, True)

    def _records(self, block: Block, is_last: bool) -> Generator[Records, None, Block | None]:
        """Returns the record that goes on in the next block, if there is one."""
        self._finder.begin(block.text, block.line)
        ends = self._reader.read(self._header_end, is_last)
        if not ends:
            return block
        end, header_end = ends[-1], self._header_end
        self._header_end = max(0, header_end - end)
        yield block._replace(original=block.original[:end], text=block.text[:end]), ends, header_end
        if end == len(block.text):
            return None
        line = block.line + block.text.count("\n", 0, end)
        return block._replace(
            line=line, original=block.original[end:], text=block.text[end:], mark=""
        )


def _delimiter(text: str, delimiters: str) -> str:
    """The one that cuts the most rows into the same number of cells."""
    lines = _QUOTED.sub("", text).split("\n", _TOP_ROWS)[:_TOP_ROWS]

    def agreement(delimiter: str) -> tuple[int, bool]:
        counts = Counter(filter(None, (line.count(delimiter) for line in lines)))
        return max(counts.values(), default=0), delimiter in lines[0]

    return max(delimiters, key=agreement)


def _header(first: Block, delimiter: str, fields: tuple[str, ...]) -> tuple[list[str], int]:
    """The names of the columns, and where their row ends. Titles may stand above it."""
    rows = list(islice(_filled_rows(first.text, delimiter), _TOP_ROWS)) or [([], 0)]
    likeliest = next((row for row in rows[:_TITLE_ROWS] if sum(map(bool, row[0])) > 1), rows[0])
    if not fields:
        return likeliest
    for names, end in rows:
        if all(any(_is_among(name, (field,)) for name in names) for field in fields):
            return names, end
    shown = ", ".join(f"{name!r:.40}" for name in likeliest[0][:_TOP_ROWS] if name)
    raise CommandError(
        f"{first.name}: no row of names has {' and '.join(map(repr, fields))}; "
        f"the columns are {shown}"
    )


def _filled_rows(text: str, delimiter: str) -> Iterator[tuple[list[str], int]]:
    """Each with where it ends."""
    end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for line in _LINE.finditer(text):
            end = line.end()
            yield line[0]

    with suppress(csv.Error):  # a cell that long is no name
        for cells in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True):
            if any(names := [cell.strip() for cell in cells]):
                yield names, end


def _is_among(name: str, fields: tuple[str, ...]) -> bool:
    return name.casefold() in map(str.casefold, fields)
