"""Decodes a JSON document's long non-Latin strings, so that the parser need not.

jiter reads such text twice, to validate and to decode it, which is most of the cost of a Russian or
Chinese request. Only a well-formed string value is taken out, and another takes its place: the
parser still decides whether the document is JSON, and the parsed value is the same.
"""

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.string cimport memchr

from wordgate._core.json_text cimport escaped_value, hex_value

ctypedef const unsigned char* Cursor

cdef enum:
    SHORTEST = 128  # bytes; this many are also the sample that shows the script
    LONGEST = 1024 * 1024  # decoding takes four bytes of memory for each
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
    cdef unsigned char count = 0  # as narrow as the bytes, so that the loop vectorises
    cdef Py_ssize_t i
    if not SHORTEST <= end - start <= LONGEST:
        return False
    for i in range(SHORTEST):
        count += (start[i] >= 0x80) | ((start[i] == c"\\") & (start[i + 1] == c"u"))
    return count >= LEAST_FOREIGN_BYTES


cdef bint is_key(Cursor after, Cursor end) noexcept:
    while after < end and after[0] <= c" ":
        after += 1
    return after < end and after[0] == c":"


cdef str decode_string(Cursor at, Cursor end):
    """Resolve UTF-8 and escapes in one pass. None if it is ill-formed or has a lone surrogate.

    The closing quote, at `end`, stops any sequence that is cut short.
    """
    buffer = PyByteArray_FromStringAndSize(NULL, (end - at) * sizeof(Py_UCS4))
    cdef Py_UCS4* out = <Py_UCS4*>PyByteArray_AS_STRING(buffer)
    cdef Py_ssize_t length = 0
    cdef int code_point, least, low
    while at < end:
        if at[0] == c"\\" and at[1] != c"u":
            code_point, least = escaped_value(at[1]), 0
            at += 2
        elif at[0] == c"\\":
            code_point, least = read_unicode_escape(at, end), 0
            if code_point < 0:
                return None
            at += UNICODE_ESCAPE_LENGTH
            if 0xD800 <= code_point <= 0xDBFF:
                low = read_unicode_escape(at, end)
                if 0xDC00 <= low <= 0xDFFF:
                    code_point = 0x10000 + ((code_point & 0x3FF) << 10 | low & 0x3FF)
                    at += UNICODE_ESCAPE_LENGTH
        elif at[0] < 0x80:
            code_point, least = at[0], c" "
            at += 1
        elif at[0] >> 5 == 0b110 and continues(at[1]):
            code_point, least = (at[0] & 0x1F) << 6 | at[1] & 0x3F, 0x80
            at += 2
        elif at[0] >> 4 == 0b1110 and continues(at[1]) and continues(at[2]):
            code_point, least = (at[0] & 0x0F) << 12 | (at[1] & 0x3F) << 6 | at[2] & 0x3F, 0x800
            at += 3
        elif at[0] >> 3 == 0b11110 and continues(at[1]) and continues(at[2]) and continues(at[3]):
            code_point = (at[0] & 7) << 18 | (at[1] & 0x3F) << 12 | (at[2] & 0x3F) << 6
            code_point, least = code_point | at[3] & 0x3F, 0x10000
            at += 4
        else:
            return None
        if not least <= code_point <= 0x10FFFF or 0xD800 <= code_point <= 0xDFFF:
            return None
        out[length] = code_point
        length += 1
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, out, length)


cdef inline bint continues(unsigned char byte) noexcept:
    return byte >> 6 == 0b10


cdef inline int read_unicode_escape(Cursor start, Cursor end) noexcept:
    """Negative if there is none at `start`."""
    cdef int code_unit = 0, i
    if end - start < UNICODE_ESCAPE_LENGTH or start[0] != c"\\" or start[1] != c"u":
        return -1
    for i in range(2, UNICODE_ESCAPE_LENGTH):
        code_unit = code_unit * 16 | hex_value(start[i])
    return code_unit
