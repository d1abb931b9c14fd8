"""Tells encoded data from text by its value, and decodes the text files among it."""

import codecs
import re
from binascii import a2b_base64
from urllib.parse import unquote_to_bytes

from wordgate.gateway.errors import UnknownCharset
from wordgate.gateway.pacing import pause

from cpython.unicode cimport PyUnicode_FindChar

from wordgate._core.keyword.encoded cimport is_encoded
from wordgate.gateway._native.escapes cimport new_unescaper

cdef enum:
    SHORTEST_DATA = 16
    SAMPLE_SIZE = 1024
    SLICE = 1 << 16  # the characters that are read between two pauses

cdef object match_uri_header = re.compile(
    r"""data:([\w/+.-]{1,40}; ?codecs="?[\w., ]{1,60}"?(?=;base64,)|"""
    r"""[\w.+/ ;=%"'()-]{0,200}?)(;base64)?,""",
    re.ASCII | re.IGNORECASE,
).match
cdef object find_control_byte = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]").search
cdef object find_charset = re.compile(r"""charset=["']?([\w-]+)""").search
cdef object find_text_label = re.compile(r"^text/|[/+-](json|jsonl|ndjson|yaml)\b").search
# A part of an upload may begin and end inside a character.
cdef object match_utf_8_start = re.compile(rb"\xef\xbb\xbf|[\x80-\xbf]{0,3}").match
cdef tuple MEDIA = ("audio/", "image/", "video/")
cdef bytes FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
cdef bytes NO_DIGITS = b"=\r\n "

cdef bint[128] IN_BASE64
cdef bint[128] IN_QUOTED_DATA  # a data URI's header and escapes, as well
cdef int code
for code in range(128):
    IN_BASE64[code] = chr(code).isalnum() or chr(code) in "+/-_=\r\n"
    IN_QUOTED_DATA[code] = chr(code).isalnum() or chr(code) in "+/-_=\\:;,.%"


def file_text(bytes content not None, str label not None):
    """The text of a file, or None for media. A file that reads as text is text under any label.

    For text that does not decode it returns the error, which a walker raises where it meets it.
    """
    label = label.lower()
    cdef str charset = charset_of(content, label)
    if charset is None:
        return None
    # A few bytes of media may lack a control byte by chance.
    if label.startswith(MEDIA) or not (label or b" " in content or b"\n" in content):
        return content.decode(charset, "replace")
    try:
        if charset != "utf-8-sig":
            return content.decode(charset)
        if content.count(b"\0", 0, SAMPLE_SIZE) <= min(len(content), SAMPLE_SIZE) // 16:  # UTF-16
            return codecs.utf_8_decode(content[match_utf_8_start(content).end():])[0]
    except UnicodeError:
        pass
    return UnknownCharset("a text file is neither UTF-8 nor in a charset that it declares")


cdef str charset_of(bytes head, str label):
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        if not label.startswith(MEDIA):
            return "utf-32" if head.startswith(codecs.BOM_UTF32_LE) else "utf-16"
    if head.startswith(b"%PDF-"):
        return None
    if not find_text_label(label) and find_control_byte(head, 0, SAMPLE_SIZE):
        return None
    declared = find_charset(label)
    if declared is None or head.isascii() and b"\0" not in head:
        return "utf-8-sig"
    try:
        b"a".decode(declared[1], "replace")  # also refuses codecs that are not for text
    except (LookupError, ValueError):
        return "utf-8-sig"
    return declared[1]


cdef bint is_base64(str text, Py_ssize_t start) noexcept:
    cdef Py_ssize_t index
    cdef unsigned int character
    for index in range(start, len(text)):
        character = ord(text[index])
        if character >= 128 or not IN_BASE64[character]:
            return False
    return True


cdef inline object uri_header(str text):
    return match_uri_header(text) if may_be_data_uri(text) else None


cdef bint is_data(str text) except -1:
    """Whether all of `text` is encoded data, bare or in a data URI."""
    header = uri_header(text)
    if header is None:
        return len(text) >= SHORTEST_DATA and is_encoded(text)
    return header[2] is not None and is_base64(text, header.end())


cdef object attached_text(str value, bint is_file):
    """The `file_text` of a data URI or, if `is_file`, of a bare value. None if it is no file."""
    header = uri_header(value)
    if header is None:
        if not is_file:
            return None
        return base64_text(value, 0, "") if is_base64(value, 0) else value
    if header[2] is not None:
        return base64_text(value, header.end(), header[1].lower())
    if not (header[1] or is_file):  # `data:,x` is a placeholder, and claims to be no file
        return None
    payload = value[header.end():].encode(errors="replace")
    return file_text(unquoted(payload), header[1])


cdef bytes unquoted(bytes payload):
    cdef list pieces = []
    cdef Py_ssize_t start = 0, end
    while start < len(payload):
        end = payload.find(b"%", start + SLICE)
        end = len(payload) if end == -1 else end
        pieces.append(unquote_to_bytes(payload[start:end]))
        start = end
        pause()
    return b"".join(pieces)


cdef object base64_text(str value, Py_ssize_t start, str label):
    """Only a sample of an image is decoded."""
    if charset_of(from_base64(value[start:start + SAMPLE_SIZE]), label) is None:
        return None
    return file_text(from_base64(value[start:]), label)


cdef bytes from_base64(str text):
    """As the most lenient decoder would read it."""
    cdef bytes digits = text.encode("ascii", "ignore")
    if b"%" in digits:
        digits = unquoted(digits)
    digits = digits.translate(FROM_URL_SAFE, NO_DIGITS)
    try:
        return a2b_base64(digits + b"==")
    except ValueError:  # one digit is left over
        return a2b_base64(digits + b"A==")


cdef list quoted_data(str text):
    """(start, end, value) of each quoted string in `text` that is wholly data. None for none."""
    cdef list found = None
    cdef Py_ssize_t index, start = -1
    cdef unsigned int character
    cdef bint has_escapes = False
    if (
        len(text) < SHORTEST_DATA
        or PyUnicode_FindChar(text, '"', 0, len(text), 1) == -1
        and PyUnicode_FindChar(text, "'", 0, len(text), 1) == -1
        and "(data:" not in text
    ):
        return None
    for index in range(len(text)):
        if index % SLICE == SLICE - 1:
            pause()
        character = ord(text[index])
        if character < 128 and IN_QUOTED_DATA[character]:
            has_escapes |= character == ord("\\")
            continue
        if character not in b"\"'()":  # Markdown puts an image in brackets
            start = -1
            continue
        if start >= 0 and index - start >= SHORTEST_DATA:
            value = text[start:index]
            if has_escapes:
                value = new_unescaper(False, False, True).feed('"' + value)[1:]
            if is_data(value):
                found = found or []
                found.append((start, start + len(text[start:index].rstrip("\\")), value))
        start, has_escapes = index + 1, False
    return found


cdef str blanked(str text, list found):
    """`text` with spaces for its `quoted_data`, so that all else keeps its position."""
    cdef list pieces = []
    cdef Py_ssize_t start, end, done = 0
    for start, end, _ in found:
        pieces += (text[done:start], " " * (end - start))
        done = end
        pause()
    pieces.append(text[done:])
    return "".join(pieces)
