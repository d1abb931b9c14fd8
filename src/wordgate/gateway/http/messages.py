"""ASGI's types, its headers, and sending a whole reply."""

from collections.abc import Awaitable, Callable, Iterable, MutableMapping
from typing import Any
from urllib.parse import quote

from wordgate.gateway.rejection import Rejection

Scope = MutableMapping[str, Any]
Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Scope, Receive, Send], Awaitable[None]]
RawHeaders = list[tuple[bytes, bytes]]


class Headers:
    def __init__(self, raw: Iterable[Iterable[bytes]]) -> None:
        self.raw: RawHeaders = [(name.lower(), value) for name, value in map(tuple, raw)]

    def get(self, name: bytes) -> str:
        """Every value of a header, in lower case and joined by commas."""
        return b",".join(value for key, value in self.raw if key == name).decode("latin-1").lower()

    def tokens(self, name: bytes) -> set[str]:
        return {token.strip() for token in self.get(name).split(",")} - {""}

    def without(self, *prefixes: bytes) -> RawHeaders:
        return [(name, value) for name, value in self.raw if not name.startswith(prefixes)]

    @property
    def media_type(self) -> str:
        return self.get(b"content-type").partition(";")[0].partition(",")[0].strip()

    @property
    def charset(self) -> str:
        declared = self.get(b"content-type").partition("charset=")[2]
        return declared.partition(";")[0].strip(" \t\"'") or "utf-8"

    @property
    def is_json(self) -> bool:
        return self.media_type.endswith(("/json", "+json"))

    @property
    def is_compressed(self) -> bool:
        return bool(self.tokens(b"content-encoding") - {"identity"})

    @property
    def length(self) -> int | None:
        if self.get(b"transfer-encoding"):  # it overrides any length that is declared
            return None
        declared = self.get(b"content-length").strip()
        return int(declared) if declared.isdecimal() and len(declared) < 20 else None


def url_path(scope: Scope) -> str:
    """The path that the app will route by, encoded again so that a `?` in it stays part of it."""
    return quote(scope["path"], errors="replace")


async def send_whole(
    send: Send, status: int, headers: RawHeaders, body: bytes, protocol: str = "http"
) -> None:
    headers = [*headers, (b"content-length", b"%d" % len(body))]
    await send({"type": f"{protocol}.response.start", "status": status, "headers": headers})
    await send({"type": f"{protocol}.response.body", "body": body})


async def send_rejection(
    send: Send, rejection: Rejection, headers: RawHeaders | None = None, protocol: str = "http"
) -> None:
    headers = [*(headers or []), (b"content-type", b"application/json")]
    await send_whole(send, rejection.status, headers, rejection.as_json(), protocol)
