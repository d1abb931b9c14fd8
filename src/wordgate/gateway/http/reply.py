"""Stands between an app and the server's `send`, and passes on only what has been screened.

Each send is awaited, so a slow client slows the app. At most `max_response_bytes` are buffered
for a whole body; a stream may buffer that much for one event, and as much again for its queue.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from wordgate.gateway._native.body_walk import Unreadable
from wordgate.gateway._native.shape import Shape
from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.http.messages import Headers, Message, Send, send_rejection
from wordgate.gateway.http.sniffing import reply_opening
from wordgate.gateway.parsing import MAX_RESPONSE_VALUES, parse_json
from wordgate.gateway.rejection import Rejection
from wordgate.gateway.routes import ERROR_REPLY, UNKNOWN
from wordgate.gateway.routes.common import PROSE
from wordgate.gateway.streams import EventStreamScreen, JsonLinesScreen, StreamScreen, TextScreen

_JSON_LINES = ("ndjson", "jsonl", "jsonlines", "json-lines", "stream+json")
_MEDIA = ("audio/", "image/", "video/")
_ABOUT_THE_BODY = (
    *(b"content-" + name for name in b"length type encoding disposition range digest".split()),
    *b"transfer-encoding etag last-modified digest repr-digest trailer".split(),
)
_NOT_JSON = object()


class ReplyStopped(OSError):
    """Raised into the app by `send`, as ASGI has it for a connection that is closed."""


class ReplyRelay:
    """`is_api` makes a reply that cannot be read an error, not something to leave alone."""

    def __init__(self, checkpoint: Checkpoint, send: Send, *, is_api: bool) -> None:
        self.interrupted = False
        self._stopped = False
        self._checkpoint = checkpoint
        self._is_api = is_api
        self._server_send = send
        self._start: Message | None = None  # until it is sent
        self._status = 0
        self._headers = Headers([])
        self._buffer = bytearray()
        self._screen: StreamScreen
        self._on_body: Callable[[bytes, bool], Awaitable[None]] = self._sniff

    async def send(self, message: Message) -> None:
        if self._stopped:
            self._interrupt()
        if not self._checkpoint.blocking:
            await self._server_send(message)
        if message["type"] == "http.response.start":
            await self._begin(message)
        elif message["type"] == "http.response.body":
            last = not message.get("more_body", False)
            await self._on_body(bytes(message.get("body", b"")), last)
            if self._stopped and not last:
                self._interrupt()
        else:
            await self._emit(message)

    def _interrupt(self) -> None:
        self.interrupted = True
        raise ReplyStopped("the reply was rejected")

    # Choosing how to read the reply

    async def _begin(self, start: Message) -> None:
        self._status = start["status"]
        self._headers = Headers(start.get("headers", ()))
        self._start = {**start, "headers": self._headers.raw}
        media_type = self._headers.media_type
        if self._is_error:
            self._on_body = self._collect
        elif self._checkpoint.route.reply is None:
            self._on_body = self._pass
        elif self._headers.is_compressed:
            self._on_body = self._pass if self._may_pass_unread else self._refuse
        elif media_type == "text/event-stream":
            await self._open_events(EventStreamScreen(self._checkpoint))
        elif media_type.endswith(_JSON_LINES):
            await self._open_events(JsonLinesScreen(self._checkpoint))

    async def _sniff(self, chunk: bytes, last: bool) -> None:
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
            await self._open_events(EventStreamScreen(self._checkpoint))
        elif self._headers.is_json or is_short_text or (opening == "object" and self._may_be_json):
            self._on_body = self._collect
        else:
            self._follow_label()
        await self._on_body(self._take_buffer(), last)

    def _follow_label(self) -> None:
        """Choose for a reply that is neither JSON nor events."""
        if self._is_text or (self._headers.is_json and not self._is_api):
            self._screen = TextScreen(self._checkpoint, self._headers.charset)
            self._on_body = self._stream
        else:
            self._on_body = self._pass if self._may_pass_unread else self._refuse

    async def _open_events(self, screen: StreamScreen) -> None:
        self._screen = screen
        self._on_body = self._stream
        start, self._start = self._start or {}, None
        await self._emit({**start, "headers": self._headers.without(b"content-length")})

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
        """Where no SDK expects JSON, text is taken at its word, and none of it is skipped."""
        return not self._is_text or self._checkpoint.route is not UNKNOWN

    @property
    def _may_pass_unread(self) -> bool:
        if self._headers.media_type.startswith(_MEDIA):
            return True
        is_binary = not (self._is_text or self._headers.is_json)
        return is_binary and (self._checkpoint.route.returns_audio or not self._is_api)

    # The ways to read it

    async def _pass(self, chunk: bytes, last: bool) -> None:
        await self._emit_body(chunk, last)

    async def _ignore(self, chunk: bytes, last: bool) -> None:
        """A monitor has seen enough."""

    async def _refuse(self, chunk: bytes, last: bool) -> None:
        if chunk:
            cause = Unreadable("it is compressed, binary or broken JSON")
            await self._reject(self._checkpoint.refuse(cause))
        elif last:
            await self._emit_body(b"", last)

    async def _stream(self, chunk: bytes, last: bool) -> None:
        safe = self._screen.feed(chunk, last=last)
        if self._screen.rejection is None:
            await self._emit_body(safe, last)
        elif self._start is not None:
            await self._reject(self._screen.rejection)
        else:
            self._stopped = True
            # Plain text is left unfinished: only a broken connection tells its client.
            await self._emit_body(safe, not isinstance(self._screen, TextScreen))

    async def _collect(self, chunk: bytes, last: bool) -> None:
        if len(self._buffer) + len(chunk) > self._checkpoint.limit:
            await self._reject(self._checkpoint.refuse_oversize())
            return
        self._buffer += chunk
        if last:
            await self._judge_whole(self._take_buffer())

    async def _judge_whole(self, body: bytes) -> None:
        if self._headers.is_compressed:
            await self._refuse(body, True)
        elif self._is_error:
            value = _parse(body)
            value = body.decode(errors="replace") if value is _NOT_JSON else value
            await self._judge_value(value, ERROR_REPLY, body)
        elif self._may_be_json and (value := _parse(body)) is not _NOT_JSON:
            await self._judge_value(value, self._checkpoint.route.reply or PROSE, body)
        else:
            self._follow_label()
            await self._on_body(body, True)

    async def _judge_value(self, value: object, shape: Shape, body: bytes) -> None:
        rejection = self._checkpoint.check(value, shape)
        if rejection is None:
            await self._emit_body(body, True)
        else:
            await self._reject(rejection)

    def _take_buffer(self) -> bytes:
        body, self._buffer = bytes(self._buffer), bytearray()
        return body

    # Sending. Without a blocking rule the app's own messages have gone out already.

    async def _emit(self, message: Message) -> None:
        if self._checkpoint.blocking:
            await self._server_send(message)

    async def _emit_body(self, body: bytes, last: bool) -> None:
        if not ((body or last) and self._checkpoint.blocking):
            return
        if self._start is not None:
            start, self._start = self._start, None
            await self._server_send(start)
        await self._server_send({"type": "http.response.body", "body": body, "more_body": not last})

    async def _reject(self, rejection: Rejection | None) -> None:
        self._buffer = bytearray()
        if rejection is None:
            self._on_body = self._ignore
            return
        self._stopped = True
        if self._is_error:
            rejection = replace(rejection, status=self._status)
            headers = self._headers.without(*_ABOUT_THE_BODY)
        else:
            # The SDKs would retry a 5xx twice, and pay for the reply three times.
            headers = self._headers.without(*_ABOUT_THE_BODY, b"x-should-retry")
            headers.append((b"x-should-retry", b"false"))
        await send_rejection(self._server_send, rejection, headers)


def _parse(body: bytes) -> object:
    try:
        return parse_json(body, MAX_RESPONSE_VALUES)
    except Unreadable:
        return _NOT_JSON
