"""The prefilter for large alphabets: a Bloom filter of the patterns' first two to four symbols."""

from libc.stdint cimport uint16_t

from wordgate._core.alphabet cimport PAYLOAD_SHIFT
from wordgate._core.fold cimport value_at
from wordgate._core.prefilter cimport mark
from wordgate._core.text cimport char_at

cdef enum:
    SHORTEST = 2  # a pattern of one symbol is irregular
    LONGEST = 4  # symbols of 16 bits in a window


cdef class Grams:
    def __cinit__(self, size_t count):
        cdef int bits = 10
        while (<size_t>2 << bits) < count:
            bits += 1
        self.arena = Arena()
        self.words = <uint64_t*>self.arena.take(<size_t>1 << bits, sizeof(uint64_t))
        self.shift = 64 - bits

    cdef void add(self, const uint32_t* symbols, uint32_t length) noexcept:
        cdef uint64_t window = 0, hashed
        cdef int at, count = min(length, <uint32_t>LONGEST)
        for at in range(count):
            window = window << 16 | <uint16_t>symbols[at]
        hashed = hash_of(window, count)
        self.words[hashed >> self.shift] |= bits_of(hashed)

    cdef size_t mark_starts(self, Pages cells, const Text* text, uint64_t* marks) noexcept nogil:
        """Adds to `marks`; returns 0 if it added nothing."""
        cdef const uint64_t* words = self.words
        cdef int shift = self.shift, count
        cdef Text chars = text[0]
        cdef uint64_t window = 0, hashed
        cdef Py_ssize_t last
        cdef size_t hits = 0
        for last in range(chars.length):
            window = window << 16 | <uint16_t>(value_at(cells, char_at(&chars, last)) >> PAYLOAD_SHIFT)
            for count in range(SHORTEST, LONGEST + 1):
                hashed = hash_of(window, count)
                if not bits_of(hashed) & ~words[hashed >> shift] and last + 1 >= count:
                    mark(marks, last + 1 - count)
                    hits += 1
        return hits


cdef inline uint64_t hash_of(uint64_t window, int count) noexcept nogil:
    """Of the last `count` symbols."""
    return (window & (<uint64_t>-1 >> (64 - 16 * count))) * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t bits_of(uint64_t hashed) noexcept nogil:
    return <uint64_t>1 << (hashed >> 32 & 63) | <uint64_t>1 << (hashed >> 38 & 63)
