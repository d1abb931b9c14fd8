"""How a match is written: as plain text, in its context for a terminal, or as JSON."""

import json
from collections.abc import Callable
from functools import cache
from json.encoder import encode_basestring_ascii as quoted

import click

from wordgate.cli._native.hits import Hit, plain_rows
from wordgate.cli.errors import printable
from wordgate.cli.reading import Block
from wordgate.lists.entry import category_of

CONTEXT = 30  # characters on each side of a match
LONGEST_SHOWN = 200  # a tone's match is all of a text

Rows = Callable[[Block, list[Hit]], list[str]]


class PlainRows:
    def __init__(self) -> None:
        self._label = cache(label)

    def __call__(self, block: Block, hits: list[Hit]) -> list[str]:
        return plain_rows(printable(block.name), self._label, hits)


def json_rows(block: Block, hits: list[Hit]) -> list[str]:
    """`json.dumps` would take longer over a row than finding it did."""
    name, as_json = quoted(block.name), cache(json.dumps)
    return [
        f'{{"file": {name}, "line": {hit.line}, "column": {hit.column}, '
        f'"entry": {quoted(hit.entry)}, "text": {quoted(hit.text)}, '
        f'"category": {as_json(category_of(hit.entry))}, "field": {as_json(hit.field)}}}\n'
        for hit in hits
    ]


def terminal_rows(block: Block, hits: list[Hit], *, styled: bool) -> list[str]:
    return [
        f"{printable(block.name)}:{hit.line}:{hit.column}: {label(hit.entry, hit.field)}: "
        f"{in_context(block, hit, styled=styled)}\n"
        for hit in hits
    ]


def label(entry: str | None, *notes: str | None) -> str:
    """As in `heck (mild, title)`."""
    shown = ", ".join(filter(None, [category_of(entry), *notes]))
    return printable(f"{entry or '-'} ({shown})" if shown else str(entry or "-"))


def in_context(block: Block, hit: Hit, *, styled: bool) -> str:
    """The match as the file spells it, with a little of its line on each side."""
    end = min(hit.end, hit.start + LONGEST_SHOWN)
    before = block.text[max(0, hit.start - CONTEXT - 1) : hit.start].rpartition("\n")[2]
    after = block.text[end : end + CONTEXT + 1].partition("\n")[0].rstrip("\r")
    before = "…" + before[1:] if len(before) > CONTEXT else before.lstrip()
    after = after[:-1] + "…" if len(after) > CONTEXT else after.rstrip()
    match = printable(block.text[hit.start : end])
    if styled:
        match = click.style(match, fg="red", bold=True)
    return printable(before) + match + printable(after)
