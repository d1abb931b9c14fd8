"""What `wordgate scan` prints: hits or masked text, errors, progress and the summary."""

import codecs
import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

import click

from wordgate._core.text.lines import count_line_feeds
from wordgate.cli.errors import CommandError, printable
from wordgate.cli.finders import Hit
from wordgate.cli.reading import Block
from wordgate.lists.entry import category_of

if TYPE_CHECKING:
    from tqdm import tqdm

PROGRESS_DELAY_SECONDS = 1
_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")  # all but tabs and line ends


class Report:
    """Results go to standard output; all else goes to standard error."""

    def __init__(self, paths: Sequence[str], *, as_json: bool, mask_encoding: str | None) -> None:
        self._files = len(paths)
        self._as_json = as_json
        self._mask_encoder = mask_encoding and codecs.getincrementalencoder(mask_encoding)()
        self._on_terminal = sys.stdout.isatty()
        self._styled = self._on_terminal and not os.environ.get("NO_COLOR")
        self._bar = _progress_bar(paths) if sys.stderr.isatty() else None
        self._matches = 0
        self._failed = False

    def advance(self, size: int) -> None:
        if self._bar is not None:
            self._bar.update(size)

    def hits(self, block: Block, hits: Iterable[Hit]) -> None:
        if self._mask_encoder:
            self._write(self._mask_encoder.encode(self._masked(block, hits)))
            return
        rows = []
        line, line_start, seen = block.line, 0, 0
        for entry, start, _, _ in hits:
            if breaks := count_line_feeds(block.text[seen:start]):
                line, line_start = line + breaks, block.text.rfind("\n", seen, start) + 1
            seen = start
            rows.append(self._row(block.name, line, start - line_start + 1, entry))
        self._print(rows)

    def request(self, name: str, line: int, entry: str | None, **details: str) -> None:
        """A finding of a policy. It has no entry if the request could not be inspected."""
        self._print([self._row(name, line, 1, entry, **details)])

    def error(self, error: CommandError) -> None:
        self._failed = True
        self._clear_bar()
        error.show()

    def close(self) -> int:
        """Prints the summary, unless part of the input was not read. Gives the exit status."""
        if self._bar is not None:
            self._bar.close()
        if self._failed:
            return CommandError.exit_code
        matches = "1 match" if self._matches == 1 else f"{self._matches:,} matches"
        files = "1 file" if self._files == 1 else f"{self._files:,} files"
        click.echo(f"{matches} in {files}", err=True)
        return 1 if self._matches else 0

    def _masked(self, block: Block, hits: Iterable[Hit]) -> str:
        pieces, seen = [], 0
        for _, start, end, length in hits:
            self._matches += 1
            pieces += [block.original[seen:start], "*" * length]
            seen = end
        masked = "".join([*pieces, block.original[seen:]])
        if self._on_terminal:
            return _CONTROL.sub(lambda control: printable(control[0]), masked)
        return masked

    def _row(self, name: str, line: int, column: int, entry: str | None, **details: str) -> str:
        self._matches += 1
        if category := category_of(entry):
            details = {"category": category, **details}
        if self._as_json:
            row = {"file": name, "line": line, "column": column, "entry": entry, **details}
            return json.dumps(row) + "\n"
        shown = printable(entry or "-")
        if self._styled:
            shown = click.style(shown, fg="red", bold=True)
        notes = f" ({printable(', '.join(filter(None, details.values())))})" if details else ""
        return f"{printable(name)}:{line}:{column}: {shown}{notes}\n"

    def _print(self, rows: list[str]) -> None:
        if rows:
            self._write("".join(rows).encode())

    def _write(self, data: bytes) -> None:
        if self._on_terminal:
            self._clear_bar()
        click.echo(data, nl=False)

    def _clear_bar(self) -> None:
        if self._bar is not None:
            self._bar.clear()


def _progress_bar(paths: Sequence[str]) -> "tqdm[NoReturn]":
    from tqdm import tqdm

    total = None
    with suppress(OSError):  # a pipe has no size, and a missing file is reported when it is read
        total = sum(map(os.path.getsize, paths)) or None
    return tqdm(total=total, unit="B", unit_scale=True, leave=False, delay=PROGRESS_DELAY_SECONDS)
