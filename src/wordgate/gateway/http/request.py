"""Reads as much of a request as its screening needs, and hands it on to the app unchanged.

At most `max_request_bytes` and one message are buffered; on a route that is not an API's, 64 KiB
are read first to tell whether the body is JSON.
"""

from wordgate.gateway._native.body_walk import Unreadable
from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.http.messages import Headers, Message, Receive
from wordgate.gateway.http.sniffing import SAMPLE_BYTES, could_be_json, opens_like_json
from wordgate.gateway.rejection import Rejection

_UTF_8 = ("utf-8", "utf8")
_ASCII_SUPERSETS = ("us-ascii", "ascii", "iso-8859-1", "latin1", "latin-1", "windows-1252")


class ClientLeft(Exception):
    """The client disconnected before its request was complete."""


class Request:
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
        if headers.is_json or (headers.is_compressed and not self._is_multipart):
            return True
        if not opens_like_json(self._body):
            return False
        await self._read_past(SAMPLE_BYTES)
        return could_be_json(self._body, complete=self._complete)

    async def check(self, checkpoint: Checkpoint) -> Rejection | None:
        if not (checkpoint.rules or checkpoint.enforces_limit):
            return None
        if "websocket" in self._headers.tokens(b"upgrade") and checkpoint.blocking:
            return refuse_websocket(checkpoint)
        if (self._headers.length or 0) > checkpoint.limit:
            return checkpoint.refuse_oversize()
        await self._read_past(checkpoint.limit)
        if len(self._body) > checkpoint.limit:
            return checkpoint.refuse_oversize()
        if self._body and (obstacle := self._find_obstacle()):
            return checkpoint.refuse(Unreadable(f"the body is {obstacle}"))
        return checkpoint.check(self._body, checkpoint.route.request)

    @property
    def _is_multipart(self) -> bool:
        return self._headers.media_type.startswith("multipart/")

    def _find_obstacle(self) -> str | None:
        """A label that would make the upstream read other text from these bytes than we do."""
        if self._headers.is_compressed:
            return "compressed"
        if self._is_multipart and not could_be_json(self._body, complete=True):
            return "multipart"
        charset = self._headers.charset
        if charset in _UTF_8 or (charset in _ASCII_SUPERSETS and self._body.isascii()):
            return None
        return "not UTF-8"

    async def _read_past(self, size: int) -> None:
        while len(self._body) <= size and not self._complete:
            message = await self._receive()
            if message["type"] == "http.disconnect":
                raise ClientLeft
            self._body += message.get("body", b"")
            self._complete = not message.get("more_body", False)
            self._to_replay = True


def refuse_websocket(checkpoint: Checkpoint) -> Rejection | None:
    return checkpoint.refuse(Unreadable("it opens a WebSocket"))
