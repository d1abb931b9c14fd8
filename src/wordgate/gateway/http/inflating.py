"""Opens a compressed reply, so that its first bytes can tell whether it is a stream."""

import zlib

from wordgate.gateway.errors import Unreadable

ENCODINGS = ({"gzip"}, {"deflate"})
_EITHER_HEADER = 32 + zlib.MAX_WBITS


class Inflater:
    """One chunk may grow to `limit` bytes."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._stream = zlib.decompressobj(_EITHER_HEADER)

    def feed(self, chunk: bytes) -> bytes:
        """Raise Unreadable if the chunk is broken or too large."""
        plain = bytearray()
        while chunk:
            if self._stream.eof:  # an app may compress each event apart
                self._stream = zlib.decompressobj(_EITHER_HEADER)
            try:
                plain += self._stream.decompress(chunk, self._limit + 1)
            except zlib.error:
                raise Unreadable("its compression is broken") from None
            if len(plain) > self._limit:
                raise Unreadable("a compressed piece exceeds max_response_bytes")
            chunk = self._stream.unused_data
        return bytes(plain)
