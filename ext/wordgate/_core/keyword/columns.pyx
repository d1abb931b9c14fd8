"""Sorts all characters into columns, which are all that the prefilter sees of them.

Characters share a column if the rule would treat them alike, marks and accents aside. A long
list's Chinese and Korean letters share columns too, and each is then read as any of the others.
"""

cimport cython
from libc.string cimport memcpy, memset

from wordgate._core.base.kernels cimport mark_busy
from wordgate._core.keyword.glyphs cimport (
    ENCLOSING, HANGUL, LETTER, NO_SCRIPT, UNSPACED, Reader, Tables, glyph_at, in_word, is_tag,
    look_of, read_character, scrambled, start_reading
)
from wordgate._core.keyword.letters cimport Letter, find_readings
from wordgate._core.keyword.lexicon cimport MAY_END, ROOT, Node, child_of
from wordgate._core.keyword.spelling cimport FIRST_DOUBTS, describe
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
        self.has_hangul = lexicon.trie.letters.has_hangul
        self.count, self.steps[BARRIER].kind = FIRST_COLUMN, ENCLOSING
        self.by_unspaced_symbol = <uint8_t*>self.arena.take(lexicon.letters.count, 1)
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
        cdef bint has_han = self.lexicon.trie.letters.has_han
        cdef uint32_t page, at, point, column = 0, traits, last_traits = <uint32_t>-1
        cdef bint is_plain
        for page in range(PAGE_COUNT):
            if is_uniform[page] and not (
                self.lexicon.letters.by_base.has_page(page)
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
                    or value_at(self.lexicon.trie.letters.first_with_base, point)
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
        start_reading(&reader, self.lexicon.trie.tables)
        read_character(&reader, c" ", 0)  # for marks to attach to
        read_character(&reader, point, 1)
        glyph = glyph_at(&reader, 1)
        if reader.count > 2 or is_tag(point) and reader.tables.disguises:
            return UNJUDGED
        if reader.count == 1:
            return UNSEEN
        if is_jamo(glyph.base) and self.has_hangul:
            return UNJUDGED  # it may be part of a syllable
        if point == c"I" and reader.tables.disguises:
            glyph.script, glyph.looks = NO_SCRIPT, look_of(c"i") | look_of(c"l")
            return self.column_for(glyph, True)
        known = self.by_base.slot(glyph.base)
        if not known[0]:
            known[0] = 1 + self.column_for(glyph, point < 128 or in_word(glyph))
        return known[0] - 1

    cdef int column_for(self, const Glyph* glyph, bint is_common) except -1:
        """A rare symbol that merely looks like a letter is not worth a new column."""
        cdef Step step = lenient_step(glyph, self.lexicon.trie.letters.has_han)
        cdef size_t index, column = FIRST_COLUMN
        step.readings = self.found
        step.reading_count = find_readings(self.lexicon.trie.letters, glyph, True, self.found)
        if step.reading_count == 0 and (glyph.kind == UNSPACED or glyph.kind == ENCLOSING):
            if not (glyph.script == HANGUL and self.has_hangul):
                return BARRIER
        for index in range(step.reading_count):
            is_common |= not self.found[index].stands_in
            # Of the doubts that a stand-in raises, a state keeps only that about digits.
            self.found[index].stands_in &= step.is_digit
            self.found[index].adds_accents = False
        cdef uint64_t description = self.description_of(&step)
        while column < self.count and self.descriptions[column] != description:
            column += 1
        if column == self.count:
            if column == MOST_COLUMNS or step.reading_count and not is_common:
                return UNJUDGED
            step.readings = <Reading*>self.arena.take(step.reading_count, sizeof(Reading))
            memcpy(<Reading*>step.readings, self.found, step.reading_count * sizeof(Reading))
            self.steps[column], self.descriptions[column] = step, description
            self.count += 1
        for index in range(step.reading_count if glyph.kind == UNSPACED else 0):
            self.by_unspaced_symbol[self.found[index].symbol] = column
        return column

    cdef uint64_t description_of(self, const Step* step) noexcept:
        """A number that is equal for the glyphs that share a column."""
        cdef const Node* nodes = self.lexicon.trie.nodes
        cdef uint64_t traits = step.kind << 2 | step.is_star << 1 | step.is_stop
        cdef uint64_t description = scrambled(traits << 48 | step.stand_in_doubts)
        cdef Reading reading
        for reading in step.readings[:step.reading_count]:
            description += scrambled(<uint64_t>reading.symbol << 9 | reading.stands_in << 8)
            # A letter that is an entry by itself would make candidates of any that shared with it.
            first = child_of(nodes, ROOT, reading.symbol)
            if step.kind == UNSPACED and nodes[first].flags & MAY_END:
                return MOST_COLUMNS
        if step.kind != UNSPACED or step.reading_count == 0:
            return description
        self.unspaced_count += 1
        return 1 + self.unspaced_count % self.unspaced_columns

    cdef int finish_steps(self) except -1:
        """Gives each column of letters that need no spaces the readings of all of them."""
        cdef size_t[MOST_COLUMNS] counts
        cdef size_t column, symbol
        cdef Step* step
        cdef Reading reading
        memset(counts, 0, sizeof(counts))
        for symbol in range(self.lexicon.letters.count):
            counts[self.by_unspaced_symbol[symbol]] += 1
        for column in range(FIRST_COLUMN, self.count):
            if counts[column]:
                step = &self.steps[column]
                step.readings = <Reading*>self.arena.take(counts[column], sizeof(Reading))
                step.reading_count = 0
        for symbol in range(self.lexicon.letters.count):
            if self.by_unspaced_symbol[symbol] != BARRIER:
                step = &self.steps[self.by_unspaced_symbol[symbol]]
                (<Reading*>step.readings)[step.reading_count] = Reading(symbol, False, False)
                step.reading_count += 1
        for column in range(self.count):
            for reading in self.steps[column].readings[:self.steps[column].reading_count]:
                self.symbols[column] |= <uint64_t>1 << reading.symbol % 64
        self.by_base = None
        return 0


cdef inline Step lenient_step(const Glyph* glyph, bint stops_matter) noexcept:
    """What depends on the glyph's neighbours gets the value that lets the most through."""
    cdef Step step
    memset(&step, 0, sizeof(Step))
    describe(&step, glyph)
    step.first_doubts = step.first_doubts_anywhere = FIRST_DOUBTS
    step.is_same_again = step.may_start = True
    step.has_looks = step.is_exclamation = step.is_ambiguous = False
    step.is_stop = step.is_stop and stops_matter
    return step
