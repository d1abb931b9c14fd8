from libc.stdint cimport uint8_t, uint32_t, uint64_t

from wordgate._core.base.memory cimport Arena, Buffer
from wordgate._core.keyword.glyphs cimport COMMON, Glyph, Tables
from wordgate._core.text.fold cimport CodeTable, Pages

# Each distinct glyph of a list has a symbol. These two come first, and stand for no glyph.
cdef enum:
    BETWEEN_WORDS = 0
    WILDCARD = 1


cdef struct Letter:
    uint64_t key
    uint32_t accents
    uint32_t looks  # none unless it is a letter with no mark but accents
    # Each chain ends at symbol 0.
    uint32_t next_with_key
    uint32_t next_with_base
    uint8_t kind
    uint8_t script


# One way to take a glyph of the text for a glyph of the list.
cdef struct Reading:
    uint32_t symbol
    uint8_t stands_in  # it only looks like it
    uint8_t adds_accents


cdef struct LetterIndex:
    const Letter* letters  # by symbol
    uint32_t* slots  # open addressing by key, with 0 for a free slot
    size_t slot_mask
    Pages first_with_base
    const uint32_t* lookalikes  # the symbols that look like `a`, then those like `b`, and so on
    uint32_t lookalike_starts[27]
    bint has_han, has_hangul
    size_t most_readings  # of one glyph
    const Reading* common_readings  # those of each of Tables.common in turn
    uint32_t common_starts[COMMON + 1]


cdef class Letters:
    cdef LetterIndex index
    cdef uint32_t count
    cdef uint32_t common_symbols[COMMON]
    cdef Buffer storage, reading_storage
    cdef Arena slot_storage, arena
    cdef CodeTable by_base

    cdef uint32_t symbol_for(self, const Glyph* glyph, uint32_t accents) except 0
    cdef uint32_t add(self, const Glyph* glyph, uint32_t accents) except 0
    cdef int grow_slots(self) except -1
    cdef int finish(self, const Tables* tables) except -1


cdef size_t find_readings(
    const LetterIndex* index, const Glyph* glyph, bint any_marks, Reading* readings
) noexcept nogil
