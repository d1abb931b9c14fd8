# How KeywordFilter reads a text: as glyphs, each a folded character with what belongs to it.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from wordgate._core.text.fold cimport CodeTable, Fold, Pages, value_at

# Kinds and scripts are numbered as in tools/generate_tables.py.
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

cdef enum Script:
    OTHER_SCRIPT
    LATIN
    CYRILLIC
    GREEK
    NO_SCRIPT  # of a capital I among small letters, which may pass for an l
    SCRIPTS

# The traits of a folded character. Two letters are of one syllable if a bit that the first
# has at OPENS_SHIFT is one that the second has at JOINS_SHIFT.
cdef enum:
    KIND_MASK = 0xF
    SCRIPT_SHIFT = 4
    SCRIPT_MASK = 0xF
    ACCENT = 1 << 8
    CYRILLIC_MARK = 1 << 9
    OPENS_SHIFT = 10
    JOINS_SHIFT = 16

cdef enum:
    RING = 16  # glyphs remembered: the rule looks five each way
    PIECE_BITS = 5  # no character folds to more than 18 pieces
    TAG_OFFSET = 0xE0000


# Raw views of the generated tables.
cdef struct Tables:
    Pages piece_starts
    const uint32_t* piece_rows
    Pages traits
    Pages looks


cdef class Characters:
    cdef Fold pieces, outline
    cdef CodeTable traits, looks
    cdef Tables tables


cdef struct Glyph:
    uint64_t key  # the base, plus a 64-bit hash of each mark: their order does not matter
    Py_ssize_t place  # the index in the text, then PIECE_BITS for the piece of that character
    Py_ssize_t end
    uint32_t base
    uint32_t looks  # the letters that it may stand for, from bit 0 for `a`
    uint8_t kind
    uint8_t script
    bint hidden  # in tag characters


cdef struct Reader:
    const Tables* tables
    bint disguises
    bint after_lower_case
    uint32_t opens  # of the last piece
    Py_ssize_t count  # the last of these glyphs may yet take more pieces
    Glyph ring[RING]


cdef inline void start_reading(Reader* reader, const Tables* tables, bint disguises) noexcept nogil:
    reader.tables, reader.disguises = tables, disguises
    reader.after_lower_case = reader.opens = reader.count = 0


cdef inline Glyph* glyph_at(const Reader* reader, Py_ssize_t number) noexcept nogil:
    return <Glyph*>&reader.ring[number & (RING - 1)]


cdef inline bint in_word(const Glyph* glyph) noexcept nogil:
    return glyph.kind == LETTER or glyph.kind == DIGIT


cdef inline bint is_tag(uint32_t point) noexcept nogil:
    return TAG_OFFSET + c" " <= point <= TAG_OFFSET + c"~"


cdef inline uint32_t look_of(uint32_t letter) noexcept nogil:
    return 1U << (letter - c"a")


cdef inline uint32_t pieces_of(
    const Tables* tables, const uint32_t* point, const uint32_t** pieces
) noexcept nogil:
    """Points `pieces` at the fold of `point`, and returns its length."""
    cdef uint32_t start = value_at(tables.piece_starts, point[0])
    pieces[0] = tables.piece_rows + start + 1 if start else point
    return tables.piece_rows[start] if start else 1


cdef inline Glyph* add_piece(
    Reader* reader, uint32_t piece, Py_ssize_t place, bint hidden
) noexcept nogil:
    """Returns the glyph that `piece` begins, or NULL if it belongs to the one before."""
    cdef uint32_t traits = value_at(reader.tables.traits, piece)
    cdef bint attaches = traits & KIND_MASK == MARK or traits >> JOINS_SHIFT & reader.opens
    cdef Glyph* glyph
    if attaches and reader.count:
        glyph = glyph_at(reader, reader.count - 1)
        glyph.end = (place >> PIECE_BITS) + 1
        reader.opens = traits >> OPENS_SHIFT if glyph.kind == UNSPACED else 0
        if not (reader.disguises and is_decoration(traits, glyph)):
            glyph.key += scrambled(piece)
        return NULL
    glyph = glyph_at(reader, reader.count)
    reader.count += 1
    glyph.kind = traits & KIND_MASK
    reader.opens = traits >> OPENS_SHIFT if glyph.kind == UNSPACED else 0
    glyph.script = traits >> SCRIPT_SHIFT & SCRIPT_MASK
    glyph.looks = value_at(reader.tables.looks, piece) if reader.disguises else 0
    if piece > c"z" and glyph.script == LATIN and glyph.looks:
        piece = c"a"  # ø and ł are o and l
        while look_of(piece) != glyph.looks:
            piece += 1
    glyph.key = glyph.base = piece
    glyph.place, glyph.end, glyph.hidden = place, (place >> PIECE_BITS) + 1, hidden
    return glyph


cdef inline bint is_decoration(uint32_t traits, const Glyph* glyph) noexcept nogil:
    if glyph.kind != LETTER and glyph.kind != UNSPACED:
        return True
    if glyph.script == LATIN or glyph.script == NO_SCRIPT:
        return True
    return traits & ACCENT and not (glyph.script == CYRILLIC and traits & CYRILLIC_MARK)


cdef inline uint64_t scrambled(uint64_t value) noexcept nogil:
    """Not linear, so that no two small sets of values have the same sum."""
    value *= 0x9E3779B97F4A7C15ULL
    value = (value ^ value >> 31) * 0xBF58476D1CE4E5B9ULL
    return value ^ value >> 29
