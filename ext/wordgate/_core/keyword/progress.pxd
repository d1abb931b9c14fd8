# How far a search has come, and what it can tell of the glyphs around that place.

from libc.stdint cimport uint64_t, uint8_t

from wordgate._core.guard.spans cimport Spans
from wordgate._core.keyword.attempts cimport Attempts
from wordgate._core.keyword.glyphs cimport LETTER, UNSPACED, Glyph, Reader, glyph_at, in_word
from wordgate._core.keyword.ledger cimport Ledger
from wordgate._core.keyword.lexicon cimport Trie
from wordgate._core.keyword.surroundings cimport NO, NOT_YET, YES, Answer, Surroundings
from wordgate._core.keyword.vector cimport Vector


# One reading of one text.
cdef struct Search:
    const Trie* trie
    Surroundings around  # the chunk in hand
    Spans* spans  # takes every match; with none, the search stops at the first
    Attempts attempts
    Ledger ledger
    Vector readings
    bint reveals_tags
    bint saw_tag
    bint at_end
    bint unjudged  # whether entries end at the last glyph stepped is not known yet
    Py_ssize_t stepped  # glyphs that the attempts have taken
    Py_ssize_t first_start  # the glyphs before this place are read only as context
    # What the glyphs that were stepped leave behind.
    Py_ssize_t word_place  # of the letters and digits that they end with
    Py_ssize_t hidden_place  # of the last that is hidden, or follows a hidden one
    uint64_t last_spelling_key  # of the last that is a letter, or could stand for one
    Py_ssize_t stars  # that they end with
    uint8_t kind_before_stars
    Py_ssize_t strokes  # such as `1` and `|`, that they end with, emphasis aside
    bint in_row  # of letters, stand-ins and stars, with something other than a star in it
    bint row_has_stars  # after that something
    Reader reader


cdef inline const Glyph* neighbour(const Search* search, Py_ssize_t number) noexcept nogil:
    return glyph_at(&search.reader, number) if 0 <= number < search.reader.count else NULL


cdef inline bint is_boundary(const Glyph* glyph, const Glyph* beside) noexcept nogil:
    return beside == NULL or not in_word(beside) or glyph.is_hidden and not beside.is_hidden


cdef inline Answer spacing_goes_on(
    const Search* search, Py_ssize_t number, int side
) noexcept nogil:
    """Whether single letters beside glyph `number` make a longer word of a spaced one."""
    cdef const Glyph* spacer = neighbour(search, number - side)
    cdef const Glyph* gap = neighbour(search, number + side)
    cdef const Glyph* letter
    cdef const Glyph* beyond
    cdef int distance
    if glyph_at(&search.reader, number).kind == UNSPACED:
        return YES if gap != NULL and gap.kind == UNSPACED else NO
    for distance in range(2, 5, 2):
        if spacer == NULL or gap == NULL or gap.base != spacer.base:
            return NO
        if in_word(gap) or gap.kind == UNSPACED:
            return NO
        letter = neighbour(search, number + side * distance)
        beyond = neighbour(search, number + side * (distance + 1))
        if letter != NULL and letter.kind != LETTER:
            return NO
        if beyond == NULL and side > 0 and not search.at_end:
            return NOT_YET
        if letter == NULL or beyond != NULL and (in_word(beyond) or beyond.base == c"'"):
            return NO
        if distance > 2 or letter.key not in (c"a", c"i", c"u"):  # one of these may be a word
            return YES
        gap = beyond
    return NO
