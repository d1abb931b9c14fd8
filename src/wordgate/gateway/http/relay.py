"""Stands between an ASGI server and its app, and moves one exchange through the screens.

A request is buffered up to `max_request_bytes` and one message. On a route that is not an API's,
64 KiB are read first to tell whether it is JSON. Each send is awaited, so a slow client slows
the app.
"""

import asyncio
from contextlib import suppress
from time import monotonic

from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.http.headers import Headers
from wordgate.gateway.http.messages import Message, Receive, Send
from wordgate.gateway.http.reply import ReplyScreen
from wordgate.gateway.http.request import RequestScreen
from wordgate.gateway.http.sniffing import SAMPLE_BYTES, could_be_json, opens_like_json
from wordgate.gateway.http.threads import LARGE_BYTES, in_thread, running_loop
from wordgate.gateway.rejection import Rejection

FILE_MESSAGES = ("http.response.pathsend", "http.response.zerocopysend")


class ClientLeft(Exception):
    """The client disconnected before its request was complete."""


class ReplyStopped(OSError):
    """Raised into the app by `send`, as ASGI has it for a connection that is closed."""


class RequestRelay:
    """Reads as much of a request as its screening needs, and hands it on to the app."""

    def __init__(self, headers: Headers, receive: Receive) -> None:
        self._headers = headers
        self._receive = receive
        self._body = bytearray()
        self._complete = False
        self._to_replay = False

    async def receive(self) -> Message:
        """The app's `receive`: what was read here, then whatever the server has."""
        if not self._to_replay:
            return await self._receive()
        self._to_replay = False
        body, self._body = bytes(self._body), bytearray()
        return {"type": "http.request", "body": body, "more_body": not self._complete}

    async def is_json(self) -> bool:
        """Whether an app could read the body as JSON, whatever its label."""
        await self._read_past(0)
        headers = self._headers
        if not self._body:
            return False
        if headers.is_json or (headers.is_compressed and not headers.is_multipart):
            return True
        if not opens_like_json(self._body):
            return False
        await self._read_past(SAMPLE_BYTES)
        return could_be_json(self._body, complete=self._complete)

    async def check(self, checkpoint: Checkpoint, *, reads_forms: bool) -> Rejection | None:
        screen = RequestScreen(checkpoint, self._headers, reads_forms=reads_forms)
        if screen.needs_body:
            await self._read_past(checkpoint.limit)
        if len(self._body) < LARGE_BYTES or not self._complete or not checkpoint.rules:
            rejection = screen.check(self._body)
        else:
            rejection = await in_thread(
                lambda: screen.check(self._body), self._raise_if_left, size=len(self._body)
            )
        if screen.rewritten is not None:
            self._headers.raw[:] = screen.rewritten.headers  # the scope has this same list
            self._body = bytearray(screen.rewritten.body)
        return rejection

    async def _raise_if_left(self) -> None:
        if (await self._receive())["type"] == "http.disconnect":
            raise ClientLeft

    async def _read_past(self, size: int) -> None:
        while len(self._body) <= size and not self._complete:
            message = await self._receive()
            if message["type"] == "http.disconnect":
                raise ClientLeft
            self._body += message.get("body", b"")
            self._complete = not message.get("more_body", False)
            self._to_replay = True


class ReplyRelay:
    """Gives the app a `send` that passes on only what has been screened. Call `close` at last."""

    def __init__(
        self, checkpoint: Checkpoint, send: Send, *, is_api: bool, streams_only: bool = False
    ) -> None:
        self.interrupted = False
        self._screen = ReplyScreen(checkpoint, is_api=is_api, streams_only=streams_only)
        self._blocking = checkpoint.blocking
        self._server_send = send
        self._start: Message | None = None  # until it is sent
        self._unsent = 0  # bytes that the screen may have to read all at once
        self._timer: asyncio.TimerHandle | None = None
        self._waking: asyncio.Task[None] | None = None
        self._is_sending = False

    @property
    def is_cut_short(self) -> bool:
        """The reply was rejected, and only a broken connection can tell its client."""
        return self._screen.stopped and not self._screen.complete

    async def send(self, message: Message) -> None:
        screen = self._screen
        while self._waking is not None:
            waking, self._waking = self._waking, None
            await waking
        if screen.stopped:
            self._interrupt()
        if not self._blocking:
            await self._server_send(message)
        if message["type"] == "http.response.body":
            last = not message.get("more_body", False)
            self._is_sending = True
            await self._relay_body(bytes(message.get("body", b"")), last)
            self._is_sending = False
            if not last and screen.stopped:
                self._interrupt()
            self._set_timer()
        elif message["type"] == "http.response.start":
            screen.begin(message["status"], Headers(message.get("headers", ())))
            self._start = message if self._blocking else None
            await self._send_head()
        elif self._blocking:
            if message["type"] in FILE_MESSAGES and self._start is not None:
                start, self._start = self._start, None
                await self._server_send(start)
            await self._server_send(message)

    def close(self) -> None:
        for pending in (self._timer, self._waking):
            if pending is not None:
                pending.cancel()

    async def _relay_body(self, chunk: bytes, last: bool) -> None:
        screen = self._screen
        self._unsent += len(chunk)
        if self._unsent < LARGE_BYTES or screen.passes:
            safe = screen.feed(chunk, last)
        else:
            safe = await in_thread(lambda: screen.feed(chunk, last), size=self._unsent)
        await self._send_safe(safe)

    async def _send_safe(self, safe: bytes) -> None:
        complete = self._screen.complete
        if safe:
            self._unsent = 0
        if self._start is not None:
            await self._send_head()
        if self._blocking and (safe or complete):
            await self._server_send(
                {"type": "http.response.body", "body": safe, "more_body": not complete}
            )

    async def _send_head(self) -> None:
        """It waits until the screen has settled it, since a rejection would replace it."""
        head = self._screen.head
        if self._start is not None and head is not None:
            start, self._start = self._start, None
            await self._server_send({**start, "status": head.status, "headers": head.headers})

    def _interrupt(self) -> None:
        self.interrupted = True
        raise ReplyStopped("the reply was rejected")

    # Silence frees some events, while the app is waiting for something else.

    def _set_timer(self) -> None:
        """A deadline only ever moves later, so a timer that is set already will do."""
        if self._timer is None and self._blocking:
            deadline = self._screen.deadline
            if deadline is not None and (loop := running_loop()) is not None:
                self._timer = loop.call_later(deadline - monotonic(), self._on_timer)

    def _on_timer(self) -> None:
        self._timer = None
        if not self._is_sending:  # otherwise `send` sets the next timer
            self._waking = asyncio.create_task(self._wake())

    async def _wake(self) -> None:
        deadline = self._screen.deadline
        if deadline is not None and deadline <= monotonic():
            with suppress(OSError):  # the client has left, as the app's next send will find
                await self._send_safe(self._screen.wake())
        self._set_timer()
