"""Reads a file as blocks of whole lines, so that memory follows the longest line."""

import codecs
import errno
import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any, NamedTuple, cast

from wordgate.cli._native.lines import count_line_feeds
from wordgate.cli.errors import CommandError

STANDARD_INPUT = "-"
READ_BYTES = 1 << 16  # stays in the processor's cache, even as four-byte characters
_LONE_CR = re.compile(r"\r(?!\n)")
_CONTROL = re.compile(r"[\0-\x07\x0e-\x1a\x1c-\x1f]")  # not tabs, line ends, backspace or escape
_UNDECODED = re.compile(r"[\ud800-\udfff].*\n?")
_SAMPLE_SIZE = 8192
# How gzip, bz2, xz, zstd and parallel zstd begin.
_COMPRESSED = re.compile(rb"\x1f\x8b|BZh[1-9]|\xfd7zXZ|\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18")
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_SIGNATURES = {
    rb"PAR1[\0-\x1f]": "a Parquet file",
    rb"ARROW1\0|\xff\xff\xff\xff": "an Arrow file",
    rb"PK\x03\x04": "a ZIP archive or an Office document",
    rb"\xd0\xcf\x11\xe0": "an Office document",
    rb"7z\xbc\xaf": "a 7-Zip archive",
    rb"(?s).{257}ustar *\0": "a tar archive",
    rb"\x04\x22\x4d\x18": "compressed with LZ4",
    rb"%PDF-\d": "a PDF document",
    rb"SQLite format 3\0": "an SQLite database",
    rb"\x89PNG": "a PNG image",
    rb"\xff\xd8\xff": "a JPEG image",
    rb"GIF8[79]a": "a GIF image",
}


class NotText(CommandError):
    """In a folder, such a file is skipped."""


class Block(NamedTuple):
    """Whole lines of the file called `name`, from line number `line` on."""

    name: str
    line: int
    original: str
    text: str  # the same with LF for each lone CR: every line ends in LF, at the same offset
    encoding: str
    mark: str  # the byte-order mark that came before it, if any
    may_be_damaged: bool  # each byte that was not decoded stands as a lone surrogate

    def undecoded_lines(self) -> Iterator[tuple[int, int, str]]:
        """The start and end of each, and the cause."""
        cause = f"not {self.encoding} text; name its encoding with --encoding"
        for found in _UNDECODED.finditer(self.text) if self.may_be_damaged else ():
            yield self.text.rfind("\n", 0, found.start()) + 1, found.end(), cause


def read_blocks(
    path: str, encoding: str | None, advance: Callable[[int], object]
) -> Iterator[Block]:
    """The blocks of a file or of standard input. `advance` hears of each byte count read."""
    name = "<stdin>" if path == STANDARD_INPUT else path
    chunks = _chunks(name, path, advance)
    head = next(chunks, b"")
    for signature, kind in _SIGNATURES.items():
        if re.match(signature, head):
            raise NotText(f"{name}: this is {kind}; convert it to text, JSONL or CSV")
    decoder = _Decoder(encoding, head)
    encoding, line = decoder.encoding, 1
    try:
        pieces = decoder.pieces(chain([head], chunks))
        _check_is_text(name, first := next(pieces), encoding)
        for original in _whole_lines(chain([first], pieces)):
            mark = "\ufeff" * (line == 1 and original.startswith("\ufeff"))
            original = original.removeprefix(mark)
            text = _LONE_CR.sub("\n", original) if "\r" in original else original
            yield Block(name, line, original, text, encoding, mark, decoder.has_failed)
            line += count_line_feeds(text)
    except UnicodeError as error:  # as when `utf-16` finds no byte-order mark
        raise CommandError(f"{name}: not {encoding} text: {error}") from error


def _chunks(name: str, path: str, advance: Callable[[int], object]) -> Iterator[bytes]:
    """What the file holds once it is decompressed."""
    try:
        with nullcontext(_standard_input()) if path == STANDARD_INPUT else open(path, "rb") as file:
            content = _decompressed(file)
            done, is_measured = 0, content is not file and file.seekable()
            # read1 returns what a pipe has now, so a live log is screened as it is written.
            while data := content.read1(READ_BYTES):
                position = file.tell() if is_measured else done + len(data)
                advance(position - done)
                done = position
                yield data
    except MemoryError:
        raise
    except Exception as error:  # each decompressor has an error class of its own
        cause = getattr(error, "strerror", None) or f"the compressed data is damaged: {error}"
        raise CommandError(f"{name}: {cause}") from error


def _decompressed(file: io.BufferedReader) -> io.BufferedReader:
    if not _COMPRESSED.match(file.peek()):
        return file
    from xopen import xopen  # it takes longer to import than most files to scan

    return cast(io.BufferedReader, xopen(file, "rb", threads=0))


def _standard_input() -> io.BufferedReader:
    if sys.stdin is None:
        raise OSError(errno.EBADF, os.strerror(errno.EBADF))
    stream = sys.stdin.buffer
    return stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(cast(Any, stream))


def _check_is_text(name: str, start: str, encoding: str) -> None:
    """UTF-16 with no byte-order mark may decode as UTF-8, into text in which nothing matches."""
    sample = start.lstrip("\0")[:_SAMPLE_SIZE]  # a rotated log may begin with many NULs
    if len(_CONTROL.findall(sample)) > max(1, len(sample) // 20):
        raise NotText(
            f"{name}:1: not {encoding} text, but binary data or UTF-16 with no byte-order mark; "
            "for that, give --encoding utf-16-le"
        )


class _Decoder:
    """It leaves a byte-order mark in the text, so that a copy can have the same one."""

    def __init__(self, encoding: str | None, head: bytes) -> None:
        if encoding is None or codecs.lookup(encoding).name == "utf-16":
            encoding = _UTF_16.get(head[:2], encoding)
        is_utf_8 = encoding is None or codecs.lookup(encoding).name == "utf-8-sig"
        self.encoding = "utf-8" if is_utf_8 else str(encoding)
        self.has_failed = False

    def pieces(self, chunks: Iterator[bytes]) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self.encoding)()
        for data in chain(filter(None, chunks), [b""]):
            state = decoder.getstate()
            try:
                yield decoder.decode(data, final=not data)
            except UnicodeDecodeError:
                # Only from here on is it worth searching the text for what was not decoded.
                self.has_failed, decoder.errors = True, _AS_SURROGATE
                decoder.setstate(state)
                yield decoder.decode(data, final=not data)


def _as_surrogate(error: UnicodeError) -> tuple[str, int]:
    """Python's `surrogateescape` refuses the small bytes of damaged UTF-16."""
    return "\udcff", cast(UnicodeDecodeError, error).end


_AS_SURROGATE = "wordgate.surrogate"
codecs.register_error(_AS_SURROGATE, _as_surrogate)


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
        unfinished.clear()
        yield rest
