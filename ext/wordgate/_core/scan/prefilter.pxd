# What the prefilters share. Each reads one block of text and marks, in a bitmap, every place
# where a pattern may start. Marking too much costs time; marking too little misses a word.

from libc.stdint cimport uint8_t, uint16_t, uint64_t
from libc.string cimport memset

from wordgate._core.base.kernels cimport BLOCK, GRAM, REACH

cdef enum:
    BITMAP_WORDS = BLOCK // 64 + 1  # with room for the characters read past the last start


# The codes of a pattern's first symbols.
cdef struct Prefix:
    uint8_t codes[REACH]
    uint8_t length


# The units of a pattern's first symbols.
cdef struct Gram:
    uint16_t units[GRAM]
    uint8_t length


cdef inline void mark_all(uint64_t* marks, size_t count) noexcept nogil:
    memset(marks, 0xFF, (count + 63) // 64 * sizeof(uint64_t))
    marks[(count - 1) // 64] >>= -count & 63


cdef inline bint is_marked(const uint64_t* marks, size_t index) noexcept nogil:
    return marks[index >> 6] >> (index & 63) & 1


cdef inline void mark(uint64_t* marks, size_t index) noexcept nogil:
    marks[index >> 6] |= <uint64_t>1 << (index & 63)
