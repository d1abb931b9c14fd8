from cpython.pythread cimport PyThread_type_lock
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from wordgate._core.base.memory cimport Arena
from wordgate._core.keyword.attempts cimport Attempts
from wordgate._core.keyword.columns cimport Columns
from wordgate._core.keyword.spelling cimport Spelling

# The states with no attempt alive. The first two tell the search to look at the text up to there,
# and go on as IDLE does. No other state has the low byte of one of these four, so a byte for each
# character is enough to find them again.
cdef enum:
    UNKNOWN = 0  # the transition has not been worked out
    CANDIDATE = 1
    IDLE = 2
    IDLE_IN_WORD = 3


cdef struct State:
    uint32_t first  # of its spellings
    uint8_t count
    uint8_t in_word


cdef class Transitions:
    # The state that follows `state` on `column` is at `table[column * height + state]`.
    cdef uint16_t* table
    cdef size_t height
    cdef Columns columns
    cdef Arena arena
    # Only the thread that holds `lock` touches what follows.
    cdef PyThread_type_lock lock
    cdef State* states
    cdef size_t state_count
    cdef Spelling* spellings
    cdef size_t spelling_count
    cdef uint16_t* slots  # the states by their spellings: open addressing, with 0 for a free slot
    cdef size_t slot_mask
    cdef Attempts attempts

    cdef size_t work_out(self, size_t state, size_t column) noexcept nogil
    cdef size_t follow(self, size_t state, size_t column) noexcept nogil
    cdef size_t state_for(self, bint in_word) noexcept nogil
    cdef void fill_plain_transitions(self, size_t state) noexcept nogil
