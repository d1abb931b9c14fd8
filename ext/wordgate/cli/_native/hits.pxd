from libc.stdint cimport uint32_t

from wordgate._core.base.memory cimport Buffer


cdef struct Found:
    Py_ssize_t start, end
    uint32_t length  # in characters, with its escapes resolved
    uint32_t rank
    uint32_t text, field  # places in `Hits.names`


cdef class Hit:
    cdef readonly object entry, text, field
    cdef readonly Py_ssize_t start, end, length, line, column


cdef class Hits:
    cdef Buffer storage
    cdef Found* items
    cdef Py_ssize_t count
    cdef str block
    cdef Py_ssize_t first_line
    cdef tuple entries
    cdef list names
    cdef dict places_of_texts

    cdef int add(self, Found found) except -1
    cdef Py_ssize_t place_of(self, str text) except -1
    cdef int name_field(self, Py_ssize_t first, str field) except -1
    cdef int merge(self, Py_ssize_t first, Py_ssize_t middle, bint joins) except -1
