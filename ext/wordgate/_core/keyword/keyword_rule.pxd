from libc.stdint cimport int32_t

from wordgate._core.keyword.glyph_trie cimport GlyphTrie, Trie
from wordgate._core.keyword.glyphs cimport Reader
from wordgate._core.keyword.spelling cimport Spelling
from wordgate._core.text.view cimport Text


cdef struct Attempt:
    Spelling spelling
    Py_ssize_t place  # of its first glyph
    Py_ssize_t next_in_bucket


# A blocked entry or, with NO_RANK, an allowed one.
cdef struct Occurrence:
    Py_ssize_t place
    Py_ssize_t end
    Py_ssize_t last_place
    int32_t rank


# One reading of one text. It owns `attempts` and `log`.
cdef struct Search:
    const Trie* trie
    Reader reader
    bint reveals_tags
    bint saw_tag
    bint at_end
    bint out_of_memory
    Py_ssize_t stepped  # glyphs that the attempts have taken
    bint unjudged  # whether entries end at the last of those is not known yet
    Attempt* attempts
    Py_ssize_t attempt_count, attempt_capacity
    Py_ssize_t place  # of the first occurrence that nothing has excused so far
    int32_t rank  # its entry, or NO_RANK
    bint blocked  # and nothing can excuse it
    bint logs  # every occurrence, and reads on past a verdict
    Occurrence* log
    Py_ssize_t log_count, log_capacity


cdef void begin_search(Search* search, GlyphTrie entries, bint reveals_tags) noexcept nogil
cdef void copy_search(Search* copy, const Search* search) noexcept nogil
cdef void free_search(Search* search) noexcept nogil
cdef void restart(Search* search, bint inside_word) noexcept nogil
cdef Py_ssize_t read_text(
    Search* search, const Text* text, Py_ssize_t offset, Py_ssize_t start, Py_ssize_t last_start
) noexcept nogil
cdef void read_end(Search* search) noexcept nogil
cdef Py_ssize_t first_unsafe(const Search* search, Py_ssize_t length) noexcept nogil
