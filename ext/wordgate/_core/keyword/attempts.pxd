from libc.stdint cimport int32_t

from wordgate._core.keyword.lexicon cimport Trie
from wordgate._core.keyword.spelling cimport Spelling, Step
from wordgate._core.keyword.vector cimport Vector


cdef struct Attempt:
    Spelling spelling
    Py_ssize_t place  # where its match would start
    int32_t next_in_bucket
    bint follows  # it is of one flock with the attempt before


# All attempts that are alive; those at one node are in order of their starts. It starts as zeros.
cdef struct Attempts:
    Vector alive
    Vector spare
    bint may_end  # one of them has just reached the end of an entry
    bint out_of_memory


cdef void advance(Attempts* attempts, const Trie* trie, const Step* step) noexcept nogil
cdef void free_attempts(Attempts* attempts) noexcept nogil


cdef inline Attempt* attempt_at(const Attempts* attempts, size_t index) noexcept nogil:
    return <Attempt*>attempts.alive.items + index


cdef inline const Attempt* end_of_flock(const Attempt* first, const Attempt* end) noexcept nogil:
    """A flock is the attempts that stars have made of one. The rule cannot tell them apart."""
    first += 1
    while first != end and first.follows:
        first += 1
    return first
