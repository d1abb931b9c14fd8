"""Finds the places where a word may be disguised.

An entry that is written plainly is left to the scanner. Any other match has an odd place in its
first word, or up to two characters before it: a mark or an invisible character, two scripts that
touch, a digit or symbol for a letter, emphasis inside the word, a letter three times, or single
letters in a row. Marking too much costs time; marking too little misses a word.
"""

cimport cython
from libc.string cimport memset

from wordgate._core.text.fold cimport PAGE_COUNT
from wordgate._core.keyword.glyphs cimport (
    DIGIT, EMPHASIS, ENCLOSING, JOINS_SHIFT, KIND_MASK, LETTER, OTHER_SCRIPT, SCRIPT_MASK,
    SCRIPT_SHIFT, UNSPACED, is_tag
)
from wordgate._core.base.kernels cimport Plane, lowest_bit, mark_busy
from wordgate._core.text.view cimport char_at, slice_of

cdef enum:
    AHEAD = 4  # shapes that are looked at after a place; one is before it
    CYRILLIC_BLOCK = 0x400
    PUNCTUATION_START = 0x2010
    PUNCTUATION_END = 0x2024
    CJK_PUNCTUATION_START = 0x3001
    CJK_PUNCTUATION_END = 0x3012

cdef uint8_t[4] GROUP_OF_SCRIPT = [LETTER_GROUP, LATIN_GROUP, CYRILLIC_GROUP, GREEK_GROUP]


@cython.final
cdef class Shapes:
    """Shared by all lists that have, or lack, letters other than Latin, Cyrillic and Greek."""

    def __cinit__(self, Characters characters not None, bint has_other_scripts):
        cdef uint32_t point, page
        cdef uint8_t shape
        self.characters, self.table = characters, CodeTable()
        self.has_other_scripts, self.fold = has_other_scripts, one_to_one(characters.outline)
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
        self.separators = "".join(sorted({
            chr(point) for point in range(CJK_PUNCTUATION_END)
            if is_common(point) and shape_of(self, point) & GROUP_MASK == NO_LETTER_GROUP
            and shape_of(self, point) not in (FRAGMENT, ATTACHED)
        }))

    cdef uint8_t work_out(self, uint32_t point) noexcept nogil:
        cdef uint32_t start = value_at(self.characters.outline.starts.pages, point)
        if start:
            if self.characters.outline.rows[start] == 0:
                return FRAGMENT if self.has_other_scripts or is_tag(point) else ATTACHED
            if self.characters.outline.rows[start] > 1:
                return FRAGMENT
            point = self.characters.outline.rows[start + 1]
        cdef uint32_t traits = value_at(self.characters.tables.traits, point)
        cdef int kind = traits & KIND_MASK
        cdef int script = traits >> SCRIPT_SHIFT & SCRIPT_MASK
        cdef bint has_looks = value_at(self.characters.tables.looks, point) != 0
        if traits >> JOINS_SHIFT and self.has_other_scripts:
            return FRAGMENT
        if kind == UNSPACED:
            return UNSPACED_SHAPE
        if kind == LETTER:
            if script == OTHER_SCRIPT and not (has_looks or self.has_other_scripts):
                return UNUSED_LETTER
            return GROUP_OF_SCRIPT[script] | point % 31
        if kind == DIGIT:
            return DIGIT_GROUP | point % 31
        if has_looks:
            if point == c"!":
                return EXCLAMATION
            return OPERATOR if point in (c"+", c"|") else STAND_IN
        if not is_common(point):
            return RARE_GAP
        return BARRIER if kind == ENCLOSING else EMPHASIS_SHAPE if kind == EMPHASIS else GAP

    cdef Py_ssize_t next_oddity(
        self, const Backend* backend, Oddities* block, const Text* text, Py_ssize_t start
    ) noexcept nogil:
        """The first odd place from `start` on, or the text's length."""
        cdef uint64_t bits
        cdef size_t at
        while start < text.length:
            if start >= block.end:
                judge_block(self, backend, block, text, start)
            at = start - block.start
            bits = block.marks[at >> 6] >> (at & 63)
            if bits:
                return start + lowest_bit(bits)
            start += 64 - (at & 63)
        return text.length

    cdef Py_ssize_t safe_start(
        self, const Text* text, Py_ssize_t place, Py_ssize_t floor, bint* inside_word
    ) noexcept nogil:
        """Where the rule can begin to read for a match at `place`, or `floor` if not after it.

        That is the start of the word, unless it could be part of a spaced one. Then it is at two
        letters of an earlier word: no spaced word reaches back past them.
        """
        cdef uint8_t shape
        cdef int letters = 0
        while place > floor:
            if shape_of(self, char_at(text, place)) in (BARRIER, GAP, RARE_GAP):
                break
            place -= 1
        inside_word[0] = not (place + 2 < text.length and starts_joined(self, text, place + 1))
        if place > floor and not inside_word[0]:
            return place + 1
        while place > floor and letters < 2:
            place -= 1
            shape = shape_of(self, char_at(text, place))
            letters = letters + 1 if shape & GROUP_MASK != NO_LETTER_GROUP else 0
        return max(place, floor)


cdef inline bint starts_joined(Shapes shapes, const Text* text, Py_ssize_t start) noexcept nogil:
    """Whether two different letters are at `start`."""
    cdef uint8_t first = shape_of(shapes, char_at(text, start))
    cdef uint8_t second = shape_of(shapes, char_at(text, start + 1))
    if first == CAPITAL_I or second == CAPITAL_I:
        return False
    return is_word_shape(first) and is_word_shape(second) and first != second


cdef inline bint is_common(uint32_t point) noexcept nogil:
    return (
        point < 0x100
        or PUNCTUATION_START <= point < PUNCTUATION_END
        or CJK_PUNCTUATION_START <= point < CJK_PUNCTUATION_END
    )


cdef Fold one_to_one(Fold fold):
    """`fold`, less what it deletes or expands."""
    cdef Fold kept = Fold()
    cdef uint32_t page, point, start
    kept.storage, kept.rows = fold.storage, fold.rows
    for page in range(PAGE_COUNT):
        if fold.starts.has_page(page):
            for point in range(page * PAGE_SIZE, (page + 1) * PAGE_SIZE):
                start = value_at(fold.starts.pages, point)
                if start and fold.rows[start] == 1:
                    kept.starts.slot(point)[0] = start
    return kept


cdef void judge_block(
    Shapes shapes, const Backend* backend, Oddities* block, const Text* text, Py_ssize_t start
) noexcept nogil:
    cdef Plane buffer
    cdef uint64_t[(ODDITY_BLOCK >> 6) + 1] unused
    cdef uint8_t* row = &buffer.bytes[64]  # aligned, with room for the shape before
    cdef Text part = slice_of(text, start, min(text.length, start + ODDITY_BLOCK + AHEAD))
    cdef Py_ssize_t index
    row[-1] = shape_of(shapes, char_at(text, start - 1)) if start else BARRIER
    if backend.fold == NULL:
        for index in range(part.length):
            row[index] = shape_of(shapes, char_at(&part, index))
    else:
        backend.fold(&shapes.tables, part.data, part.kind, part.length, row, unused)
    memset(row + part.length, BARRIER, 64 + AHEAD)
    block.start, block.end = start, min(text.length, start + ODDITY_BLOCK)
    backend.oddities(row, block.end - start, block.marks)
