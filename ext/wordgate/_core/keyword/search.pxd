from libc.stdint cimport uint8_t, uint64_t

from wordgate._core.guard.spans cimport Spans
from wordgate._core.keyword.attempts cimport Attempts
from wordgate._core.keyword.glyphs cimport Reader
from wordgate._core.keyword.ledger cimport Ledger
from wordgate._core.keyword.lexicon cimport NO_RANK, Trie
from wordgate._core.keyword.surroundings cimport Surroundings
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


cdef void begin_search(Search* search, const Trie* trie, bint reveals_tags) noexcept nogil
cdef void copy_search(Search* copy, const Search* search) noexcept nogil
cdef void reveal_tags(Search* search) noexcept nogil
cdef void free_search(Search* search) noexcept nogil
cdef Py_ssize_t skip_to(Search* search, Py_ssize_t position, Py_ssize_t start) noexcept nogil
cdef Py_ssize_t read_past(Search* search, Py_ssize_t position, Py_ssize_t last) noexcept nogil
cdef void read_end(Search* search) noexcept nogil
cdef Py_ssize_t first_unsafe(Search* search) noexcept nogil


cdef inline bint is_out_of_memory(const Search* search) noexcept nogil:
    return search.attempts.out_of_memory | search.ledger.out_of_memory


cdef inline bint is_over(const Search* search) noexcept nogil:
    return search.ledger.verdict != NO_RANK or is_out_of_memory(search)
