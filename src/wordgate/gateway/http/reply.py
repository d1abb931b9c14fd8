"""Screens one HTTP reply with no I/O: its head and body go in, and what may be sent comes out.

At most `max_response_bytes` are buffered for a whole body. A stream may buffer that much for one
event, and as much again for the events that it holds back.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from wordgate.gateway._native.shape import Shape
from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.errors import Unreadable
from wordgate.gateway.http.headers import Headers, RawHeaders
from wordgate.gateway.http.sniffing import reply_opening
from wordgate.gateway.parsing import MAX_RESPONSE_VALUES, parse_json
from wordgate.gateway.rejection import Rejection
from wordgate.gateway.routes import ERROR_REPLY
from wordgate.gateway.routes.common import PROSE
from wordgate.gateway.routes.route import Syntax
from wordgate.gateway.streams import StreamScreen, TextScreen, open_screen

_JSON_LINES = ("ndjson", "jsonl", "jsonlines", "json-lines", "stream+json")
_MEDIA = ("audio/", "image/", "video/")
_ABOUT_THE_BODY = (
    *(b"content-" + name for name in b"length type encoding disposition range digest".split()),
    *b"transfer-encoding etag last-modified digest repr-digest trailer".split(),
)
_NOT_JSON = object()


class Head(NamedTuple):
    status: int
    headers: RawHeaders


class ReplyScreen:
    """Call `begin`, then `feed` for each piece of the body.

    After each call send `head`, if it has just been set, then the bytes that were returned, and
    end the reply if it is `complete`. Once `stopped` is set, cancel the reply's source, and drop
    the connection unless the reply is `complete`. With no blocking rule, ignore all this and send
    the reply as it comes. `is_api` makes a reply that cannot be read an error.
    """

    def __init__(self, checkpoint: Checkpoint, *, is_api: bool) -> None:
        self.head: Head | None = None
        self.complete = False
        self.stopped = False
        self._checkpoint = checkpoint
        self._is_api = is_api
        self._status = 0
        self._headers = Headers([])
        self._buffer = bytearray()
        self._safe = b""
        self._screen: StreamScreen
        self._on_body: Callable[[bytes, bool], None] = self._sniff

    def begin(self, status: int, headers: Headers) -> None:
        self._status = status
        self._headers = headers
        self._read_head()

    def feed(self, chunk: bytes, last: bool) -> bytes:
        self._on_body(chunk, last)
        safe, self._safe = self._safe, b""
        return safe

    # Choosing how to read the reply

    def _read_head(self) -> None:
        media_type = self._headers.media_type
        if self._is_error:
            self._on_body = self._collect
        elif self._checkpoint.route.reply is None:
            self._on_body = self._pass
        elif self._headers.is_compressed:
            self._on_body = self._pass if self._may_pass_unread else self._refuse
        elif media_type == "text/event-stream":
            self._open_events(Syntax.SERVER_SENT_EVENTS)
        elif media_type.endswith(_JSON_LINES):
            self._open_events(Syntax.JSON_LINES)

    def _sniff(self, chunk: bytes, last: bool) -> None:
        """The SDKs read a reply as JSON or as events whatever its label, so we must too."""
        self._buffer += chunk
        opening = reply_opening(self._buffer, complete=last)
        if opening is None:
            return
        length = self._headers.length
        is_short_text = self._is_text and length is not None and length <= self._checkpoint.limit
        if last and not self._buffer:
            self._on_body = self._pass
        elif opening == "events" and not self._headers.media_type.startswith(_MEDIA):
            self._open_events(Syntax.SERVER_SENT_EVENTS)
        elif self._headers.is_json or is_short_text or (opening == "object" and self._may_be_json):
            self._on_body = self._collect
        else:
            self._follow_label()
        self._on_body(self._take_buffer(), last)

    def _follow_label(self) -> None:
        """Choose for a reply that is neither JSON nor events."""
        if self._is_text or (self._headers.is_json and not self._is_api):
            self._screen = open_screen(self._checkpoint, Syntax.PLAIN_TEXT, self._headers.charset)
            self._on_body = self._stream
        else:
            self._on_body = self._pass if self._may_pass_unread else self._refuse

    def _open_events(self, syntax: Syntax) -> None:
        self._screen = open_screen(self._checkpoint, syntax)
        self._on_body = self._stream
        self.head = Head(self._status, self._headers.without(b"content-length"))

    @property
    def _is_error(self) -> bool:
        return not 200 <= self._status < 300

    @property
    def _is_text(self) -> bool:
        media_type = self._headers.media_type
        is_markup = media_type == "" or media_type.endswith("xml")
        return media_type.startswith("text/") or (is_markup and not self._is_api)

    @property
    def _may_be_json(self) -> bool:
        """A reply labelled as text is read as JSON only where an SDK would read it so.

        Elsewhere it is screened as text, so that no field of it is skipped.
        """
        return not self._is_text or not self._checkpoint.route.framing.allows_plain_data

    @property
    def _may_pass_unread(self) -> bool:
        if self._headers.media_type.startswith(_MEDIA):
            return True
        is_binary = not (self._is_text or self._headers.is_json)
        return is_binary and (self._checkpoint.route.returns_audio or not self._is_api)

    # The ways to read it

    def _pass(self, chunk: bytes, last: bool) -> None:
        self._emit_body(chunk, last)

    def _ignore(self, chunk: bytes, last: bool) -> None:
        """The rules only monitor, and the rest of this reply cannot be read."""

    def _refuse(self, chunk: bytes, last: bool) -> None:
        if chunk:
            cause = Unreadable("it is compressed, binary or broken JSON")
            self._reject(self._checkpoint.refuse(cause))
        elif last:
            self._emit_body(b"", last)

    def _stream(self, chunk: bytes, last: bool) -> None:
        safe = self._screen.feed(chunk, last=last)
        if self._screen.rejection is None:
            self._emit_body(safe, last)
        elif self.head is None:
            self._reject(self._screen.rejection)
        else:
            self.stopped = True
            # Plain text is left unfinished: only a broken connection tells its client.
            self._emit_body(safe, not isinstance(self._screen, TextScreen))

    def _collect(self, chunk: bytes, last: bool) -> None:
        if len(self._buffer) + len(chunk) > self._checkpoint.limit:
            self._reject(self._checkpoint.refuse_oversize())
            return
        self._buffer += chunk
        if last:
            self._judge_whole(self._take_buffer())

    def _judge_whole(self, body: bytes) -> None:
        if self._headers.is_compressed:
            self._refuse(body, True)
        elif self._is_error:
            value = _parse(body)
            value = body.decode(errors="replace") if value is _NOT_JSON else value
            self._judge_value(value, ERROR_REPLY, body)
        elif self._may_be_json and (value := _parse(body)) is not _NOT_JSON:
            self._judge_value(value, self._checkpoint.route.reply or PROSE, body)
        else:
            self._follow_label()
            self._on_body(body, True)

    def _judge_value(self, value: object, shape: Shape, body: bytes) -> None:
        verdict = self._checkpoint.inspect(value, shape)
        if verdict is None or verdict.rejection is None:
            self._emit_body(body, True)
        else:
            self._reject(verdict.rejection)

    def _take_buffer(self) -> bytes:
        body, self._buffer = bytes(self._buffer), bytearray()
        return body

    # What is sent

    def _emit_body(self, body: bytes, last: bool) -> None:
        if self.head is None and (body or last):
            self.head = Head(self._status, self._headers.raw)
        self._safe, self.complete = body, last

    def _reject(self, rejection: Rejection | None) -> None:
        self._buffer = bytearray()
        if rejection is None:
            self._on_body = self._ignore
            return
        self.stopped = True
        if self._is_error:
            rejection = replace(rejection, status=self._status)
            headers = self._headers.without(*_ABOUT_THE_BODY)
        else:
            # The SDKs would retry a 5xx twice, and pay for the reply three times.
            headers = self._headers.without(*_ABOUT_THE_BODY, b"x-should-retry")
            headers.append((b"x-should-retry", b"false"))
        body = rejection.as_json()
        headers += [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        self.head = Head(rejection.status, headers)
        self._emit_body(body, True)


def _parse(body: bytes) -> object:
    try:
        return parse_json(body, MAX_RESPONSE_VALUES)
    except Unreadable:
        return _NOT_JSON
