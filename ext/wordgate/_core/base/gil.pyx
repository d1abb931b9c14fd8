"""Releases the GIL now and then."""

from libc.time cimport CLOCKS_PER_SEC, clock, clock_t

# A waiting thread is sure to get the GIL only once it has waited Python's switch interval, 5 ms.
cdef enum:
    TURNS_A_SECOND = 100

cdef clock_t last_turn = 0


cdef void take_turns() noexcept:
    global last_turn
    if clock() - last_turn >= CLOCKS_PER_SEC // TURNS_A_SECOND:
        with nogil:
            pass
        last_turn = clock()
