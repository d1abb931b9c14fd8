"""Reads a multipart form into what a walker can screen: its fields, and its text files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from wordgate.gateway._native.data import file_text
from wordgate.gateway.errors import NotJson, Unreadable
from wordgate.gateway.pacing import pause
from wordgate.gateway.parsing import parse_json

if TYPE_CHECKING:
    from python_multipart.multipart import MultipartCallbacks

_FIRST_LINE = re.compile(rb"(?:\r\n){0,4}--([^\r\n]{1,200})\r\n")
_RECORD = re.compile(r'"(?:body|messages|contents|text)"')
_SLICE = 1 << 16
_MAX_PARTS = 1000
_ANY_BYTES = "application/octet-stream"
_FEW_BYTES = 128  # a shorter binary file may lack a control byte, and is read as if unlabelled
_AS_WRITTEN = (b"", b"7bit", b"8bit", b"binary")
_PART_HEADERS = (b"content-disposition", b"content-type")
_BROKEN = "the body is a broken multipart form"


@dataclass
class Form:
    boundary: bytes
    fields: dict[str, list[str]] = field(default_factory=dict)
    filenames: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    """Of the files that are not media."""
    parts: list[tuple[dict[bytes, bytes], bytes]] = field(default_factory=list)
    positions: dict[str, list[int]] = field(default_factory=dict)
    """Of each field's values among the `parts`."""


def find_boundary(body: bytes | bytearray) -> bytes | None:
    """None unless the body opens as a multipart form does."""
    match = _FIRST_LINE.match(body)
    return None if match is None else bytes(match[1])


def read_form(body: bytes, boundary: bytes) -> Form:
    form = Form(boundary, parts=_Parts().read(body, boundary))
    for position, (headers, content) in enumerate(form.parts):
        _, options = parse_options_header(headers.get(b"content-disposition"))
        if b"name" not in options:
            raise Unreadable(_BROKEN)
        if headers.get(b"content-transfer-encoding", b"").lower() not in _AS_WRITTEN:
            raise Unreadable("a part of the form has a transfer encoding")
        label = headers.get(b"content-type", b"").decode("latin-1")
        if b"filename" in options:
            form.filenames.append(options[b"filename"].decode(errors="replace"))
            if label in ("", _ANY_BYTES):
                label = "" if len(content) < _FEW_BYTES else _ANY_BYTES
            if text := _text_of(content, label):
                form.texts.append(text)
        else:
            name = options[b"name"].decode(errors="replace").removesuffix("[]")
            text = _text_of(content, f"text/plain;{label}")
            form.fields.setdefault(name, []).append(text or content.decode(errors="replace"))
            form.positions.setdefault(name, []).append(position)
    return form


def _text_of(content: bytes, label: str) -> str | None:
    if isinstance(text := file_text(content, label), Unreadable):
        raise text
    return text


def write_form(form: Form, fields: dict[str, list[str]]) -> bytes:
    """The form with other texts in its fields."""
    parts, boundary = list(form.parts), form.boundary
    for name, positions in form.positions.items():
        for position, old, new in zip(positions, form.fields[name], fields[name], strict=True):
            if new != old:
                headers, content = parts[position]
                if old.encode() != content or b"--" + boundary in new.encode():
                    raise Unreadable("a field of the form cannot be masked")
                kept = {key: value for key, value in headers.items() if key in _PART_HEADERS}
                parts[position] = kept, new.encode()
    lines = []
    for headers, content in parts:
        head = [b"%s: %s" % (name.title(), value) for name, value in headers.items()]
        lines += [b"--" + boundary, *head, b"", content]
    return b"\r\n".join([*lines, b"--%s--" % boundary, b""])


def split_file(text: str, max_values: int) -> Iterator[object]:
    """As parsed JSON, each line that may be a request or a chat. Then the others as one text."""
    if not _RECORD.search(text):
        yield text
        return
    others = []
    for line in text.split("\n"):
        try:
            is_record = line.lstrip().startswith("{") and _RECORD.search(line)
            value = parse_json(line.encode(errors="replace"), max_values) if is_record else None
        except NotJson:
            value = None
        if isinstance(value, dict):
            yield value
        else:
            others.append(line)
    yield "\n".join(others)


class _Parts:
    """Collects what the parser's callbacks report."""

    def __init__(self) -> None:
        self._parts: list[tuple[dict[bytes, bytes], bytearray]] = []
        self._name, self._value = bytearray(), bytearray()
        self._has_ended = False

    def read(self, body: bytes, boundary: bytes) -> list[tuple[dict[bytes, bytes], bytes]]:
        callbacks: MultipartCallbacks = {
            "on_part_begin": self._begin_part,
            "on_header_field": lambda data, start, end: self._name.extend(data[start:end]),
            "on_header_value": lambda data, start, end: self._value.extend(data[start:end]),
            "on_header_end": self._end_header,
            "on_part_data": lambda data, start, end: self._parts[-1][1].extend(data[start:end]),
            "on_end": self._end,
        }
        try:
            parser = MultipartParser(boundary, callbacks)
            for start in range(0, len(body), _SLICE):
                parser.write(body[start : start + _SLICE])
                pause()
        except FormParserError:
            self._has_ended = False
        # Another parser might read on after the closing line, so nothing may follow it.
        closing = b"\r\n--%s--" % boundary
        if not self._has_ended or body.partition(closing)[2].strip():
            raise Unreadable(_BROKEN)
        return [(headers, bytes(content)) for headers, content in self._parts]

    def _begin_part(self) -> None:
        if len(self._parts) == _MAX_PARTS:
            raise Unreadable(f"the form has more than {_MAX_PARTS:,} parts")
        self._parts.append(({}, bytearray()))

    def _end_header(self) -> None:
        headers, name = self._parts[-1][0], bytes(self._name).lower()
        if name in headers:
            raise Unreadable(_BROKEN)
        headers[name] = bytes(self._value).strip()
        self._name.clear()
        self._value.clear()

    def _end(self) -> None:
        self._has_ended = True
