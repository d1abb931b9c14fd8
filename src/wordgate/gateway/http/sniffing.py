"""Telling whether a request is JSON from its first bytes, since its label may be wrong."""

import json
import re

SAMPLE_BYTES = 64 * 1024

_LEADING_IN_ANY_UTF = re.compile(rb"[\xef\xbb\xbf\xfe\xff\0 \t\r\n]*")
_LONGEST_LITERAL = len("-Infinity")


def opens_like_json(head: bytes | bytearray) -> bool:
    """A cheap first test of a request, true also while there is nothing but padding."""
    return _after(_LEADING_IN_ANY_UTF, head)[:1] in (b"", b"{", b"[", b'"')


def could_be_json(body: bytes | bytearray, *, complete: bool) -> bool:
    """Might a Python app read this as JSON? Its parser takes more than ours, UTF-16 included."""
    sample = bytes(body[:SAMPLE_BYTES])
    text = sample.decode(json.detect_encoding(sample), "replace")
    try:
        json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        is_cut = not complete or len(body) > SAMPLE_BYTES
        at_the_cut = error.pos >= len(text) - _LONGEST_LITERAL or "Unterminated" in error.msg
        return is_cut and at_the_cut
    except (RecursionError, ValueError):
        pass
    return True


def _after(padding: re.Pattern[bytes], head: bytes | bytearray) -> bytes:
    match = padding.match(head, 0, SAMPLE_BYTES)
    start = match.end() if match else 0
    return b"" if start == SAMPLE_BYTES else bytes(head[start : start + 8])
