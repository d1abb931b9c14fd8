"""Screens the decoded strings of JSON text, and places each match in the text as written.

A JSON string holds no raw line break, so even one huge document is read a block at a time.
"""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from wordgate.cli.finders import Finder, Hit
from wordgate.cli.reading import Block

# The closing quote is optional so that an unterminated string is read once, then refused.
_STRING = re.compile(r'("[^"\\\n]*(?:\\.[^"\\\n]*)*"?)')
_ONE_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.")
_WORD = re.compile(r'[^][{}:," \t\r\n]+')
_SCALAR = re.compile(r"true|false|null|NaN|-?(?:Infinity|[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)")
_HINT = "use --format text to screen it as it stands"


def find_in_json(
    finder: Finder, blocks: Iterator[Block], *, by_line: bool
) -> Iterator[tuple[Block, list[Hit]]]:
    """Each block with its hits. `by_line` asks for one JSON value on each line."""
    depth = 0
    for block in blocks:
        pieces = _STRING.split(block.text)  # strings at the odd indices
        strings = _decode(block, pieces)
        outline = block._replace(text='""'.join(pieces[::2]))
        if by_line:
            _check_lines(outline)
        else:
            _check_words(outline)
            depth += sum(map(outline.text.count, "[{")) - sum(map(outline.text.count, "]}"))
        yield block, list(_find(finder, pieces, strings))
    if depth:
        raise block.error(len(block.text) - 1, f"broken JSON: unbalanced brackets; {_HINT}")


def _decode(block: Block, pieces: list[str]) -> list[str]:
    try:
        strings: list[str] = json.loads("[" + ",\n".join(pieces[1::2]) + "\n]")
    except json.JSONDecodeError as error:
        # Each string has a line of its own above.
        offset = sum(map(len, pieces[: 2 * error.lineno - 1]))
        cause = "broken JSON: a string is not closed, or has a bad escape or a control character"
        raise block.error(offset, f"{cause}; {_HINT}") from error
    return strings


def _check_lines(outline: Block) -> None:
    """With their strings emptied, most lines of a file are the same."""
    lines = outline.text.split("\n")
    for line in dict.fromkeys(lines):
        try:
            if line.strip():
                json.loads(line, parse_int=len)  # int() refuses very long numbers
        except (json.JSONDecodeError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "nested too deep"
            index = lines.index(line)
            offset = sum(map(len, lines[:index])) + index
            raise outline.error(offset, f"broken JSON: {cause}; {_HINT}") from error


def _check_words(outline: Block) -> None:
    """Text outside a string would go unscreened."""
    for word in _WORD.finditer(outline.text):
        if not _SCALAR.fullmatch(word[0]):
            raise outline.error(word.start(), f"broken JSON: text outside a string; {_HINT}")


def _find(finder: Finder, pieces: list[str], strings: list[str]) -> Iterator[Hit]:
    starts = list(accumulate(map(len, pieces), initial=0))
    for index in finder.blocked_indices(strings):
        offset, written = starts[2 * index + 1] + 1, pieces[2 * index + 1][1:-1]
        places = _places(written)
        for entry, start, end, length in finder.in_text(strings[index]):
            yield Hit(entry, offset + places[start], offset + places[end], length)


def _places(written: str) -> Sequence[int]:
    """Where each decoded character starts in the string as written, and where the last ends."""
    if "\\" not in written:
        return range(len(written) + 1)
    return list(accumulate(map(len, _ONE_CHARACTER.findall(written)), initial=0))
