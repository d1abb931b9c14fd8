"""The runs that cover one string. They are packed, since a body may have millions."""

from wordgate.gateway.errors import Unreadable

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.stdint cimport INT32_MAX, INT32_MIN
from libc.stdlib cimport bsearch, qsort


@cython.final
cdef class Runs:
    def __cinit__(self):
        self.replacements = []

    def __dealloc__(self):
        PyMem_Free(self.items)

    cdef int add(self, Py_ssize_t start, Py_ssize_t end, int writer, str replacement) except -1:
        if start < INT32_MIN or end > INT32_MAX:
            raise Unreadable("a text is too long to mask")
        cdef Run run = Run(<int32_t>start, <int32_t>end, writer)
        cdef Run* items
        cdef Py_ssize_t known = self.sorted_count
        cdef bint is_in_order = not known or compare(&self.items[known - 1], &run) < 0
        # Each reading of a text with escapes tells most of its runs again.
        if not is_in_order and bsearch(&run, self.items, known, sizeof(Run), compare) != NULL:
            return 0
        if self.count == self.capacity:
            items = <Run*>PyMem_Realloc(self.items, (2 * self.count + 2) * sizeof(Run))
            if items == NULL:
                raise MemoryError
            self.items, self.capacity = items, 2 * self.count + 2
        while len(self.replacements) <= writer:
            self.replacements.append(None)
        self.replacements[writer] = replacement
        self.items[self.count] = run
        self.sorted_count += is_in_order and known == self.count
        self.count += 1
        return 0

    cdef int extend(self, Runs other, Py_ssize_t shift) except -1:
        cdef Run run
        for run in other.items[:other.count]:
            self.add(run.start + shift, run.end + shift, run.writer, other.replacements[run.writer])
        return 0

    cdef void sort(self) noexcept:
        if self.sorted_count < self.count:
            qsort(self.items, self.count, sizeof(Run), compare)
            self.sorted_count = self.count


cdef int compare(const void* left, const void* right) noexcept nogil:
    cdef Run first = (<const Run*>left)[0], second = (<const Run*>right)[0]
    if first.start != second.start:
        return -1 if first.start < second.start else 1
    if first.end != second.end:
        return -1 if first.end < second.end else 1
    return first.writer - second.writer
