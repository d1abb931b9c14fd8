"""Writes a rewritten payload back into the bytes of its event, in each syntax."""

import re
from collections.abc import Callable
from typing import Any

from wordgate.gateway._native.slot import Page
from wordgate.gateway.errors import Unreadable
from wordgate.gateway.rewriting import dump_json

EventWriter = Callable[[bytes, Any, Page], bytes]
"""Takes an event, its new payload, and its page, whose `source` is the old payload's bytes."""

_DATA_LINE = re.compile(rb"(\xef\xbb\xbf)?data(?::[^\r\n]*)?(\r\n|\r|\n|\Z)")


def write_server_sent(event: bytes, payload: object, page: Page) -> bytes:
    """The event's other lines stay as they are."""
    lines, data = [], _encode(payload, page).split(b"\n")
    for line in event.splitlines(keepends=True):
        if (match := _DATA_LINE.fullmatch(line)) is None:
            lines.append(line)
        elif data:
            opening, ending = match[1] or b"", match[2]
            lines += [opening, (ending or b"\n").join(b"data: " + piece for piece in data), ending]
            data = []
    return b"".join(lines)


def write_value(event: bytes, payload: object, page: Page) -> bytes:
    """For a line of JSON or an element of an array, with the punctuation around it."""
    before, _, after = event.rpartition(page.source)
    return before + _encode(payload, page) + after


def write_text(charset: str, event: bytes, payload: str, page: Page) -> bytes:
    if str(page.root).encode(charset, "replace") != event:
        raise Unreadable("a piece of text in this encoding cannot be masked")
    return payload.encode(charset, "replace")


def _encode(payload: object, page: Page) -> bytes:
    if isinstance(payload, str) and page.source.decode() == page.root:  # it was no JSON string
        return payload.encode()
    # In ASCII, since some clients also end a line at U+2028.
    return dump_json(payload, ensure_ascii=True)
