"""The proxy as an ASGI app: its own routes, then the middleware, then the forwarder."""

import asyncio
import logging
import re

import aiohttp
from yarl import URL

from wordgate.gateway import rejection
from wordgate.gateway.http.headers import Headers
from wordgate.gateway.http.messages import (
    Message,
    Receive,
    Scope,
    Send,
    send_rejection,
    send_whole,
    url_path,
)
from wordgate.gateway.http.middleware import GuardMiddleware
from wordgate.gateway.policy import Policy
from wordgate.gateway.proxy.metrics import Metrics
from wordgate.gateway.proxy.upstream import Forwarder, UploadTooLarge
from wordgate.gateway.rejection import ErrorForm, Rejection
from wordgate.gateway.routes import UNKNOWN
from wordgate.gateway.rules import Config

logger = logging.getLogger("wordgate")

_HEALTH_PATHS = ("/health", "/healthz")
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
_EVENT_ENDS = (b"\n\n", b"\r\r", b"\n\r\n")


class Proxy:
    def __init__(self, config: Config, upstream: URL, timeout: float) -> None:
        self._metrics = Metrics()
        self._forwarder = Forwarder(upstream, timeout)
        self._middleware = GuardMiddleware(self._forwarder, self._policy(config), every_path=True)

    def use(self, config: Config) -> None:
        """Switch policies in one step. A request under way keeps the one that it began with."""
        self._middleware.policy = self._policy(config)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
        elif scope["method"] in ("GET", "HEAD") and scope["path"] in _HEALTH_PATHS:
            await send_whole(
                send, 200, [(b"content-type", b"application/json")], b'{"status":"ok"}'
            )
        elif scope["method"] == "GET" and scope["path"] == "/metrics":
            headers = [(b"content-type", self._metrics.content_type)]
            await send_whole(send, 200, headers, self._metrics.render())
        elif message := _find_flaw(scope):
            await send_rejection(
                send, rejection.client_error(UNKNOWN.errors, 400, "invalid_request", message)
            )
        else:
            await self._forward(scope, receive, _Client(send, self._metrics))

    def _policy(self, config: Config) -> Policy:
        return Policy(config, self._metrics.count_verdict)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        async with self._forwarder:
            await send({"type": "lifespan.startup.complete"})
            await receive()
        await send({"type": "lifespan.shutdown.complete"})

    async def _forward(self, scope: Scope, receive: Receive, client: "_Client") -> None:
        form = self._middleware.policy.checkpoints(url_path(scope), "").request.route.errors
        try:
            await self._middleware(scope, receive, client.send)
        except UploadTooLarge:
            await client.fail(rejection.too_large(form))
        except (aiohttp.ClientError, asyncio.TimeoutError, OSError) as error:
            failure = _describe_failure(form, error)
            # The type only: aiohttp's messages quote the URL, whose query may hold a key.
            logger.warning("%s (%s)", failure.message, type(error).__name__)
            self._metrics.upstream_failures.labels(failure.code).inc()
            await client.fail(failure)


def _find_flaw(scope: Scope) -> str | None:
    """What the server lets in, and the upstream might read differently from us."""
    if not scope["raw_path"].startswith(b"/") or b"#" in scope["raw_path"]:
        return "the request target must be a path"
    if any(_CONTROL_CHARACTER.search(value) for _, value in scope["headers"]):
        return "a header holds a control character"
    return None


def _describe_failure(form: ErrorForm, error: Exception) -> Rejection:
    if isinstance(error, asyncio.TimeoutError):
        return rejection.upstream_error(form, 504, "upstream_timeout", "the upstream timed out")
    message = "the connection to the upstream failed"
    return rejection.upstream_error(form, 502, "upstream_unavailable", message)


class _Client:
    """Follows what the client was sent, to know how it can still be told of a failure."""

    def __init__(self, send: Send, metrics: Metrics) -> None:
        self._send = send
        self._metrics = metrics
        self._start: Message | None = None
        self._started = False
        self._takes_events = False
        self._tail = b"\n\n"

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.body":
            self._tail = (self._tail + message["body"][-3:])[-3:]
            await self._send_start()
            await self._send(message)
            return
        headers = Headers(message["headers"])
        is_open_ended = headers.length is None and not headers.is_compressed
        self._takes_events = is_open_ended and headers.media_type == "text/event-stream"
        # Other replies wait for their body, so that a failure can still have its own status.
        self._start = message
        if self._takes_events:
            await self._send_start()

    async def fail(self, failure: Rejection) -> None:
        """Send an error reply or, between two events, an error event.

        Anywhere else the reply stays unfinished, and the server drops the connection.
        """
        if not self._started:
            await send_rejection(self.send, failure)
        elif self._takes_events and self._tail.endswith(_EVENT_ENDS):
            await self._send({"type": "http.response.body", "body": failure.as_event()})

    async def _send_start(self) -> None:
        if self._start is not None:
            start, self._start, self._started = self._start, None, True
            self._metrics.requests.labels(start["status"]).inc()
            await self._send(start)
