"""Finds the values in JSON's bytes without parsing them."""

from wordgate.gateway.errors import Unreadable

cimport cython

cdef enum:
    NUMBERS_A_VALUE = 10  # a number in an array is that much quicker to parse than a member
    LONGEST_NUMBER = 64  # the time for a longer one grows with the square of its length


def count_values(bytes document not None):
    """Count the values that parsing would build. An empty array or object counts twice.

    A number in an array counts as a fraction of one, and each digit of a huge number as one.
    """
    cdef const char* data = document
    cdef Py_ssize_t size = len(document), position = 0, count = 1, numbers = 0, digits = 0
    cdef bint in_string = False, has_string = False
    with nogil:
        while position < size:
            if data[position] == b'"':
                in_string, has_string = not in_string, True
            elif in_string:
                position += data[position] == b"\\"
            elif b"0" <= data[position] <= b"9":
                digits += 1
                count += digits > LONGEST_NUMBER
            elif data[position] in b",[{":
                if data[position] == b"," and digits and not has_string:
                    numbers += 1
                else:
                    count += 1
                digits, has_string = 0, False
            position += 1
    return count + numbers // NUMBERS_A_VALUE


cdef enum:
    NOT_ENDED = -1


cdef class ValueFinder:
    """Follows a series of values that arrives in pieces: lines, or the elements of one array.

    A value that opens with no bracket or quote runs to the end of its line or element.
    """

    cdef bint in_value
    cdef bint is_array, in_array, is_bare, in_string, after_backslash
    cdef bint has_begun  # before that, a byte-order mark is padding
    cdef Py_ssize_t depth
    cdef Py_ssize_t start  # of the current value, in the chunk where it began

    def __init__(self, bint is_array=False):
        self.is_array = is_array

    def find_end(self, bytes chunk not None, size_t start=0):
        """Where in `chunk` the current or next value ends, or None."""
        cdef Py_ssize_t end = self.scan(chunk, min(start, <size_t>len(chunk)), len(chunk))
        return None if end == NOT_ENDED else end

    cdef Py_ssize_t scan(self, const char* data, Py_ssize_t position, Py_ssize_t size) noexcept:
        cdef char byte
        while position < size and not self.in_value:
            byte = data[position]
            self.has_begun |= byte not in b"\xef\xbb\xbf"
            if not self.has_begun:
                pass
            elif self.is_array and byte == (c"]" if self.in_array else c"["):
                self.in_array = not self.in_array
            elif byte not in b" \t\r\n\x1e" and not (self.in_array and byte == c","):
                self.in_value, self.is_bare, self.start = True, byte not in b'{["', position
                break
            position += 1
        for position in range(position, size):
            byte = data[position]
            if self.is_bare:
                if byte == c"\n" or self.in_array and byte in b",]":
                    self.in_value = False
                    return position
                continue
            if self.after_backslash:
                self.after_backslash = False
            elif byte == c'"':
                self.in_string = not self.in_string
            elif self.in_string:
                self.after_backslash = byte == c"\\"
            else:
                self.depth += (byte in b"{[") - (byte in b"}]")
            if not (self.depth or self.in_string):
                self.in_value = False
                return position + 1
        return NOT_ENDED


@cython.final
cdef class ValueReader(ValueFinder):
    """Cuts bytes into pairs: a value with what surrounds it, and the value alone or None.

    The first halves join to the stream. At most `limit` bytes of an unfinished value are buffered.
    """

    cdef bytearray unfinished
    cdef Py_ssize_t value_start  # in `unfinished`
    cdef Py_ssize_t limit

    def __init__(self, Py_ssize_t limit, bint is_array):
        ValueFinder.__init__(self, is_array)
        self.unfinished = bytearray()
        self.limit = limit

    def feed(self, bytes chunk not None):
        cdef const char* data = chunk
        cdef Py_ssize_t size = len(chunk), position = 0, end, raw_end
        cdef list pairs = []
        cdef bint had_begun
        while position < size:
            had_begun = self.in_value
            end = self.scan(data, position, size)
            if end == NOT_ENDED and not self.in_value:
                pairs.append((data[position:size], None))
                break
            if not had_begun:
                self.value_start = self.start - position
            raw_end = end = size if end == NOT_ENDED else end
            while raw_end < size and data[raw_end] in b" \r\n":
                raw_end += 1
            self.unfinished += data[position:raw_end]
            if len(self.unfinished) > self.limit:
                raise Unreadable("an event exceeds max_response_bytes")
            if not self.in_value:
                pairs.append(self.complete(raw_end - end))
            position = raw_end
        return pairs

    def close(self):
        return [self.complete(0)] if self.unfinished else []

    cdef tuple complete(self, Py_ssize_t trailing):
        cdef bytes raw = bytes(self.unfinished)
        self.unfinished = bytearray()
        return raw, raw[self.value_start:len(raw) - trailing]
