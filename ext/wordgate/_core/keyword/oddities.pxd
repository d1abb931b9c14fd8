from libc.stdint cimport uint8_t, uint32_t, uint64_t

from wordgate._core.text.fold cimport PAGE_SIZE, CodeTable, Fold, value_at
from wordgate._core.keyword.glyphs cimport Characters
from wordgate._core.base.kernels cimport Backend, FoldTables
from wordgate._core.text.view cimport Text


cdef extern from "shapes.h":
    enum:
        GROUP_MASK "WG_GROUP_MASK"
        UNSPACED_SHAPE "WG_UNSPACED"
        NO_LETTER_GROUP "WG_NO_LETTER_GROUP"
        BARRIER "WG_BARRIER"
        FRAGMENT "WG_FRAGMENT"
        ATTACHED "WG_ATTACHED"
        GAP "WG_GAP"
        RARE_GAP "WG_RARE_GAP"
        EMPHASIS_SHAPE "WG_EMPHASIS"
        STAND_IN "WG_STAND_IN"
        OPERATOR "WG_OPERATOR"
        EXCLAMATION "WG_EXCLAMATION"
        WORD_BITS "WG_WORD_BITS"
        LATIN_GROUP "WG_LATIN_GROUP"
        CAPITAL_I "WG_CAPITAL_I"
        CYRILLIC_GROUP "WG_CYRILLIC_GROUP"
        GREEK_GROUP "WG_GREEK_GROUP"
        LETTER_GROUP "WG_LETTER_GROUP"
        UNUSED_LETTER "WG_UNUSED_LETTER"
        DIGIT_GROUP "WG_DIGIT_GROUP"

cdef enum:
    ODDITY_BLOCK = 2048


# The odd places of one block of a text.
cdef struct Oddities:
    Py_ssize_t start, end
    uint64_t marks[ODDITY_BLOCK >> 6]


cdef class Shapes:
    cdef Characters characters
    cdef bint has_other_scripts
    # For the scanner. What this fold leaves out, or these leave out of the separators, is odd.
    cdef Fold fold
    cdef str separators
    cdef CodeTable table
    cdef uint32_t empty_page[PAGE_SIZE]
    cdef FoldTables tables

    cdef uint8_t work_out(self, uint32_t point) noexcept nogil
    cdef Py_ssize_t next_oddity(
        self, const Backend* backend, Oddities* block, const Text* text, Py_ssize_t start
    ) noexcept nogil
    cdef Py_ssize_t safe_start(
        self, const Text* text, Py_ssize_t place, Py_ssize_t floor, bint* inside_word
    ) noexcept nogil


cdef inline uint8_t shape_of(Shapes shapes, uint32_t point) noexcept nogil:
    return value_at(shapes.tables.cells, point)


cdef inline bint is_word_shape(uint8_t shape) noexcept nogil:
    return shape & WORD_BITS
