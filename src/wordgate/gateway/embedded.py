"""Finds the JSON values that open the lines of a plain text.

JSON lines that follow a banner, or that pause in their first value, begin just as prose does.
"""

import re

from wordgate.gateway._native.json_values import ValueFinder

_OPENING = re.compile(rb'[\n}](?:data: ?(?=[^ ])|(?:[0-9a-k]:)?(?=[{\["]))')
_LONGEST_OPENING = len(b"\ndata: ")
_PROSE = re.compile(rb'[{\[]\s*[^\s"{\[]|"[^"\n]*\n')
_NEWLINE, _BRACE = b"\n}"
_NEAR = 256  # in bytes


class EmbeddedValues:
    """A value that outgrows `limit` is taken for prose."""

    def __init__(self, limit: int) -> None:
        self.unsafe_size = 0
        """How many of the last bytes must wait: they may complete a word of the value before."""
        self.is_near_value = False
        """The last bytes are in a value, or may be no more than what stands between two."""
        self._limit = limit
        self._finder: ValueFinder | None = None
        self._value = bytearray()
        self._tail = b"\n"
        self._last_end = -_NEAR  # of a value, counted from the start of the tail
        self._follows_another = False

    def feed(self, chunk: bytes, last: bool) -> list[bytes]:
        """Return the values that `chunk` completes."""
        data = self._tail + chunk
        if not (self.is_near_value or _NEWLINE in data or _BRACE in data):
            self._tail = data[-1:]
            return []
        position, values = len(self._tail), []
        while position < len(data):
            if self._finder is None:
                openings = _OPENING.finditer(data, max(position - _LONGEST_OPENING, 0))
                if (opening := next((o for o in openings if o.end() >= position), None)) is None:
                    break
                position, self._finder = opening.end(), ValueFinder()
                self._follows_another = position - self._last_end < _NEAR
            sample = self._value[:_NEAR] + data[position : position + _NEAR]
            if _PROSE.match(sample) or len(self._value) > self._limit:
                position += 1
            else:
                end = self._finder.find_end(data, position)
                self._value += data[position:end]
                if end is None:
                    break
                if data[end : end + 1] in b"\r\n{":  # or it is a CSV's first cell, or a quotation
                    values.append(bytes(self._value))
                    self._last_end = end
                position = max(end, position + 1)
            self._finder, self._value = None, bytearray()
        self._tail = data[-_LONGEST_OPENING:]
        self._last_end -= len(data) - len(self._tail)
        if last and self._value:
            values.append(bytes(self._value))
            self._value.clear()
        self.unsafe_size = len(self._value) if self._follows_another else 0
        self.is_near_value = self._finder is not None or self._last_end > -_NEAR
        return values
