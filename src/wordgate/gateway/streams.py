"""The screen of a streamed reply: bytes in, safe bytes out, and no I/O."""

import re
from functools import partial
from time import monotonic

from wordgate.gateway._native.json_values import ValueReader
from wordgate.gateway._native.shape import Fragment, Reading, Shape
from wordgate.gateway._native.sse import Event, EventReader, decode
from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.embedded import EmbeddedValues
from wordgate.gateway.errors import NotJson, Unreadable
from wordgate.gateway.event_writing import write_server_sent, write_text, write_value
from wordgate.gateway.framing import Sniffer, Syntax
from wordgate.gateway.gate import PLAIN_EVENT, Gate, Rewriter
from wordgate.gateway.parsing import parse_json, parse_literal
from wordgate.gateway.rejection import Rejection
from wordgate.gateway.text_reading import TextReader

_PLAIN_TEXT = Shape(Reading.PROSE, fragment=Fragment(guessed=True), visible=True)
_EVENT_NAME = Shape(known=frozenset(["message", "error", "ping", "done"]))
_COMMENT = Shape(known=frozenset(["ping", "keep-alive", "keepalive", "heartbeat"]))
_TAG = re.compile(rb"data:|[0-9a-k]:")  # may stand before the JSON of a line
_LONGEST_CHUNK = 1 << 16  # the compiled readers keep the GIL while they cut one into events


class StreamScreen(Gate[bytes]):
    """Send on what `feed`, `wake` and `close` return. Once `rejection` is set the reply is over:
    the bytes just returned end with the error, and the upstream should be cancelled.

    `syntax` is only what the stream is said to be, unless `is_certain`. `charset` is given for a
    reply that is labelled as text. Unless it `rewrites`, what would be masked is refused.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        syntax: Syntax,
        *,
        is_certain: bool = False,
        charset: str | None = None,
        rewrites: bool = True,
    ) -> None:
        self._rewriter = Rewriter(write_server_sent)
        super().__init__(checkpoint, self._rewriter if rewrites else None)
        self._limit, self._max_values = checkpoint.limit, checkpoint.max_values
        self._framing = checkpoint.route.framing
        self._name_field = self._framing.name_field
        self._charset = charset or "utf-8"
        # Text may be a model's own JSON, whose keys its reader sees.
        self._walker.screens_keys = charset is not None and self._framing.allows_plain_data
        self._sniffer = Sniffer(syntax)
        self._syntax = syntax
        self._last_sent = b""
        self._read = StreamScreen._sniff  # unbound, so that a screen is no cycle for the collector
        if is_certain:
            self._begin(syntax)

    @property
    def has_masked(self) -> bool:
        """The bytes returned so far differ from the upstream's."""
        return self._rewriter.has_changed

    @property
    def must_abort(self) -> bool:
        """After a rejection: only a broken connection would make the client raise an error."""
        return self._syntax is Syntax.OTHER or self._framing.ignores_errors

    def feed(self, chunk: bytes, *, last: bool = False) -> bytes:
        """Take the next bytes of the reply, cut anywhere, and return those that are now safe."""
        if self._reading:
            try:
                if len(chunk) <= _LONGEST_CHUNK:
                    self._read(self, chunk, last)
                else:
                    self._read_in_slices(chunk, last)
                if last:
                    self._finish()
            except Exception as error:
                self._fail(error)
        safe, self._safe = b"".join(self._safe), []
        if safe and self._syntax is not _EVENTS:
            self._note_sent(safe)
        return safe if self._blocking else chunk

    def wake(self, now: float | None = None) -> bytes:
        """Call at `deadline`, if nothing has arrived by then. Returns what silence has freed."""
        if self._reading and self._blocking:
            try:
                self._pass_time(monotonic() if now is None else now)
            except Exception as error:
                self._fail(error)
        return self.feed(b"")

    def close(self) -> bytes:
        """End a reply that arrived in full. After a broken one, drop the screen instead."""
        return self.feed(b"", last=True)

    # Ending with an error

    def _note_sent(self, safe: bytes) -> None:
        significant = safe.rstrip() if self._syntax is Syntax.JSON_ARRAY else safe
        self._last_sent = significant[-1:] or self._last_sent

    def _fail(self, error: Exception) -> None:
        self._stop(error)
        if self.rejection is not None:
            self._note_sent(b"".join(self._safe))
            self._safe.append(self._ending(self.rejection))

    def _ending(self, rejection: Rejection) -> bytes:
        if self._syntax is _EVENTS:
            return rejection.as_event()
        if self._syntax is Syntax.JSON_LINES:
            opening = b"" if self._last_sent in (b"", b"\n") else b"\n"
            return opening + rejection.as_json() + b"\n"
        if self._syntax is Syntax.JSON_ARRAY:
            opening = {b"": b"[", b"[": b"", b",": b""}.get(self._last_sent, b",")
            return opening + rejection.as_json() + b"]"
        return b""

    # Cutting bytes into events

    def _read_in_slices(self, chunk: bytes, last: bool) -> None:
        for start in range(0, len(chunk), _LONGEST_CHUNK):
            end = start + _LONGEST_CHUNK
            self._read(self, chunk[start:end], last and end >= len(chunk))

    def _sniff(self, chunk: bytes, last: bool) -> None:
        syntax = self._sniffer.feed(chunk, last)
        if syntax is not None:
            self._begin(syntax)
            self._read_in_slices(bytes(self._sniffer.head), last)
            self._sniffer.head.clear()
        elif len(self._sniffer.head) > self._limit:
            raise Unreadable("an event exceeds max_response_bytes")

    def _begin(self, syntax: Syntax) -> None:
        self._syntax = syntax
        if syntax is _EVENTS:
            self._events = EventReader(self._limit)
            self._read = StreamScreen._read_events
        elif syntax is Syntax.OTHER:
            self._text, self._embedded = TextReader(self._charset), EmbeddedValues(self._limit)
            self._read = StreamScreen._read_text
            self._rewriter.write = partial(write_text, self._text.charset)
        else:
            self._values = ValueReader(self._limit, syntax is Syntax.JSON_ARRAY)
            self._read = StreamScreen._read_values
            self._rewriter.write = write_value

    def _read_events(self, chunk: bytes, last: bool) -> None:
        events = self._events.feed(chunk)
        if last:
            events += self._events.close()
        for event in events:
            raw, data, name = event.raw, event.data, event.name
            value = None if data is None else self._walk_data(data, data)
            if name and not (type(value) is dict and value.get(self._name_field) == name):
                self._walker.walk(name, _EVENT_NAME)
            if event.notes:
                self._walk_notes(event)
            is_keep_alive = _is_comment(event) if data is None else self._walker.keeps_alive
            # A keep-alive overtakes the events that wait, so that the client does not time out.
            # If more events came with it, it keeps its place: they may free the others at once.
            if is_keep_alive and event is events[-1] and not last:
                self._end_event(None, 0)
                self._safe.append(raw)
            else:  # as `_end_event`, whose call would be 3% of an event's time
                safe = self._walker.end_event(raw, len(raw))
                if self._hits:
                    self._weigh()
                self._safe += safe

    def _read_values(self, chunk: bytes, last: bool) -> None:
        values = self._values.feed(chunk)
        if last:
            values += self._values.close()
        for raw, data in values:
            if data is None:
                self._keep_place(raw, len(raw))
            else:
                tag = _TAG.match(data)
                data = data if tag is None else data[tag.end() :]
                self._walk_data(data, data)
                self._end_event(raw, len(raw))

    def _read_text(self, chunk: bytes, last: bool) -> None:
        embedded = self._embedded
        values = embedded.feed(chunk, last)
        text, raw = self._text.feed(chunk, last, embedded.unsafe_size)
        self._walker.walk(text, _PLAIN_TEXT, raw)
        for data in values:
            self._walk_embedded(data)
        if values or not embedded.is_near_value:
            self._end_event(raw or None, len(raw))
        else:
            self._keep_place(raw or None, len(raw))

    # Walking what an event carries

    def _walk_data(self, data: bytes, source: bytes | None) -> object:
        """Walk one JSON value or, where the route allows it, a piece of plain text.

        `source` is `data` again if that is the event's whole payload, which a mask may rewrite.
        """
        try:
            value = parse_json(data, self._max_values)
        except NotJson:
            if data.strip() == self._framing.terminator:
                self._walker.finish_channels()
            elif self._framing.allows_plain_data:
                self._walk_plain_data(data, source)
            elif data.strip():
                raise
            return None
        if type(value) is dict:
            self._walker.walk(value, self._shape, source)
        elif type(value) is list:
            self._walker.walk(value, self._list_shape, source)
        elif isinstance(value, str):
            self._walker.walk(value, PLAIN_EVENT, source)
        else:
            is_text = self._syntax is _EVENTS  # elsewhere it must stay a number
            self._walker.walk(data.decode(), PLAIN_EVENT, source if is_text else None)
        return value

    def _walk_plain_data(self, data: bytes, source: bytes | None) -> None:
        # With no blank lines between them, many `data:` lines make one event.
        if data.startswith(b'{"') and b"}\n" in data:
            for line in data.split(b"\n"):
                self._walk_data(line, None)
        else:
            self._walker.walk(decode(data), PLAIN_EVENT, source)

    def _walk_embedded(self, data: bytes) -> None:
        """The value has been read as text. What is left is to join its strings to earlier ones."""
        try:
            value = parse_json(data, self._max_values)
        except NotJson:
            text = data.decode(errors="replace").removesuffix("\r")
            value = parse_literal(text) or text
        self._walker.walk_inner(value)

    def _walk_notes(self, event: Event) -> None:
        for note in event.notes or ():
            if note[0] + note[-1] in ("{}", "[]", '""'):  # some clients read such a line as data
                self._walk_data(note.encode(), None)
            else:
                self._walker.walk(note.removeprefix("id:").lstrip(": "), _COMMENT)


_EVENTS = Syntax.SERVER_SENT_EVENTS


def _is_comment(event: Event) -> bool:
    return event.raw.startswith(b":") and b"\n{" not in event.raw
