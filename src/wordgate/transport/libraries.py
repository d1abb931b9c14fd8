"""Makes the transports and streams of `httpx2` or `httpx`. Each accepts only its own classes."""

import sys
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from functools import cache, lru_cache
from threading import Lock
from typing import Any
from urllib.request import getproxies, proxy_bypass


class Senders:
    """The inner transport that was given, or else the library's own, one for each proxy."""

    def __init__(self, given: object, method: str, class_name: str) -> None:
        if given is not None and not hasattr(given, method):
            raise TypeError(f"transport must be like {class_name}, not {type(given).__name__}")
        self._given = given
        self._class_name = class_name
        self._made: dict[tuple[object, str | None], Any] = {}
        self._lock = Lock()
        self._find_proxy = lru_cache(maxsize=64)(_find_proxy)

    def find(self, library: Any, url: Any) -> Any:
        if self._given is not None:
            return self._given
        proxy = self._find_proxy(url.scheme, url.netloc)
        with self._lock:
            if (library, proxy) not in self._made:
                # These are the limits of OpenAI's and Anthropic's own clients.
                limits = library.Limits(max_connections=1000, max_keepalive_connections=100)
                sender = getattr(library, self._class_name)(limits=limits, proxy=proxy)
                self._made[library, proxy] = sender
            return self._made[library, proxy]

    def all(self) -> list[Any]:
        return list(self._made.values()) if self._given is None else [self._given]


def _find_proxy(scheme: str, netloc: bytes) -> str | None:
    """A client that is given a transport no longer reads HTTPS_PROXY and its like itself."""
    proxies = getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy or proxy_bypass(netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


class Stream:
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = chunks

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._chunks)


class AsyncStream:
    def __init__(self, chunks: AsyncIterable[bytes]) -> None:
        self._chunks = chunks

    def __aiter__(self) -> AsyncIterator[bytes]:
        return aiter(self._chunks)


async def chain_async(first: bytes, rest: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    yield first
    async for chunk in rest:
        yield chunk


@cache
def library_of(request_class: type) -> Any:
    own_class = request_class.__mro__[-2]  # the library's, if this is a subclass
    return sys.modules[own_class.__module__.partition(".")[0]]


@cache
def stream_class(library: Any, kind: type) -> type:
    base = library.AsyncByteStream if hasattr(kind, "__aiter__") else library.SyncByteStream
    return type(kind.__name__, (kind, base), {})
