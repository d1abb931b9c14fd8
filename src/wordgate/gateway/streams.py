"""Screens for streamed replies: bytes in, safe bytes out, and no I/O."""

import codecs
from abc import ABC, abstractmethod

from wordgate.gateway._native.body_walk import Unreadable
from wordgate.gateway._native.event_walk import EventWalker
from wordgate.gateway._native.shape import Fragment, Reading, Shape
from wordgate.gateway._native.sse import EventReader, decode
from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.parsing import MAX_RESPONSE_VALUES, parse_json
from wordgate.gateway.rejection import Rejection
from wordgate.gateway.routes import UNKNOWN
from wordgate.gateway.routes.common import guess

_PLAIN_TEXT = Shape(Reading.PROSE, fragment=Fragment("text"), visible=True)
_PLAIN_EVENT = Shape(Reading.PROSE, fragment=guess(), visible=True)
_EVENT_NAME = Shape(known=frozenset(["message", "error", "ping", "done"]))
_COMMENT = Shape(known=frozenset(["ping", "keep-alive", "keepalive", "heartbeat"]))


class _Rejected(Exception):
    """Unwinds to `feed` once `rejection` is set."""


class StreamScreen(ABC):
    """Send on what `feed` and `close` return. Once `rejection` is set the reply is over: the
    bytes just returned end with the error, and the upstream should be cancelled.
    """

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.rejection: Rejection | None = None
        self._checkpoint = checkpoint
        self._walker = EventWalker(checkpoint.rules, checkpoint.skip_fields, checkpoint.limit)
        self._blocking = checkpoint.blocking
        self._reading = bool(checkpoint.rules)
        self._safe: list[bytes] = []

    def feed(self, chunk: bytes, *, last: bool = False) -> bytes:
        """Take the next bytes of the reply, cut anywhere, and return those that are now safe."""
        if self._reading:
            try:
                self._read(chunk, last)
                if last:
                    self._walker.close_channels()
                    self._end_event(b"")
            except Exception as error:
                self._stop(error)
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

    def _end_event(self, raw: bytes) -> None:
        walker = self._walker
        safe = walker.end_event(raw)
        if walker.findings:
            self.rejection = self._checkpoint.judge(walker)
            if self.rejection is not None:
                raise _Rejected
        self._safe.append(safe)

    def _stop(self, error: Exception) -> None:
        self._reading = False
        if self.rejection is None:
            self.rejection = self._checkpoint.judge(self._walker) or self._checkpoint.refuse(error)
        if self.rejection is not None:
            self._safe.append(self._ending(self.rejection))

    def _walk_data(self, data: bytes) -> object:
        """Walk one JSON value or, where no protocol demands JSON, a piece of plain text."""
        route = self._checkpoint.route
        try:
            value = parse_json(data, MAX_RESPONSE_VALUES)
        except Unreadable:
            if data.strip() == b"[DONE]":
                self._walker.close_channels()
            elif route is UNKNOWN:
                self._walker.walk(decode(data), _PLAIN_EVENT)
            elif data.strip():
                raise
            return None
        if type(value) is dict or type(value) is list:
            self._walker.walk(value, route.event)
        else:
            self._walker.walk(value if isinstance(value, str) else data.decode(), _PLAIN_EVENT)
        return value


class EventStreamScreen(StreamScreen):
    """Screens server-sent events."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self._reader = EventReader(checkpoint.limit)

    def _read(self, chunk: bytes, last: bool) -> None:
        events = self._reader.feed(chunk)
        if last:
            events += self._reader.close()
        for event in events:
            data, name = event.data, event.name
            value = None if data is None else self._walk_data(data)
            if name and not (type(value) is dict and value.get("type") == name):
                self._walker.walk(name, _EVENT_NAME)
            if event.notes:
                for note in event.notes:
                    self._walker.walk(note.lstrip(": "), _COMMENT)
            is_keep_alive = event.raw.startswith(b":") if data is None else self._walker.keeps_alive
            # It overtakes the queue unless more has arrived, which may free the queue first.
            if is_keep_alive and event is events[-1] and not last:
                self._end_event(b"")
                self._safe.append(event.raw)
            else:
                self._end_event(event.raw)

    def _ending(self, rejection: Rejection) -> bytes:
        return rejection.as_event()


class JsonLinesScreen(StreamScreen):
    """Screens newline-delimited JSON, with each line as an event."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self._unfinished = bytearray()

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
        if len(self._unfinished) > self._checkpoint.limit:
            raise Unreadable("a line exceeds max_response_bytes")

    def _end_line(self) -> None:
        line = bytes(self._unfinished)
        self._unfinished.clear()
        if line.strip():
            self._walk_data(line)
        self._end_event(line)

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
        # The first bytes of a character stay with it, since it may begin a match.
        arrived = self._half_character + chunk
        whole = len(arrived) - len(self._decoder.getstate()[0])
        self._half_character = arrived[whole:]
        self._walker.walk(text, _PLAIN_TEXT)
        self._end_event(arrived[:whole])

    def _ending(self, rejection: Rejection) -> bytes:
        return b""
