"""Decodes a JSON document's long non-Latin strings, so that the parser need not.

jiter reads such text twice, to validate and to decode it, which is most of the cost of a Russian or
Chinese request. Only a well-formed string value is taken out, and another takes its place: the
parser still decides whether the document is JSON, and the parsed value is the same.
"""

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize
from libc.string cimport memchr, memcpy

from wordgate._core.json_text cimport escaped_value, hex_value

ctypedef const unsigned char* Cursor

cdef enum:
    SHORTEST = 128  # bytes; this many are also the sample that shows the script
    LEAST_FOREIGN_BYTES = 12
    UNICODE_ESCAPE_LENGTH = 6

# A placeholder is a NUL and a number. JSON has this one way to spell a NUL.
cdef bytes PLACEHOLDER_OPENING = b'"\\u0000'


def take_out(bytes document not None):
    """Return the document with placeholders, and the strings that they stand for."""
    cdef Cursor first = document
    cdef Cursor end = first + len(document)
    cdef Cursor copied = first
    cdef Cursor opening = find(first, end, c'"')
    cdef Cursor closing
    cdef list pieces = [], strings = []
    while opening < end and (closing := find_closing_quote(opening, end)) < end:
        if opening[1] == c"\\" and document.startswith(PLACEHOLDER_OPENING, opening - first):
            return document, []
        if (
            is_long_and_foreign(opening + 1, closing)
            and not is_key(closing + 1, end)
            and (text := decode_string(opening + 1, closing)) is not None
        ):
            pieces.append(copied[:opening - copied])
            pieces.append(PLACEHOLDER_OPENING + b"%d" % len(strings))
            strings.append(text)
            copied = closing
        opening = find(closing + 1, end, c'"')
    if not strings:
        return document, strings
    pieces.append(copied[:end - copied])
    return b"".join(pieces), strings


cpdef object put_back(object value, list strings):
    """Replace the placeholders in a parsed value, in place. The parser has bounded its depth."""
    if type(value) is str:
        return strings[int(value[1:])] if (<str>value).startswith("\0") else value
    if type(value) is dict:
        for key, member in (<dict>value).items():
            if (restored := put_back(member, strings)) is not member:
                value[key] = restored
    elif type(value) is list:
        for position in range(len(<list>value)):
            value[position] = put_back(value[position], strings)
    return value


cdef inline Cursor find(Cursor start, Cursor end, char byte) noexcept:
    cdef Cursor found = <Cursor>memchr(start, byte, end - start)
    return found if found else end


cdef Cursor find_closing_quote(Cursor quote, Cursor end) noexcept:
    cdef Py_ssize_t backslashes = 1
    while backslashes % 2 and (quote := find(quote + 1, end, c'"')) < end:
        backslashes = 0
        while quote[-1 - backslashes] == c"\\":
            backslashes += 1
    return quote


cdef bint is_long_and_foreign(Cursor start, Cursor end) noexcept:
    cdef int count = 0, i
    if end - start < SHORTEST:
        return False
    for i in range(SHORTEST):
        count += (start[i] >= 0x80) | ((start[i] == c"\\") & (start[i + 1] == c"u"))
    return count >= LEAST_FOREIGN_BYTES


cdef bint is_key(Cursor after, Cursor end) noexcept:
    while after < end and after[0] <= c" ":
        after += 1
    return after < end and after[0] == c":"


cdef str decode_string(Cursor start, Cursor end):
    """None if it is ill-formed or has a lone surrogate."""
    cdef unsigned char least = 0xFF
    cdef Py_ssize_t i, size
    for i in range(end - start):
        least = min(least, start[i])
    if least < c" ":
        return None
    buffer = PyByteArray_FromStringAndSize(NULL, end - start)  # resolving an escape shortens it
    size = unescape(start, end, PyByteArray_AS_STRING(buffer))
    try:
        return None if size < 0 else PyByteArray_AS_STRING(buffer)[:size].decode("utf-8")
    except UnicodeDecodeError:
        return None


cdef Py_ssize_t unescape(Cursor start, Cursor end, char* out) noexcept:
    """Write UTF-8 with the escapes resolved, and return its size, or -1 for a bad escape."""
    cdef Py_ssize_t size = 0, run
    cdef int code_point, low
    while start < end:
        if start[0] != c"\\" and start[1] == c"\\":  # as between words that are all escapes
            out[size] = start[0]
            size += 1
            start += 1
        elif start[0] != c"\\":
            run = find(start, end, c"\\") - start
            memcpy(out + size, start, run)
            size += run
            start += run
            continue
        if start[1] == c"u":
            code_point = read_unicode_escape(start, end)
            start += UNICODE_ESCAPE_LENGTH if code_point >= 0 else 0
            if 0xD800 <= code_point <= 0xDBFF:
                low = read_unicode_escape(start, end)
                if not 0xDC00 <= low <= 0xDFFF:
                    return -1
                code_point = 0x10000 + ((code_point - 0xD800) << 10) + low - 0xDC00
                start += UNICODE_ESCAPE_LENGTH
        else:
            code_point = escaped_value(start[1])
            start += 2
        if code_point < 0:
            return -1
        size += write_utf8(code_point, out + size)
    return size


cdef inline int read_unicode_escape(Cursor start, Cursor end) noexcept:
    """Negative if there is none at `start`."""
    cdef int code_unit = 0, i
    if end - start < UNICODE_ESCAPE_LENGTH or start[0] != c"\\" or start[1] != c"u":
        return -1
    for i in range(2, UNICODE_ESCAPE_LENGTH):
        code_unit = code_unit * 16 | hex_value(start[i])
    return code_unit


cdef inline int write_utf8(int code_point, char* out) noexcept:
    cdef int size = 2 + (code_point >= 0x800) + (code_point >= 0x10000)
    cdef int i
    if code_point < 0x80:
        out[0] = <char>code_point
        return 1
    for i in range(size - 1, 0, -1):
        out[i] = <char>(0x80 | code_point & 0x3F)
        code_point >>= 6
    out[0] = <char>(0xFF00 >> size | code_point)
    return size
