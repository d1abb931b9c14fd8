"""Judges one HTTP request with no I/O: first by its headers, and then with its body."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl

from python_multipart.multipart import parse_options_header

from wordgate.gateway._native.data import file_text
from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.errors import Unreadable
from wordgate.gateway.http.headers import Headers, RawHeaders
from wordgate.gateway.http.sniffing import could_be_json
from wordgate.gateway.multipart import find_boundary
from wordgate.gateway.policy import Checkpoints
from wordgate.gateway.rejection import Rejection
from wordgate.gateway.routes import FORM_FILES
from wordgate.gateway.routes.common import TEXT

# curl gives a form's label to any body, so the bytes must be a form's too.
_FORM = re.compile(rb"[\w.%-]{1,200}=[ -~]*")
_MAX_FIELDS = 10_000
_UTF_8 = ("utf-8", "utf8")
_ASCII_SUPERSETS = ("us-ascii", "ascii", "iso-8859-1", "latin1", "latin-1", "windows-1252")


class Rewritten(NamedTuple):
    headers: RawHeaders
    body: bytes


class RequestScreen:
    """With `reads_forms` a URL-encoded form is screened. Otherwise it is refused as broken JSON."""

    def __init__(
        self, checkpoint: Checkpoint, headers: Headers, *, reads_forms: bool = False
    ) -> None:
        self.rewritten: Rewritten | None = None
        """What to send in the request's place, if `check` has masked anything."""
        self._checkpoint = checkpoint
        self._headers = headers
        self._may_be_form = reads_forms and headers.is_urlencoded
        self._is_guarded = bool(checkpoint.rules) or checkpoint.enforces_limit
        self._is_oversize = (headers.length or 0) > checkpoint.limit

    @property
    def needs_body(self) -> bool:
        """False where the headers alone decide, so that `check` will not look at the body."""
        return self._is_guarded and not self._is_oversize

    def check(self, body: bytes | bytearray) -> Rejection | None:
        """If it `needs_body`, give it all of that, or enough to pass the checkpoint's limit."""
        checkpoint = self._checkpoint
        if not self._is_guarded:
            return None
        if self._is_oversize or len(body) > checkpoint.limit:
            return checkpoint.refuse_oversize()
        if not self._headers.is_compressed:
            if self._may_be_form and _FORM.fullmatch(body):
                return check_query(checkpoint, bytes(body))
            if checkpoint.route.takes_files and _is_bare_file(body):
                text = file_text(bytes(body), self._headers.get(b"content-type"))
                verdict = checkpoint.inspect({"file": text}, FORM_FILES)
                return None if verdict is None else verdict.rejection
        if body and (obstacle := _find_obstacle(self._headers, body)):
            return checkpoint.refuse(Unreadable(f"the body is {obstacle}"))
        verdict = checkpoint.inspect(body, checkpoint.route.request, True)
        if verdict is None:
            return None
        if verdict.body is not body:
            self.rewritten = Rewritten(self._headers.rewritten(len(verdict.body)), verdict.body)
        return verdict.rejection


def check_query(checkpoint: Checkpoint, query: bytes) -> Rejection | None:
    """A browser's EventSource can send its prompt nowhere else. A bare name counts as a value."""
    if query.count(b"&") >= _MAX_FIELDS:
        return checkpoint.refuse(Unreadable(f"the form has more than {_MAX_FIELDS:,} fields"))
    values: dict[str, list[str]] = {}
    for name, value in parse_qsl(query.decode(errors="replace"), keep_blank_values=True):
        values.setdefault(name, []).append(value or name)
    verdict = checkpoint.inspect({"query": values}, TEXT)
    return None if verdict is None else verdict.rejection


def refuse_websocket(checkpoints: Checkpoints) -> Rejection | None:
    """Text would flow both ways unscreened, so a rule at either stage refuses it."""
    request, response = checkpoints.request, checkpoints.response
    checkpoint = response if response.blocking and not request.blocking else request
    return checkpoint.refuse(Unreadable("it opens a WebSocket"))


def _is_bare_file(body: bytes | bytearray) -> bool:
    return find_boundary(body) is None and not could_be_json(body, complete=True)


def _find_obstacle(headers: Headers, body: bytes | bytearray) -> str | None:
    """A label that would make the upstream read other text from these bytes than we do."""
    if headers.is_compressed:
        return "compressed"
    if (boundary := find_boundary(body)) is not None:
        return None if boundary == _declared_boundary(headers) else "multipart under another label"
    if headers.is_multipart and not could_be_json(body, complete=True):
        return "a broken multipart form"
    charset = headers.charset
    if charset in _UTF_8 or (charset in _ASCII_SUPERSETS and body.isascii()):
        return None
    return "not UTF-8"


def _declared_boundary(headers: Headers) -> bytes | None:
    label = b",".join(value for name, value in headers.raw if name == b"content-type")
    if not headers.is_multipart or label.lower().count(b"boundary=") != 1:
        return None
    return parse_options_header(label)[1].get(b"boundary")
