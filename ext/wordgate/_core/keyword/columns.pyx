"""Sorts all characters into columns, which are all that the prefilter sees of them.

Characters share a column if the rule would treat them alike, marks and accents aside. A long
list's Chinese and Korean letters share columns too, and each is then read as any of the others.
"""

cimport cython

from wordgate._core.base.kernels cimport mark_busy
from wordgate._core.keyword.attempts cimport describe
from wordgate._core.keyword.glyphs cimport (
    ENCLOSING, HAN, HANGUL, LETTER, NO_SCRIPT, UNSPACED, Reader, Tables, glyph_at, in_word,
    is_tag, look_of, read_character, start_reading
)
from wordgate._core.keyword.letters cimport Letter, bare, find_readings
from wordgate._core.keyword.spelling cimport FIRST_DOUBTS
from wordgate._core.text.fold cimport PAGE_COUNT, PAGE_SIZE, value_at
from wordgate._core.text.hangul cimport is_jamo

cdef enum:
    SPARE_COLUMNS = 40  # kept for symbols, and for the look-alikes that no entry has
    FEWEST_UNSPACED_COLUMNS = 16
    PUNCTUATION_BLOCK = 0x2000
    ASTRAL_PAGE = 0xFF  # where the kernels put every astral character
    LAST_IN_PLANE = 0xFFFF


@cython.final
cdef class Columns:
    def __cinit__(self, Lexicon lexicon not None):
        cdef const Letter* letter
        cdef uint32_t point, symbol
        self.lexicon, self.arena, self.by_base = lexicon, Arena(), CodeTable()
        self.count, self.readings, self.by_description = FIRST_COLUMN, [set(), set(), set()], {}
        self.steps[BARRIER].kind = ENCLOSING
        self.tables = <FoldTables*>self.arena.take(1, sizeof(FoldTables))
        self.tables.likely_block = PUNCTUATION_BLOCK
        self.found = <Reading*>self.arena.take(lexicon.trie.letters.most_readings, sizeof(Reading))
        # Columns may run out, so the characters that matter most come first.
        for point in range(128):
            self.column_of(point)
        for symbol in range(lexicon.letters.count):
            letter = &lexicon.trie.letters.letters[symbol]
            if letter.kind == LETTER and 128 <= letter.key <= LAST_IN_PLANE:
                self.column_of(letter.key)
        self.unspaced_columns = max(
            <int>MOST_COLUMNS - SPARE_COLUMNS - <int>self.count, <int>FEWEST_UNSPACED_COLUMNS
        )
        self.fill_pages()
        self.finish_steps()

    cdef int fill_pages(self) except -1:
        cdef uint32_t** pages = <uint32_t**>self.arena.take(PAGE_COUNT, sizeof(uint32_t*))
        cdef uint32_t** uniform_pages = <uint32_t**>self.arena.take(MOST_COLUMNS, sizeof(uint32_t*))
        cdef const char* is_uniform = self.lexicon.characters.uniform_pages
        cdef const Tables* tables = self.lexicon.trie.tables
        cdef bint has_han = self.lexicon.letters.scripts & 1 << HAN
        cdef uint32_t page, at, point, column = 0, traits, last_traits = <uint32_t>-1
        cdef bint is_plain
        for page in range(PAGE_COUNT):
            # A Hangul syllable is filed under the one with no tail, perhaps on the page before.
            if is_uniform[page] and not (
                self.lexicon.letters.by_base.has_page(page)
                or self.lexicon.letters.by_base.has_page(bare(page * PAGE_SIZE) // PAGE_SIZE)
                or has_han and self.lexicon.characters.variants.has_page(page)
                or is_jamo(page * PAGE_SIZE)
            ):
                if tables.traits[page][0] != last_traits:
                    column, last_traits = self.column_of(page * PAGE_SIZE), tables.traits[page][0]
                if not uniform_pages[column]:
                    uniform_pages[column] = <uint32_t*>self.arena.take(PAGE_SIZE, sizeof(uint32_t))
                    for at in range(PAGE_SIZE):
                        uniform_pages[column][at] = column
                pages[page] = uniform_pages[column]
                continue
            pages[page] = <uint32_t*>self.arena.take(PAGE_SIZE, sizeof(uint32_t))
            for at in range(PAGE_SIZE):
                point = page * PAGE_SIZE + at
                traits = tables.traits[page][at]
                is_plain = page and not (
                    tables.piece_starts[page][at] or tables.looks[page][at] or is_jamo(point)
                    or tables.variants[page][at]
                    or value_at(self.lexicon.trie.letters.first_with_base, bare(point))
                )
                # A plain character has the column of the last plain one with the same traits.
                if not is_plain:
                    pages[page][at] = self.column_of(point)
                    continue
                if traits != last_traits:
                    column, last_traits = self.column_of(point), traits
                pages[page][at] = column
        self.tables.cells = <const uint32_t* const*>pages
        for page in range(LAST_IN_PLANE // PAGE_SIZE + 1):
            column = 0
            for at in range(PAGE_SIZE):
                self.tables.codes[page * PAGE_SIZE + at] = pages[page][at]
                column |= pages[page][at]
            if column or page == ASTRAL_PAGE:
                mark_busy(self.tables, page)
        return 0

    cdef int column_of(self, uint32_t point) except -1:
        cdef Reader reader
        cdef Glyph* glyph
        cdef uint32_t* known
        cdef Py_ssize_t number
        start_reading(&reader, self.lexicon.trie.tables)
        read_character(&reader, c" ", 0)  # for marks to attach to
        read_character(&reader, point, 1)
        glyph = glyph_at(&reader, 1)
        if is_tag(point) and reader.tables.disguises:
            return UNJUDGED
        if reader.count == 1:
            return UNSEEN
        if is_jamo(glyph.base) and self.lexicon.letters.scripts & 1 << HANGUL:
            return UNJUDGED  # it may be part of a syllable
        if point == c"I" and reader.tables.disguises:
            glyph.script, glyph.looks = NO_SCRIPT, look_of(c"i") | look_of(c"l")
            return self.column_for(glyph, True)
        known = self.by_base.slot(bare(glyph.base))
        if not known[0]:
            known[0] = 1 + self.column_for(glyph, point < 128 or in_word(glyph))
        # A character of several glyphs can pass for one only if it is like `…` for `.`.
        for number in range(2, reader.count):
            if glyph_at(&reader, number).base != glyph.base or self.readings[known[0] - 1]:
                return UNJUDGED
        return known[0] - 1

    cdef int column_for(self, const Glyph* glyph, bint is_common) except -1:
        """A rare symbol that merely looks like a letter is not worth a new column."""
        cdef Step step
        cdef Reading reading
        cdef size_t count = find_readings(self.lexicon.trie.letters, glyph, True, self.found)
        if count == 0 and (glyph.kind == UNSPACED or glyph.kind == ENCLOSING):
            return BARRIER
        describe(&step, glyph)
        readings = set()
        for reading in self.found[:count]:
            readings.add((reading.symbol, reading.stands_in and step.is_digit))
            is_common |= not reading.stands_in
        if glyph.kind == UNSPACED:
            description = self.unspaced_count % self.unspaced_columns
            self.unspaced_count += 1
        else:
            description = step.kind, step.is_star, step.is_stop, step.is_digit, frozenset(readings)
        column = self.by_description.get(description)
        if column is None:
            if self.count == MOST_COLUMNS or count and not is_common:
                return UNJUDGED
            column = self.by_description[description] = self.count
            self.steps[self.count] = step
            self.readings.append(set())
            self.count += 1
        self.readings[column].update(readings)
        return column

    cdef int finish_steps(self) except -1:
        """Whatever depends on a glyph's neighbours gets the value that lets the most through."""
        cdef Reading* readings
        cdef Step* step
        cdef uint32_t column
        for column in range(self.count):
            step = &self.steps[column]
            readings = <Reading*>self.arena.take(len(self.readings[column]), sizeof(Reading))
            step.readings, step.reading_count = readings, 0
            for symbol, stands_in in sorted(self.readings[column]):
                readings[step.reading_count] = Reading(symbol, stands_in, False)
                step.reading_count += 1
            step.place = step.word_place = 0
            step.first_doubts = step.first_doubts_anywhere = FIRST_DOUBTS
            step.is_same_again = step.may_repeat = step.may_start = True
            step.has_looks = step.is_exclamation = step.after_star = step.after_blank_stars = False
        self.readings = self.by_description = self.by_base = None
        return 0
