"""A fold specialised for one list, in two resolutions.

Symbols are exact and feed the automaton: each letter of the list has its own, and all other
characters share 0. Codes are bytes, one a character, and feed the prefilters: letters may share
one, and Chinese, Japanese and Korean ones have none (see syllables.pyx). A character that is
deleted, that expands into letters of the list, or that is a pattern by itself has the code
IRREGULAR, and no prefilter judges the text around it.
"""

from libc.string cimport memchr, memset

from wordgate._core.text.fold cimport PAGE_COUNT, PAGE_SIZE, value_at
from wordgate._core.text.hangul cimport is_hangul_syllable, is_jamo
from wordgate._core.base.kernels cimport is_syllable, mark_busy, selected
from wordgate._core.base.gil cimport share_gil
from wordgate._core.scan.patterns cimport Pattern
from wordgate._core.scan.prefilter cimport set_bit
from wordgate._core.text.view cimport char_at

cdef enum:
    ASCII = 128
    SHARED_CODES = IRREGULAR - ASCII
    PUNCTUATION_BLOCK = 0x2000
    FULLWIDTH_BLOCK = 0xFF00
    ASTRAL_PAGE = 0xFF  # where the kernels put every astral character


cdef class Alphabet:
    """Renumbers `patterns` from code points to symbols.

    `aliases` maps a folded character to the letter that it is read as. `wildcard` is a character
    that stands, in a pattern, for any character outside the alphabet. For `composes_hangul`,
    see Scanner.
    """

    def __cinit__(
        self,
        Fold fold not None,
        Patterns patterns not None,
        dict aliases,
        wildcard,
        bint composes_hangul,
    ):
        cdef CodeTable symbols = CodeTable()
        cdef uint32_t index
        if patterns.numbered:
            raise ValueError("these patterns belong to another scanner")
        letters = letters_by_frequency(patterns)
        letters += sorted({ord(letter) for letter in aliases.values()}.difference(letters))
        if wildcard is not None:
            letters.remove(ord(wildcard))
        for index, letter in enumerate(letters):
            symbols.slot(letter)[0] = index + 1
        for alias, letter in aliases.items():
            symbols.slot(ord(alias))[0] = value_at(symbols.pages, ord(letter))
        for index in range(patterns.total):
            share_gil(index)
            patterns.symbols[index] = value_at(symbols.pages, patterns.symbols[index])
        patterns.numbered = True

        self.arena = Arena()
        self.composes_hangul = composes_hangul
        self.size = len(letters) + 1
        self.assign_codes(letters, patterns, wildcard is not None)
        self.note_neighbours(patterns)
        self.fill_cells(fold, symbols)
        self.fill_kernel_tables(letters, wildcard is not None)

    cdef int assign_codes(self, list letters, Patterns patterns, bint codes_all) except -1:
        cdef uint32_t symbol = 0, letter, shared = 0, index
        self.codes = <uint8_t*>self.arena.take(self.size, 1)
        self.letters = <uint32_t*>self.arena.take(self.size, sizeof(uint32_t))
        for letter in letters:
            symbol += 1
            self.letters[symbol] = letter
            if 0 < letter < ASCII:
                self.codes[symbol] = letter
            elif is_jamo(letter):
                # Jamo are rare in text, so the automaton can afford to judge each one.
                self.codes[symbol] = 0 if self.composes_hangul else IRREGULAR
            elif codes_all or not is_syllable(letter):
                # Teddy reads only a code's low bits. Counting down, the first ones look like no
                # ASCII letter, and the next like rare ones.
                self.codes[symbol] = IRREGULAR - 1 - shared % SHARED_CODES
                shared += 1
        for index in range(patterns.count):
            symbol = patterns.symbols[patterns.items[index].start]
            if patterns.items[index].length == 1 and self.codes[symbol]:
                self.codes[symbol] = IRREGULAR
        return 0

    cdef int note_neighbours(self, Patterns patterns) except -1:
        cdef Pattern pattern
        cdef uint32_t at, symbol
        self.is_inner = <bint*>self.arena.take(self.size, sizeof(bint))
        self.joins = <uint8_t*>self.arena.take(256, 256)
        for at in range(256):
            self.joins[at << 8 | IRREGULAR] = self.joins[IRREGULAR << 8 | at] = True
        for pattern in patterns.items[:patterns.count]:
            for at in range(pattern.start + 1, pattern.start + pattern.length):
                symbol = patterns.symbols[at]
                self.is_inner[symbol] |= at + 1 < pattern.start + pattern.length
                self.joins[self.codes[patterns.symbols[at - 1]] << 8 | self.codes[symbol]] = True
        return 0

    cdef int fill_cells(self, Fold fold, CodeTable symbols) except -1:
        cdef uint32_t page, point, start, cell
        self.table = CodeTable()
        self.cells = self.table.pages
        self.row_storage = Buffer()
        self.rows = <uint32_t*>self.row_storage.reserve(1, sizeof(uint32_t))
        self.rows[0] = 0  # the row of every deleted character
        self.rows_used = 1
        for page in range(PAGE_COUNT):
            if not (fold.starts.has_page(page) or symbols.has_page(page)):
                continue
            for point in range(page * PAGE_SIZE, (page + 1) * PAGE_SIZE):
                start = value_at(fold.starts.pages, point)
                if start:
                    cell = self.cell_for(
                        point, fold.rows + start + 1, fold.rows[start], symbols.pages
                    )
                else:
                    cell = self.cell_for(point, &point, 1, symbols.pages)
                if cell:
                    self.table.slot(point)[0] = cell
        return 0

    cdef uint32_t cell_for(
        self, uint32_t source, const uint32_t* points, uint32_t count, Pages symbols
    ) except? 0:
        cdef uint32_t index, symbol = 0, length = 0, start = self.rows_used
        if count == 0:
            return DELETED
        if (start + 1 + count) * sizeof(uint32_t) > self.row_storage.capacity:
            self.rows = <uint32_t*>self.row_storage.reserve(start + 1 + count, sizeof(uint32_t))
        for index in range(count):
            symbol = value_at(symbols, points[index])
            # A run of characters outside the alphabet breaks a match just as one does.
            if symbol or not length or self.rows[start + length]:
                length += 1
                self.rows[start + length] = symbol
        if length > 1:
            self.rows[start] = length
            self.rows_used += 1 + length
            if self.composes_hangul and is_hangul_syllable(source):
                return start << PAYLOAD_SHIFT | EXPANDS
            return start << PAYLOAD_SHIFT | EXPANDS | IRREGULAR
        cdef uint8_t code = self.codes[symbol]
        # A unit is made from the character as it was typed, not as it folds. So a variant of a
        # letter with no code, such as half-width `ｶ` for `カ`, must go to the automaton.
        if symbol and not code and (source != self.letters[symbol] or is_jamo(source)):
            code = IRREGULAR
        return symbol << PAYLOAD_SHIFT | INNER * self.is_inner[symbol] | code

    cdef int fill_kernel_tables(self, list letters, bint has_wildcard) except -1:
        cdef FoldTables* tables = <FoldTables*>self.arena.take(1, sizeof(FoldTables))
        cdef uint32_t point, page, letter
        cdef uint8_t code
        tables.cells = self.cells
        tables.likely_block = PUNCTUATION_BLOCK
        for letter in letters:
            if ASCII <= letter <= 0xFFFF:
                tables.likely_block = FULLWIDTH_BLOCK if is_syllable(letter) else letter & -ASCII
                break
        for page in range(256):
            for point in range(page * PAGE_SIZE, (page + self.table.has_page(page)) * PAGE_SIZE):
                tables.codes[point] = <uint8_t>value_at(self.cells, point)
                if tables.codes[point]:
                    mark_busy(tables, page)
        tables.keeps_ascii = not has_wildcard
        for point in range(ASCII):
            code = tables.codes[point]
            # Teddy can read ASCII unfolded only if folding changes no more than the case bit.
            if code and (code >= ASCII or (code ^ point) & ~0x20):
                tables.keeps_ascii = False
        self.has_plain_ascii = not (tables.codes[0] or memchr(tables.codes, IRREGULAR, ASCII))
        for code in self.codes[1:self.size]:
            if 0 < code < ASCII and tables.codes[code] != code:
                self.has_plain_ascii = False
        mark_busy(tables, ASTRAL_PAGE)
        self.tables = tables
        self.kernel = selected().fold
        return 0

    cdef bint encode(self, const Text* text, uint8_t* codes, uint64_t* irregular) noexcept nogil:
        """Writes the codes of `text`, and which are irregular. Returns whether any is."""
        if self.kernel:
            return self.kernel(self.tables, text.data, text.kind, text.length, codes, irregular)
        cdef Pages cells = self.cells
        cdef Text chars = text[0]
        cdef bint found = False
        memset(irregular, 0, (chars.length + 63) // 64 * sizeof(uint64_t))
        for index in range(chars.length):
            codes[index] = <uint8_t>value_at(cells, char_at(&chars, index))
            if codes[index] == IRREGULAR:
                set_bit(irregular, index)
                found = True
        return found


cdef list letters_by_frequency(Patterns patterns):
    cdef CodeTable counts = CodeTable()
    cdef uint32_t* count
    cdef uint32_t index, letter
    letters = []
    for index in range(patterns.total):
        share_gil(index)
        count = counts.slot(patterns.symbols[index])
        if count[0] == 0:
            letters.append(patterns.symbols[index])
        count[0] += 1
    frequency = {letter: value_at(counts.pages, letter) for letter in letters}
    return sorted(letters, key=frequency.get, reverse=True)
