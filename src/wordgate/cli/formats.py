"""Tells a file's format, and screens its blocks as that."""

import os
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from wordgate import Guard
from wordgate.cli._native.finder import Finder
from wordgate.cli._native.hits import Hits
from wordgate.cli._native.json_reader import JsonReader
from wordgate.cli.errors import CommandError
from wordgate.cli.reading import Block

FORMATS = ("text", "json", "jsonl", "csv", "tsv")
_FORMAT_OF_SUFFIX = {f".{name}": name for name in FORMATS[1:]} | {".ndjson": "jsonl"}
_COMPRESSED = re.compile(r"\.(?:gz|bz2|xz|zst)$")
_FILLED_LINE = re.compile(r"\S.*")
_RECORD = re.compile(r'(?:\{\s*["}]|\[\s*[\[{"]).*[]}]\s*$')
_DOCUMENT_START = re.compile(r'\s*[\[{]+\r?\n[\s\[{]*"')
_LINES_SAMPLED = 20


class Screened(NamedTuple):
    """A block, and what was found in it. See `Finder` for what each part is."""

    block: Block
    hits: Hits
    runs: Hits
    hits_in_keys: int
    faults: list[tuple[int, int, str]]
    record_ends: list[int] | None
    """None if each line is a record."""
    header_end: int


class Screener:
    """`fields` limit JSON and CSV. A hit has its text and field only if it `describes`."""

    def __init__(
        self,
        guard: Guard,
        input_format: str | None,
        fields: tuple[str, ...],
        *,
        masks: bool,
        describes: bool,
        needs_records: bool,
    ) -> None:
        self._finder = Finder(guard, masks=masks, describes=describes)
        self._format = input_format
        self._fields = fields
        self._needs_records = needs_records
        self._fields_seen: set[str] = set()
        self._has_read = False

    def screen(self, blocks: Iterator[Block]) -> Iterator[Screened]:
        if (first := next(blocks, None)) is None:
            return iter(())
        self._has_read = True
        declared = self._format or _format_of_name(first.name)
        found = self._format or _format_of_content(first.text, declared)
        blocks = chain([first], blocks)
        if found == "text":
            return self._text(blocks)
        if found in ("csv", "tsv"):
            return self._table(first, blocks, "\t" if found == "tsv" else ",;\t")
        if found == "json" and self._needs_records:
            raise CommandError(
                f"{first.name}: --keep needs a record on each line, but this is one JSON document; "
                "convert it to JSONL, or give --format text"
            )
        return self._json(blocks, by_line=found == "jsonl", strict=declared in ("json", "jsonl"))

    def missing_fields(self) -> list[str]:
        return [
            field for field in self._fields if self._has_read and field not in self._fields_seen
        ]

    def _text(self, blocks: Iterator[Block]) -> Iterator[Screened]:
        for block in blocks:
            self._finder.begin(block.text, block.line)
            self._finder.read_text()
            yield self._found(block)

    def _json(self, blocks: Iterator[Block], *, by_line: bool, strict: bool) -> Iterator[Screened]:
        reader = JsonReader(self._finder, self._fields, by_line=by_line, strict=strict)
        for block in blocks:
            self._finder.begin(block.text, block.line)
            reader.read()
            self._fields_seen |= reader.fields_seen
            yield self._found(block)
        if strict and not by_line and reader.is_unfinished():
            line = block.line + block.text.count("\n", 0, -1)
            raise CommandError(f"{block.name}:{line}: broken JSON: the document is cut short")

    def _table(self, first: Block, blocks: Iterator[Block], delimiters: str) -> Iterator[Screened]:
        from wordgate.cli.tables import Table

        self._fields_seen.update(self._fields)  # a table that lacks one says so itself
        table = Table(self._finder, first, delimiters, self._fields)
        for block, record_ends, header_end in table.read(blocks):
            yield self._found(block, record_ends, header_end)

    def _found(
        self, block: Block, record_ends: list[int] | None = None, header_end: int = 0
    ) -> Screened:
        finder, faults = self._finder, self._finder.faults
        if block.may_be_damaged:
            # A line with both kinds of fault is reported once, for its bytes.
            by_start = {fault[0]: fault for fault in chain(faults, block.undecoded_lines())}
            faults = sorted(by_start.values())
        return Screened(
            block, finder.hits, finder.runs, finder.hits_in_keys, faults, record_ends, header_end
        )


def _format_of_name(name: str) -> str:
    return _FORMAT_OF_SUFFIX.get(os.path.splitext(_COMPRESSED.sub("", name.lower()))[1], "text")


def _format_of_content(text: str, declared: str) -> str:
    """`text` is the start of a file whose name says that it is `declared`."""
    lines = list(islice(_FILLED_LINE.finditer(text), _LINES_SAMPLED))
    openings = "".join(text[line.start()] for line in lines)
    are_records = [bool(_RECORD.match(text, *line.span())) for line in lines]
    if any(are_records[:1]):
        # In `{"rows": [{}` the first line only looks whole, as a second line of `,{}]}` shows.
        is_continued = declared != "jsonl" and openings[1:].startswith((",", "]", "}"))
        is_one_array = declared == "json" and openings == "["
        return "json" if is_continued or is_one_array else "jsonl"
    if _DOCUMENT_START.match(text):
        return "json"
    # A log may open with a banner. The rows of a table or a document may look like records too.
    is_log = declared == "text" and any(are_records) and 2 * sum(are_records) >= len(lines)
    return "jsonl" if is_log else declared
