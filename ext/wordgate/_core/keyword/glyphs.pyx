"""Makes glyphs of characters, by the generated tables."""

from itertools import repeat

cimport cython
from libc.string cimport memcmp, memset

from wordgate._core.text.fold cimport PAGE_COUNT, PAGE_SIZE
from wordgate._core.text.hangul cimport compose

cdef enum:
    DOTLESS_I = 0x131
    BREVE = 0x306
    DOT_ABOVE = 0x307
    DIAERESIS = 0x308
    FIRST_GREEK_CAPITAL = 0x391
    LAST_GREEK_CAPITAL = 0x3AB
    CYRILLIC_E = 0x435
    ALEF = 0x627
    MADDA = 0x653
    HAMZA_BELOW = 0x655


@cython.final
cdef class Characters:
    """`traits`, `looks` and `variants` are generated lines of hexadecimal `first last number`."""

    def __cinit__(self, Fold pieces not None, bytes traits, bytes looks, bytes variants):
        cdef Tables* tables
        cdef const uint32_t* row
        self.pieces, self.traits = pieces, numbers_from(traits)
        self.looks, self.variants = numbers_from(looks), numbers_from(variants)
        for disguises in range(2):
            tables = &self.tables[disguises]
            tables.disguises, tables.variants = disguises, self.variants.pages
            tables.piece_starts, tables.piece_rows = pieces.starts.pages, pieces.rows
            tables.traits, tables.looks = self.traits.pages, self.looks.pages
            fill_common(tables)
        uniform = bytearray(PAGE_COUNT)
        for page in range(PAGE_COUNT):
            row = self.traits.pages[page]
            uniform[page] = not (
                pieces.starts.has_page(page)
                or self.looks.has_page(page)
                or self.traits.has_page(page) and memcmp(row, row + 1, (PAGE_SIZE - 1) * 4)
            )
        self.uniform_pages = bytes(uniform)


cdef void fill_common(Tables* tables) noexcept:
    cdef Reader reader
    cdef uint32_t point
    for point in range(<uint32_t>COMMON):
        start_reading(&reader, tables)
        read_unusual(&reader, point, 0)
        if reader.count == 1 and point != c"I":
            tables.common[point] = reader.ring[0]
        else:
            tables.common[point].kind = MARK


cdef CodeTable numbers_from(bytes lines):
    cdef CodeTable table = CodeTable()
    cdef uint32_t first, last, number, point
    fields = map(int, lines.split(), repeat(16))
    for first, last, number in zip(fields, fields, fields):
        if last >= PAGE_COUNT * PAGE_SIZE:
            raise ValueError("a Unicode table is damaged")
        for point in range(first, last + 1):
            table.slot(point)[0] = number
    return table


cdef void read_unusual(Reader* reader, uint32_t point, Py_ssize_t index) noexcept nogil:
    cdef const Tables* tables = reader.tables
    cdef const uint32_t* pieces
    cdef uint32_t at, count = pieces_of(tables, &point, &pieces)
    cdef bint may_be_l = point == c"I" and reader.after_small_letter and tables.disguises
    cdef Glyph* glyph
    if count and not may_be_l:
        reader.after_small_letter = False
    for at in range(count):
        glyph = add_piece(reader, pieces[at])
        if glyph != NULL:
            glyph.place = index << PIECE_BITS | at
            if point == c"I":
                glyph.implied_accents = NO_DOT
            elif FIRST_GREEK_CAPITAL <= point <= LAST_GREEK_CAPITAL and tables.disguises:
                glyph.implied_accents = ACUTE
            if may_be_l:
                glyph.script, glyph.looks = NO_SCRIPT, look_of(c"i") | look_of(c"l")
        glyph_at(reader, reader.count - 1).end = index + 1
        reader.last_piece = pieces[at]


cdef inline Glyph* add_piece(Reader* reader, uint32_t piece) noexcept nogil:
    """Returns the glyph that `piece` begins, or NULL if it belongs to the one before."""
    cdef const Tables* tables = reader.tables
    cdef uint32_t traits = value_at(tables.traits, piece), last_traits, syllable
    cdef Glyph* glyph = glyph_at(reader, reader.count - 1)
    cdef bint is_joined = False
    if reader.count and traits & KIND_MASK == MARK:
        add_mark(glyph, piece, traits, tables.disguises)
        return NULL
    if reader.count and glyph.kind == UNSPACED:
        syllable = compose(glyph.base, piece)
        last_traits = value_at(tables.traits, reader.last_piece)
        if syllable and last_traits & KIND_MASK != MARK:
            glyph.key = glyph.base = syllable
            return NULL
        is_joined = traits >> JOINS_SHIFT & last_traits >> OPENS_SHIFT
    glyph = glyph_at(reader, reader.count)
    reader.count += 1
    make_glyph(glyph, tables, piece)
    glyph.is_joined = is_joined != 0
    return glyph


cdef inline void make_glyph(Glyph* glyph, const Tables* tables, uint32_t piece) noexcept nogil:
    cdef uint32_t traits = value_at(tables.traits, piece), usual = value_at(tables.variants, piece)
    memset(glyph, 0, sizeof(Glyph))
    glyph.kind, glyph.script = traits & KIND_MASK, traits >> SCRIPT_SHIFT & 0xF
    glyph.is_stop = traits & STOP != 0
    glyph.key = glyph.base = piece
    if usual and (tables.disguises or piece == DOTLESS_I):
        glyph.key = glyph.base = usual
        glyph.accents = accent_of(traits)
    if tables.disguises:
        glyph.looks = value_at(tables.looks, piece)
    elif glyph.kind == EMPHASIS:
        glyph.kind = OTHER


cdef inline uint32_t accent_of(uint32_t traits) noexcept nogil:
    """Accent number 0 is none."""
    return 1U << (traits >> ACCENT_SHIFT & 31) & ~1U


cdef inline void add_mark(
    Glyph* glyph, uint32_t mark, uint32_t traits, bint disguises
) noexcept nogil:
    """A mark is an accent, part of the letter, or else a decoration that is dropped."""
    cdef bint is_latin = glyph.script == LATIN or glyph.script == NO_SCRIPT
    if not disguises:
        glyph.key += scrambled(mark)
    elif glyph.kind != LETTER and glyph.kind != UNSPACED or is_optional(glyph.base, mark):
        pass
    elif glyph.script == CYRILLIC and (mark == BREVE or mark == DIAERESIS):  # й and ї
        glyph.key += scrambled(mark)
    elif (is_latin or glyph.script == CYRILLIC or glyph.script == GREEK) and accent_of(traits):
        glyph.accents |= accent_of(traits)
    elif not (is_latin or traits & DECORATION):
        glyph.key += scrambled(mark)


cdef inline bint is_optional(uint32_t letter, uint32_t mark) noexcept nogil:
    """People write `е` for `ё`, and a bare alef for its other forms."""
    return (
        letter == CYRILLIC_E and mark == DIAERESIS
        or letter == c"i" and mark == DOT_ABOVE
        or letter == ALEF and MADDA <= mark <= HAMZA_BELOW
    )
