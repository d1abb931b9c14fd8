r"""Reads JSON or a Python repr that lies in a text, perhaps cut short, with its escapes resolved.

There are two readings. The plain one resolves JSON's escapes once, so `\\n` is a backslash and an
`n`. The nested one takes any run of backslashes for the start of one escape, so `\\n` is a line
break. That undoes any depth of encoding in one pass, and it also knows Python's escapes.
"""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport (
    PyUnicode_2BYTE_DATA,
    PyUnicode_2BYTE_KIND,
    PyUnicode_4BYTE_KIND,
    PyUnicode_DATA,
    PyUnicode_FindChar,
    PyUnicode_FromKindAndData,
    PyUnicode_KIND,
)
from libc.stdint cimport uint16_t
from libc.string cimport strchr


cdef extern from "Python.h" nogil:
    unsigned int char_at "PyUnicode_READ"(int kind, const void* data, Py_ssize_t index)

cdef enum:
    FIRST_SURROGATE = 0xD800
    LAST_CODE_POINT = 0x10FFFF
    LONG_TEXT = 1 << 15  # worth releasing the GIL for
    BACKSLASH = 0x5C
    DOUBLE_QUOTE = 0x22
    SINGLE_QUOTE = 0x27

cdef const char* BLANKS = b" \t\r\n"
cdef const char* PUNCTUATION = b"{}[],:"
cdef const char* SCALARS = b"0123456789+-.eEtrufalsn"


cdef inline bint is_among(const char* characters, unsigned int character) noexcept nogil:
    return 0 < character < 128 and strchr(characters, <int>character) != NULL


@cython.final
cdef class Unescaper:
    r"""Resolves the escapes in a text that arrives in pieces and need not be JSON at all.

    Before the first quote only \uXXXX is an escape, so that paths and LaTeX keep their letters.
    After it all are, since a stray quote would turn a count of the quotes inside out.
    """

    cdef str feed(self, str text):
        cdef int kind = PyUnicode_KIND(text)
        cdef const void* data = PyUnicode_DATA(text)
        cdef Py_ssize_t size = len(text)
        self.out = <unsigned int*>PyMem_Malloc((size + CARRIED_OVER) * sizeof(unsigned int))
        if self.out == NULL:
            raise MemoryError
        self.length = 0
        try:
            if size < LONG_TEXT:
                self.read_all(kind, data, size)
            else:
                with nogil:
                    self.read_all(kind, data, size)
            return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, self.out, self.length)
        finally:
            PyMem_Free(self.out)

    cdef void read_all(self, int kind, const void* data, Py_ssize_t size) noexcept nogil:
        cdef unsigned int character, previous = self.previous
        cdef bint is_copying = False  # an ordinary character needs no more than to be copied
        cdef Py_ssize_t index, first = self.position
        for index in range(size):
            character = char_at(kind, data, index)
            if is_copying and character < FIRST_SURROGATE and character not in (
                DOUBLE_QUOTE, SINGLE_QUOTE, BACKSLASH, c"\n"
            ):
                self.put(character, first + index)
                self.recent[1], self.recent[0] = self.recent[0], character
                previous = character
                continue
            if character != BACKSLASH:
                self.has_bytes |= previous == c"b" and character in (DOUBLE_QUOTE, SINGLE_QUOTE)
                previous = character
            self.position = first + index
            if not (self.escape_length and self.continue_escape(character)):
                self.read(character)
            is_copying = not self.is_mid_character() and (
                self.quote or self.prose and self.splitting == NEVER
            )
        self.position, self.previous = first + size, previous

    cdef bint is_mid_character(self) noexcept nogil:
        return self.escape_length or self.high_surrogate

    cdef Py_ssize_t resolved_length(self) noexcept:
        """How much of the text as written has been given out."""
        if self.high_surrogate:
            return self.surrogate_start
        return self.escape_start if self.escape_length else self.position

    cdef void read(self, unsigned int character) noexcept nogil:
        if self.splitting == IF_JSON and not is_among(BLANKS, character):
            self.splitting = ALWAYS if is_among(b"{[", character) else NEVER
        if character == BACKSLASH:
            self.escape[0] = character
            self.escape_length, self.escape_start, self.is_paired = 1, self.position, False
            self.malformed |= not self.quote
            return
        if character == c"\n" and self.prose:
            self.quote, self.after_quote = 0, False
        if character == self.quote and character or not self.quote and self.opens_string(character):
            self.quote, self.after_quote = 0 if self.quote else character, True
            self.malformed |= character == SINGLE_QUOTE
            character = c" " if self.splitting == ALWAYS else character
        elif not self.quote:
            if self.splitting == ALWAYS and is_among(PUNCTUATION, character):
                character = c" "
            elif not (self.prose or self.malformed):
                self.malformed = not (
                    is_among(PUNCTUATION, character)
                    or is_among(BLANKS, character)
                    or is_among(SCALARS, character)
                )
        self.recent[1], self.recent[0] = self.recent[0], character
        self.write(character, self.position)

    cdef bint opens_string(self, unsigned int character) noexcept nogil:
        """An apostrophe, as in `it's`, opens none. The quote in `b'...'` does."""
        if character != SINGLE_QUOTE:
            return character == DOUBLE_QUOTE
        return not is_letter(self.recent[is_among(b"bu", self.recent[0])])

    cdef bint continue_escape(self, unsigned int character) noexcept nogil:
        """Return False if `character` shows that this was no escape, and is still to be read."""
        cdef unsigned int code_point = 0
        cdef int i
        if self.escape_length == 1:
            if self.nested and character == BACKSLASH:
                self.is_paired = not self.is_paired
                return True
            # In `"C:\\"` the quote is not escaped: it ends the string.
            if self.after_quote and not (self.is_paired and character == self.quote):
                if code_point := escaped_value(character, self.nested):
                    return self.end_escape(code_point)
            if character == c"u" or self.nested and self.after_quote and is_among(b"xU", character):
                self.escape[1], self.escape_length = character, 2
                return True
        elif hex_value(character) >= 0:
            self.escape[self.escape_length] = character
            if self.escape_length + 1 < full_length(self.escape[1]):
                self.escape_length += 1
                return True
            for i in range(2, self.escape_length + 1):
                code_point = code_point * 16 + hex_value(self.escape[i])
            if self.has_bytes and self.escape[1] == c"x" and code_point >= 0x80:
                return self.end_byte(code_point)
            if code_point <= LAST_CODE_POINT:
                return self.end_escape(code_point)
        self.write(BACKSLASH, self.escape_start)
        for i in range(1, self.escape_length):
            self.write(self.escape[i], self.position - self.escape_length + i)
        self.escape_length = 0
        self.malformed = True
        return False

    cdef bint end_byte(self, unsigned int byte) noexcept nogil:
        """Decode UTF-8. A first byte that the others do not follow is read as Latin-1."""
        if self.bytes_due and byte < 0xC0:
            self.sequence = self.sequence << 6 | byte & 0x3F
            self.bytes_due -= 1
            if not self.bytes_due:
                self.high_surrogate = 0
                self.put(min(self.sequence, <unsigned int>LAST_CODE_POINT), self.surrogate_start)
        elif 0xC2 <= byte <= 0xF4:
            if self.high_surrogate:
                self.put(self.high_surrogate, self.surrogate_start)
            self.high_surrogate, self.surrogate_start = byte, self.escape_start
            self.bytes_due = 1 + (byte >= 0xE0) + (byte >= 0xF0)
            self.sequence = byte & 0x3F >> self.bytes_due
        else:
            self.write(byte, self.escape_start)
        self.escape_length = 0
        return True

    cdef bint end_escape(self, unsigned int code_point) noexcept nogil:
        self.escape_length = self.nested and code_point == BACKSLASH
        if not self.escape_length:
            self.write(code_point, self.escape_start)
        return True

    cdef void write(self, unsigned int code_point, Py_ssize_t origin) noexcept nogil:
        if self.high_surrogate:
            if 0xDC00 <= code_point <= 0xDFFF and not self.bytes_due:
                code_point += 0x10000 + ((self.high_surrogate - 0xD800) << 10) - 0xDC00
                origin = self.surrogate_start
            else:
                self.put(self.high_surrogate, self.surrogate_start)
            self.high_surrogate = self.bytes_due = 0
        if 0xD800 <= code_point <= 0xDBFF:
            self.high_surrogate, self.surrogate_start = code_point, origin
            return
        self.wrote_backslash |= code_point == BACKSLASH
        if code_point == DOUBLE_QUOTE and self.splitting == ALWAYS:
            code_point = c" "
        self.put(code_point, origin)

    cdef inline void put(self, unsigned int code_point, Py_ssize_t origin) noexcept nogil:
        self.out[self.length] = code_point
        if self.origins != NULL:
            self.origins[self.length] = origin
        self.length += 1


cdef inline bint is_letter(unsigned int character) noexcept nogil:
    return c"a" <= (character | 0x20) <= c"z" or 0xC0 <= character < 0x2000


cdef inline int full_length(unsigned int letter) noexcept nogil:
    r"""Of \xXX, \uXXXX or \UXXXXXXXX."""
    return 4 if letter == c"x" else 6 if letter == c"u" else 10


cdef inline int hex_value(unsigned int character) noexcept nogil:
    """A hex digit's value, or -1. A branch between digits and letters would be unpredictable."""
    cdef unsigned int digit = character - 0x30, letter = (character | 0x20) - 0x61
    return (digit < 10) * (digit + 1) + (letter < 6) * (letter + 11) - 1


cdef inline unsigned int escaped_value(unsigned int letter, bint in_python) noexcept nogil:
    """What a backslash and `letter` stand for, or 0."""
    if letter == c"n":
        return c"\n"
    if letter == c"r":
        return c"\r"
    if letter == c"t":
        return c"\t"
    if letter == c"b":
        return c"\b"
    if letter == c"f":
        return c"\f"
    if letter == SINGLE_QUOTE:
        return letter if in_python else 0
    return letter if letter in (DOUBLE_QUOTE, BACKSLASH, c"/") else 0


cdef Unescaper new_unescaper(bint prose, bint splits_tokens, bint nested):
    cdef Unescaper unescaper = Unescaper.__new__(Unescaper)
    unescaper.prose, unescaper.nested = prose, nested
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
        found |= units[i] == BACKSLASH
    return found


cdef bint has_backslash_or_surrogate(str text) noexcept:
    cdef Py_UCS4 character
    for character in text:
        if character == "\\" or FIRST_SURROGATE <= ord(character) <= 0xDFFF:
            return True
    return False


cdef bint may_have_escape(str text, bint prose) noexcept:
    """False for paths and LaTeX: where no quote has opened, only \\u is an escape."""
    cdef Py_UCS4 character
    cdef bint after_quote = False, after_backslash = False
    for character in text:
        if after_backslash and (after_quote or character == "u"):
            return True
        after_backslash = character == "\\"
        after_quote = (after_quote | (character in "\"'")) & ((character != "\n") | (not prose))
    return after_backslash


cdef bint reads_the_same(str text, bint prose, bint splits_tokens) except -1:
    """A quick test that an Unescaper would give `text` back."""
    cdef Py_UCS4 character
    if has_backslash(text) and may_have_escape(text, prose):
        return False
    if splits_tokens and prose:
        for character in text:
            if not is_among(BLANKS, character):
                return character not in "{["
    return not splits_tokens


@cython.final
cdef class Unescaped:
    """One reading of a text. `span` leads from its `text` back to the text as written."""

    def span(self, Py_ssize_t start, Py_ssize_t end):
        """Where `text[start:end]` is written. It never cuts an escape in two."""
        if not 0 <= start <= end <= len(self.text):
            raise IndexError("the span is not within the text")
        if self.origins is None:
            self.origins = self.find_origins()
        cdef const Py_ssize_t* origins = <const Py_ssize_t*><char*>self.origins
        return origins[start], origins[end]

    cdef bytearray find_origins(self):
        cdef Unescaper unescaper = new_unescaper(self.prose, self.splits_tokens, self.nested)
        cdef bytearray origins = bytearray((len(self.text) + 1) * sizeof(Py_ssize_t))
        unescaper.origins = <Py_ssize_t*><char*>origins
        unescaper.feed(self.written)
        unescaper.origins[len(self.text)] = unescaper.resolved_length()
        return origins

    cdef int lead_back(self, Spans* runs) except -1:
        """Apply `span` to sorted runs, without a table as long as the text."""
        cdef Unescaper unescaper = new_unescaper(self.prose, self.splits_tokens, self.nested)
        cdef Py_ssize_t size = len(self.written), read = 0, first = 0, number
        cdef bytearray table = bytearray((min(size, LONG_TEXT) + CARRIED_OVER) * sizeof(Py_ssize_t))
        cdef Py_ssize_t* edge
        unescaper.origins = <Py_ssize_t*><char*>table
        for number in range(2 * <Py_ssize_t>runs.count):
            edge = &runs.items[number // 2].end if number % 2 else &runs.items[number // 2].start
            while edge[0] >= first + unescaper.length and read < size:
                first += unescaper.length
                unescaper.feed(self.written[read:read + LONG_TEXT])
                read += LONG_TEXT
            if edge[0] < first + unescaper.length:
                edge[0] = unescaper.origins[edge[0] - first]
            else:
                edge[0] = unescaper.resolved_length()
        return 0


def unescape(str written not None, *, bint prose=True, bint splits_tokens=False):
    """The readings of `written` that may differ from it: none, the plain one, or both."""
    if reads_the_same(written, prose, splits_tokens):
        return []
    return readings_of(written, prose, splits_tokens)


cdef list readings_of(str written, bint prose, bint splits_tokens):
    cdef list readings = []
    cdef Unescaper unescaper
    cdef Unescaped reading
    for nested in (False, True):
        unescaper = new_unescaper(prose, splits_tokens, nested)
        reading = Unescaped.__new__(Unescaped)
        reading.text, reading.written = unescaper.feed(written), written
        reading.prose, reading.splits_tokens, reading.nested = prose, splits_tokens, nested
        reading.is_json = not (prose or nested or unescaper.malformed)
        readings.append(reading)
        if not unescaper.wrote_backslash:
            break
    return readings
