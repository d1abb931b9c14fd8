from wordgate._core.base.kernels cimport Backend, FoldTables, Plane
from wordgate._core.keyword.transitions cimport Transitions
from wordgate._core.text.view cimport Text


# One walk over one str, a block at a time. It lives on the caller's stack.
cdef struct Sweep:
    Plane trail  # the low byte of the state after each character of the block
    const Text* text
    Py_ssize_t start, end  # of the block
    Py_ssize_t restart  # the last place up to `start` where no attempt was alive
    Py_ssize_t unknown  # the next place in the block that is UNKNOWN, or else its end
    size_t state  # at `end`
    Py_ssize_t allowance  # of transitions that it may yet work out


cdef class Prefilter:
    cdef Transitions transitions
    cdef const FoldTables* tables
    cdef const Backend* backend

    cdef void begin(self, Sweep* sweep, const Text* text) noexcept nogil
    cdef Py_ssize_t next_candidate(self, Sweep* sweep, Py_ssize_t position) noexcept nogil
    cdef Py_ssize_t restart_for(
        self, const Sweep* sweep, Py_ssize_t candidate, Py_ssize_t floor
    ) noexcept nogil
    cdef bint is_candidate_at_end(self, const Sweep* sweep) noexcept nogil
