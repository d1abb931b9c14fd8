from wordgate._core.guard.matcher cimport Checker
from wordgate._core.text.view cimport Text

# How a value is spelled in its file.
cdef enum Spelling:
    PLAIN
    JSON_ESCAPES
    DOUBLED_QUOTES


cdef class Hit:
    cdef readonly object entry, field
    cdef readonly str text
    cdef readonly Py_ssize_t start, end, line, column
    cdef readonly bint in_key


cdef class Finder:
    cdef Checker guard
    cdef object unescape
    cdef bint masks, judges_tone, splits_tokens, stays_in_line
    cdef str block
    cdef Text text
    cdef readonly list hits, runs, faults

    cdef int screen_lines(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int screen_each_line(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int screen(self, str value, Py_ssize_t offset, Spelling spelling, bint is_field) except -1
    cdef int screen_field(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int search(
        self, str source, Py_ssize_t start, Py_ssize_t end, list hits, list runs
    ) except -1
    cdef int search_unescaped(self, str value, bint is_field, list hits, list runs) except -1
    cdef int place(self, list hits, Py_ssize_t offset, Spelling spelling) except -1
