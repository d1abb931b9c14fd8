from libc.stdint cimport uint8_t, uint32_t, uint64_t

from wordgate._core.base.kernels cimport FoldTables
from wordgate._core.base.memory cimport Arena
from wordgate._core.keyword.glyphs cimport Glyph
from wordgate._core.keyword.letters cimport Reading
from wordgate._core.keyword.lexicon cimport Lexicon
from wordgate._core.keyword.spelling cimport Step
from wordgate._core.text.fold cimport CodeTable

cdef enum:
    BARRIER = 0  # it ends every attempt, and a word
    UNSEEN = 1  # marks and invisible characters, which change nothing
    UNJUDGED = 2  # only the search can judge it
    FIRST_COLUMN = 3
    MOST_COLUMNS = 255


cdef class Columns:
    cdef Lexicon lexicon
    cdef Arena arena
    cdef FoldTables* tables  # a character's code is its column
    cdef uint32_t count
    cdef bint has_hangul
    cdef Step steps[MOST_COLUMNS]  # what the rule is told of any glyph in a column
    cdef uint64_t symbols[MOST_COLUMNS]  # a bit, modulo 64, for each that it may be read as
    # The rest is used only while it is built.
    cdef uint64_t descriptions[MOST_COLUMNS]
    cdef CodeTable by_base  # a column plus one
    cdef uint8_t* by_unspaced_symbol
    cdef uint32_t unspaced_count, unspaced_columns
    cdef Reading* found

    cdef int fill_pages(self) except -1
    cdef int column_of(self, uint32_t point) except -1
    cdef int column_for(self, const Glyph* glyph, bint is_common) except -1
    cdef uint64_t description_of(self, const Step* step) noexcept
    cdef int finish_steps(self) except -1
