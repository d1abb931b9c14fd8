from libc.stdint cimport uint32_t

from wordgate._core.base.memory cimport Buffer


cdef struct Pattern:
    uint32_t start  # in `symbols`
    uint32_t length
    uint32_t rank


cdef class Patterns:
    cdef Buffer item_storage, symbol_storage
    cdef Pattern* items
    cdef uint32_t* symbols  # code points, until an Alphabet renumbers them
    cdef uint32_t count, total, longest
    cdef bint numbered

    cpdef int add(self, pattern, uint32_t rank) except -1
