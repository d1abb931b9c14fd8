from libc.stdint cimport int32_t, uint8_t

from wordgate._core.guard.spans cimport Spans
from wordgate._core.keyword.encoded cimport Measured
from wordgate._core.keyword.surroundings cimport Surroundings
from wordgate._core.keyword.vector cimport Vector

cdef extern from "Python.h":
    const Py_ssize_t NOWHERE "PY_SSIZE_T_MAX"  # a place after all others


cdef struct Occurrence:
    Py_ssize_t place  # where it starts
    Py_ssize_t end
    Py_ssize_t stem_end  # the same, less what a wildcard takes
    int32_t rank  # NO_RANK once it is dismissed
    uint8_t length  # of its entry, in glyphs
    uint8_t is_open  # its wildcard is still taking letters
    uint8_t ends_in_stars  # they are no letters if they close some emphasis


# The occurrences that are not yet certain, in order of their stems' ends.
cdef struct Ledger:
    Vector items
    size_t first  # those before it are done with
    size_t first_unchecked  # against their surroundings
    size_t first_open
    Py_ssize_t earliest  # no place among them is before this
    bint has_open
    Py_ssize_t open_allowed_from  # the place of an allowed phrase that is open, or NOWHERE
    Measured measured
    int32_t verdict  # the rank of a certain match, or NO_RANK
    bint out_of_memory


cdef void begin_ledger(Ledger* ledger) noexcept nogil
cdef void enter(Ledger* ledger, Occurrence found) noexcept nogil
cdef void excuse(Ledger* ledger, Py_ssize_t allowed_from) noexcept nogil
cdef void end_word(Ledger* ledger, Py_ssize_t end) noexcept nogil
cdef void settle(
    Ledger* ledger, const Surroundings* around, Py_ssize_t may_excuse_from, Spans* spans
) noexcept nogil


cdef inline Occurrence* occurrence_at(const Ledger* ledger, size_t index) noexcept nogil:
    return <Occurrence*>ledger.items.items + index


cdef inline bint is_settled(const Ledger* ledger) noexcept nogil:
    return ledger.items.count == 0 and ledger.open_allowed_from == NOWHERE
