"""Screens for streamed replies: bytes in, safe bytes out, and no I/O."""

import codecs
from abc import ABC, abstractmethod

from wordgate.gateway._native.shape import Fragment, Reading, Shape
from wordgate.gateway._native.sse import EventReader, decode
from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.errors import NotJson, Unreadable
from wordgate.gateway.gate import PLAIN_EVENT, Gate
from wordgate.gateway.parsing import MAX_RESPONSE_VALUES, parse_json
from wordgate.gateway.rejection import Rejection
from wordgate.gateway.routes.route import Syntax

_PLAIN_TEXT = Shape(Reading.PROSE, fragment=Fragment("text"), visible=True)
_EVENT_NAME = Shape(known=frozenset(["message", "error", "ping", "done"]))
_COMMENT = Shape(known=frozenset(["ping", "keep-alive", "keepalive", "heartbeat"]))


class StreamScreen(Gate[bytes], ABC):
    """Send on what `feed` and `close` return. Once `rejection` is set the reply is over: the
    bytes just returned end with the error, and the upstream should be cancelled.
    """

    def feed(self, chunk: bytes, *, last: bool = False) -> bytes:
        """Take the next bytes of the reply, cut anywhere, and return those that are now safe."""
        if self._reading:
            try:
                self._read(chunk, last)
                if last:
                    self._finish()
            except Exception as error:
                self._stop(error)
                if self.rejection is not None:
                    self._safe.append(self._ending(self.rejection))
        safe = b"".join(self._safe)
        self._safe.clear()
        return safe if self._blocking else chunk

    def close(self) -> bytes:
        """End a reply that arrived in full. After a broken one, drop the screen instead."""
        return self.feed(b"", last=True)

    @abstractmethod
    def _read(self, chunk: bytes, last: bool) -> None:
        """Walk each event that `chunk` completes, and pass its bytes to `_end_event`."""

    @abstractmethod
    def _ending(self, rejection: Rejection) -> bytes:
        """How this format tells a client of an error."""

    def _walk_data(self, data: bytes) -> object:
        """Walk one JSON value or, where the route allows it, a piece of plain text."""
        try:
            value = parse_json(data, MAX_RESPONSE_VALUES)
        except NotJson:
            if data.strip() == self._route.framing.terminator:
                self._walker.finish_channels()
            elif self._route.framing.allows_plain_data:
                self._walker.walk(decode(data), PLAIN_EVENT)
            elif data.strip():
                raise
            return None
        if type(value) is dict or type(value) is list:
            self._walker.walk(value, self._route.event)
        else:
            self._walker.walk(value if isinstance(value, str) else data.decode(), PLAIN_EVENT)
        return value


class EventStreamScreen(StreamScreen):
    """Screens server-sent events."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self._reader = EventReader(checkpoint.limit)
        self._name_field = checkpoint.route.framing.name_field

    def _read(self, chunk: bytes, last: bool) -> None:
        events = self._reader.feed(chunk)
        if last:
            events += self._reader.close()
        for event in events:
            raw, data, name = event.raw, event.data, event.name
            value = None if data is None else self._walk_data(data)
            if name and not (type(value) is dict and value.get(self._name_field) == name):
                self._walker.walk(name, _EVENT_NAME)
            if event.notes:
                for note in event.notes:
                    self._walker.walk(note.lstrip(": "), _COMMENT)
            is_keep_alive = raw.startswith(b":") if data is None else self._walker.keeps_alive
            # A keep-alive overtakes the events that wait, so that the client does not time out.
            # If more events came with it, it keeps its place: they may free the others at once.
            if is_keep_alive and event is events[-1] and not last:
                self._end_event(None, 0)
                self._safe.append(raw)
            else:
                self._end_event(raw, len(raw))

    def _ending(self, rejection: Rejection) -> bytes:
        return rejection.as_event()


class JsonLinesScreen(StreamScreen):
    """Screens newline-delimited JSON, with each line as an event."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self._unfinished = bytearray()
        self._limit = checkpoint.limit

    def _read(self, chunk: bytes, last: bool) -> None:
        *line_ends, rest = chunk.split(b"\n")
        for line_end in line_ends:
            self._extend(line_end + b"\n")
            self._end_line()
        self._extend(rest)
        if last:
            self._end_line()

    def _extend(self, piece: bytes) -> None:
        self._unfinished += piece
        if len(self._unfinished) > self._limit:
            raise Unreadable("a line exceeds max_response_bytes")

    def _end_line(self) -> None:
        line = bytes(self._unfinished)
        self._unfinished.clear()
        if line.strip():
            self._walk_data(line)
        self._end_event(line, len(line))

    def _ending(self, rejection: Rejection) -> bytes:
        return rejection.as_json() + b"\n"


class TextScreen(StreamScreen):
    """Screens plain text. It has no way to report an error, so the caller must abort the reply."""

    def __init__(self, checkpoint: Checkpoint, charset: str = "utf-8") -> None:
        super().__init__(checkpoint)
        try:
            "a".encode(charset)  # also refuses codecs that are not for text, such as zlib
        except (LookupError, ValueError):
            charset = "utf-8"  # what clients fall back on
        self._decoder = codecs.getincrementaldecoder(charset)()
        self._half_character = b""

    def _read(self, chunk: bytes, last: bool) -> None:
        try:
            text = self._decoder.decode(chunk, last)
        except UnicodeError:
            raise Unreadable("the text is not in its declared encoding") from None
        # A chunk may end inside a character. Those bytes wait for the rest, since the character
        # may begin a match.
        arrived = self._half_character + chunk
        whole = len(arrived) - len(self._decoder.getstate()[0])
        self._half_character = arrived[whole:]
        self._walker.walk(text, _PLAIN_TEXT)
        self._end_event(arrived[:whole] or None, whole)

    def _ending(self, rejection: Rejection) -> bytes:
        return b""


def open_screen(checkpoint: Checkpoint, syntax: Syntax, charset: str = "utf-8") -> StreamScreen:
    """A screen for one reply. `charset` is that of plain text; JSON is always UTF-8."""
    if syntax is Syntax.SERVER_SENT_EVENTS:
        return EventStreamScreen(checkpoint)
    if syntax is Syntax.JSON_LINES:
        return JsonLinesScreen(checkpoint)
    return TextScreen(checkpoint, charset)
