# How KeywordFilter reads a text: as glyphs, each a folded character with the marks that follow it.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from wordgate._core.text.fold cimport CodeTable, Fold, Pages, value_at

# Kinds, scripts and accents are numbered as in tools/generate_tables.py.
cdef enum Kind:
    OTHER
    MARK
    UNSPACED  # a letter of a script that needs no spaces between words
    LETTER
    DIGIT
    SPACE
    HYPHEN
    EMPHASIS
    SPACER
    ENCLOSING
    EQUALS  # it may be noise, but is no gap: code is full of `a=s`

cdef enum Script:
    OTHER_SCRIPT
    LATIN
    CYRILLIC
    GREEK
    HAN
    HANGUL
    KATAKANA
    NO_SCRIPT  # of a capital I among small letters, which may pass for an l
    SCRIPTS

cdef enum:
    NO_DOT = 1 << 1  # the accent of ı
    ACUTE = 1 << 4

# The traits of a folded character. Two letters are of one syllable if a bit that the first
# has at OPENS_SHIFT is one that the second has at JOINS_SHIFT.
cdef enum:
    KIND_MASK = 0xF
    SCRIPT_SHIFT = 4
    ACCENT_SHIFT = 8
    DECORATION = 1 << 13  # a mark that no script needs in order to tell words apart
    STOP = 1 << 14  # it ends a Chinese clause
    OPENS_SHIFT = 15
    JOINS_SHIFT = 19

cdef enum:
    RING = 16  # glyphs remembered: the rule looks five each way
    PIECE_BITS = 4  # no character folds to more pieces than these can count
    TAG_OFFSET = 0xE0000
    COMMON = 0x460  # the code points below it, up to Russian's, have their glyphs ready made


cdef struct Glyph:
    uint64_t key  # the base, plus a hash of each mark that makes it another letter, in any order
    uint32_t base
    uint32_t looks  # the letters that it may stand for, from bit 0 for `a`
    uint32_t accents  # a bit for each
    uint8_t implied_accents  # those that a capital goes without, as `I` does for `ı`
    uint8_t kind
    uint8_t script
    uint8_t is_stop
    uint8_t is_joined  # it is of one syllable with the glyph before
    uint8_t is_hidden  # in tag characters
    uint8_t is_muted  # it is a visible symbol after those, and has lost its looks
    Py_ssize_t place  # the index in the text, then PIECE_BITS for the piece of that character
    Py_ssize_t end


# Raw views of the generated tables, as they are read with disguises or without.
cdef struct Tables:
    bint disguises
    Pages piece_starts
    const uint32_t* piece_rows
    Pages traits
    Pages looks
    Pages variants
    Glyph common[COMMON]  # of kind MARK where a character is not one glyph whatever comes before


cdef class Characters:
    cdef Fold pieces
    cdef CodeTable traits, looks, variants
    cdef Tables tables[2]  # by `disguises`
    cdef bytes uniform_pages  # for each page, whether the tables treat all its characters alike


cdef struct Reader:
    const Tables* tables
    bint after_small_letter
    uint32_t last_piece
    Py_ssize_t count  # the last of these glyphs may yet take more marks
    Glyph ring[RING]


cdef void read_unusual(Reader* reader, uint32_t point, Py_ssize_t index) noexcept nogil


cdef inline void start_reading(Reader* reader, const Tables* tables) noexcept nogil:
    reader.tables = tables
    reader.after_small_letter = reader.last_piece = reader.count = 0


cdef inline void read_character(Reader* reader, uint32_t point, Py_ssize_t index) noexcept nogil:
    """Adds up to three glyphs, or adds to the last one."""
    if point >= COMMON or reader.tables.common[point].kind == MARK:
        read_unusual(reader, point, index)
        return
    cdef Glyph* glyph = glyph_at(reader, reader.count)
    glyph[0] = reader.tables.common[point]
    glyph.place, glyph.end = index << PIECE_BITS, index + 1
    reader.count += 1
    reader.after_small_letter, reader.last_piece = c"a" <= point <= c"z", point


cdef inline Glyph* glyph_at(const Reader* reader, Py_ssize_t number) noexcept nogil:
    return <Glyph*>&reader.ring[number & (RING - 1)]


cdef inline bint is_word_kind(int kind) noexcept nogil:
    return kind == LETTER or kind == DIGIT


cdef inline bint in_word(const Glyph* glyph) noexcept nogil:
    return is_word_kind(glyph.kind)


cdef inline bint is_tag(uint32_t point) noexcept nogil:
    return point - <uint32_t>(TAG_OFFSET + c" ") <= <uint32_t>(c"~" - c" ")


cdef inline uint32_t look_of(uint32_t letter) noexcept nogil:
    return 1U << (letter - c"a")


cdef inline uint32_t pieces_of(
    const Tables* tables, const uint32_t* point, const uint32_t** pieces
) noexcept nogil:
    """Points `pieces` at the fold of `point`, and returns its length."""
    cdef uint32_t start = value_at(tables.piece_starts, point[0])
    pieces[0] = tables.piece_rows + start + 1 if start else point
    return tables.piece_rows[start] if start else 1


cdef inline uint64_t scrambled(uint64_t value) noexcept nogil:
    """Not linear, so that no two small sets of values have the same sum."""
    value *= 0x9E3779B97F4A7C15ULL
    value = (value ^ value >> 31) * 0xBF58476D1CE4E5B9ULL
    return value ^ value >> 29
