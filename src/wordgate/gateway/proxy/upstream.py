"""An ASGI app that forwards each request to its upstream, and adds nothing of its own."""

import asyncio
import re
import tempfile
from collections.abc import AsyncIterator
from typing import IO

from wordgate.gateway.http.headers import Headers, RawHeaders
from wordgate.gateway.http.messages import Receive, Scope, Send
from wordgate.gateway.proxy import failures
from wordgate.gateway.proxy.exchange import SLICE_BYTES, Exchange
from wordgate.gateway.proxy.failures import Failure
from wordgate.gateway.proxy.pool import Pool, UpstreamConnection
from wordgate.gateway.proxy.urls import BATCH_PATH, Links, Origin, Upstream, Upstreams

MAX_SPOOLED_BYTES = 2**30
MAX_SPOOLED_BYTES_IN_ALL = 4 * 2**30
_MAX_REWRITTEN_BYTES = 2 * 2**20
_LONGEST_END_MARK = 64
_REPEATABLE_METHODS = ("GET", "HEAD", "OPTIONS")
_BODY_METHODS = ("POST", "PUT", "PATCH")
_HOP_BY_HOP = frozenset(
    b"connection keep-alive proxy-authenticate proxy-authorization proxy-connection te trailer"
    b" transfer-encoding upgrade".split()
)
_NOT_FOR_UPSTREAM = _HOP_BY_HOP | {b"host", b"content-length", b"expect"}
# Alt-Svc invites a client to connect to the upstream's own address.
_NOT_FOR_CLIENT = _HOP_BY_HOP | {b"date", b"alt-svc"}


class Forwarder:
    """Raises a Failure for its caller to report. `scope["state"]` holds what the proxy chose."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._pools: dict[Origin, Pool] = {}
        self._spooled_bytes = 0

    def tick(self, now: float) -> None:
        for pool in self._pools.values():
            pool.tick(now)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange: Exchange = scope["state"]["exchange"]
        exchange.note_request_screened()
        body = _Body(receive, exchange)
        await body.read_start()
        if body.is_whole or (length := Headers(scope["headers"]).length) is not None:
            body.length = len(body.start) if body.is_whole else length or 0
            await self._forward(scope, body, exchange, send)
            return
        # Some upstreams refuse a chunked request, so it is stored in order to be measured.
        tempfile.tempdir = None  # the folder that was found before may have been cleaned away
        with tempfile.SpooledTemporaryFile(SLICE_BYTES) as file:
            try:
                await self._spool(body, file)
                await self._forward(scope, body, exchange, send)
            finally:
                self._spooled_bytes -= body.length

    async def _spool(self, body: "_Body", file: IO[bytes]) -> None:
        async for piece in body.pieces():
            body.length += len(piece)
            self._spooled_bytes += len(piece)
            if body.length > MAX_SPOOLED_BYTES:
                raise failures.upload_too_large()
            if self._spooled_bytes > MAX_SPOOLED_BYTES_IN_ALL:
                raise failures.overloaded("too many bytes of chunked uploads are stored")
            try:
                file.write(piece)
            except OSError as error:
                raise failures.overloaded(f"cannot store an upload: {error.strerror}") from None
        file.seek(0)
        body.file = file

    async def _forward(self, scope: Scope, body: "_Body", exchange: Exchange, send: Send) -> None:
        upstream: Upstream = scope["state"]["upstream"]
        pool = self._pools.get(upstream.origin)
        if pool is None:
            pool = self._pools[upstream.origin] = Pool(upstream.origin, self._timeout)
        head = _request_head(scope, upstream, body.length)
        connection = pool.take_idle() or await pool.connect()
        is_read = False
        try:
            try:
                is_read = await _ask(connection, scope["method"], head, body)
            except Failure as failure:
                if not _may_resend(connection, failure, scope["method"], body):
                    raise
                connection = await pool.connect()
                is_read = await _ask(connection, scope["method"], head, body)
            body.start = b""
            exchange.hold_nothing()
            await _relay(scope, connection, exchange, send)
        finally:
            if is_read:
                pool.release(connection)
            else:
                connection.close()


class _Body:
    """A request's body. Only a short one is kept once it has been sent."""

    def __init__(self, receive: Receive, exchange: Exchange) -> None:
        self.start = b""
        self.length = 0
        self.is_whole = False
        self.file: IO[bytes] | None = None
        self._receive = receive
        self._exchange = exchange

    async def read_start(self) -> None:
        message = await self._receive()
        self.start, self.is_whole = message.get("body", b""), not message.get("more_body", False)

    @property
    def is_kept(self) -> bool:
        return len(self.start) == self.length <= SLICE_BYTES

    async def pieces(self) -> AsyncIterator[bytes]:
        while True:
            for offset in range(0, len(self.start), SLICE_BYTES):
                yield self.start[offset : offset + SLICE_BYTES]
            self.start = b""
            self._exchange.hold_nothing()
            if self.is_whole:
                break
            await self.read_start()
        while self.file is not None and (piece := self.file.read(SLICE_BYTES)):
            yield piece


def _request_head(scope: Scope, upstream: Upstream, length: int) -> bytes:
    """The server has checked every part, so none holds a line break."""
    method = scope["method"].encode()
    target = upstream.target(scope["raw_path"], scope["query_string"])
    headers = _end_to_end(scope["headers"], _NOT_FOR_UPSTREAM)
    if BATCH_PATH.fullmatch(scope["raw_path"]):  # its reply must be read, to rewrite the links
        headers = [*Headers(headers).without(b"accept-encoding"), (b"accept-encoding", b"identity")]
    if scope["method"] in _BODY_METHODS:
        headers.append((b"content-length", b"%d" % length))
    elif length:  # a server that ignores such a body must not go on to run it as a request
        headers += [(b"content-length", b"%d" % length), (b"connection", b"close")]
    start = b"%s %s HTTP/1.1\r\nhost: %s" % (method, target, upstream.authority)
    return b"\r\n".join([start, *map(b": ".join, headers), b"\r\n"])


async def _ask(connection: UpstreamConnection, method: str, head: bytes, body: _Body) -> bool:
    """Send a request and await its reply's head. False if not all of it may have been read."""
    connection.begin(method)
    if body.is_kept:
        is_sent = await connection.write(head + body.start)
    elif is_sent := await connection.write(head):
        async for piece in body.pieces():
            if not (is_sent := await connection.write(piece)):
                break
            await asyncio.sleep(0)  # an upstream that keeps up would never make this wait
    await connection.read_head()
    # An upstream that left a body unread takes it for another request, and answers that too.
    return is_sent and (not body.length or (method in _BODY_METHODS and connection.status < 300))


def _may_resend(connection: UpstreamConnection, failure: Failure, method: str, body: _Body) -> bool:
    """Only where the upstream cannot have acted on the request, or acting twice does no harm."""
    is_stale = connection.is_reused and not connection.has_answered
    is_harmless = connection.closed_before_request or method in _REPEATABLE_METHODS
    return failure.rejection.status == 502 and is_stale and is_harmless and body.is_kept


async def _relay(scope: Scope, reply: UpstreamConnection, exchange: Exchange, send: Send) -> None:
    state = scope["state"]
    upstreams: Upstreams = state["upstreams"]
    links = Links(upstreams, state["upstream"], scope["raw_path"], scope["headers"])
    headers = [
        (name, links.in_header(name, value) if b"//" in value or b"location" in name else value)
        for name, value in _end_to_end(reply.headers, _NOT_FOR_CLIENT)
    ]
    named = dict(headers)
    chunk = None
    if reply.status in (204, 304):
        headers = Headers(headers).without(b"content-length")
    elif _may_hold_links(scope, named):
        chunk = await _read_whole(reply, exchange)
        if reply.at_end and (rewritten := links.in_body(chunk)) is not chunk:
            chunk = rewritten
            headers = Headers(headers).without(b"content-length", b"etag", b"content-digest")
            headers.append((b"content-length", b"%d" % len(chunk)))

    exchange.upstream_status = reply.status
    start = {"type": "http.response.start", "status": reply.status, "headers": headers}
    await exchange.screen_reply(send, start)
    awaited_end = _end_to_await(reply, exchange) if reply.ends_by_closing else None
    finished, recent = False, b""
    while not finished:
        if chunk is None:
            chunk = await reply.read()
            exchange.hold(len(chunk))
        if awaited_end is not None:
            if not chunk and reply.at_end:
                raise failures.upstream_failed("its stream was cut short")
            recent = recent[-_LONGEST_END_MARK:] + chunk
            awaited_end = None if awaited_end.search(recent) else awaited_end
        finished = reply.at_end and awaited_end is None
        message = {"type": "http.response.body", "body": chunk, "more_body": not finished}
        chunk = None
        await exchange.screen_reply(send, message)


def _may_hold_links(scope: Scope, reply: dict[bytes, bytes]) -> bool:
    """JSON of undeclared length may be a stream, which must not wait for its end."""
    if BATCH_PATH.fullmatch(scope["raw_path"]):
        return True
    length = reply.get(b"content-length")
    is_short = length is not None and int(length) <= _MAX_REWRITTEN_BYTES
    return is_short and b"json" in reply.get(b"content-type", b"")


async def _read_whole(reply: UpstreamConnection, exchange: Exchange) -> bytes:
    pieces, size = [], 0
    while not reply.at_end and size <= _MAX_REWRITTEN_BYTES:
        pieces.append(await reply.read())
        size += len(pieces[-1])
        exchange.hold(len(pieces[-1]))
    return b"".join(pieces)


def _end_to_await(reply: UpstreamConnection, exchange: Exchange) -> re.Pattern[bytes] | None:
    """Where HTTP ends a stream only by closing, the events alone tell an end from a death."""
    headers = Headers(reply.headers)
    if reply.status != 200 or headers.is_compressed or headers.media_type != "text/event-stream":
        return None
    return exchange.checkpoints.response.route.framing.end


def _end_to_end(headers: RawHeaders, unwanted: frozenset[bytes]) -> RawHeaders:
    if named := [value for name, value in headers if name == b"connection"]:
        unwanted = unwanted.union(map(bytes.strip, b",".join(named).lower().split(b",")))
    return [header for header in headers if header[0] not in unwanted]
