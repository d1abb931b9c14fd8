"""A client's connection: uvicorn's HTTP/1.1 protocol, with the bounds that it lacks.

A connection either has an exchange under way or is waiting: for a request's head, for its next
request, or for the client to take its last bytes. Every wait has a deadline, which `tick` checks.
When there are too many connections, the one that has waited longest gives way.
"""

import asyncio
from collections.abc import Callable, Sized
from http import HTTPStatus
from itertools import chain
from time import monotonic
from typing import Any

import httptools
from uvicorn.protocols.http.flow_control import FlowControl
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from wordgate.gateway.http.headers import Headers
from wordgate.gateway.proxy import failures
from wordgate.gateway.proxy.exchange import Exchange, id_headers
from wordgate.gateway.proxy.failures import Failure
from wordgate.gateway.proxy.logs import Throttle, Trace
from wordgate.gateway.proxy.metrics import Counts
from wordgate.gateway.proxy.settings import Settings
from wordgate.gateway.rejection import ErrorForm

SPARE_CONNECTIONS = 32
"""Beyond --max-connections, so that a refusal can be read and /health still answers."""

_MAX_HEAD_BYTES = 2**16
_MAX_HEADERS = 1000
_MAX_PIPELINED = 16
_LINGER_SECONDS = 5
_PARSED_AT_ONCE = 2**13
_TURN_SECONDS = 0.001


class Clients:
    """What the connections of one worker share."""

    def __init__(
        self, settings: Settings, counts: Counts, form_of: Callable[[str], ErrorForm]
    ) -> None:
        self.settings = settings
        self.counts = counts
        self.form_of = form_of
        self.log = Throttle()
        self.all: set[Connection] = set()
        self.waiting: dict[Connection, None] = {}  # from the longest wait to the shortest

    def admit(self, connection: "Connection") -> None:
        self.all.add(connection)
        self.waiting[connection] = None
        if len(self.all) > self.settings.max_connections + SPARE_CONNECTIONS:
            next(iter(self.waiting)).give_way()

    def forget(self, connection: "Connection") -> None:
        self.all.discard(connection)
        self.waiting.pop(connection, None)

    def tick(self, now: float) -> None:
        self.log.tick(now)
        for connection in list(self.all):
            connection.tick(now)


class _Flow(FlowControl):
    has_backlog = False
    """Bytes have been read and not yet parsed, so no more may be read."""
    pipeline: Sized = ()
    """Requests that wait their turn. No budget counts their bytes, so no more may be read."""

    def resume_reading(self) -> None:
        if not (self.has_backlog or self.pipeline):
            super().resume_reading()


class Connection(HttpToolsProtocol):
    def __init__(self, clients: Clients, **uvicorn_arguments: Any) -> None:
        super().__init__(**uvicorn_arguments, app_state={})
        self.exchange: Exchange | None = None
        self.url = b""
        self._clients = clients
        self._settings = clients.settings
        self._deadline = 0.0
        self._is_in_head = self._is_in_body = self._is_deaf = self._is_lingering = False
        self._wants_keep_alive = False
        self._bytes_outside_body = 0
        self._unsent_bytes = 0
        self._unsent_since = 0.0
        self._head_without_upgrade = self._held = b""
        self._holds_next_write = False
        self._failure: Failure | None = None

    # The app's calls

    def begin(self, exchange: Exchange, method: str) -> Failure | None:
        """Return the reason, if there already is one, to refuse this exchange."""
        self.exchange = exchange
        if method != "HEAD":  # whose body is never written
            exchange.before_head = self._join_next_writes
        self._clients.waiting.pop(self, None)
        return self._failure

    def _join_next_writes(self) -> None:
        """A reply's head and body then take one system call. The second write must follow."""
        self._holds_next_write = True

    def end(self, exchange: Exchange | None) -> None:
        if self.exchange is exchange:
            self.exchange = None
            if self._is_lingering:
                self._wait(_LINGER_SECONDS)
            elif self._is_in_head:
                self._wait(self._settings.header_timeout)
            else:
                self._wait(self._settings.idle_timeout)

    # Deadlines

    def tick(self, now: float) -> None:
        unsent = self.transport.get_write_buffer_size()
        if not 0 < self._unsent_bytes <= unsent:
            self._unsent_since = now
        self._unsent_bytes = unsent
        if now - self._unsent_since > self._settings.send_timeout:
            trace = self.exchange.trace if self.exchange else None
            self._clients.log.warn("dropped a client that does not read (--send-timeout)", trace)
            self.transport.abort()
        elif self.exchange is not None:
            if self.exchange.is_stalled(now, self._settings.upload_timeout):
                self.exchange.interrupt(failures.too_slow("--upload-timeout has passed"))
        elif now > self._deadline and not unsent and not self._has_request:
            if not self._is_lingering and (self._is_in_head or self.cycle is None):
                self._refuse(failures.too_slow("--header-timeout has passed"))
            else:
                self.transport.close()

    def give_way(self) -> None:
        if not self._is_lingering and not self.transport.get_write_buffer_size():
            self._refuse(failures.overloaded("--max-connections is reached"))
        self._clients.forget(self)
        self.transport.abort()

    def linger(self) -> None:
        """Close, but let the client finish sending first: a reset would destroy our reply."""
        if self._is_lingering or self.transport.is_closing():
            return
        self._is_lingering = self._is_deaf = True
        self.pipeline.clear()
        self.transport.write_eof()
        self.flow.resume_reading()
        if self.exchange is None:
            self._wait(_LINGER_SECONDS)

    @property
    def _has_request(self) -> bool:
        """Its task may not have begun yet."""
        return not (self._is_lingering or self.cycle is None or self.cycle.response_complete)

    def _wait(self, seconds: float) -> None:
        self._deadline = monotonic() + seconds
        if self in self._clients.all:
            self._clients.waiting.pop(self, None)
            self._clients.waiting[self] = None

    def _refuse(self, failure: Failure) -> None:
        """Answer a request that never reached the app."""
        path = self.url.partition(b"?")[0] if self._is_in_head else b""
        offered_id = dict(self.headers).get(b"x-request-id", b"") if self._is_in_head else b""
        trace = Trace(offered_id, path if path.startswith(b"/") else b"")
        rejection = failure.in_form(self._clients.form_of(trace.path.decode("latin-1")))
        body, status = rejection.as_json(), HTTPStatus(rejection.status)
        lines = [
            f"HTTP/1.1 {status.value} {status.phrase}".encode(),
            b"content-type: application/json\r\nconnection: close",
            b"content-length: %d" % len(body),
            *map(b": ".join, id_headers(trace)),
        ]
        self.write(b"\r\n".join([*lines, b"", body]))
        self._clients.counts["requests", rejection.status] += 1
        self._clients.log.warn(f"refused with {rejection.status}: {failure.detail}", trace)
        self.linger()

    def _stop_reading(self, failure: Failure) -> None:
        """The bytes that follow will not be parsed."""
        self._is_deaf = True
        if not self._has_request:
            self._refuse(failure)
            return
        self.cycle.keep_alive = False
        if self._is_in_body:
            self._failure = failure
            if self.exchange is not None:
                self.exchange.interrupt(failure)

    # To uvicorn's request cycle this object is the transport, so that its close lingers.

    def write(self, data: bytes) -> None:
        if self._holds_next_write:
            self._holds_next_write, self._held = False, data
        elif not self.is_closing():
            held, self._held = self._held, b""
            self.transport.write(held + data)

    def is_closing(self) -> bool:
        return self._is_lingering or self.transport.is_closing()

    close = linger

    # The event loop's calls

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.flow = self._flow = _Flow(transport)
        self._flow.pipeline = self.pipeline
        self.app_state = {"connection": self}
        self._wait(self._settings.header_timeout)
        self._clients.admit(self)

    def connection_lost(self, error: Exception | None) -> None:
        self._clients.forget(self)
        super().connection_lost(error)
        if self.exchange is not None:
            self.exchange.abandon()
        # These refer back to this object, which would keep unread bodies until a collection.
        self.app_state = {}
        self.pipeline.clear()
        self.cycle = self.scope = None  # type: ignore[assignment]

    def resume_writing(self) -> None:
        self._unsent_bytes = 0
        super().resume_writing()

    def data_received(self, data: bytes) -> None:
        """One read can hold 40,000 chunks, so parsing takes turns with the other connections."""
        end_of_turn = monotonic() + _TURN_SECONDS
        for offset in range(0, len(data), _PARSED_AT_ONCE):
            if offset and monotonic() > end_of_turn:
                self.flow.pause_reading()
                self._flow.has_backlog = True
                self.loop.call_soon(self._parse_backlog, data[offset:])
                return
            self._parse(data[offset : offset + _PARSED_AT_ONCE])

    def _parse_backlog(self, data: bytes) -> None:
        self._flow.has_backlog = False
        if not self.transport.is_closing():
            self.data_received(data)
            if self._is_deaf or not (self._is_in_body and self.cycle.body):
                self.flow.resume_reading()  # otherwise the app will, once it has taken the body

    def _parse(self, data: bytes) -> None:
        if self._is_deaf:
            return
        self._bytes_outside_body += len(data)
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            # The parser skips the body of a request that offers an upgrade, so it starts again.
            self.parser = httptools.HttpRequestParser(self)
            head, self._head_without_upgrade = self._head_without_upgrade, b""
            self._parse(head + data[upgrade.args[0] :])
        except httptools.HttpParserError as error:
            failure = error.__context__
            if not isinstance(failure, Failure):
                failure = failures.invalid("the request is not valid HTTP")
            self._stop_reading(failure)
        else:
            if self._bytes_outside_body > _MAX_HEAD_BYTES:
                self._stop_reading(_head_too_large())

    # The parser's calls. An exception here is a parser's error.

    def on_message_begin(self) -> None:
        if len(self.pipeline) >= _MAX_PIPELINED:
            raise failures.invalid("too many requests are pipelined")
        super().on_message_begin()
        self._is_in_head = True
        if self.exchange is None and self.cycle is not None:
            self._wait(self._settings.header_timeout)

    def on_headers_complete(self) -> None:
        if len(self.headers) > _MAX_HEADERS or (
            self._bytes_outside_body > _MAX_HEAD_BYTES  # this counts the body's first bytes too
            and len(self.url) + sum(map(len, chain(*self.headers))) > _MAX_HEAD_BYTES
        ):
            raise _head_too_large()
        if not self.url.startswith(b"/") or b"#" in self.url:
            raise failures.invalid("the request target must be a path")
        if self.parser.should_upgrade():
            self._put_off_upgrade()
            return
        super().on_headers_complete()
        self._is_in_head, self._is_in_body = False, True
        self._bytes_outside_body = 0
        self.headers = []  # trailers must not join the request's headers
        is_old = self.scope["http_version"] == "1.0"
        self.cycle.transport = _Unchunked(self) if is_old else self  # type: ignore[assignment]
        # A reply that comes before the whole request closes the connection.
        self._wants_keep_alive, self.cycle.keep_alive = self.cycle.keep_alive, False

    def on_body(self, body: bytes) -> None:
        self._bytes_outside_body = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self._is_in_body:
            return
        self._is_in_body = False
        self._bytes_outside_body = 0
        self.cycle.keep_alive = self._wants_keep_alive and not self.cycle.response_started
        super().on_message_complete()
        self.flow.resume_reading()  # or the client's leaving would go unnoticed

    def on_response_complete(self) -> None:
        """Unlike uvicorn's, this sets no timer: `tick` closes idle connections."""
        if self.pipeline and not self.is_closing():
            self._start_asgi_task(*self.pipeline.pop())
            self.flow.resume_reading()

    def shutdown(self) -> None:
        self._wants_keep_alive = False
        if self._has_request:
            self.cycle.keep_alive = False
        elif not self._is_lingering:
            self.transport.close()

    def _put_off_upgrade(self) -> None:
        method = self.parser.get_method()
        if method == b"CONNECT":
            raise failures.invalid("the request target must be a path")
        headers = Headers(self.headers)
        kept = ", ".join(headers.tokens(b"connection") - {"upgrade"}).encode("latin-1")
        lines = [
            b"%s %s HTTP/%s" % (method, self.url, self.parser.get_http_version().encode()),
            *map(b": ".join, headers.without(b"connection", b"proxy-connection")),
            b"connection: " + kept,
        ]
        self._head_without_upgrade = b"\r\n".join([*lines, b"\r\n"])


class _Unchunked:
    """uvicorn would send chunks to an HTTP/1.0 client too. Such a client reads until the close."""

    def __init__(self, connection: Connection) -> None:
        self.close, self.is_closing = connection.close, connection.is_closing
        self._write = connection.write
        self._is_in_body = self._is_chunked = False

    def write(self, data: bytes) -> None:
        if self._is_chunked and data:
            size, _, rest = data.partition(b"\r\n")
            data = rest[: int(size, 16)]
        elif not self._is_in_body and not data.startswith(b"HTTP/1.1 100"):
            before, header, after = data.partition(b"\r\ntransfer-encoding: chunked")
            self._is_in_body, self._is_chunked, data = True, bool(header), before + after
        self._write(data)


def _head_too_large() -> Failure:
    return failures.invalid("the request's headers are too large", 431)
