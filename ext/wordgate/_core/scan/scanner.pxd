from libc.stdint cimport uint32_t, uint64_t

from wordgate._core.scan.alphabet cimport Alphabet
from wordgate._core.scan.automaton cimport Automaton, State
from wordgate._core.scan.lanes cimport Lanes
from wordgate._core.base.kernels cimport SkipKernel, TokenKernel
from wordgate._core.base.memory cimport Arena
from wordgate._core.scan.patterns cimport Patterns
from wordgate._core.scan.prefilter cimport BITMAP_WORDS
from wordgate._core.scan.syllables cimport Syllables
from wordgate._core.scan.teddy cimport Teddy
from wordgate._core.text.view cimport Text


# The automaton's progress, which a stream carries from one chunk to the next.
cdef struct Walk:
    uint32_t state
    # NULL, or a ring that holds, for each recent symbol, the index of its character in the text.
    Py_ssize_t* origins
    size_t origin_mask
    size_t symbols  # consumed so far
    Py_ssize_t offset  # of this chunk in the whole text


# One pass over one str. It lives on the caller's stack, so threads share nothing that changes.
cdef struct Scan:
    Walk walk
    const Text* text  # not a copy, which would stall on the stores that have just made it
    bint is_last  # no text follows
    Py_ssize_t position  # of the next character; one past the length after the closing boundary
    size_t since_candidate  # characters read since the last candidate
    const uint32_t* expansion  # what is left of the last character's symbols
    const uint32_t* expansion_end
    Py_ssize_t block_start, block_end
    bint has_candidates
    uint64_t candidates[BITMAP_WORDS]


cdef inline Py_ssize_t origin(const Walk* walk, size_t back) noexcept nogil:
    """The index of the character that gave a symbol. The newest symbol is 1 `back`."""
    return walk.origins[(walk.symbols - back) & walk.origin_mask]


cdef class Scanner:
    cdef Arena arena
    cdef Alphabet alphabet
    cdef Automaton automaton
    cdef const State* states
    cdef SkipKernel skip_letterless  # NULL if a match could do without letters
    cdef TokenKernel skip_tokenless  # NULL unless each pattern is a token between spaces
    cdef bint reads_raw_ascii  # its prefilters need no codes for a text that is all ASCII
    cdef Teddy teddy
    cdef Lanes lanes
    cdef Syllables syllables
    cdef Py_ssize_t reach  # the most characters that a prefilter reads to judge one start
    cdef Py_ssize_t unfiltered  # when no more characters than this are left, all are candidates
    cdef size_t ring_size  # the number of items that `Walk.origins` must have
    cdef bint is_bounded  # a `boundary` is imagined before and after the text
    cdef uint32_t boundary, first_state

    cdef int build_prefilters(self, Patterns patterns) except -1
    cdef uint32_t advance(self, Scan* scan) noexcept nogil
    cdef Py_ssize_t next_candidate(self, Scan* scan, Py_ssize_t position) noexcept nogil


cdef inline Walk first_walk(Scanner scanner, Py_ssize_t* origins) noexcept nogil:
    return Walk(scanner.first_state, origins, scanner.ring_size - 1, 0, 0)


cdef inline void begin(Scan* scan, Walk walk, const Text* text, bint is_last) noexcept nogil:
    scan.walk = walk
    scan.text = text
    scan.is_last = is_last
    scan.position = scan.block_start = scan.block_end = 0
    scan.since_candidate = 0
    scan.expansion = scan.expansion_end = NULL
