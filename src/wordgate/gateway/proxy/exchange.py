"""One request and its reply, as the client sees them: the outermost `receive` and `send`."""

import asyncio
from collections.abc import Callable
from operator import attrgetter
from time import monotonic

from wordgate.gateway.http.headers import Headers, RawHeaders
from wordgate.gateway.http.messages import Message, Receive, Send, send_rejection
from wordgate.gateway.policy import Checkpoints
from wordgate.gateway.proxy import failures
from wordgate.gateway.proxy.failures import Failure
from wordgate.gateway.proxy.logs import Trace
from wordgate.gateway.proxy.metrics import Counts, count_screening

SLICE_BYTES = 2**18
"""A large body is written in slices, so that no second copy of it waits in a socket's buffer."""

# An upload must bring this much in each --upload-timeout, so that a trickle cannot last for ever.
_UPLOAD_STEP_BYTES = 2**14
_EVENTS = "text/event-stream"
_EVENT_ENDS = (b"\n\n", b"\r\r", b"\n\r\n")
_ID_HEADERS = (b"x-request-id", b"request-id")  # OpenAI's SDKs read one, and Anthropic's the other


class Budget:
    """The bytes that all exchanges hold. Past the limit, the one that holds most is ended."""

    def __init__(self) -> None:
        self.limit = 0
        self.used = 0
        self.exchanges: set[Exchange] = set()

    def make_room(self) -> None:
        while self.used > self.limit:
            largest = max(self.exchanges, key=attrgetter("held_bytes"))
            largest.hold_nothing()
            largest.interrupt(failures.overloaded("--max-buffered-bytes is reached"))


class Exchange:
    def __init__(
        self, trace: Trace, checkpoints: Checkpoints, budget: Budget, receive: Receive, send: Send
    ) -> None:
        self.trace = trace
        self.checkpoints = checkpoints
        self.held_bytes = 0
        self.interruption: Failure | None = None
        self.upstream_status = 0
        self.status = 0
        """The client's, once it has been sent."""
        self.before_head: Callable[[], None] | None = None
        """Called when a reply's head is about to be sent, and bytes of its body at once after."""
        self._budget = budget
        self._receive = receive
        self._send = send
        self._task = asyncio.current_task()

        self._is_uploaded = False
        self._uploaded_in_step = 0
        self._waited_in_step = 0.0
        self._waiting_since: float | None = None

        self._start: Message | None = None
        self._is_finished = False
        self._stream_type = ""
        self._tail = b"\n\n"

        self._received_at = monotonic()
        self._request_seconds: float | None = None
        self._reply_seconds = self._sending_seconds = 0.0

    def interrupt(self, failure: Failure) -> None:
        """Stop the work on this exchange, wherever it is waiting, and tell the client why."""
        if self.interruption is None and self._task is not None:
            self.interruption = failure
            self._task.cancel()

    def abandon(self) -> None:
        """The client has left."""
        self._is_finished = True
        if self._task is not None:
            self._task.cancel()

    def close(self, counts: Counts) -> None:
        self._task = None
        self.hold_nothing()
        if self.status:
            counts["requests", self.status] += 1
        if self._request_seconds is not None and self.checkpoints.request.rules:
            count_screening(counts, "before_request", self._request_seconds)
        if self.upstream_status and self.checkpoints.response.rules:
            count_screening(counts, "after_request", self._reply_seconds)

    # Memory

    def hold(self, size: int) -> None:
        self.held_bytes += size
        budget = self._budget
        budget.used += size
        if budget.used > budget.limit:
            budget.make_room()
            if self.interruption is not None:
                raise asyncio.CancelledError  # now, and not once it has been sent on

    def hold_nothing(self) -> None:
        self._budget.used -= self.held_bytes
        self.held_bytes = 0

    # The request

    async def receive(self) -> Message:
        if self._is_uploaded:
            return await self._receive()
        self._waiting_since = began = monotonic()
        try:
            message = await self._receive()
        finally:
            self._waiting_since = None
        if message["type"] == "http.disconnect":
            raise asyncio.CancelledError
        self._received_at = monotonic()
        self._is_uploaded = not message["more_body"]
        self._uploaded_in_step += len(message["body"])
        self._waited_in_step += self._received_at - began
        if self._uploaded_in_step >= _UPLOAD_STEP_BYTES:
            self._uploaded_in_step, self._waited_in_step = 0, 0.0
        self.hold(len(message["body"]))
        return message

    def is_stalled(self, now: float, upload_timeout: float) -> bool:
        since = self._waiting_since
        return since is not None and self._waited_in_step + now - since > upload_timeout

    # The middleware's time is what passes between its being given something and handing it on.

    def note_request_screened(self) -> None:
        if self._request_seconds is None:
            self._request_seconds = monotonic() - self._received_at

    async def screen_reply(self, middleware_send: Send, message: Message) -> None:
        began, self._sending_seconds = monotonic(), 0.0
        try:
            await middleware_send(message)
        finally:
            self._reply_seconds += max(0.0, monotonic() - began - self._sending_seconds)

    # The reply

    async def send(self, message: Message) -> None:
        began = monotonic()
        if message["type"] == "http.response.start":
            if self.trace.is_refused:
                self.note_request_screened()
            self._start = message
            self._stream_type = _stream_type(message["headers"])
            # Other replies wait for their body, so that a failure can still have its own status.
            if self._stream_type == _EVENTS:
                await self._send_start()
        else:
            body = message["body"]
            if self._start is not None:
                if body and self.before_head is not None:
                    self.before_head()
                await self._send_start()
            if len(body) > SLICE_BYTES:
                message = {**message, "body": await self._send_all_but_end(body)}
            await self._send(message)
            self._tail = (self._tail + body[-3:])[-3:]
            self._is_finished = not message.get("more_body", False)
            self.hold(-min(len(body), self.held_bytes))
        self._sending_seconds += monotonic() - began

    async def fail(self, failure: Failure) -> None:
        """Send an error reply or, between two events or lines, one that holds the error.

        Anywhere else the reply stays unfinished, and the server drops the connection.
        """
        route = self.checkpoints.request.route
        rejection = failure.in_form(route.errors)
        if self._is_finished:
            return
        if not self.status:
            self.upstream_status = 0
            await send_rejection(self.send, rejection)
            return
        if self._stream_type == _EVENTS and self._tail.endswith(_EVENT_ENDS):
            ending = rejection.as_event()
        elif self._stream_type.endswith("ndjson") and self._tail.endswith(b"\n"):
            ending = rejection.as_json() + b"\n"
        else:
            return
        must_drop = route.framing.ignores_errors
        await self._send({"type": "http.response.body", "body": ending, "more_body": must_drop})

    async def _send_all_but_end(self, body: bytes) -> bytes:
        end = len(body) - SLICE_BYTES
        for offset in range(0, end, SLICE_BYTES):
            piece = body[offset : min(offset + SLICE_BYTES, end)]
            await self._send({"type": "http.response.body", "body": piece, "more_body": True})
            self._tail = piece[-3:]
        return body[end:]

    async def _send_start(self) -> None:
        assert self._start is not None
        start, self._start = self._start, None
        is_upstreams = start["status"] == self.upstream_status and not self.trace.is_refused
        await self._send({**start, "headers": self._with_id(start["headers"], is_upstreams)})
        self.status = start["status"]

    def _with_id(self, headers: RawHeaders, is_upstreams: bool) -> RawHeaders:
        if not is_upstreams:
            return [*Headers(headers).without(*_ID_HEADERS), *id_headers(self.trace)]
        # The provider's own id is what its support asks for.
        name = b"x-wordgate-request-id" if b"x-request-id" in dict(headers) else b"x-request-id"
        return [*headers, (name, self.trace.id)]


def id_headers(trace: Trace) -> RawHeaders:
    return [(name, trace.id) for name in _ID_HEADERS]


def _stream_type(raw: RawHeaders) -> str:
    """The media type of a reply that can be added to. Empty for any other."""
    if b"content-length" in dict(raw):
        return ""
    headers = Headers(raw)
    return "" if headers.is_compressed else headers.media_type
