"""Tells how a reply is framed from its first bytes, since its label may be wrong."""

import re
from enum import Enum, auto

from wordgate.gateway._native.json_values import ValueFinder

_SAMPLE_BYTES = 1024
_PADDING = re.compile(rb"(?:\xef\xbb\xbf)?[ \t\r\n\x1e]*")
_OTHER_LINES = rb"(?:(?:id|retry|):[^\r\n]*[\r\n]+)*"
_EVENTS = re.compile(_OTHER_LINES + rb"(?:data|event):|(?:retry|):[^\r\n]*(?:\n\n|\r\r|\r\n\r\n)")
_PERHAPS_EVENTS = re.compile(_OTHER_LINES + rb"(?:(?:id|retry|):[^\r\n]*|(?P<field>[a-z]{0,5}))")
_FIELD_LINE = re.compile(rb"(?:id|retry|):[^\r\n]*[\r\n]")
_FIELDS = (b"data", b"event", b"id", b"retry")
_UNFINISHED = re.compile(rb"[{\[]\s*|\xef\xbb?|[0-9a-k]:?")
_TAGGED_LINE = re.compile(rb'[0-9a-k]:["{\[]')  # as in Vercel's data streams: `0:"token"`
_OBJECT = re.compile(rb'\{\s*["}]')  # raw audio may well begin with a brace
_OBJECTS = re.compile(rb"\[\s*\{")
_VALUE = re.compile(rb'\{\s*["}]|\[\s*[]{["]|"')


class Syntax(Enum):
    SERVER_SENT_EVENTS = auto()
    JSON_LINES = auto()
    """Values one after another, however they are spaced."""
    JSON_ARRAY = auto()
    """One array, whose elements are the events."""
    JSON_DOCUMENT = auto()
    OTHER = auto()
    """Plain text or binary data."""


class Sniffer:
    """Buffers a reply in `head` until its syntax is plain.

    `expected` is the kind of stream that the reply is said to be, which settles what the bytes
    leave open. An array that `is_sized` was complete before it was sent, so it is a document.
    In what `is_media`, only a JSON object is taken for anything else.
    """

    def __init__(
        self, expected: Syntax | None = None, *, is_sized: bool = False, is_media: bool = False
    ) -> None:
        self.head = bytearray()
        self._expected = expected
        self.is_sized = is_sized
        self._is_media = is_media
        self._start = 0  # of what follows the padding, or the first value once that has ended
        self._finder: ValueFinder | None = None
        self._is_array = False
        self._has_value = False

    def feed(self, chunk: bytes, last: bool) -> Syntax | None:
        """None while more bytes are needed."""
        self.head += chunk
        if self._finder is not None:
            return self._follow_value(self._finder, chunk, last)
        opening = self._after_padding()
        if not last and (not opening or _UNFINISHED.fullmatch(opening)):
            return None
        if (_OBJECT if self._is_media else _VALUE).match(opening):
            return self._open_json(opening, last)
        if self._is_media:
            return Syntax.OTHER
        if _TAGGED_LINE.match(opening):
            return Syntax.JSON_LINES
        if self._expected is Syntax.SERVER_SENT_EVENTS or _EVENTS.match(opening):
            return Syntax.SERVER_SENT_EVENTS
        if not last and len(opening) < _SAMPLE_BYTES and _may_become_events(opening):
            return None
        return self._expected or Syntax.OTHER

    def after_silence(self, *, is_text: bool) -> Syntax | None:
        """The best guess, so that a stream does not stall. None if waiting is right."""
        if self._has_value:
            return Syntax.JSON_LINES
        if self._finder is None and _FIELD_LINE.match(self.head, self._start):
            return Syntax.SERVER_SENT_EVENTS
        if self._is_array:
            return Syntax.JSON_ARRAY
        return Syntax.OTHER if is_text and self._after_padding().strip() != b"[" else None

    def _after_padding(self) -> bytes:
        padding = _PADDING.match(self.head, self._start)
        self._start = padding.end() if padding else self._start
        return bytes(self.head[self._start : self._start + _SAMPLE_BYTES])

    def _open_json(self, opening: bytes, last: bool) -> Syntax | None:
        self._is_array = opening.startswith(b"[")
        if self._expected is Syntax.JSON_LINES or (self._expected and not self._is_array):
            return Syntax.JSON_LINES
        if _OBJECTS.match(opening) and not self.is_sized:
            return Syntax.JSON_ARRAY
        self._finder = ValueFinder()
        return self._follow_value(self._finder, bytes(self.head[self._start :]), last)

    def _follow_value(self, finder: ValueFinder, chunk: bytes, last: bool) -> Syntax | None:
        """Only what follows its first value tells a series from a document."""
        if not self._has_value and (end := finder.find_end(chunk)) is not None:
            self._has_value = True
            self._start = len(self.head) - len(chunk) + end
        if self._has_value and (following := self._after_padding()):
            is_series = self._expected or following.startswith((b"{", b"[", b'"'))
            return Syntax.JSON_LINES if is_series else Syntax.OTHER
        if not last:
            return None
        is_stream = self._expected or (self._is_array and not self.is_sized)
        return Syntax.JSON_ARRAY if is_stream else Syntax.JSON_DOCUMENT


def _may_become_events(opening: bytes) -> bool:
    match = _PERHAPS_EVENTS.fullmatch(opening)
    return match is not None and any(field.startswith(match["field"] or b"") for field in _FIELDS)
