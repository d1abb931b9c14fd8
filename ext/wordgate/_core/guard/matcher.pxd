from wordgate._core.guard.spans cimport Spans
from wordgate._core.text.view cimport Text

# A verdict is the rank of an entry that matches, or one of these. With no entries it is 0.
cdef enum:
    CLEAN = -1
    NO_MEMORY = -2

cdef enum:
    BLOCKED = -1  # from Cursor.feed
    UNDECIDED = 2  # from batch_verdict


cdef class Cursor:
    cdef Matcher owner
    cdef Py_ssize_t rank  # of the entry behind the verdict
    cdef Py_ssize_t feed(self, const Text* text, Py_ssize_t offset, Spans* spans) except -2
    cdef bint blocks_at_end(self, const Text* held, Spans* spans) except -1


cdef class Matcher:
    cdef bint needs_confirming
    cdef Py_ssize_t propose(self, const Text* text) noexcept nogil
    cdef Py_ssize_t decide(self, string) except -2
    cdef void locate(self, const Text* text, Spans* spans) noexcept nogil
    cdef Cursor new_cursor(self)


cdef class Checker:
    cdef Matcher matcher
    cdef readonly tuple entries
    cdef tuple members
    cdef Py_ssize_t rank_count
    cdef Cursor cursor(self)
    cdef tuple culprit(self, Py_ssize_t rank)


cdef inline bint is_long(const Text* text) noexcept nogil:
    """Worth releasing the GIL for: taking it back can cost a whole switch interval."""
    return text.length >= 1 << 15


cdef inline char batch_verdict(Matcher matcher, const Text* text) noexcept nogil:
    """False, True, or UNDECIDED if only `decide`, which needs the GIL, can tell."""
    cdef Py_ssize_t verdict = matcher.propose(text)
    if verdict == CLEAN:
        return False
    return UNDECIDED if matcher.needs_confirming or verdict == NO_MEMORY else 1
