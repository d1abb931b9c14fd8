"""ASGI's types, and sending a whole reply."""

from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any
from urllib.parse import quote

from wordgate.gateway.http.headers import RawHeaders
from wordgate.gateway.rejection import Rejection

Scope = MutableMapping[str, Any]
Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Scope, Receive, Send], Awaitable[None]]


def url_path(scope: Scope) -> str:
    """The path that the app will route by, encoded again so that a `?` in it stays part of it."""
    return quote(scope["path"], errors="replace")


async def send_whole(
    send: Send, status: int, headers: RawHeaders, body: bytes, protocol: str = "http"
) -> None:
    headers = [*headers, (b"content-length", b"%d" % len(body))]
    await send({"type": f"{protocol}.response.start", "status": status, "headers": headers})
    await send({"type": f"{protocol}.response.body", "body": body})


async def send_rejection(send: Send, rejection: Rejection, protocol: str = "http") -> None:
    headers = [(b"content-type", b"application/json")]
    await send_whole(send, rejection.status, headers, rejection.as_json(), protocol)
