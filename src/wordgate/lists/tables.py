"""Reads CSV and TSV as spreadsheets save them."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from wordgate.errors import ConfigError
from wordgate.lists.columns import (
    category_column,
    chosen_column,
    is_list_title,
    is_named,
    no_column_error,
)
from wordgate.lists.entry import Entry
from wordgate.lists.word_list import WordFile, trimmed

_NO_DELIMITER = "\x1f"
_TOP_ROWS = 20  # titles and notes may stand above the header, within this many rows
_DECLARED_DELIMITER = re.compile(r'"?sep=([,;|\t])"?\n')  # a first line that Excel obeys
_QUOTED = re.compile(r'"[^"]*"')
_BARE_DELIMITER = re.compile(r"\t|[,;](?! )")  # prose has a space there: `Acme, Inc.`
_HEADER_OR_ENTRY = ("0", "name", "names", "value", "values", "profanity")  # pandas writes the `0`


class PossibleHeader(UserWarning):
    """Keeping a header blocks one word too many. Dropping an entry would let one through."""


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))


def read_table(name: str, text: str, column: str | None, delimiters: str) -> WordFile:
    """`delimiters` are those that the file may use, the likeliest first."""
    if declared := _DECLARED_DELIMITER.match(text):
        delimiter, text = declared[1], "\n" + text[declared.end() :]
    else:
        delimiter = _delimiter(name, text, column, delimiters)
    rows = list(_rows(name, text, delimiter, strict=True))
    used = {index for row in rows for index, cell in enumerate(row.cells) if cell}
    if len(used) > 1:
        return _from_columns(name, rows, column)
    if rows:
        rows = rows[_rows_above_entries(name, rows, column) :]
    return _word_list(name, rows, [row.filled[0] for row in rows])


def _rows(name: str, text: str, delimiter: str, *, strict: bool) -> Iterator[Row]:
    """The rows that are not empty."""
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            if any(cells := list(map(trimmed, cells))):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ConfigError(
                f"{name}:{line}: not valid CSV ({error}); close the quote, and double each "
                "quote that is part of a cell"
            ) from None


def _delimiter(name: str, text: str, column: str | None, delimiters: str) -> str:
    for delimiter in f"{delimiters}|":  # only a header proves that a bar is no part of an entry
        top = list(islice(_rows(name, text, delimiter, strict=False), _TOP_ROWS))
        if _header_index(top, column) is not None:
            return delimiter
    unquoted = _QUOTED.sub('""', text)
    lines = list(filter(str.strip, unquoted.split("\n")))
    # Where the delimiter is the comma, no quotes go around `&nbsp;` or `;)`.
    if 2 * sum(";" in line for line in lines) <= len(lines) or is_named(lines[0], column):
        delimiters, unquoted = delimiters.replace(";", ""), unquoted.replace(";", "")
    likeliest = max(delimiters, key=unquoted.count)
    # Where a spreadsheet's delimiter is the semicolon, it puts no quotes around `Acme, Inc.`.
    is_prose = not _BARE_DELIMITER.search(unquoted) and (
        2 * unquoted.count(likeliest) <= len(lines) or is_named(lines[0], column)
    )
    # A tab-separated file quotes no comma at all.
    has_no_tab = delimiters[0] == "\t" and "\t" not in unquoted
    return _NO_DELIMITER if is_prose or has_no_tab else likeliest


def _header_index(rows: list[Row], column: str | None) -> int | None:
    """The first row of several names that has the one we look for."""
    for index, row in enumerate(rows[:_TOP_ROWS]):
        if len(row.filled) > 1 and any(is_named(cell, column) for cell in row.filled):
            # Rows as full as this one, right above it, are no titles: `text,noun` may be data.
            above = rows[index - 1]
            is_data = index and above.line + 1 == row.line and len(above.filled) >= len(row.filled)
            if not is_data:
                return index
    return None


def _from_columns(name: str, rows: list[Row], column: str | None) -> WordFile:
    top = _header_index(rows, column)
    if top is None:
        # A first row with one name heads a table whose other columns have none.
        if not any(is_named(cell, column) for cell in rows[0].filled):
            first = next((row for row in rows if len(row.filled) > 1), rows[0])
            raise no_column_error(f"{name}:{first.line}", first.cells, column)
        top = 0
    header = rows[top]
    width = len(header.cells)
    words = chosen_column(f"{name}:{header.line}", header.cells, column)
    categories = category_column(header.cells)
    kept, entries = [], []
    for row in rows[top + 1 :]:
        if any(row.cells[width:]):
            raise ConfigError(
                f"{name}:{row.line}: more cells than the header has; put quotes around a cell "
                "that holds a comma or semicolon"
            )
        cells = row.cells + [""] * (width - len(row.cells))
        # Joining files repeats the header.
        if cells[words] and cells != header.cells:
            kept.append(row)
            text = cells[words]
            entries.append(text if categories is None else Entry(text, cells[categories] or None))
    return _word_list(name, kept, entries)


def _rows_above_entries(name: str, rows: list[Row], column: str | None) -> int:
    """How many rows of a single column are its header and titles. It may have neither."""
    cells = [row.filled[0] for row in rows[:_TOP_ROWS]]
    if column is not None:
        found = next((index for index, cell in enumerate(cells) if is_named(cell, column)), None)
        if found is None:
            raise no_column_error(name, cells[:1], column)
        return found + 1
    for index, cell in enumerate(cells[:4]):
        if is_named(cell, None):
            if index and rows[index - 1].line + 1 == rows[index].line:
                raise ConfigError(
                    f"{name}:{rows[index].line}: {cell!r} may be an entry, or a header under a "
                    "title; make the first row the header"
                )
            return index + 1
        if " " not in cell:  # no title, so the entries have begun
            break
    if is_list_title(cells[0]):
        return 1
    stands_out = len(cells) > 2 and cells[0][0].isupper() and "".join(cells[1:]).islower()
    if stands_out or cells[0].casefold() in _HEADER_OR_ENTRY:
        message = (
            f"{name}:{rows[0].line} is read as an entry, but may be a header. If it is one, change "
            "it to `word`; if not, put `word` above it"
        )
        warnings.warn(message, PossibleHeader, stacklevel=1)
    return 0


def _word_list(name: str, rows: list[Row], entries: list[str]) -> WordFile:
    for row, entry in zip(rows, entries, strict=True):
        if "\n" in entry:
            raise ConfigError(f"{name}:{row.line}: a cell holds several lines; give each a row")
    return WordFile(name, entries, [row.line for row in rows])
