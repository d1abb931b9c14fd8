from libc.stdint cimport uint32_t, uint64_t

from wordgate._core.fold cimport Pages
from wordgate._core.memory cimport Arena
from wordgate._core.text cimport Text


cdef class Grams:
    cdef Arena arena
    cdef uint64_t* words
    cdef int shift

    cdef void add(self, const uint32_t* symbols, uint32_t length) noexcept
    cdef size_t mark_starts(self, Pages cells, const Text* text, uint64_t* marks) noexcept nogil
