"""Decodes a reply of plain text as its pieces arrive."""

import codecs
import re

from wordgate.gateway.errors import Unreadable

_STRAY_BYTES = re.compile("[\udc80-\udcff]+")
_LONGEST_ACCENTS = 3
_UTF_16_MARKS = frozenset(["\udcff\udcfe", "\udcfe\udcff"])
_AS_LATIN = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") for byte in range(128, 256)}
_UNDECODABLE = "the text is not in its declared encoding"


class TextReader:
    """Frameworks label any text as UTF-8, so a few bytes in a row that are not count as Latin-1.

    More of them, or UTF-16's byte-order mark, show another encoding, which could spell any word.
    """

    def __init__(self, charset: str) -> None:
        try:
            "a".encode(charset)  # also refuses codecs that are not for text, such as zlib
            self.charset = codecs.lookup(charset).name
        except (LookupError, ValueError):
            self.charset = "utf-8"  # what clients fall back on
        self._is_utf_8 = self.charset == "utf-8"
        errors = "surrogateescape" if self._is_utf_8 else "strict"
        self._decoder = codecs.getincrementaldecoder(self.charset)(errors)
        self._waiting = bytearray()
        self._decoded_size = 0  # of the bytes that wait
        self._ending = ""

    def feed(self, chunk: bytes, last: bool, unsafe_size: int) -> tuple[str, bytes]:
        """Return a text and its bytes. The last `unsafe_size` bytes wait for a later call.

        So does half a character, which may begin a match.
        """
        if self._is_utf_8 and not (unsafe_size or self._waiting) and chunk.isascii():
            self._ending = "" if chunk else self._ending
            return chunk.decode(), chunk
        self._waiting += chunk
        end = max(len(self._waiting) - unsafe_size, self._decoded_size)
        try:
            text = self._decoder.decode(self._waiting[self._decoded_size : end], last)
        except UnicodeError:
            raise Unreadable(_UNDECODABLE) from None
        self._decoded_size = len(self._decoder.getstate()[0])
        raw = bytes(self._waiting[: end - self._decoded_size])
        del self._waiting[: len(raw)]
        joined = self._ending + text
        self._ending = joined[-_LONGEST_ACCENTS:]
        if not text.isascii() and (strays := _STRAY_BYTES.findall(joined)):
            if any(len(run) > _LONGEST_ACCENTS or run[:2] in _UTF_16_MARKS for run in strays):
                raise Unreadable(_UNDECODABLE)
            text = text.translate(_AS_LATIN)
        return text, raw
