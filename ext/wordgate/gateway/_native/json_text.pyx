"""JSON as text: reading it inside a string, perhaps cut short, and sizing it before a parse."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport (
    PyUnicode_2BYTE_DATA,
    PyUnicode_2BYTE_KIND,
    PyUnicode_4BYTE_KIND,
    PyUnicode_FindChar,
    PyUnicode_FromKindAndData,
    PyUnicode_KIND,
)
from libc.stdint cimport uint16_t
from libc.string cimport strchr

cdef enum:
    # A piece's output can be this much longer than the piece: an unfinished escape and half of a
    # surrogate pair, both left over from earlier pieces, may be written out first.
    CARRIED_OVER = 8
    UNICODE_ESCAPE_LENGTH = 6
    FIRST_SURROGATE = 0xD800

cdef const char* BLANKS = b" \t\r\n"
cdef const char* PUNCTUATION = b"{}[],:"
cdef const char* SCALARS = b"0123456789+-.eEtrufalsn"


cdef inline const char* find_ascii(const char* characters, Py_UCS4 character) noexcept:
    return strchr(characters, <int>character) if 0 < <unsigned int>character < 128 else NULL


cdef class Unescaper:
    """Resolves JSON's escapes in a text that arrives in pieces and need not be JSON at all.

    Outside quotes only \\uXXXX is an escape, so that paths and LaTeX keep their letters.
    """

    cdef str feed(self, str text):
        cdef Py_UCS4 character
        cdef bint is_copying = False  # an ordinary character would change no state
        self.out = <Py_UCS4*>PyMem_Malloc((len(text) + CARRIED_OVER) * sizeof(Py_UCS4))
        if self.out == NULL:
            raise MemoryError
        self.length = 0
        try:
            for character in text:
                if is_copying and character not in '"\\\n' and ord(character) < FIRST_SURROGATE:
                    self.out[self.length] = character
                    self.length += 1
                    continue
                if not (self.escape_length and self.continue_escape(character)):
                    self.read(character)
                is_copying = not self.is_mid_character() and (
                    self.in_string or (self.splitting == NEVER and (self.prose or self.malformed))
                )
            return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, self.out, self.length)
        finally:
            PyMem_Free(self.out)

    cdef bint is_mid_character(self) noexcept:
        return self.escape_length or self.high_surrogate

    cdef void read(self, Py_UCS4 character) noexcept:
        if self.splitting == IF_JSON and not find_ascii(BLANKS, character):
            self.splitting = ALWAYS if character in "{[" else NEVER
        if character == "\\":
            self.escape[0] = character
            self.escape_length = 1
            self.malformed |= not self.in_string
            return
        if character == '"':
            self.in_string = not self.in_string
        elif self.in_string:
            # A stray quote in prose must not turn the following lines inside out.
            self.in_string = not (self.prose and character == "\n")
        elif self.splitting == ALWAYS and find_ascii(PUNCTUATION, character):
            character = " "
        elif not (self.prose or self.malformed):
            self.malformed = not (
                find_ascii(PUNCTUATION, character)
                or find_ascii(BLANKS, character)
                or find_ascii(SCALARS, character)
            )
        self.write(character)

    cdef bint continue_escape(self, Py_UCS4 character) noexcept:
        """Return False if `character` shows that this was no escape, and is still to be read."""
        cdef int value = escaped_value(character)
        cdef unsigned int code_point = 0
        cdef int i
        if self.escape_length == 1 and self.in_string and value >= 0:
            self.escape_length = 0
            self.write(value)
            return True
        if (character == "u") if self.escape_length == 1 else (hex_value(character) >= 0):
            self.escape[self.escape_length] = character
            self.escape_length += 1
            if self.escape_length == UNICODE_ESCAPE_LENGTH:
                for i in range(2, UNICODE_ESCAPE_LENGTH):
                    code_point = code_point * 16 + hex_value(self.escape[i])
                self.escape_length = 0
                self.write(code_point)
            return True
        for i in range(self.escape_length):
            self.write(self.escape[i])
        self.escape_length = 0
        self.malformed = True
        return False

    cdef void write(self, unsigned int code_point) noexcept:
        if self.high_surrogate:
            if 0xDC00 <= code_point <= 0xDFFF:
                code_point += 0x10000 + ((self.high_surrogate - 0xD800) << 10) - 0xDC00
            else:
                self.out[self.length] = self.high_surrogate
                self.length += 1
            self.high_surrogate = 0
        if 0xD800 <= code_point <= 0xDBFF:
            self.high_surrogate = code_point
            return
        if code_point == ord('"') and self.splitting == ALWAYS:
            code_point = ord(" ")
        self.out[self.length] = code_point
        self.length += 1


cdef inline int hex_value(unsigned int character) noexcept:
    """A hex digit's value, or -1. A branch between digits and letters would be unpredictable."""
    cdef unsigned int digit = character - 0x30, letter = (character | 0x20) - 0x61
    return (digit < 10) * (digit + 1) + (letter < 6) * (letter + 11) - 1


cdef inline int escaped_value(Py_UCS4 letter) noexcept:
    """What a backslash and `letter` stand for, or -1."""
    if letter == "n":
        return c"\n"
    if letter == "r":
        return c"\r"
    if letter == "t":
        return c"\t"
    if letter == "b":
        return c"\b"
    if letter == "f":
        return c"\f"
    return <int>letter if letter in '"\\/' else -1


cdef Unescaper new_unescaper(bint prose, bint splits_tokens):
    cdef Unescaper unescaper = Unescaper.__new__(Unescaper)
    unescaper.prose = prose
    if splits_tokens:
        unescaper.splitting = IF_JSON if prose else ALWAYS
    return unescaper


cdef bint has_backslash(str text) noexcept:
    # In a two-byte string CPython searches for the byte 0x5C, and stops at each Chinese character
    # that holds it. The compiler vectorises the loop below, which has no such false starts.
    cdef const uint16_t* units
    cdef uint16_t found = 0
    cdef Py_ssize_t i
    if PyUnicode_KIND(text) != PyUnicode_2BYTE_KIND:
        return PyUnicode_FindChar(text, "\\", 0, len(text), 1) != -1
    units = <const uint16_t*>PyUnicode_2BYTE_DATA(text)
    for i in range(len(text)):
        found |= units[i] == 0x5C
    return found


cdef bint may_have_escape(str text, bint prose) noexcept:
    """False for paths and LaTeX: where no quote has opened, only \\u is an escape."""
    cdef Py_UCS4 character
    cdef bint after_quote = False, after_backslash = False
    for character in text:
        if after_backslash and (after_quote or character == "u"):
            return True
        after_backslash = character == "\\"
        after_quote = (after_quote | (character == '"')) & ((character != "\n") | (not prose))
    return after_backslash


cdef bint reads_the_same(str text, bint prose, bint splits_tokens) except -1:
    """A quick test that an Unescaper would give `text` back."""
    cdef Py_UCS4 character
    if has_backslash(text) and may_have_escape(text, prose):
        return False
    if splits_tokens and prose:
        for character in text:
            if not find_ascii(BLANKS, character):
                return character not in "{["
    return not splits_tokens


def count_values(bytes document not None):
    """Count the values that parsing would build. An empty array or object counts twice."""
    cdef const char* data = document
    cdef Py_ssize_t size = len(document), position = 0, count = 1
    cdef bint in_string = False
    with nogil:
        while position < size:
            if data[position] == b'"':
                in_string = not in_string
            elif in_string:
                position += data[position] == b"\\"
            elif data[position] in b",[{":
                count += 1
            position += 1
    return count
