"""Judges one HTTP request with no I/O: first by its headers, and then with its body."""

from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.errors import Unreadable
from wordgate.gateway.http.headers import Headers
from wordgate.gateway.http.sniffing import could_be_json
from wordgate.gateway.rejection import Rejection

_UTF_8 = ("utf-8", "utf8")
_ASCII_SUPERSETS = ("us-ascii", "ascii", "iso-8859-1", "latin1", "latin-1", "windows-1252")


class RequestScreen:
    def __init__(self, checkpoint: Checkpoint, headers: Headers) -> None:
        self._checkpoint = checkpoint
        self._headers = headers
        self._is_guarded = bool(checkpoint.rules) or checkpoint.enforces_limit
        self._is_websocket = checkpoint.blocking and "websocket" in headers.tokens(b"upgrade")
        self._is_oversize = (headers.length or 0) > checkpoint.limit

    @property
    def needs_body(self) -> bool:
        """False where the headers alone decide, so that `check` will not look at the body."""
        return self._is_guarded and not (self._is_websocket or self._is_oversize)

    def check(self, body: bytes | bytearray) -> Rejection | None:
        """If it `needs_body`, give it all of that, or enough to pass the checkpoint's limit."""
        checkpoint = self._checkpoint
        if not self._is_guarded:
            return None
        if self._is_websocket:
            return refuse_websocket(checkpoint)
        if self._is_oversize or len(body) > checkpoint.limit:
            return checkpoint.refuse_oversize()
        if body and (obstacle := _find_obstacle(self._headers, body)):
            return checkpoint.refuse(Unreadable(f"the body is {obstacle}"))
        verdict = checkpoint.inspect(body, checkpoint.route.request)
        return None if verdict is None else verdict.rejection


def refuse_websocket(checkpoint: Checkpoint) -> Rejection | None:
    return checkpoint.refuse(Unreadable("it opens a WebSocket"))


def _find_obstacle(headers: Headers, body: bytes | bytearray) -> str | None:
    """A label that would make the upstream read other text from these bytes than we do."""
    if headers.is_compressed:
        return "compressed"
    if headers.is_multipart and not could_be_json(body, complete=True):
        return "multipart"
    charset = headers.charset
    if charset in _UTF_8 or (charset in _ASCII_SUPERSETS and body.isascii()):
        return None
    return "not UTF-8"
