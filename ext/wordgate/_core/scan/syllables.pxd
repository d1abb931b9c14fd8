from libc.stdint cimport uint8_t, uint64_t

from wordgate._core.base.kernels cimport SplitKernel, UnitKernel
from wordgate._core.base.memory cimport Arena
from wordgate._core.scan.prefilter cimport Gram
from wordgate._core.text.view cimport Text


cdef class Syllables:
    cdef Arena arena
    cdef SplitKernel split
    cdef UnitKernel kernel
    cdef const void* tables
    cdef uint64_t* bloom
    cdef int bloom_shift
    cdef int prefilters  # those that it runs: BLOOM, perhaps after SYLLABLES or GRAMS

    cdef int build(self, const Gram* grams, size_t count) except -1
    cdef size_t add_candidates(
        self, const Text* text, const uint8_t* codes, uint64_t* candidates
    ) noexcept nogil
