"""Owners of raw memory: it is freed with them, and a failed allocation is a MemoryError."""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport uintptr_t


cdef extern from "Python.h":
    void* PyMem_RawCalloc(size_t count, size_t size)

cdef extern from *:
    """
    #ifdef __linux__
    #include <sys/mman.h>
    #define prefer_huge_pages(start, size) madvise(start, size, MADV_HUGEPAGE)
    #else
    #define prefer_huge_pages(start, size)
    #endif
    """
    void prefer_huge_pages(void* start, size_t size)

cdef enum:
    CACHE_LINE = 64
    HUGE_PAGE = 2 << 20
    # A huge page can be slow to get, so only a table's first few, its busiest rows, ask for one.
    HOT_PAGES = 4


cdef inline char* align(char* address, uintptr_t unit) noexcept:
    return address + (-<uintptr_t>address & (unit - 1))


@cython.final
cdef class Arena:
    """Hands out zeroed blocks, each aligned to a cache line."""

    cdef void* take(self, size_t count, size_t size) except NULL:
        cdef size_t wanted = count * size
        # Big tables are read at random, so address translation is much of their cost.
        cdef size_t unit = HUGE_PAGE if wanted >= HUGE_PAGE else CACHE_LINE
        cdef char* block = <char*>PyMem_RawCalloc(1, sizeof(void*) + unit + wanted)
        if block == NULL:
            raise MemoryError()
        (<void**>block)[0] = self.newest
        self.newest = block
        block = align(block + sizeof(void*), unit)
        if unit == HUGE_PAGE:
            prefer_huge_pages(block, min(wanted // HUGE_PAGE, <size_t>HOT_PAGES) * HUGE_PAGE)
        return block

    def __dealloc__(self):
        cdef void* block
        while self.newest:
            block = self.newest
            self.newest = (<void**>block)[0]
            PyMem_RawFree(block)


@cython.final
cdef class Buffer:
    """One block that grows. Its contents move with it; the new part is not zeroed."""

    cdef void* reserve(self, size_t count, size_t size) except NULL:
        cdef size_t wanted = max(count * size, <size_t>CACHE_LINE)
        cdef void* moved
        if wanted > self.capacity:
            wanted = max(wanted, self.capacity + self.capacity // 2)
            moved = PyMem_RawRealloc(self.data, wanted)
            if moved == NULL:
                raise MemoryError()
            self.data, self.capacity = moved, wanted
        return self.data

    def __dealloc__(self):
        PyMem_RawFree(self.data)
