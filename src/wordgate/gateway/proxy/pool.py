"""Connections to one upstream: HTTP/1.1 on httptools' parser, with a pool of the idle ones.

A request that crosses the upstream's close of an idle connection is lost, and a POST cannot simply
be sent again. So a connection is reused only while it has been idle for under half of the time
that this upstream has been seen to allow.
"""

import asyncio
import errno
import ssl
import sys
from contextlib import suppress
from functools import cache
from time import monotonic
from typing import cast

import httptools

from wordgate.gateway.http.headers import Headers, RawHeaders
from wordgate.gateway.proxy import failures
from wordgate.gateway.proxy.failures import Failure
from wordgate.gateway.proxy.urls import Origin

_CONNECT_SECONDS = 10
_LONGEST_IDLE_SECONDS = 8
_MAX_HEAD_BYTES = 2**18
_READ_AHEAD_BYTES = 2**16
_OUT_OF_RESOURCES = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.EADDRNOTAVAIL)


class UpstreamConnection(asyncio.Protocol):
    """Carries one exchange at a time: `begin`, `write`, `read_head`, then `read` until `at_end`."""

    _transport: asyncio.Transport
    _tcp: asyncio.Transport | None = None
    """Reading is paused here, below TLS, which would drop what it holds if the upstream closed."""

    def __init__(self, pool: "Pool") -> None:
        self.status = 0
        self.headers: RawHeaders = []
        self.ends_by_closing = False
        self.is_reused = False
        self.has_answered = False
        self.closed_before_request = False
        """The upstream is known to have hung up before the whole request reached it."""
        self.idle_since = 0.0
        self._pool = pool
        self._parser = httptools.HttpResponseParser(self)
        self._parser.set_dangerous_leniencies(
            lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True
        )
        self._chunks: list[bytes] = []
        self._unread_bytes = self._bytes_outside_body = 0
        self._expects_body = self._is_complete = True
        self._is_reusable = self._is_write_paused = False
        self._failure: Failure | None = None
        self._waiter: asyncio.Future[None] | None = None
        self._waiting_since = 0.0

    async def open(self, origin: Origin) -> None:
        loop = self._pool.loop
        await loop.create_connection(lambda: self, origin.host, origin.port)
        if origin.scheme == "https" and self._failure is None:
            tls = await loop.start_tls(
                self._transport, self, _tls_context(), server_hostname=origin.host
            )
            self._transport = cast(asyncio.Transport, tls)

    def begin(self, method: str) -> None:
        self.status = self._bytes_outside_body = 0
        self._expects_body = method != "HEAD"
        self.has_answered = self._is_complete = self._is_reusable = False

    async def write(self, data: bytes) -> bool:
        """False once the upstream wants no more of the request."""
        while self._is_write_paused and self._wants_more:
            await self._wait()
        if not self._wants_more or self._transport.is_closing():
            return False
        self._transport.write(data)
        return True

    async def read_head(self) -> None:
        while not self.status:
            await self._wait()

    async def read(self) -> bytes:
        while not (self._chunks or self._is_complete):
            await self._wait()
        data = b"".join(self._chunks)
        self._chunks.clear()
        if self._unread_bytes > _READ_AHEAD_BYTES and self._tcp and not self._tcp.is_closing():
            self._tcp.resume_reading()
        self._unread_bytes = 0
        return data

    @property
    def at_end(self) -> bool:
        return self._is_complete and not self._chunks

    @property
    def is_reusable(self) -> bool:
        is_clear = self._failure is None and not self._transport.get_write_buffer_size()
        return self._is_reusable and self.at_end and is_clear

    def close(self) -> None:
        self._pool.forget(self)
        if self._tcp is not None:
            self._tcp.abort()
            self._tcp = None

    def tick(self, now: float, timeout: float) -> None:
        if self._waiter is not None and now - self._waiting_since > timeout:
            self._fail(failures.upstream_timed_out("--timeout"))

    @property
    def _wants_more(self) -> bool:
        """An upstream may begin a successful reply before it has read the request."""
        return self.status < 300 and not self._is_complete and self._failure is None

    async def _wait(self) -> None:
        if self._failure is not None:
            raise Failure(self._failure.rejection, self._failure.detail)
        self._waiter, self._waiting_since = self._pool.loop.create_future(), monotonic()
        try:
            await self._waiter
        finally:
            self._waiter = None

    def _wake(self) -> None:
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(None)

    def _fail(self, failure: Failure) -> None:
        if self._failure is None:
            self._failure = failure
            self._pool.note_closed(self)
            self.close()
            self._wake()

    def _end(self) -> None:
        if self.status and self.ends_by_closing and self._failure is None:
            self._is_complete = True
        self._fail(failures.upstream_failed("it hung up"))

    # The event loop's calls

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = self._tcp = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self.has_answered = True
        self._bytes_outside_body += len(data)
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            self._fail(failures.upstream_failed("its reply is not valid HTTP"))
        if self._bytes_outside_body > _MAX_HEAD_BYTES:
            self._fail(failures.upstream_failed("its reply's headers are too large"))
        self._wake()

    def eof_received(self) -> None:
        self.closed_before_request = not self.has_answered and _is_undelivered(self._transport)
        self._end()

    def connection_lost(self, error: Exception | None) -> None:
        if error is not None:
            self._fail(_failure_of(error))
        else:
            self._end()  # uvloop skips `eof_received` when TLS ends with no closing message
        del self._parser  # it refers back to this object

    def pause_writing(self) -> None:
        self._is_write_paused = True

    def resume_writing(self) -> None:
        self._is_write_paused = False
        self._wake()

    # The parser's calls. An exception here is a parser's error.

    def on_message_begin(self) -> None:
        if self._is_complete:
            raise ValueError("a reply to no request")
        self.headers = []

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:  # trailers are dropped
            self.headers.append((name.lower(), value.rstrip(b" \t")))

    def on_headers_complete(self) -> None:
        status = self._parser.get_status_code()
        if status == 101 or not 100 <= status < 600:
            raise ValueError("a status that cannot be passed on")
        if status < 200:
            return
        named = dict(self.headers)
        coding, length = named.get(b"transfer-encoding"), named.get(b"content-length")
        if coding and Headers(self.headers).get(b"transfer-encoding") != "chunked":
            raise ValueError("a coding that was not asked for, and whose label would be dropped")
        self.status, self._bytes_outside_body = status, 0
        # If such a body came after all, it would be taken for the next request's reply.
        if status in (204, 304) and (coding or length not in (None, b"0")):
            self._expects_body = False
        self.ends_by_closing = self._expects_body and not coding and length is None
        self._is_complete = not self._expects_body

    def on_body(self, chunk: bytes) -> None:
        if not self.status:
            raise ValueError("an interim reply with a body")
        if self._is_complete:
            return
        self._chunks.append(chunk)
        self._bytes_outside_body = 0
        self._unread_bytes += len(chunk)
        if self._unread_bytes > _READ_AHEAD_BYTES and self._tcp is not None:
            self._tcp.pause_reading()

    def on_message_complete(self) -> None:
        if self.status:
            self._is_complete = True
            self._is_reusable = self._expects_body and self._parser.should_keep_alive()


def _is_undelivered(transport: asyncio.Transport) -> bool:
    """A close acknowledges all that its sender has received. Linux tells what is left over."""
    if sys.platform == "linux":
        import fcntl
        import termios

        with suppress(OSError, ValueError, AttributeError):  # the socket may be gone
            descriptor = transport.get_extra_info("socket").fileno()
            return any(fcntl.ioctl(descriptor, termios.TIOCOUTQ, bytes(4)))
    return False


def _failure_of(error: Exception) -> Failure:
    if isinstance(error, ssl.SSLCertVerificationError):
        return failures.upstream_failed(f"its certificate: {error.verify_message}")
    if isinstance(error, OSError) and error.errno in _OUT_OF_RESOURCES:
        name = errno.errorcode[error.errno]
        return failures.overloaded(f"the system has no socket to spare ({name})")
    return failures.upstream_failed(type(error).__name__)


@cache
def _tls_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.set_alpn_protocols(["http/1.1"])
    return context


class Pool:
    def __init__(self, origin: Origin, timeout: float) -> None:
        self.loop = asyncio.get_running_loop()
        self._origin = origin
        self._timeout = timeout
        self._open: set[UpstreamConnection] = set()
        self._idle: dict[UpstreamConnection, None] = {}  # from the longest idle to the shortest
        self._allowed_idle_seconds = 0.0

    def take_idle(self) -> UpstreamConnection | None:
        if not self._idle:
            return None
        now = monotonic()
        oldest, newest = next(iter(self._idle)), next(reversed(self._idle))
        self._allowed_idle_seconds = max(self._allowed_idle_seconds, now - oldest.idle_since)
        if now - newest.idle_since < self._allowed_idle_seconds / 2:
            del self._idle[newest]
            newest.is_reused = True
            return newest
        # The oldest stays, to show how long the upstream allows.
        for connection in list(self._idle)[1:]:
            connection.close()
        return None

    async def connect(self) -> UpstreamConnection:
        connection = UpstreamConnection(self)
        opening = self.loop.create_task(connection.open(self._origin))
        try:
            # Before Python 3.12, `wait_for` ignores a cancellation that comes as its task ends.
            await asyncio.wait([opening], timeout=min(_CONNECT_SECONDS, self._timeout))
            if not opening.done():
                raise failures.upstream_timed_out("while connecting")
            opening.result()
        except BaseException as error:
            opening.cancel()
            connection.close()
            if isinstance(error, OSError):
                raise _failure_of(error) from None
            raise
        self._open.add(connection)
        return connection

    def release(self, connection: UpstreamConnection) -> None:
        if connection.is_reusable:
            connection.idle_since = monotonic()
            self._idle[connection] = None
        else:
            connection.close()

    def note_closed(self, connection: UpstreamConnection) -> None:
        if connection in self._idle or (connection.is_reused and connection.closed_before_request):
            idle_seconds = monotonic() - connection.idle_since
            self._allowed_idle_seconds = min(self._allowed_idle_seconds, idle_seconds)

    def forget(self, connection: UpstreamConnection) -> None:
        self._open.discard(connection)
        self._idle.pop(connection, None)

    def tick(self, now: float) -> None:
        for connection in list(self._open):
            if connection in self._idle and now - connection.idle_since > _LONGEST_IDLE_SECONDS:
                connection.close()
            else:
                connection.tick(now, self._timeout)
