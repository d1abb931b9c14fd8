"""Drives the screen of one request, with no I/O."""

from typing import Any

from wordgate.gateway.http.headers import Headers
from wordgate.gateway.http.request import RequestScreen, check_query, refuse_websocket
from wordgate.gateway.policy import Policy
from wordgate.gateway.rejection import Rejection
from wordgate.transport.libraries import library_of, stream_class

_SWITCHING_PROTOCOLS = 101


class Exchange:
    def __init__(self, policy: Policy, request: Any) -> None:
        self.request = request
        self.library = library_of(request.__class__)
        path, _, self._query = request.url.raw_path.partition(b"?")
        self.checkpoints = policy.checkpoints(path.decode("latin-1"))
        self._headers = Headers(request.headers.raw)
        self._screen = RequestScreen(self.checkpoints.request, self._headers)
        self.needs_body = self._screen.needs_body
        self.body = bytearray()
        self.replay: object = None
        """All of a body that `collect` took only the beginning of."""

    def collect(self, chunk: bytes) -> bool:
        """False once the body has passed its limit."""
        self.body += chunk
        return len(self.body) <= self.checkpoints.request.limit

    def check(self) -> Rejection | None:
        rejection = None
        if "websocket" in self._headers.get(b"upgrade"):
            rejection = refuse_websocket(self.checkpoints)
        if rejection is None and self._query and "event-stream" in self._headers.get(b"accept"):
            rejection = check_query(self.checkpoints.request, self._query)
        return rejection or self._screen.check(self.body)

    def refusal(self, rejection: Rejection) -> Any:
        headers = {"content-type": "application/json", "x-should-retry": "false"}
        return self.library.Response(rejection.status, headers=headers, content=rejection.as_json())

    def outgoing(self) -> Any:
        """The caller's request is never changed, since a retry or a redirect may use it again."""
        request, library = self.request, self.library
        body, self.body = self.body, bytearray()
        if (rewritten := self._screen.rewritten) is not None:
            headers, stream = rewritten.headers, library.ByteStream(rewritten.body)
        elif self.needs_body and not isinstance(request.stream, library.ByteStream):
            headers, stream = request.headers, self.replay or library.ByteStream(bytes(body))
        else:
            return request
        return library.Request(
            request.method,
            request.url,
            headers=headers,
            stream=stream,
            extensions=request.extensions,
        )

    def screens(self, response: Any) -> bool:
        has_body = response.status_code != _SWITCHING_PROTOCOLS
        return has_body and bool(self.checkpoints.response.rules)

    def stream(self, kind: type, *arguments: object) -> Any:
        return stream_class(self.library, kind)(*arguments)
