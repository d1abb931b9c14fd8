"""A Policy inside an HTTP client, for `httpx2` and `httpx`.

Neither library is imported here: each request shows which of the two it belongs to.
"""

from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

from wordgate.gateway.http.threads import LARGE_BYTES, in_thread
from wordgate.gateway.policy import Policy
from wordgate.transport.exchange import Exchange
from wordgate.transport.libraries import AsyncStream, Senders, Stream, chain_async
from wordgate.transport.replies import AsyncReply, SyncReply

if TYPE_CHECKING:
    import httpx
    import httpx2

    class _Transport(httpx2.BaseTransport, httpx.BaseTransport):  # type: ignore[misc]
        pass

    class _AsyncTransport(httpx2.AsyncBaseTransport, httpx.AsyncBaseTransport):  # type: ignore[misc]
        pass
else:
    _Transport = _AsyncTransport = object

__all__ = ["AsyncGuardTransport", "GuardTransport"]

_Self = TypeVar("_Self")


class GuardTransport(_Transport):
    """Screens all that a client sends and receives, as the proxy does.

    `transport` does the sending, and is closed with this one. Assigning to `policy` takes effect
    from the next request.
    """

    def __init__(
        self, policy: Policy, transport: "httpx2.BaseTransport | httpx.BaseTransport | None" = None
    ) -> None:
        self.policy = _checked(policy)
        self._senders = Senders(transport, "handle_request", "HTTPTransport")

    def handle_request(self, request: Any) -> Any:
        exchange = Exchange(self.policy, request)
        if exchange.needs_body:
            chunks = iter(request.stream)
            for chunk in chunks:
                if not exchange.collect(chunk):
                    rest = chain([bytes(exchange.body)], chunks)
                    exchange.replay = exchange.stream(Stream, rest)
                    break
        if (rejection := exchange.check()) is not None:
            return exchange.refusal(rejection)
        sender = self._senders.find(exchange.library, request.url)
        response = sender.handle_request(exchange.outgoing())
        if not exchange.screens(response):
            return response
        reply: SyncReply = exchange.stream(SyncReply, exchange, response)
        return reply.start()

    def close(self) -> None:
        for sender in self._senders.all():
            sender.close()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class AsyncGuardTransport(_AsyncTransport):
    """GuardTransport for an async client. A large body is screened in a thread."""

    def __init__(
        self,
        policy: Policy,
        transport: "httpx2.AsyncBaseTransport | httpx.AsyncBaseTransport | None" = None,
    ) -> None:
        self.policy = _checked(policy)
        self._senders = Senders(transport, "handle_async_request", "AsyncHTTPTransport")

    async def handle_async_request(self, request: Any) -> Any:
        exchange = Exchange(self.policy, request)
        if exchange.needs_body:
            chunks = aiter(request.stream)
            async for chunk in chunks:
                if not exchange.collect(chunk):
                    rest = chain_async(bytes(exchange.body), chunks)
                    exchange.replay = exchange.stream(AsyncStream, rest)
                    break
        is_large = len(exchange.body) >= LARGE_BYTES
        rejection = await in_thread(exchange.check) if is_large else exchange.check()
        if rejection is not None:
            return exchange.refusal(rejection)
        sender = self._senders.find(exchange.library, request.url)
        response = await sender.handle_async_request(exchange.outgoing())
        if not exchange.screens(response):
            return response
        reply: AsyncReply = exchange.stream(AsyncReply, exchange, response)
        return await reply.start()

    async def aclose(self) -> None:
        for sender in self._senders.all():
            await sender.aclose()

    async def __aenter__(self: _Self) -> _Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()


def _checked(policy: Policy) -> Policy:
    if not isinstance(policy, Policy):
        raise TypeError(f"policy must be a Policy, not {type(policy).__name__}")
    return policy
