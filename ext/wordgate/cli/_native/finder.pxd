from wordgate._core.guard.matcher cimport Checker
from wordgate._core.guard.spans cimport Purpose
from wordgate._core.text.view cimport Text
from wordgate.cli._native.hits cimport Hits

# How a value is spelled in its file.
cdef enum Spelling:
    PLAIN
    JSON_ESCAPES
    DOUBLED_QUOTES


# How much had been found at some moment.
cdef struct Tally:
    Py_ssize_t hits, runs, hits_in_keys


cdef class Finder:
    cdef Checker guard
    cdef tuple entries
    cdef object unescape
    cdef bint masks, describes, judges_tone, splits_tokens, stays_in_line
    cdef str block
    cdef Text text
    cdef readonly Hits hits, runs
    cdef readonly list faults
    cdef readonly Py_ssize_t hits_in_keys

    cdef inline Tally tally(self) noexcept:
        return Tally(self.hits.count, self.runs.count, self.hits_in_keys)

    cdef inline void go_back(self, Tally tally) noexcept:
        self.hits.count, self.runs.count = tally.hits, tally.runs
        self.hits_in_keys = tally.hits_in_keys

    cdef int screen_lines(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int screen_each_line(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int screen(self, str value, Py_ssize_t offset, Spelling spelling, bint is_field) except -1
    cdef int screen_field(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int search(self, str source, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int collect(
        self, str source, Py_ssize_t start, Py_ssize_t end, Purpose purpose, Hits hits
    ) except -1
    cdef int search_unescaped(self, str value, bint is_field, Tally before) except -1
    cdef void place(
        self, Hits hits, Py_ssize_t first, Py_ssize_t offset, Spelling spelling
    ) noexcept
