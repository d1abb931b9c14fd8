"""Judges one HTTP request with no I/O: first by its headers, and then with its body."""

from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.errors import Unreadable
from wordgate.gateway.http.headers import Headers
from wordgate.gateway.http.sniffing import could_be_json
from wordgate.gateway.rejection import Rejection

_UTF_8 = ("utf-8", "utf8")
_ASCII_SUPERSETS = ("us-ascii", "ascii", "iso-8859-1", "latin1", "latin-1", "windows-1252")


def needs_body(checkpoint: Checkpoint, headers: Headers) -> bool:
    """False where the headers alone decide, so that `check_request` will not look at the body."""
    is_oversize = (headers.length or 0) > checkpoint.limit
    return _is_guarded(checkpoint) and not (is_oversize or _is_refused_upgrade(checkpoint, headers))


def check_request(
    checkpoint: Checkpoint, headers: Headers, body: bytes | bytearray
) -> Rejection | None:
    """If it `needs_body`, `body` is all of it, or else as much as passes `checkpoint.limit`."""
    if not _is_guarded(checkpoint):
        return None
    if _is_refused_upgrade(checkpoint, headers):
        return refuse_websocket(checkpoint)
    if max(headers.length or 0, len(body)) > checkpoint.limit:
        return checkpoint.refuse_oversize()
    if body and (obstacle := _find_obstacle(headers, body)):
        return checkpoint.refuse(Unreadable(f"the body is {obstacle}"))
    verdict = checkpoint.inspect(body, checkpoint.route.request)
    return None if verdict is None else verdict.rejection


def refuse_websocket(checkpoint: Checkpoint) -> Rejection | None:
    return checkpoint.refuse(Unreadable("it opens a WebSocket"))


def _is_guarded(checkpoint: Checkpoint) -> bool:
    return bool(checkpoint.rules) or checkpoint.enforces_limit


def _is_refused_upgrade(checkpoint: Checkpoint, headers: Headers) -> bool:
    return checkpoint.blocking and "websocket" in headers.tokens(b"upgrade")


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
