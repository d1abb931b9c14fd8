from libc.stdint cimport uint8_t, uint32_t

from wordgate._core.fold cimport PAGE_SIZE, CodeTable, value_at
from wordgate._core.glyphs cimport Characters
from wordgate._core.kernels cimport FoldKernel, FoldTables
from wordgate._core.text cimport Text

# A shape is one byte for one character of text. Its top three bits are its group; the letters
# and digits of the groups from LATIN_GROUP on differ in the rest, though not all of them do.
cdef enum:
    UNSPACED_SHAPE = 0x00
    # Characters that end a word.
    BARRIER = 0x20  # it is never a gap between spaced letters
    GAP = 0x21
    EMPHASIS_SHAPE = 0x22
    EXCLAMATION = 0x23
    STAND_IN = 0x24
    OPERATOR = 0x25  # + and |, which like digits stand in only where there are two letters
    RARE_GAP = 0x26  # one that is not among `separators`
    GROUP_MASK = 0xE0
    LATIN_GROUP = 0x40
    CAPITAL_I = 0x5F
    CYRILLIC_GROUP = 0x60
    GREEK_GROUP = 0x80
    LETTER_GROUP = 0xA0
    DIGIT_GROUP = 0xC0
    ODD = 0xFE  # anything but a whole glyph: a mark, an invisible character, a ligature

cdef enum:
    ODDITY_BLOCK = 2048


# The odd places of one block of a text.
cdef struct Oddities:
    Py_ssize_t start, end
    uint8_t is_odd[ODDITY_BLOCK + 64]


cdef class Shapes:
    cdef Characters characters
    cdef str separators  # that the scanner is told of, as they are once folded
    cdef CodeTable table
    cdef uint32_t empty_page[PAGE_SIZE]
    cdef FoldTables tables

    cdef uint8_t work_out(self, uint32_t point) noexcept nogil
    cdef Py_ssize_t next_oddity(
        self, FoldKernel kernel, Oddities* block, const Text* text, Py_ssize_t start
    ) noexcept nogil
    cdef Py_ssize_t safe_start(
        self, const Text* text, Py_ssize_t place, Py_ssize_t floor
    ) noexcept nogil


cdef inline uint8_t shape_of(Shapes shapes, uint32_t point) noexcept nogil:
    return value_at(shapes.tables.cells, point)


cdef inline uint8_t is_word_shape(uint8_t shape) noexcept nogil:
    return <uint8_t>(shape - LATIN_GROUP) < ODD - LATIN_GROUP
