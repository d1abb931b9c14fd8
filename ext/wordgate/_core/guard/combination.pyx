"""The rules of all_of and any_of."""

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport uint32_t

from wordgate._core.base.memory cimport Buffer
from wordgate._core.guard.matcher cimport BLOCKED, CLEAN, NO_MEMORY, Checker, Cursor, Matcher
from wordgate._core.guard.spans cimport Spans
from wordgate._core.text.view cimport Text


cdef struct Member:
    PyObject* matcher  # borrowed from its guard, for use without the GIL
    uint32_t first_rank


@cython.final
cdef class CombinedMatcher(Matcher):
    """Its verdict is that of the first guard that objects."""

    cdef tuple guards
    cdef bint all_must_pass
    cdef Buffer storage
    cdef Member* members
    cdef Py_ssize_t count

    def __cinit__(self, tuple guards, bint all_must_pass):
        cdef Checker guard
        cdef uint32_t first_rank = 0
        self.guards, self.all_must_pass = guards, all_must_pass
        self.storage = Buffer()
        self.members = <Member*>self.storage.reserve(len(guards), sizeof(Member))
        for guard in guards:
            self.members[self.count] = Member(<PyObject*>guard.matcher, first_rank)
            self.needs_confirming |= guard.matcher.needs_confirming
            self.count += 1
            first_rank += guard.rank_count

    cdef Py_ssize_t propose(self, const Text* text) noexcept nogil:
        cdef Py_ssize_t verdict, first = CLEAN
        for index in range(self.count):
            verdict = (<Matcher>self.members[index].matcher).propose(text)
            if verdict == NO_MEMORY:
                return verdict
            if self.settles(index, verdict, &first):
                break
        return first

    cdef Py_ssize_t decide(self, string) except -2:
        cdef Py_ssize_t first = CLEAN
        for index in range(self.count):
            if self.settles(index, (<Matcher>self.members[index].matcher).decide(string), &first):
                break
        return first

    cdef inline bint settles(
        self, Py_ssize_t index, Py_ssize_t verdict, Py_ssize_t* first
    ) noexcept nogil:
        """Takes a member's verdict into `first`. Returns whether the rest can change nothing."""
        if verdict == CLEAN:
            first[0] = CLEAN
        elif first[0] == CLEAN:
            first[0] = self.members[index].first_rank + verdict
        return (verdict != CLEAN) == self.all_must_pass

    cdef void locate(self, const Text* text, Spans* spans) noexcept nogil:
        """It suits runs only, since the occurrences do not come in order."""
        cdef uint32_t first_rank = spans.first_rank
        for index in range(self.count):
            spans.first_rank = first_rank + self.members[index].first_rank
            (<Matcher>self.members[index].matcher).locate(text, spans)
        spans.first_rank = first_rank

    cdef Cursor new_cursor(self):
        return EveryCursor(self) if self.all_must_pass else Cursor()


@cython.final
cdef class EveryCursor(Cursor):
    """Releases what all of its guards would, and takes the verdict of the first that blocks."""

    cdef list cursors
    cdef const Member* members

    def __cinit__(self, CombinedMatcher matcher not None):
        self.cursors, self.members = [], matcher.members
        for guard in matcher.guards:
            self.cursors.append((<Checker>guard).cursor())

    cdef Py_ssize_t feed(self, const Text* text, Py_ssize_t offset, Spans* spans) except -2:
        cdef Py_ssize_t index, safe = offset + text.length
        cdef uint32_t first_rank = spans.first_rank if spans else 0
        for index in range(len(self.cursors)):
            safe = min(safe, self.turn_to(index, spans, first_rank).feed(text, offset, spans))
            if safe == BLOCKED:
                self.take_rank(index)
                break
        self.turn_to(0, spans, first_rank)
        return safe

    cdef bint blocks_at_end(self, const Text* held, Spans* spans) except -1:
        cdef Py_ssize_t index
        cdef uint32_t first_rank = spans.first_rank if spans else 0
        for index in range(len(self.cursors)):
            if self.turn_to(index, spans, first_rank).blocks_at_end(held, spans):
                self.take_rank(index)
                return True
        self.turn_to(0, spans, first_rank)
        return False

    cdef inline Cursor turn_to(self, Py_ssize_t index, Spans* spans, uint32_t first_rank):
        if spans:
            spans.first_rank = first_rank + self.members[index].first_rank
        return <Cursor>self.cursors[index]

    cdef inline void take_rank(self, Py_ssize_t index) noexcept:
        self.rank = self.members[index].first_rank + (<Cursor>self.cursors[index]).rank
