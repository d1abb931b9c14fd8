"""Stands between an ASGI server and its app, and moves one exchange through the screens.

A request is buffered up to `max_request_bytes` and one message. On a route that is not an API's,
64 KiB are read first to tell whether it is JSON. Each send is awaited, so a slow client slows
the app.
"""

from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.http.headers import Headers
from wordgate.gateway.http.messages import Message, Receive, Send
from wordgate.gateway.http.reply import ReplyScreen
from wordgate.gateway.http.request import RequestScreen
from wordgate.gateway.http.sniffing import SAMPLE_BYTES, could_be_json, opens_like_json
from wordgate.gateway.rejection import Rejection


class ClientLeft(Exception):
    """The client disconnected before its request was complete."""


class ReplyStopped(OSError):
    """Raised into the app by `send`, as ASGI has it for a connection that is closed."""


class RequestRelay:
    """Reads as much of a request as its screening needs, and hands it on to the app unchanged."""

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

    async def check(self, checkpoint: Checkpoint) -> Rejection | None:
        screen = RequestScreen(checkpoint, self._headers)
        if screen.needs_body:
            await self._read_past(checkpoint.limit)
        return screen.check(self._body)

    async def _read_past(self, size: int) -> None:
        while len(self._body) <= size and not self._complete:
            message = await self._receive()
            if message["type"] == "http.disconnect":
                raise ClientLeft
            self._body += message.get("body", b"")
            self._complete = not message.get("more_body", False)
            self._to_replay = True


class ReplyRelay:
    """Gives the app a `send` that passes on only what has been screened."""

    def __init__(self, checkpoint: Checkpoint, send: Send, *, is_api: bool) -> None:
        self.interrupted = False
        self._screen = ReplyScreen(checkpoint, is_api=is_api)
        self._blocking = checkpoint.blocking
        self._server_send = send
        self._start: Message | None = None  # until it is sent

    async def send(self, message: Message) -> None:
        screen = self._screen
        if screen.stopped:
            self._interrupt()
        if not self._blocking:
            await self._server_send(message)
        if message["type"] == "http.response.body":
            last = not message.get("more_body", False)
            safe = screen.feed(bytes(message.get("body", b"")), last)
            if self._start is not None:
                await self._send_head()
            if self._blocking and (safe or screen.complete):
                await self._server_send(
                    {"type": "http.response.body", "body": safe, "more_body": not screen.complete}
                )
            if screen.stopped and not last:
                self._interrupt()
        elif message["type"] == "http.response.start":
            screen.begin(message["status"], Headers(message.get("headers", ())))
            self._start = message if self._blocking else None
            await self._send_head()
        elif self._blocking:
            await self._server_send(message)

    async def _send_head(self) -> None:
        """It waits until the screen has settled it, since a rejection would replace it."""
        head = self._screen.head
        if self._start is not None and head is not None:
            start, self._start = self._start, None
            await self._server_send({**start, "status": head.status, "headers": head.headers})

    def _interrupt(self) -> None:
        self.interrupted = True
        raise ReplyStopped("the reply was rejected")
