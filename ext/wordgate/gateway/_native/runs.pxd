from libc.stdint cimport int32_t


cdef struct Run:
    int32_t start  # a run may reach past either end of its string
    int32_t end
    int32_t writer  # a position in `replacements`; of two equal runs, the lower one is written


cdef class Runs:
    cdef Run* items
    cdef Py_ssize_t count, capacity
    cdef Py_ssize_t sorted_count  # so many of the first items are in order
    cdef list replacements

    cdef int add(self, Py_ssize_t start, Py_ssize_t end, int writer, str replacement) except -1
    cdef int extend(self, Runs other, Py_ssize_t shift) except -1
    cdef void sort(self) noexcept
