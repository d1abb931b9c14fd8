"""The rules of all_of and any_of."""

cimport cython
from cpython.object cimport PyObject

from wordgate._core.guard.matcher cimport BLOCKED, CLEAN, Checker, Cursor, Matcher
from wordgate._core.base.memory cimport Buffer
from wordgate._core.text.view cimport Text


@cython.final
cdef class CombinedMatcher(Matcher):
    cdef tuple guards
    cdef bint all_must_pass
    cdef Buffer storage
    cdef PyObject** matchers  # borrowed from `guards`, for use without the GIL
    cdef Py_ssize_t count

    def __cinit__(self, tuple guards, bint all_must_pass):
        cdef Checker guard
        self.guards, self.all_must_pass = guards, all_must_pass
        self.storage = Buffer()
        self.matchers = <PyObject**>self.storage.reserve(len(guards), sizeof(PyObject*))
        for guard in guards:
            self.matchers[self.count] = <PyObject*>guard.matcher
            self.needs_confirming |= guard.matcher.needs_confirming
            self.count += 1

    cdef Py_ssize_t propose(self, const Text* text) noexcept nogil:
        """The position is the index of the first guard that objects."""
        cdef Py_ssize_t index
        for index in range(self.count):
            if ((<Matcher>self.matchers[index]).propose(text) != CLEAN) == self.all_must_pass:
                return index if self.all_must_pass else CLEAN
        return CLEAN if self.all_must_pass else 0

    cdef bint confirm(self, string, const Text* text, Py_ssize_t position) except -1:
        cdef Checker guard
        for guard in self.guards[position:]:
            if guard.matcher.blocks(string) == self.all_must_pass:
                return self.all_must_pass
        return not self.all_must_pass

    cdef Cursor cursor(self):
        return EveryCursor(self.guards) if self.all_must_pass else Cursor()


@cython.final
cdef class EveryCursor(Cursor):
    """Releases what all of its guards would, and takes the verdict of the first that blocks."""

    cdef list cursors

    def __cinit__(self, tuple guards):
        self.cursors = []
        for guard in guards:
            self.cursors.append((<Checker?>guard).cursor())

    cdef Py_ssize_t feed(self, const Text* text, Py_ssize_t offset) except -2:
        cdef Py_ssize_t safe = offset + text.length
        cdef Cursor cursor
        for cursor in self.cursors:
            safe = min(safe, cursor.feed(text, offset))
            if safe == BLOCKED:
                self.guard, self.rank = cursor.guard, cursor.rank
                break
        return safe

    cdef bint blocks_at_end(self, const Text* held) except -1:
        cdef Cursor cursor
        for cursor in self.cursors:
            if cursor.blocks_at_end(held):
                self.guard, self.rank = cursor.guard, cursor.rank
                return True
        return False
