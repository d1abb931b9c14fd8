"""Cuts a byte stream into server-sent events, however the network has cut it.

Every byte belongs to exactly one event, so the events' `raw` joins to the stream.
"""

from wordgate.gateway.errors import Unreadable

cimport cython
from libc.string cimport memchr, memcmp

cdef bytes BYTE_ORDER_MARK = b"\xef\xbb\xbf"


@cython.no_gc
cdef class Event:
    """`notes` are the comments and all other lines that hold text. What is absent is None."""

    cdef readonly bytes raw
    cdef readonly str name
    cdef readonly bytes data
    cdef readonly list notes


cdef inline Py_ssize_t find_line_end(const char* data, Py_ssize_t start, Py_ssize_t size) noexcept:
    """The position of the next CR or LF, or `size`."""
    # Searching a window at a time keeps a stream that has no LF, or no CR, linear.
    cdef Py_ssize_t window
    cdef const char* line_feed
    cdef const char* carriage_return
    while start < size:
        window = min(size - start, 512)
        line_feed = <const char*>memchr(data + start, c"\n", window)
        if line_feed:
            window = line_feed - data - start
        carriage_return = <const char*>memchr(data + start, c"\r", window)
        if carriage_return:
            return carriage_return - data
        if line_feed:
            return line_feed - data
        start += window
    return size


cdef inline bytes field_value(const char* line, Py_ssize_t size, bytes field):
    """The value of `line` if it sets `field`, else None."""
    cdef Py_ssize_t start = len(field)
    if size < start or memcmp(line, <const char*>field, start):
        return None
    if size == start:
        return b""
    if line[start] != c":":
        return None
    start += 2 if size > start + 1 and line[start + 1] == c" " else 1
    return line[start:size]


cpdef str decode(bytes line):
    try:
        return line.decode()
    except UnicodeDecodeError:
        raise Unreadable("an event is not UTF-8") from None


cdef bint is_count(bytes line) except -1:
    """Whether `line` sets `id` or `retry` to a number."""
    field, _, value = line.partition(b":")
    return field in (b"id", b"retry") and value.strip().isdigit()


cdef Event parse_event(bytes raw, bint is_first):
    cdef Event event = Event.__new__(Event)
    cdef const char* data = raw
    cdef Py_ssize_t start = 3 if is_first and raw.startswith(BYTE_ORDER_MARK) else 0
    cdef Py_ssize_t size
    cdef list data_lines = None
    event.raw = raw
    while start < len(raw):
        size = find_line_end(data, start, len(raw)) - start
        if size == 0:
            pass
        elif (value := field_value(data + start, size, b"data")) is not None:
            if event.data is None:
                event.data = value
            elif data_lines is None:
                data_lines = [event.data, value]
            else:
                data_lines.append(value)
        elif event.name is None and (value := field_value(data + start, size, b"event")):
            event.name = decode(value)
        elif not is_count(data[start:start + size]):
            if event.notes is None:
                event.notes = []
            event.notes.append(decode(data[start:start + size]))
        start += size + 1
    if data_lines is not None:
        event.data = b"\n".join(data_lines)
    return event


cdef class EventReader:
    """Buffers at most `limit` bytes of an unfinished event, and looks at each byte once."""

    cdef bytearray unfinished
    cdef Py_ssize_t limit
    cdef bint in_line  # the current line is not blank, so its end does not end the event
    cdef bint after_cr  # the last byte was a CR, so that an LF now ends no line
    cdef bint uses_crlf
    cdef bint awaits_lf  # the event is complete but for the LF of its last CRLF
    cdef bint started

    def __init__(self, Py_ssize_t limit):
        self.unfinished = bytearray()
        self.limit = limit

    def feed(self, bytes chunk not None):
        """Return the events that `chunk` completes."""
        cdef const char* data = chunk
        cdef Py_ssize_t size = len(chunk), start = 0, position = 0, end
        cdef list events = []
        cdef bint is_blank
        if size and self.after_cr:
            self.after_cr = False
            self.uses_crlf = data[0] == c"\n"
            position = self.uses_crlf
            if self.awaits_lf:
                self.awaits_lf = False
                events.append(self.complete(data[:position]))
                start = position
        while position < size:
            end = find_line_end(data, position, size)
            is_blank = end == position and not self.in_line
            self.in_line = end == size
            if self.in_line:
                break
            position = end + 1
            if data[end] == c"\r" and position == size:
                self.after_cr = True
                self.awaits_lf = is_blank and self.uses_crlf
            else:
                self.uses_crlf = data[end] == c"\r" and data[position] == c"\n"
                position += self.uses_crlf
            if is_blank and not self.awaits_lf:
                raw = chunk if position - start == size else data[start:position]
                events.append(self.complete(raw))
                start = position
        if start < size:
            self.unfinished += data[start:size]
            self.check_size(len(self.unfinished))
        return events

    def close(self):
        """Return what is left as a last event: some clients read it without its blank line."""
        return [self.complete(b"")] if self.unfinished else []

    cdef Event complete(self, bytes ending):
        cdef bint is_first = not self.started
        self.started = True
        self.check_size(len(self.unfinished) + len(ending))
        if self.unfinished:
            ending = b"".join((self.unfinished, ending))
            self.unfinished = bytearray()
        return parse_event(ending, is_first)

    cdef int check_size(self, Py_ssize_t size) except -1:
        if size > self.limit:
            raise Unreadable("an event exceeds max_response_bytes")
        return 0
