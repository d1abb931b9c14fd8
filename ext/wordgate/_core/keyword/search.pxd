from wordgate._core.keyword.lexicon cimport NO_RANK, Trie
from wordgate._core.keyword.progress cimport Search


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
