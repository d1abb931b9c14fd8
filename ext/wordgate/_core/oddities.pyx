"""Finds the places where a word may be disguised. They are the same for every list.

An entry that is written plainly is left to the scanner. Any other match has an odd place in its
first word, or up to two characters before it: a mark or an invisible character, two scripts that
touch, a digit or symbol for a letter, emphasis inside the word, a letter three times, or single
letters in a row. Marking too much costs time; marking too little misses a word.
"""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memchr, memset

from wordgate._core.fold cimport PAGE_COUNT
from wordgate._core.glyphs cimport (
    DIGIT, EMPHASIS, ENCLOSING, JOINS_SHIFT, KIND_MASK, LETTER, SCRIPT_MASK, SCRIPT_SHIFT, UNSPACED
)
from wordgate._core.kernels cimport mark_busy
from wordgate._core.text cimport char_at, slice_of

cdef enum:
    AHEAD = 4  # shapes that are looked at after a place; one is before it
    CYRILLIC_BLOCK = 0x400
    PUNCTUATION_START = 0x2010
    PUNCTUATION_END = 0x2024

cdef uint8_t[4] GROUP_OF_SCRIPT = [LETTER_GROUP, LATIN_GROUP, CYRILLIC_GROUP, GREEK_GROUP]


@cython.final
cdef class Shapes:
    def __cinit__(self, Characters characters not None):
        cdef uint32_t point, page
        cdef uint8_t shape
        self.characters, self.table = characters, CodeTable()
        self.empty_page = [RARE_GAP] * 256
        for page in range(PAGE_COUNT):
            if not (
                characters.traits.has_page(page) or characters.looks.has_page(page)
                or characters.outline.starts.has_page(page)
            ):
                (<const uint32_t**>self.table.pages)[page] = self.empty_page
            else:
                for point in range(page * PAGE_SIZE, (page + 1) * PAGE_SIZE):
                    shape = self.work_out(point)
                    if shape:
                        self.table.slot(point)[0] = shape
            if page < 256 and self.table.has_page(page):
                mark_busy(&self.tables, page)
        self.table.slot(c"I")[0] = CAPITAL_I
        self.tables.cells, self.tables.likely_block = self.table.pages, CYRILLIC_BLOCK
        for point in range(0x10000):
            self.tables.codes[point] = shape_of(self, point)
        self.separators = "".join([
            chr(point) for point in range(PUNCTUATION_END)
            if is_common(point) and shape_of(self, point) & GROUP_MASK == BARRIER
        ])

    cdef uint8_t work_out(self, uint32_t point) noexcept nogil:
        cdef uint32_t start = value_at(self.characters.outline.starts.pages, point)
        if start:
            if self.characters.outline.rows[start] != 1:
                return ODD
            point = self.characters.outline.rows[start + 1]
        cdef uint32_t traits = value_at(self.characters.tables.traits, point)
        cdef int kind = traits & KIND_MASK
        if traits >> JOINS_SHIFT:
            return ODD
        if kind == UNSPACED:
            return UNSPACED_SHAPE
        if kind == LETTER:
            return GROUP_OF_SCRIPT[traits >> SCRIPT_SHIFT & SCRIPT_MASK] | point % 31
        if kind == DIGIT:
            return DIGIT_GROUP | point % 31
        if value_at(self.characters.tables.looks, point):
            return EXCLAMATION if point == c"!" else OPERATOR if point in (c"+", c"|") else STAND_IN
        if not is_common(point):
            return RARE_GAP
        return BARRIER if kind == ENCLOSING else EMPHASIS_SHAPE if kind == EMPHASIS else GAP

    cdef Py_ssize_t next_oddity(
        self, FoldKernel kernel, Oddities* block, const Text* text, Py_ssize_t start
    ) noexcept nogil:
        """The first odd place from `start` on, or the text's length."""
        cdef const uint8_t* found
        while start < text.length:
            if start >= block.end:
                judge_block(self, kernel, block, text, start)
            found = <const uint8_t*>memchr(block.is_odd + start - block.start, 1, block.end - start)
            if found != NULL:
                return block.start + (found - block.is_odd)
            start = block.end
        return text.length

    cdef Py_ssize_t safe_start(
        self, const Text* text, Py_ssize_t place, Py_ssize_t floor
    ) noexcept nogil:
        """Where the rule can begin to read for a match at `place`, or `floor` if not after it.

        That is at two letters before the word: no spaced word or gap reaches back past them.
        """
        cdef uint8_t shape
        cdef int letters = 0
        while place > floor:
            if shape_of(self, char_at(text, place)) in (BARRIER, GAP, RARE_GAP):
                break
            place -= 1
        while place > floor and letters < 2:
            place -= 1
            shape = shape_of(self, char_at(text, place))
            letters = letters + 1 if is_letter(shape) else 0
        return max(place, floor)


cdef inline bint is_common(uint32_t point) noexcept nogil:
    return point < 0x100 or PUNCTUATION_START <= point < PUNCTUATION_END


cdef void judge_block(
    Shapes shapes, FoldKernel kernel, Oddities* block, const Text* text, Py_ssize_t start
) noexcept nogil:
    cdef uint8_t[1 + ODDITY_BLOCK + 2 * 64] buffer
    cdef uint64_t[(ODDITY_BLOCK >> 6) + 1] unused
    cdef uint8_t* row = buffer + 1
    cdef Text part = slice_of(text, start, min(text.length, start + ODDITY_BLOCK + AHEAD))
    cdef Py_ssize_t index, word
    buffer[0] = shape_of(shapes, char_at(text, start - 1)) if start else BARRIER
    if kernel == NULL:
        for index in range(part.length):
            row[index] = shape_of(shapes, char_at(&part, index))
    else:
        kernel(&shapes.tables, part.data, part.kind, part.length, row, unused)
    memset(row + part.length, BARRIER, 64 + AHEAD)
    block.start, block.end = start, min(text.length, start + ODDITY_BLOCK)
    for word in range((block.end - start + 63) // 64):
        for index in range(64):
            block.is_odd[word * 64 + index] = is_odd(buffer + word * 64 + index)


# What follows has no branches, so that the compiler turns it into vector instructions.


cdef inline uint8_t is_letter(uint8_t shape) noexcept nogil:
    """Or a digit."""
    return (shape & GROUP_MASK != BARRIER) & (shape != ODD)


cdef inline uint8_t is_gap(uint8_t shape) noexcept nogil:
    return <uint8_t>(shape - GAP) <= RARE_GAP - GAP


cdef inline uint8_t is_odd(const uint8_t* window) noexcept nogil:
    cdef uint8_t before = window[0], here = window[1]
    cdef uint8_t first = window[2], second = window[3], third = window[4], fourth = window[5]
    cdef uint8_t mixed = is_letter(first) & (
        ((here ^ first) & GROUP_MASK != 0) | (first == CAPITAL_I)
    )
    cdef uint8_t thrice = (here != UNSPACED_SHAPE) & (first == second) & (
        (here == first) | (here == CAPITAL_I)
    )
    # A spaced word that begins with a digit has a letter further on, or is left to the scanner.
    cdef uint8_t spaced = (here < DIGIT_GROUP) & (is_letter(before) ^ 1) & is_gap(first) & (
        is_letter(second) & (is_letter(third) ^ 1)
        | is_gap(second) & (is_gap(third) | is_letter(third) & (is_letter(fourth) ^ 1))
    )
    cdef uint8_t emphasised = (here == EMPHASIS_SHAPE) & is_letter(before) & (
        is_letter(first)
        | (first == EMPHASIS_SHAPE) & (is_letter(second) | (second == EMPHASIS_SHAPE))
    )
    cdef uint8_t rare_edge = (
        is_word_shape(here) & (first == RARE_GAP) | (here == RARE_GAP) & is_word_shape(first)
    )
    cdef uint8_t touches_word = (
        is_letter(before) | is_letter(first) | (before == EMPHASIS_SHAPE) | (first == EMPHASIS_SHAPE)
    )
    cdef uint8_t exclaims = is_letter(before) & ((first == GAP) | (first == BARRIER))
    return (
        is_letter(here) & (mixed | thrice | spaced) | emphasised | rare_edge | (here == ODD)
        | (here == STAND_IN) | (here == OPERATOR) & touches_word
        | (here == EXCLAMATION) & (exclaims ^ 1)
    )
