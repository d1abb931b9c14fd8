cdef class Arena:
    cdef void* newest
    cdef void* take(self, size_t count, size_t size) except NULL


cdef class Buffer:
    cdef void* data
    cdef size_t capacity
    cdef void* reserve(self, size_t count, size_t size) except NULL
