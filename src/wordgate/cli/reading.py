"""Reads a file as blocks of whole lines, so that memory follows the longest line."""

import codecs
import re
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from typing import NamedTuple, cast

import click

from wordgate._core.text.lines import count_line_feeds
from wordgate.cli.errors import CommandError

STANDARD_INPUT = "-"
READ_BYTES = 1 << 16  # stays in the processor's cache, even as four-byte characters
_LONE_CR = re.compile(r"\r(?!\n)")


class Block(NamedTuple):
    """Whole lines of the file called `name`, from line number `line` on."""

    name: str
    line: int
    original: str
    text: str  # the same with LF for each lone CR: every line ends in LF, at the same offset

    def error(self, offset: int, cause: str) -> CommandError:
        line = self.line + self.text.count("\n", 0, offset)
        return CommandError(f"{self.name}:{line}: {cause}")


def read_blocks(path: str, encoding: str, advance: Callable[[int], object]) -> Iterator[Block]:
    """The blocks of a file or of standard input. `advance` hears of each byte count read."""
    name = "<stdin>" if path == STANDARD_INPUT else path
    line = 1
    try:
        for original in _whole_lines(_decoded(path, encoding, advance)):
            if line == 1:
                original = original.removeprefix("\ufeff")
                # UTF-16 with no BOM decodes as UTF-8, into text in which nothing would match.
                if "\0\0" in (original[0:4:2], original[1:4:2]):
                    raise UnicodeError
            text = _LONE_CR.sub("\n", original) if "\r" in original else original
            yield Block(name, line, original, text)
            line += count_line_feeds(text)
    except OSError as error:
        raise CommandError(f"{name}: {error.strerror}") from error
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].decode(encoding, "replace").count("\n")
        raise CommandError(
            f"{name}:{line}: not {encoding} text; name its encoding with --encoding"
        ) from error


def _decoded(path: str, encoding: str, advance: Callable[[int], object]) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)()
    with click.open_file(path, "rb") as file:
        # read1 returns what a pipe has now, so a live log is screened as it is written.
        while data := cast(BufferedIOBase, file).read1(READ_BYTES):
            advance(len(data))
            yield decoder.decode(data)
    yield decoder.decode(b"", final=True)


def _whole_lines(pieces: Iterator[str]) -> Iterator[str]:
    unfinished: list[str] = []
    for piece in pieces:
        # A CR at the very end may be half of a CRLF.
        cut = piece.rfind("\n") + 1 or piece.rfind("\r", 0, -1) + 1
        if cut:
            lines = "".join([*unfinished, piece[:cut]])
            unfinished.clear()
            yield lines
        unfinished.append(piece[cut:])
    if rest := "".join(unfinished):
        yield rest
