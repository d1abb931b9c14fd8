# What the prefilters share. Each reads one block of text and sets, in a bitmap, its candidates:
# the places where a pattern may start. One too many costs time; one too few misses a word.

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


cdef inline void set_first_bits(uint64_t* bitmap, size_t count) noexcept nogil:
    memset(bitmap, 0xFF, (count + 63) // 64 * sizeof(uint64_t))
    bitmap[(count - 1) // 64] >>= -count & 63


cdef inline bint has_bit(const uint64_t* bitmap, size_t index) noexcept nogil:
    return bitmap[index >> 6] >> (index & 63) & 1


cdef inline void set_bit(uint64_t* bitmap, size_t index) noexcept nogil:
    bitmap[index >> 6] |= <uint64_t>1 << (index & 63)
