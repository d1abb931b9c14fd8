from wordgate._core.guard.spans cimport Spans
from wordgate._core.text.view cimport Text

cdef enum:
    CLEAN = -1  # from Matcher.propose
    BLOCKED = -1  # from Cursor.feed


cdef class Cursor:
    cdef Checker guard  # whose error the stream raises
    cdef Py_ssize_t rank  # of the entry behind the verdict, or -1
    cdef Py_ssize_t feed(self, const Text* text, Py_ssize_t offset) except -2
    cdef bint blocks_at_end(self, const Text* held) except -1


cdef class Matcher:
    cdef bint needs_confirming
    cdef Py_ssize_t propose(self, const Text* text) noexcept nogil
    cdef bint confirm(self, string, const Text* text, Py_ssize_t position) except -1
    cdef bint blocks(self, string) except -1
    cdef void locate(self, const Text* text, Spans* spans) noexcept nogil
    cdef Cursor cursor(self)


cdef class Checker:
    cdef Matcher matcher
    cdef Cursor cursor(self)


cdef inline bint is_long(const Text* text) noexcept nogil:
    """Worth releasing the GIL for: taking it back can cost a whole switch interval."""
    return text.length >= 1 << 15
