from libc.stdint cimport uint8_t, uint32_t, uint64_t

from wordgate._core.scan.alphabet cimport Alphabet
from wordgate._core.base.kernels cimport REACH, TranslateKernel
from wordgate._core.base.memory cimport Arena
from wordgate._core.scan.prefilter cimport Prefix


cdef class Lanes:
    cdef Arena arena
    cdef uint8_t[256] columns  # by code
    cdef uint32_t width
    cdef uint32_t* table
    cdef uint32_t[REACH + 1] level_ends  # the rows of depth n or less end at offset level_ends[n]
    cdef TranslateKernel kernel
    cdef bint is_large  # its walks wait for memory, so more of them are faster

    cdef int build(
        self, const Prefix* prefixes, size_t count, size_t state_bound, Alphabet alphabet,
        bint whole_words,
    ) except -1
    cdef int choose_columns(self, const Prefix* prefixes, size_t count, bint merge) except -1
    cdef size_t add_candidates(
        self, const uint8_t* codes, size_t readable, uint64_t* candidates
    ) noexcept nogil
