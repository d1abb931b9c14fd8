# Lets other threads run while a long list is built, as a server's must during a reload.

cdef void take_turns() noexcept


cdef inline void share_gil(size_t turn) noexcept:
    """Call it on each turn of a long loop."""
    if turn % 1024 == 1023:
        take_turns()
