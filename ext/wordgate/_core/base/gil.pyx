"""Releases the GIL now and then."""

from sys import getswitchinterval

from libc.time cimport CLOCKS_PER_SEC, clock, clock_t

cdef clock_t last_turn = 0


cdef void take_turns() noexcept:
    global last_turn
    # A waiting thread is sure to get the GIL only once it has waited a whole switch interval.
    if clock() - last_turn >= 2 * CLOCKS_PER_SEC * <double>getswitchinterval():
        with nogil:
            pass
        last_turn = clock()
