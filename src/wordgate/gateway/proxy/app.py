"""The proxy as an ASGI app: its own routes, then the middleware, then the forwarder."""

import asyncio
import logging
import re
import traceback
from collections.abc import Callable
from time import monotonic

from wordgate.gateway.http.messages import Receive, Scope, Send, send_whole, url_path
from wordgate.gateway.http.middleware import GuardMiddleware
from wordgate.gateway.policy import Policy
from wordgate.gateway.proxy import failures, metrics
from wordgate.gateway.proxy.connection import Clients, Connection
from wordgate.gateway.proxy.exchange import Budget, Exchange
from wordgate.gateway.proxy.failures import Failure
from wordgate.gateway.proxy.logs import Trace, current_trace
from wordgate.gateway.proxy.metrics import Counts
from wordgate.gateway.proxy.reloading import Edition
from wordgate.gateway.proxy.settings import Settings
from wordgate.gateway.proxy.upstream import Forwarder
from wordgate.gateway.proxy.urls import Upstreams
from wordgate.gateway.rejection import ErrorForm
from wordgate.gateway.rules import Rule
from wordgate.gateway.verdict import Finding

logger = logging.getLogger("wordgate")

_DEFAULT_BUFFERED_BYTES = 128 * 2**20
_STALL_SECONDS = 1
_OWN_PATHS = ("/health", "/healthz", "/metrics")
_PARENT_SEGMENT = re.compile(r"[/\\]\.\.([/\\;]|$)")


class Proxy:
    """`counts` are this worker's, and `total` gives those of all workers. It may block."""

    def __init__(
        self, settings: Settings, edition: Edition, counts: Counts, total: Callable[[], Counts]
    ) -> None:
        self.clients = Clients(settings, counts, self._form_of)
        self._settings = settings
        self._counts = counts
        self._total = total
        self._scrape: asyncio.Future[bytes] | None = None
        self._budget = Budget()
        self._stalled: list[Exchange] = []
        self._forwarder = Forwarder(settings.timeout)
        self._middleware = GuardMiddleware(self._forwarder, Policy(edition.config), every_path=True)
        self._digest = ""
        self.use(edition)

    def use(self, edition: Edition) -> None:
        """Switch policies in one step. A request under way keeps the one that it began with."""
        config = edition.config
        self._middleware.policy = Policy(config, self._observe)
        self._upstreams = Upstreams(config.upstreams, self._settings.upstream)
        self._budget.limit = self._settings.max_buffered_bytes or max(
            _DEFAULT_BUFFERED_BYTES, config.max_request_bytes + config.max_response_bytes
        )
        del self._counts[metrics.POLICY, self._digest]
        self._counts[metrics.POLICY, edition.digest] = 1
        self._digest = edition.digest

    def tick(self, now: float) -> None:
        self.clients.tick(now)
        self._forwarder.tick(now)
        exchanges = self._budget.exchanges
        self._stalled = [each for each in exchanges if each.is_stalled(now, _STALL_SECONDS)]

    def interrupt_all(self, failure: Failure) -> None:
        for exchange in self._budget.exchanges:
            exchange.interrupt(failure)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        state = scope["state"]
        connection: Connection = state.pop("connection")
        if connection.is_closing():
            return
        if scope["path"] in _OWN_PATHS and scope["method"] in ("GET", "HEAD"):
            await self._answer(scope["path"], send)
            connection.end(None)
            return
        trace = Trace(dict(scope["headers"]).get(b"x-request-id", b""), scope["raw_path"])
        current_trace.set(trace)
        upstream = self._upstreams.find(scope["raw_path"])
        scope["root_path"] = upstream.prefix if upstream else ""
        checkpoints = self._middleware.policy.checkpoints(url_path(scope), scope["root_path"])
        exchange = Exchange(trace, checkpoints, self._budget, receive, send)
        state.update(exchange=exchange, upstream=upstream, upstreams=self._upstreams)
        self._budget.exchanges.add(exchange)
        try:
            failure = connection.begin(exchange, scope["method"]) or self._find_obstacle(scope)
            if failure := failure or await self._forward(scope, exchange):
                self._report(failure, trace)
                await exchange.fail(failure)
        finally:
            exchange.close(self._counts)
            self._budget.exchanges.remove(exchange)
            connection.end(exchange)
            state.clear()

    def _find_obstacle(self, scope: Scope) -> Failure | None:
        if len(self._budget.exchanges) > self._settings.max_connections:
            failure = failures.overloaded("--max-connections is reached")
            if not self._displace_stalled_upload(failure):
                return failure
        if scope["state"]["upstream"] is None:
            return failures.no_upstream()
        # With its prefix and without, such a path leads to different places.
        if scope["root_path"] and _PARENT_SEGMENT.search(scope["path"]):
            return failures.invalid("a path under an upstream's prefix must have no `..`")
        return None

    def _displace_stalled_upload(self, failure: Failure) -> bool:
        while self._stalled:
            exchange = self._stalled.pop()
            if exchange.interruption is None and exchange.is_stalled(monotonic(), _STALL_SECONDS):
                exchange.interrupt(failure)
                return True
        return False

    async def _forward(self, scope: Scope, exchange: Exchange) -> Failure | None:
        try:
            await self._middleware(scope, exchange.receive, exchange.send)
        except Failure as failure:
            return failure.with_traceback(None)  # its frames hold the body
        except asyncio.CancelledError:
            return exchange.interruption
        except Exception as error:
            # An exception's message may quote the user's text; its type and its frames do not.
            frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
            return failures.crashed(f"{type(error).__name__}\n{frames}")
        return None

    def _report(self, failure: Failure, trace: Trace) -> None:
        rejection = failure.rejection
        if rejection.type == "upstream_error":
            self._counts["upstream_failures", rejection.code] += 1
            logger.warning("%s (%s)", rejection.message, failure.detail)
        else:
            self.clients.log.warn(f"refused with {rejection.status}: {failure.detail}", trace)

    def _observe(self, rule: Rule, finding: Finding) -> None:
        self._counts["verdicts", rule.plugin, rule.stage, finding.action] += 1
        self._counts["rule_verdicts", finding.rule, rule.stage, finding.action] += 1
        if rule.blocking and finding.action != "masked" and (trace := current_trace.get()):
            trace.is_refused = True

    def _form_of(self, path: str) -> ErrorForm:
        return self._middleware.policy.checkpoints(path, "").request.route.errors

    async def _answer(self, path: str, send: Send) -> None:
        if path != "/metrics":
            headers = [(b"content-type", b"application/json")]
            await send_whole(send, 200, headers, b'{"status":"ok"}')
            return
        # Scrapes that overlap share one thread, and leave the others to screening.
        if self._scrape is None or self._scrape.done():
            loop = asyncio.get_running_loop()
            self._scrape = loop.run_in_executor(None, lambda: metrics.render(self._total()))
        body = await asyncio.shield(self._scrape)
        await send_whole(send, 200, [(b"content-type", metrics.CONTENT_TYPE)], body)
