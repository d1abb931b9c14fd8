"""Screens one HTTP reply with no I/O: its head and body go in, and what may be sent comes out.

At most `max_response_bytes` are buffered for a whole body. A stream may buffer that much for one
event, and as much again for the events that it holds back.
"""

import codecs
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from time import monotonic
from typing import Any, NamedTuple

from wordgate.gateway._native.data import file_text
from wordgate.gateway._native.guess_walk import SILENT_SECONDS
from wordgate.gateway._native.shape import Shape
from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.errors import Unreadable
from wordgate.gateway.framing import Sniffer, Syntax
from wordgate.gateway.http.headers import Headers, RawHeaders
from wordgate.gateway.http.inflating import ENCODINGS, Inflater
from wordgate.gateway.http.sniffing import SAMPLE_BYTES
from wordgate.gateway.parsing import parse_json
from wordgate.gateway.rejection import Rejection
from wordgate.gateway.rewriting import dump_json
from wordgate.gateway.streams import StreamScreen
from wordgate.gateway.vectors import VectorScreen, is_long_vectors

_JSON_LINES = ("ndjson", "jsonl", "jsonlines", "json-lines", "stream+json", "json-seq")
_MEDIA = ("audio/", "image/", "video/")
_STREAMS = (Syntax.SERVER_SENT_EVENTS, Syntax.JSON_LINES, Syntax.JSON_ARRAY)
_ABOUT_THE_BODY = (
    *(b"content-" + name for name in b"length type encoding disposition range digest".split()),
    *b"transfer-encoding etag last-modified digest repr-digest trailer".split(),
)
_NOT_JSON = object()
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


def _is_plain_text(chunk: bytes) -> bool:
    return isinstance(file_text(chunk[:1024], "application/octet-stream"), str)


def _is_utf_8(chunk: bytes) -> bool:
    """It may begin and end inside a character."""
    try:
        codecs.utf_8_decode(chunk.lstrip(_CONTINUATION_BYTES))
    except UnicodeError:
        return False
    return True


class Head(NamedTuple):
    status: int
    headers: RawHeaders


class ReplyScreen:
    """Call `begin`, then `feed` for each piece of the body.

    After each call send `head`, if it has just been set, then the bytes that were returned, and
    end the reply if it is `complete`. Once `stopped` is set, cancel the reply's source, and drop
    the connection unless the reply is `complete`. With no blocking rule, ignore all this and send
    the reply as it comes. If nothing has arrived by `deadline`, call `wake` in place of `feed`.

    `is_api` makes a reply that cannot be read an error. With `streams_only`, any reply but a
    stream of events or of plain text passes.
    """

    def __init__(self, checkpoint: Checkpoint, *, is_api: bool, streams_only: bool = False) -> None:
        self.head: Head | None = None
        self.complete = False
        self.stopped = False
        self.passes = False
        """The rest of the reply will not be read."""
        self._checkpoint = checkpoint
        self._is_api = is_api
        self._streams_only = streams_only
        self._status = 0
        self._headers = Headers([])
        self._buffer = bytearray()
        self._safe = b""
        self._inflater: Inflater | None = None
        self._compressed_headers: RawHeaders = []
        self._compressed = bytearray()  # what has arrived, in case the reply proves to be no stream
        self._sniffer: Sniffer
        self._sniff_deadline: float | None = None
        self._screen: StreamScreen | None = None
        self._on_body: Callable[[bytes, bool], None] = self._sniff

    def begin(self, status: int, headers: Headers) -> None:
        self._status = status
        self._headers = headers
        self._read_head()

    def feed(self, chunk: bytes, last: bool) -> bytes:
        if self._inflater is None:
            self._on_body(chunk, last)
        else:
            self._inflate(self._inflater, chunk, last)
        safe, self._safe = self._safe, b""
        return safe

    @property
    def deadline(self) -> float | None:
        """By `time.monotonic`. None if silence would change nothing."""
        if self.complete or self.stopped:
            return None
        return self._sniff_deadline if self._screen is None else self._screen.deadline

    def wake(self) -> bytes:
        if self._screen is not None:
            self._emit_stream(self._screen, self._screen.wake(), False)
        elif self._sniff_deadline is not None:
            self._sniff_deadline = None
            syntax = self._sniffer.after_silence(is_text=self._is_text)
            if syntax is not None:
                self._follow_syntax(syntax, False)
        safe, self._safe = self._safe, b""
        return safe

    # Choosing how to read the reply

    def _read_head(self) -> None:
        headers, route = self._headers, self._checkpoint.route
        media_type, is_sized = headers.media_type, headers.length is not None
        is_events = media_type == "text/event-stream"
        is_attachment = "attachment" in headers.get(b"content-disposition")
        is_download = is_sized or is_attachment or media_type == "text/csv"
        is_lines = media_type.endswith(_JSON_LINES)
        if self._streams_only and (is_download or self._is_error) and not is_events:
            self._pass_all()
        elif self._streams_only and headers.tokens(b"content-encoding") in ENCODINGS:
            self._inflater, self._compressed_headers = Inflater(self._checkpoint.limit), headers.raw
            self._headers = Headers(headers.without(b"content-encoding", b"content-length"))
            self._read_head()
        elif self._is_error:
            self._on_body = self._collect
        elif headers.is_compressed:
            if not self._streams_only:
                self._read_nothing()
            elif is_events or is_lines or headers.is_json or media_type == "text/plain":
                self._on_body = self._refuse
            else:
                self._pass_all()
        elif is_events or is_lines:
            expected = Syntax.SERVER_SENT_EVENTS if is_events else Syntax.JSON_LINES
            self._open(StreamScreen(self._checkpoint, expected, rewrites=self._is_whole))
            self.head = self._head_of_stream()
        else:
            is_list = is_sized and route.framing.syntax is not Syntax.JSON_ARRAY
            is_media = media_type.startswith(_MEDIA) or (route.returns_media and not self._is_text)
            self._sniffer = Sniffer(is_sized=is_list, is_media=is_media)

    def _sniff(self, chunk: bytes, last: bool) -> None:
        """The SDKs read a reply as JSON or as events whatever its label, so we must too."""
        if self._streams_only and last and not self._sniffer.head:
            self._sniffer.is_sized = True
        syntax, head = self._sniffer.feed(chunk, last), self._sniffer.head
        is_long = self._streams_only and len(head) > SAMPLE_BYTES
        # A model may write JSON as plain text for a long time, with no silence.
        since_first = self._sniff_deadline if self._is_text else None
        self._sniff_deadline = None
        if last and not head:
            self._pass_all()
            self._pass(b"", last)
        elif syntax is not None or is_long:
            self._follow_syntax(syntax or Syntax.OTHER, last)
        elif len(head) > self._checkpoint.limit:
            self._on_body = self._collect
            self._collect(bytes(head), last)
            head.clear()
        elif head and self._headers.length is None:
            self._sniff_deadline = since_first or monotonic() + SILENT_SECONDS

    def _follow_syntax(self, syntax: Syntax, last: bool) -> None:
        head, length = bytes(self._sniffer.head), self._headers.length
        self._sniffer.head.clear()
        is_short_text = self._is_text and length is not None and length <= self._checkpoint.limit
        if syntax is Syntax.JSON_LINES and self._headers.media_type == "text/csv":
            self._open_as(Syntax.OTHER, self._headers.charset)  # one column, in quotes
        elif syntax in _STREAMS:
            charset = self._headers.charset if self._is_text else None
            self._open_as(syntax, charset)
            if syntax is Syntax.SERVER_SENT_EVENTS:
                self.head = self._head_of_stream()
        elif (
            syntax is Syntax.OTHER
            and not last
            and self._may_be_unlabelled_text
            and _is_plain_text(head)
        ):
            self._open_as(Syntax.OTHER, self._headers.charset)
            self._on_body = self._stream_while_text
        elif self._streams_only and self._headers.media_type != "text/plain":
            head = head if self._inflater is None else bytes(self._compressed)
            self._pass_all()
        elif self._headers.is_json or is_short_text or syntax is Syntax.JSON_DOCUMENT:
            self._on_body = self._collect
        else:
            self._follow_label(head)
        self._on_body(head, last)

    def _follow_label(self, head: bytes) -> None:
        """Choose for a reply that is neither JSON nor events."""
        is_own_json = self._headers.is_json and not self._is_api
        if self._is_text or is_own_json or self._is_text_file(head):
            self._open_as(Syntax.OTHER, self._headers.charset)
        else:
            self._read_nothing()

    def _open_as(self, syntax: Syntax, charset: str | None) -> None:
        checkpoint = self._checkpoint
        is_unsized = self._headers.length is None or syntax is Syntax.SERVER_SENT_EVENTS
        rewrites = self._is_whole and (checkpoint.masks or is_unsized)
        self._open(
            StreamScreen(checkpoint, syntax, is_certain=True, charset=charset, rewrites=rewrites)
        )

    def _head_of_stream(self) -> Head:
        """It is sent before anyone knows whether a mask will change the body."""
        if self._checkpoint.masks:
            return Head(self._status, self._headers.rewritten(None))
        return Head(self._status, self._headers.without(b"content-length"))

    def _open(self, screen: StreamScreen) -> None:
        self._screen = screen
        self._on_body = self._stream

    def _pass_all(self) -> None:
        self.passes = True
        self._on_body = self._pass
        self._inflater = None
        self.head = Head(self._status, self._compressed_headers or self._headers.raw)

    def _read_nothing(self) -> None:
        if self._may_pass_unread:
            self._pass_all()
        else:
            self._on_body = self._refuse

    @property
    def _may_be_unlabelled_text(self) -> bool:
        """A stream on an application's own route, whose label alone would have it passed unread."""
        headers = self._headers
        is_vague = headers.media_type == "application/octet-stream" or (
            self._streams_only and (headers.is_json or not headers.media_type)
        )
        is_attachment = "attachment" in headers.get(b"content-disposition")
        return is_vague and headers.length is None and not (is_attachment or self._is_api)

    def _is_text_file(self, head: bytes) -> bool:
        return self._checkpoint.route.returns_files and file_text(head[:1024], "") is not None

    @property
    def _is_error(self) -> bool:
        return not 200 <= self._status < 300

    @property
    def _is_whole(self) -> bool:
        """A range of a file cannot be rewritten, since its client counts the bytes."""
        return self._status != HTTPStatus.PARTIAL_CONTENT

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
        return is_binary and (self._checkpoint.route.returns_media or not self._is_api)

    # The ways to read it

    def _inflate(self, inflater: Inflater, chunk: bytes, last: bool) -> None:
        """A stream is sent on uncompressed, since its events are held back one by one."""
        if self._on_body == self._sniff:
            self._compressed += chunk
        try:
            if len(self._compressed) > self._checkpoint.limit:
                raise Unreadable("a compressed piece exceeds max_response_bytes")
            plain = inflater.feed(chunk)
        except Unreadable as error:
            self._inflater = None
            self._break_off(self._checkpoint.refuse(error))
        else:
            self._on_body(plain, last)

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
        if (screen := self._screen) is not None:
            self._emit_stream(screen, screen.feed(chunk, last=last), last)

    def _stream_while_text(self, chunk: bytes, last: bool) -> None:
        """A binary file may open with a line of letters, as a PDF does.

        A control character proves nothing here, since a model can be asked to write one.
        """
        if _is_utf_8(chunk):
            self._stream(chunk, last)
        elif (screen := self._screen) is not None:
            held, self._screen, self._on_body = screen.close(), None, self._pass
            self._emit_stream(screen, held if screen.rejection else held + chunk, last)

    def _emit_stream(self, screen: StreamScreen, safe: bytes, last: bool) -> None:
        if screen.rejection is None:
            if self.head is None and last and screen.has_masked:
                self.head = Head(self._status, self._headers.rewritten(len(safe)))
            elif self.head is None and safe and not last and self._checkpoint.masks:
                self.head = self._head_of_stream()
            self._emit_body(safe, last)
        elif self.head is None:
            self._reject(screen.rejection)
        else:
            self.stopped = True
            # No error can take the place of bytes whose number the head has announced.
            is_sized = any(name == b"content-length" for name, _ in self.head.headers)
            self._emit_body(b"" if is_sized else safe, not (is_sized or screen.must_abort))

    def _collect(self, chunk: bytes, last: bool) -> None:
        if len(self._buffer) + len(chunk) <= self._checkpoint.limit:
            self._buffer += chunk
            if last:
                self._judge_whole(self._take_buffer())
        else:
            self._buffer += chunk
            if not self._open_vectors(self._take_buffer(), last):
                self._reject(self._checkpoint.refuse_oversize())

    def _open_vectors(self, head: bytes, last: bool) -> bool:
        """Embeddings are the one kind of JSON that may outgrow the limit."""
        if self._is_error or not is_long_vectors(self._checkpoint, head, len(head)):
            return False
        self._on_body = partial(self._stream_vectors, VectorScreen(self._checkpoint))
        self._on_body(head, last)
        return True

    def _stream_vectors(self, screen: VectorScreen, chunk: bytes, last: bool) -> None:
        safe = screen.feed(chunk, last)
        if screen.rejection is None:
            self._emit_body(safe, last)
        else:
            self._break_off(screen.rejection)

    def _judge_whole(self, body: bytes) -> None:
        if self._headers.is_compressed:
            self._refuse(body, True)
        elif self._is_error:
            self._judge_error(body)
        elif self._open_vectors(body, True):
            return
        elif self._may_be_json and (value := self._parse(body)) is not _NOT_JSON:
            self._judge_value(value, self._checkpoint.route.reply, body, dump_json)
        else:
            self._follow_label(body)
            self._on_body(body, True)

    def _judge_error(self, body: bytes) -> None:
        shape = self._checkpoint.route.error_reply
        if (value := self._parse(body)) is not _NOT_JSON:
            self._judge_value(value, shape, body, dump_json)
        elif (syntax := Sniffer(is_sized=True).feed(body, True)) in _STREAMS:
            self._open_as(syntax, None)
            self._on_body(body, True)
        else:
            self._judge_value(body.decode(errors="replace"), shape, body, str.encode)

    def _judge_value(
        self, value: object, shape: Shape, body: bytes, write: Callable[[Any], bytes]
    ) -> None:
        verdict = self._checkpoint.inspect(value, shape, self._is_whole)
        if verdict is not None and verdict.rejection is not None:
            self._reject(verdict.rejection)
            return
        if verdict is not None and verdict.body is not value:
            body = write(verdict.body)
            self.head = Head(self._status, self._headers.rewritten(len(body)))
        self._emit_body(body, True)

    def _parse(self, body: bytes) -> object:
        try:
            return parse_json(body, self._checkpoint.max_values)
        except Unreadable:
            return _NOT_JSON

    def _take_buffer(self) -> bytes:
        body, self._buffer = bytes(self._buffer), bytearray()
        return body

    # What is sent

    def _emit_body(self, body: bytes, last: bool) -> None:
        if self.head is None and (body or last):
            self.head = Head(self._status, self._headers.raw)
        self._safe, self.complete = body, last

    def _break_off(self, rejection: Rejection | None) -> None:
        """For a body that has no place for an error once it has begun."""
        if self.head is None or rejection is None:
            self._reject(rejection)
        else:
            self.stopped = True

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
