"""Screens a reply of embeddings that is too long to parse, and perhaps to hold."""

import re

from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.errors import Unreadable
from wordgate.gateway.pacing import pause
from wordgate.gateway.parsing import parse_json
from wordgate.gateway.rejection import Rejection
from wordgate.gateway.verdict import Finding

_STRING = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"\s*(?=\S)', re.DOTALL)
_NUMBERS_AND_PUNCTUATION = b"0123456789+-.eE[]{},: \t\r\n"
_LITERALS = re.compile(rb"(?:tru|fals|null|NaN|Infinity)*")  # less their `e`
_LETTERS = b"trufalsenNIiy"
_LONGEST_PARSED = 1 << 18  # a string may always be so long, as one vector in base64 is
_SLICE = 1 << 18


def is_long_vectors(checkpoint: Checkpoint, head: bytes | bytearray, size: int) -> bool:
    """Whether a reply of `size` bytes or more, which begins with `head`, needs a VectorScreen."""
    return size > min(checkpoint.limit, _LONGEST_PARSED) and checkpoint.route.holds_vectors(head)


class VectorScreen:
    """Numbers pass at once, and each string when it is whole and has been judged."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.rejection: Rejection | None = None
        self.findings: tuple[Finding, ...] = ()
        self._checkpoint = checkpoint
        self._waiting = bytearray()
        self._size_when_read = 0
        self._key = b'""'

    def feed(self, chunk: bytes, last: bool) -> bytes:
        """Return the bytes that are now safe. After a `rejection` there are none."""
        safe = []
        for start in range(0, len(chunk) or 1, _SLICE):
            safe.append(
                self._feed(chunk[start : start + _SLICE], last and start + _SLICE >= len(chunk))
            )
            if self.rejection is not None:
                return b""
            pause()
        return b"".join(safe)

    def _feed(self, chunk: bytes, last: bool) -> bytes:
        self._waiting += chunk
        if len(self._waiting) < 2 * self._size_when_read and not last:  # so the time stays linear
            return b""
        data = bytes(self._waiting)
        try:
            end, members = self._read(data, last)
        except Unreadable as error:
            end, members = len(data), [error]
        if (
            verdict := self._checkpoint.inspect(members, self._checkpoint.route.beside_vectors)
        ) is not None:
            self.rejection = verdict.rejection
            self.findings += verdict.findings
        del self._waiting[:end]
        self._size_when_read = len(self._waiting)
        return data[:end]

    def _read(self, data: bytes, last: bool) -> tuple[int, list[object]]:
        """How much of `data` was read, and each string in it as an object of one member."""
        end, members = 0, []
        while True:
            quote = data.find(b'"', end)
            between = data[end:quote] if quote != -1 else data[end:]
            if quote == -1 and not last:
                between = between.rstrip(_LETTERS)
            if not _LITERALS.fullmatch(between.translate(None, _NUMBERS_AND_PUNCTUATION)):
                raise Unreadable("it is broken JSON")
            end += len(between)
            if (string := _STRING.match(data, end)) is None:
                break
            end = string.end()
            if data[end] == ord(":"):
                self._key = string[0]
            else:
                members.append(parse_json(b"{%s:%s}" % (self._key, string[0]), len(data)))
                self._key = b'""'
        if len(data) - end > (0 if last else max(self._checkpoint.limit, _LONGEST_PARSED)):
            raise Unreadable("a string is unfinished, or exceeds max_response_bytes")
        return end, members
