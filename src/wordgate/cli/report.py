"""What `wordgate scan` prints: its results, errors, progress and the summary."""

import codecs
import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NoReturn

import click

from wordgate.cli import rows
from wordgate.cli.copies import clean_records, masked
from wordgate.cli.errors import CommandError, counted, printable
from wordgate.cli.formats import Screened
from wordgate.cli.stats import Stats
from wordgate.lists.entry import category_of

if TYPE_CHECKING:
    from tqdm import tqdm

PROGRESS_DELAY_SECONDS = 1
ROWS_AT_ONCE = 4096  # one long line may hold a million matches
HEADER_DROPPED = "a top row matches and is left out; to keep a header, name columns with --field"
_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")  # all but tabs and line ends


class OutputError(CommandError):
    """The results cannot be written, so there is no point in reading on."""

    def __init__(self, cause: str | None) -> None:
        super().__init__(f"standard output: {cause}")


class Report:
    """Results go to standard output; all else goes to standard error.

    `copy` gives what to print of the input, in place of a row for each match.
    """

    def __init__(
        self,
        paths: Sequence[str],
        *,
        as_json: bool,
        stats: bool,
        copy: Callable[[Screened], str] | None,
    ) -> None:
        if sys.stdout is None:
            raise OutputError("it is closed")
        self._on_terminal = sys.stdout.isatty()
        styled = self._on_terminal and not (as_json or os.environ.get("NO_COLOR"))
        self._as_json = as_json
        self._copy = copy
        self._stats = Stats(styled=styled) if stats else None
        self._rows: rows.Rows = rows.json_rows if as_json else rows.PlainRows()
        if self._on_terminal and not as_json:
            self._rows = partial(rows.terminal_rows, styled=styled)
        self.describes = (as_json or self._on_terminal) and not (stats or copy)
        self._encoders: dict[str, codecs.IncrementalEncoder] = {}
        self._is_mid_line = self._failed = False
        self._bar = _progress_bar(paths) if sys.stderr and sys.stderr.isatty() else None
        self.files = self.files_skipped = self._matches = self._matches_in_keys = 0

    def advance(self, size: int) -> None:
        if self._bar is not None:
            self._bar.update(size)

    def is_written_to(self, path: str) -> bool:
        """`wordgate scan . > found.txt` would otherwise read its own results for ever."""
        try:
            return os.path.samestat(os.stat(path), os.fstat(sys.stdout.fileno()))
        except OSError:
            return False

    def results(self, screened: Screened) -> None:
        block, hits = screened.block, screened.hits
        self._matches += len(hits)
        if self._copy is not None:
            self._matches_in_keys += screened.hits_in_keys
            self._print_copy(block.mark, self._copy(screened), block.encoding)
            if (
                self._copy is clean_records
                and hits
                and next(iter(hits)).start < screened.header_end
            ):
                click.echo(f"Warning: {printable(block.name)}: {HEADER_DROPPED}", err=True)
        elif self._stats is not None:
            self._stats.add(screened)
        else:
            remaining = iter(hits)
            while some := list(islice(remaining, ROWS_AT_ONCE)):
                self._print(self._rows(block, some))
        line, seen = block.line, 0
        for start, _, cause in screened.faults:
            line, seen = line + block.text.count("\n", seen, start), start
            self.error(CommandError(f"{block.name}:{line}: {cause}"))

    def request(self, name: str, line: int, entry: str | None, **details: str) -> None:
        """A finding of a policy. It has no entry if the request could not be inspected."""
        self._matches += 1
        if self._as_json:
            row = {"file": name, "line": line, "column": 1, "entry": entry}
            if category := category_of(entry):
                row["category"] = category
            self._print([json.dumps(row | details), "\n"])
        else:
            self._print([f"{printable(name)}:{line}:1: {rows.label(entry, *details.values())}\n"])

    def error(self, error: CommandError) -> None:
        self._failed = True
        self._clear_bar()
        error.show()

    def close(self) -> int:
        """Prints the summary, unless part of the input was not read. Gives the exit status."""
        if self._bar is not None:
            self._bar.close()
        if self._stats is not None:
            self._print(self._stats.json_rows() if self._as_json else self._stats.rows())
        if self._failed:
            return CommandError.exit_code
        summary = f"{counted(self._matches, 'match', 'matches')} in "
        summary += counted(self.files - self.files_skipped, "file", "files")
        if self._matches_in_keys and self._copy is masked:
            summary += f"; {self._matches_in_keys:,} left unmasked in JSON keys"
        if self.files_skipped:
            summary += f"; {self.files_skipped:,} skipped as not text"
        click.echo(summary, err=True)
        return 1 if self._matches else 0

    def _print_copy(self, mark: str, text: str, encoding: str) -> None:
        # A file's last record may have no line break, and must not run into the next file's first.
        if mark or text:
            text = "\n" * self._is_mid_line + mark + text
            self._is_mid_line = text != mark and not text.endswith(("\n", "\r"))
        if self._on_terminal:
            text = _CONTROL.sub(lambda control: printable(control[0]), text)
        if encoding not in self._encoders:
            self._encoders[encoding] = codecs.getincrementalencoder(encoding)()
        self._write(self._encoders[encoding].encode(text))

    def _print(self, rows: list[str]) -> None:
        self._write("".join(rows).encode())

    def _write(self, data: bytes) -> None:
        if not data:
            return
        if self._on_terminal:
            self._clear_bar()
        try:
            click.echo(data, nl=False)
        except OSError as error:
            raise OutputError(error.strerror) from error

    def _clear_bar(self) -> None:
        if self._bar is not None:
            self._bar.clear()


def _progress_bar(paths: Sequence[str]) -> "tqdm[NoReturn]":
    from tqdm import tqdm

    total = sum(map(os.path.getsize, paths)) if all(map(os.path.isfile, paths)) else None
    return tqdm(total=total, unit="B", unit_scale=True, leave=False, delay=PROGRESS_DELAY_SECONDS)
