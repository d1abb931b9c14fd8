from libc.stdint cimport uint8_t, uint64_t

from wordgate._core.kernels cimport SplitKernel, UnitKernel
from wordgate._core.memory cimport Arena
from wordgate._core.prefilter cimport Gram
from wordgate._core.text cimport Text


cdef class Syllables:
    cdef Arena arena
    cdef SplitKernel split
    cdef UnitKernel kernel
    cdef const void* tables
    cdef uint64_t* bloom
    cdef int bloom_shift

    cdef int build(self, const Gram* grams, size_t count) except -1
    cdef size_t mark_starts(
        self, const Text* text, const uint8_t* codes, uint64_t* marks
    ) noexcept nogil
