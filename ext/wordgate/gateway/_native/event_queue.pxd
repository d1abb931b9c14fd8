from libc.stdint cimport int64_t


cdef class EventQueue:
    cdef object events
    cdef object sizes
    cdef int64_t size, size_limit
    cdef int64_t first_number  # of the oldest event that is held
    cdef int64_t next_number  # which the next event to arrive will get

    cdef list advance(self, object event, int64_t size, int64_t first_held)
