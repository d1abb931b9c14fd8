# An array that grows without the GIL. It starts as zeros, and its owner frees `items`.

from cpython.mem cimport PyMem_RawRealloc


cdef struct Vector:
    void* items
    size_t count
    size_t capacity


cdef inline bint make_room(Vector* vector, size_t count, size_t size) noexcept nogil:
    """For `count` items in all. Returns False if there is no memory."""
    cdef void* moved
    if count > vector.capacity:
        moved = PyMem_RawRealloc(vector.items, (2 * count + 6) * size)
        if moved == NULL:
            return False
        vector.items, vector.capacity = moved, 2 * count + 6
    return True
