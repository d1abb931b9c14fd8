from libc.stdint cimport uint16_t

from wordgate._core.keyword.columns cimport Columns

# The states with no attempt alive. No other state has the low byte of one of these, so a byte for
# each character is enough to find them again.
cdef enum:
    CANDIDATE = 0  # the search must look at the text up to here
    IDLE = 1
    IDLE_IN_WORD = 2
    CANDIDATE_IN_WORD = 256


cdef size_t state_budget(Columns columns) noexcept
cdef int fill_table(Columns columns, uint16_t* table, size_t height) except -1
