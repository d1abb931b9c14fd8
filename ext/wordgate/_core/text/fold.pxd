from libc.stdint cimport uint32_t

from wordgate._core.base.memory cimport Arena, Buffer
from wordgate._core.text.view cimport Text

cdef enum:
    PAGE_SIZE = 256
    PAGE_COUNT = 0x1100

ctypedef const uint32_t* const* Pages


cdef inline uint32_t value_at(Pages pages, uint32_t point) noexcept nogil:
    return pages[point >> 8][point & 0xFF]


cdef class CodeTable:
    cdef Arena arena
    cdef Pages pages
    cdef uint32_t* slot(self, uint32_t point) except NULL
    cdef bint has_page(self, uint32_t page) noexcept


cdef class Fold:
    # For a code point that the table lists, where its row starts in `rows`; otherwise 0.
    # A row is the number of targets, then the targets.
    cdef CodeTable starts
    cdef Buffer storage
    cdef const uint32_t* rows
    cdef size_t used

    cdef int add_run(self, const uint32_t* values, int count) except -1
    cdef str apply_to(self, const Text* text)
