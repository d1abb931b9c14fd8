"""GuardMiddleware: a Policy in front of any ASGI app."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from wordgate.gateway.http.headers import Headers
from wordgate.gateway.http.inflating import ENCODINGS
from wordgate.gateway.http.messages import App, Receive, Scope, Send, send_rejection, url_path
from wordgate.gateway.http.relay import FILE_MESSAGES, ClientLeft, ReplyRelay, RequestRelay
from wordgate.gateway.http.request import check_query, refuse_websocket
from wordgate.gateway.policy import Checkpoints, Policy
from wordgate.gateway.rejection import Rejection

logger = logging.getLogger("wordgate")

_POLICY_VIOLATION = 1008
# Each of these would let an app send part of its reply around the relay.
_BYPASSING_EXTENSIONS = (*FILE_MESSAGES, "http.response.trailers")

PolicySource = TypeVar("PolicySource", bound=Policy | Callable[[Scope], Policy])


class GuardMiddleware(Generic[PolicySource]):
    """Screens the known API routes and the rules' `paths`; elsewhere, JSON requests, their
    replies, and every stream of events. With `every_path`, all routes are screened as an API's.

    `policy` may be a function that picks one for each request's scope.
    Assigning to `policy` takes effect from the next request. Add CORS middleware after this one,
    so that it is outermost and rejections get its headers.
    """

    def __init__(self, app: App, policy: PolicySource, *, every_path: bool = False) -> None:
        if not isinstance(policy, Policy) and (not callable(policy) or isinstance(policy, type)):
            raise TypeError(f"policy must be a Policy, not {type(policy).__name__}")
        self.app = app
        self.policy = policy
        self._every_path = every_path
        logger.info(
            "screening every path"
            if every_path
            else "screening the known API routes and the rules' paths;"
            " elsewhere, JSON requests, their replies and event streams"
        )
        for line in policy.config.describe() if isinstance(policy, Policy) else ():
            logger.info("%s", line)

    def _policy_for(self, scope: Scope) -> Policy:
        source: Policy | Callable[[Scope], Policy] = self.policy
        policy = source if isinstance(source, Policy) else source(scope)
        if not isinstance(policy, Policy):
            raise TypeError(f"the function must return a Policy, not {type(policy).__name__}")
        return policy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] not in ("http", "websocket"):
            await self.app(scope, receive, send)
            return
        checkpoints = self._policy_for(scope).checkpoints(
            url_path(scope), scope.get("root_path", "")
        )
        is_api = self._every_path or checkpoints.is_api
        if scope["type"] == "http":
            await self._screen_http(checkpoints, is_api, scope, receive, send)
        elif is_api and (rejection := refuse_websocket(checkpoints)):
            await _deny_websocket(rejection, scope, receive, send)
        else:
            await self.app(scope, receive, send)

    async def _screen_http(
        self, checkpoints: Checkpoints, is_api: bool, scope: Scope, receive: Receive, send: Send
    ) -> None:
        headers = Headers(scope.get("headers", ()))
        # Edited in place: outer middleware reads what the router writes into this same scope.
        scope["headers"] = headers.raw
        request = RequestRelay(headers, receive)
        has_rules = bool(checkpoints.request.rules or checkpoints.response.rules)
        wants_events = "text/event-stream" in headers.get(b"accept")
        rejection = None
        try:
            is_prompt = wants_events and (headers.is_urlencoded or headers.is_multipart)
            is_screened = is_api or (has_rules and (is_prompt or await request.is_json()))
            if is_screened and "websocket" in headers.get(b"upgrade"):
                rejection = refuse_websocket(checkpoints)
            if rejection is None and wants_events and scope.get("query_string"):
                rejection = check_query(checkpoints.request, scope["query_string"])
            if rejection is None and is_screened:
                # An app's own page, such as /survey/responses, may end as an API's path does.
                may_be_page = not self._every_path and "/v1/" not in scope["path"]
                rejection = await request.check(checkpoints.request, reads_forms=may_be_page)
        except ClientLeft:
            return
        if rejection is not None:
            await send_rejection(send, rejection)
            return
        if not checkpoints.response.rules:
            await self.app(scope, request.receive, send)
            return
        if is_screened or wants_events:
            _ask_for_plain_reply(scope, headers)
        elif checkpoints.response.blocking:
            _ask_for_readable_reply(scope, headers)
        relay = ReplyRelay(checkpoints.response, send, is_api=is_api, streams_only=not is_screened)
        try:
            await self.app(scope, request.receive, relay.send)
        except Exception:
            # Frameworks wrap the relay's ReplyStopped in exceptions of their own.
            if not relay.interrupted:
                raise
        finally:
            relay.close()
        if relay.is_cut_short and "app" in scope:
            await _break_off(send)


async def _break_off(send: Send) -> None:
    """A server drops the connection of a reply that is left unfinished.

    Starlette's `@app.middleware("http")` would finish it for us, even after an exception. Only a
    message that it does not know stops it. A server refuses that message, which does no harm.
    """
    with suppress(Exception):
        await send({"type": "http.response.abort", "body": b"", "more_body": True})


def _ask_for_plain_reply(scope: Scope, headers: Headers) -> None:
    extensions = scope.get("extensions") or {}
    scope["headers"] = [*headers.without(b"accept-encoding"), (b"accept-encoding", b"identity")]
    scope["extensions"] = {
        name: value for name, value in extensions.items() if name not in _BYPASSING_EXTENSIONS
    }


def _ask_for_readable_reply(scope: Scope, headers: Headers) -> None:
    """Any reply may prove to be a feed, and one in brotli or zstd would have to be refused."""
    offers = headers.tokens(b"accept-encoding")
    readable = sorted(offer for offer in offers if {offer.partition(";")[0].strip()} in ENCODINGS)
    if len(readable) < len(offers):
        value = ", ".join(readable or ["identity"]).encode("latin-1")
        scope["headers"] = [*headers.without(b"accept-encoding"), (b"accept-encoding", value)]


async def _deny_websocket(rejection: Rejection, scope: Scope, receive: Receive, send: Send) -> None:
    if (await receive())["type"] != "websocket.connect":
        return
    if "websocket.http.response" in (scope.get("extensions") or {}):
        await send_rejection(send, rejection, protocol="websocket.http")
    else:
        await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
