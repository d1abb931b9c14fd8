from libc.stdint cimport uint32_t

from wordgate._core.guard.spans cimport Spans
from wordgate._core.text.view cimport Text


cdef class Survey:
    cdef Spans spans
    cdef readonly tuple entries


cdef int finish_spans(Spans* spans) except -1
cdef Survey survey_of(Spans* spans, tuple entries)
cdef str masked(
    const Text* text, Py_ssize_t offset, const Spans* runs, uint32_t char, str replacement
)
