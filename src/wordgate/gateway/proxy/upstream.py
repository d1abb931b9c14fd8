"""An ASGI app that forwards each request to one upstream, and adds nothing of its own."""

import asyncio
import re
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import ExitStack
from typing import IO

import aiohttp
from yarl import URL

from wordgate.errors import ConfigError
from wordgate.gateway.http.headers import Headers, RawHeaders
from wordgate.gateway.http.messages import Receive, Scope, Send, url_path
from wordgate.gateway.http.relay import ClientLeft
from wordgate.gateway.paths import RequestPath
from wordgate.gateway.routes import find_route

CONNECT_SECONDS = 10
MAX_SPOOLED_BYTES = 2**30
# Under the five seconds after which many servers close an idle connection, which would fail the
# request that happened to be reusing it.
_IDLE_SECONDS = 4
_LONGEST_END_MARK = 64
_HOP_BY_HOP = frozenset(
    b"connection keep-alive proxy-authenticate proxy-authorization proxy-connection te trailer"
    b" transfer-encoding upgrade".split()
)


class UploadTooLarge(Exception):
    """A body of undeclared length, which must be stored to be measured, passed the limit."""


def parse_upstream(address: str) -> URL:
    try:
        url = URL(address)
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise ConfigError("the upstream must be a URL such as http://127.0.0.1:8000")
    if url.user or url.password or url.query_string or url.fragment:
        raise ConfigError("the upstream URL must have no credentials, query or fragment")
    return url


class Forwarder:
    """Raises aiohttp's errors for the caller to report. Use it as an async context manager."""

    def __init__(self, upstream: URL, timeout: float) -> None:
        self._upstream = upstream
        self._prefix = upstream.raw_path.rstrip("/")
        self._timeout = timeout

    async def __aenter__(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS),
            timeout=aiohttp.ClientTimeout(
                connect=min(CONNECT_SECONDS, self._timeout), sock_read=self._timeout
            ),
            cookie_jar=aiohttp.DummyCookieJar(),  # one caller's cookies are not another's
            auto_decompress=False,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
        )

    async def __aexit__(self, *error: object) -> None:
        await self._session.close()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        upload = _Upload(receive)
        exchange = asyncio.ensure_future(self._exchange(scope, upload, send))
        departure = asyncio.ensure_future(upload.wait_for_departure())
        try:
            await asyncio.wait((exchange, departure), return_when=asyncio.FIRST_COMPLETED)
        finally:
            departure.cancel()
            exchange.cancel()
            await asyncio.wait((exchange, departure))
        if not exchange.cancelled() and (error := exchange.exception()) and not upload.client_left:
            raise error

    async def _exchange(self, scope: Scope, upload: "_Upload", send: Send) -> None:
        incoming = Headers(scope["headers"])
        headers = [
            (name.decode("latin-1"), value.decode(errors="replace"))
            for name, value in _end_to_end(incoming, b"host", b"content-length", b"expect")
        ]
        with ExitStack() as resources:
            body, length = await upload.measure(incoming.length, resources)
            if length:
                headers.append(("content-length", str(length)))
            request = self._session.request(
                scope["method"],
                self._target(scope),
                headers=headers,
                data=body if length else None,
                allow_redirects=False,
            )
            async with await self._unless_stalled(request, upload) as reply:
                await self._relay(scope, reply, send)

    async def _unless_stalled(
        self, request: Awaitable[aiohttp.ClientResponse], upload: "_Upload"
    ) -> aiohttp.ClientResponse:
        """aiohttp's clock starts once the body is sent, which an upstream can put off for ever."""
        reply = asyncio.ensure_future(request)
        try:
            while (patience := upload.last_progress + self._timeout - time.monotonic()) > 0:
                await asyncio.wait([reply], timeout=patience)
                if reply.done():
                    return reply.result()
            raise asyncio.TimeoutError
        finally:
            reply.cancel()

    async def _relay(self, scope: Scope, reply: aiohttp.ClientResponse, send: Send) -> None:
        incoming = Headers(reply.raw_headers)
        headers = [
            (name, self._through_gateway(value) if name == b"location" else value)
            for name, value in _end_to_end(incoming, b"date")
        ]
        await send({"type": "http.response.start", "status": reply.status, "headers": headers})
        awaited_end = _end_to_await(scope, incoming) if reply.status == 200 else None
        finished, recent = False, b""
        while not finished:
            chunk = await reply.content.readany()
            if awaited_end is not None:
                if not chunk and reply.content.at_eof():
                    raise aiohttp.ClientPayloadError("the stream was cut short")
                recent = recent[-_LONGEST_END_MARK:] + chunk
                awaited_end = None if awaited_end.search(recent) else awaited_end
            finished = reply.content.at_eof() and awaited_end is None
            if finished:
                reply.release()  # now, since the server's disconnect may cancel this task next
            await send({"type": "http.response.body", "body": chunk, "more_body": not finished})

    def _target(self, scope: Scope) -> URL:
        # Built from parts, so that no request target can name another host.
        return URL.build(
            scheme=self._upstream.scheme,
            authority=self._upstream.raw_authority,
            path=self._prefix + scope["raw_path"].decode("latin-1"),
            query_string=scope["query_string"].decode("latin-1"),
            encoded=True,
        )

    def _through_gateway(self, location: bytes) -> bytes:
        """A client that followed a redirect to the upstream itself would go unscreened."""
        try:
            url = self._upstream.join(URL(location.decode("latin-1"), encoded=True))
            if (url.host, url.port) != (self._upstream.host, self._upstream.port):
                return location
        except ValueError:
            return location
        if not location.startswith((b"/", b"http")):
            return location
        return b"/" + url.raw_path_qs.removeprefix(self._prefix).lstrip("/").encode("latin-1")


def _end_to_await(scope: Scope, reply: Headers) -> re.Pattern[bytes] | None:
    """Where HTTP ends a stream only by closing, the events alone tell an end from a death."""
    is_framed = reply.length is not None or reply.get(b"transfer-encoding")
    if is_framed or reply.is_compressed or reply.media_type != "text/event-stream":
        return None
    return find_route(RequestPath(url_path(scope)).normalised).framing.end


def _end_to_end(headers: Headers, *dropped: bytes) -> RawHeaders:
    named = {token.encode("latin-1") for token in headers.tokens(b"connection")}
    unwanted = _HOP_BY_HOP.union(named, dropped)
    return [(name, value) for name, value in headers.raw if name not in unwanted]


class _Upload:
    """The one reader of `receive`: first for the body, then to learn that the client has left."""

    def __init__(self, receive: Receive) -> None:
        self.client_left = False
        self.last_progress = time.monotonic()
        self._receive = receive
        self._complete = asyncio.Event()

    async def measure(
        self, declared: int | None, resources: ExitStack
    ) -> tuple[bytes | AsyncIterator[bytes], int]:
        """Give the body with its length, since some upstreams refuse a chunked request."""
        first = await self._next_chunk()
        if self._complete.is_set():
            return first, len(first)
        if declared is not None:
            return self._chunks(first), declared
        file = resources.enter_context(tempfile.SpooledTemporaryFile(2**20))  # noqa: SIM115
        async for chunk in self._chunks(first):
            if file.tell() + len(chunk) > MAX_SPOOLED_BYTES:
                raise UploadTooLarge
            file.write(chunk)
        return self._read_back(file), file.tell()

    async def wait_for_departure(self) -> None:
        await self._complete.wait()
        while not self.client_left:
            self.client_left = (await self._receive())["type"] == "http.disconnect"

    async def _chunks(self, first: bytes) -> AsyncIterator[bytes]:
        yield first
        while not self._complete.is_set():
            yield await self._next_chunk()

    async def _next_chunk(self) -> bytes:
        message = await self._receive()
        self.last_progress = time.monotonic()
        self.client_left = message["type"] == "http.disconnect"
        if not message.get("more_body", False):
            self._complete.set()
        if self.client_left:
            raise ClientLeft
        return bytes(message.get("body", b""))

    async def _read_back(self, file: IO[bytes]) -> AsyncIterator[bytes]:
        file.seek(0)
        while chunk := file.read(2**16):
            self.last_progress = time.monotonic()
            yield chunk
