from libc.stdint cimport uint8_t, uint32_t, uint64_t

from wordgate._core.text.fold cimport CodeTable, Fold, Pages
from wordgate._core.base.kernels cimport IRREGULAR, FoldKernel, FoldTables
from wordgate._core.base.memory cimport Arena, Buffer
from wordgate._core.scan.patterns cimport Patterns
from wordgate._core.text.view cimport Text

# A cell describes one character of text: its code in the low byte, then two flags, then its
# symbol or, if it EXPANDS, where its row (a count, then that many symbols) starts.
cdef enum:
    EXPANDS = 0x100
    INNER = 0x200  # some pattern has this symbol elsewhere than first or last
    PAYLOAD_SHIFT = 10
    DELETED = EXPANDS | IRREGULAR  # the cell of a character that the fold removes


cdef class Alphabet:
    cdef Arena arena
    cdef CodeTable table
    cdef Pages cells
    cdef Buffer row_storage
    cdef uint32_t* rows
    cdef uint32_t rows_used
    cdef uint32_t size  # the number of symbols, 0 included
    cdef uint8_t* codes  # each symbol's code
    cdef uint32_t* letters  # each symbol's code point
    cdef bint composes_hangul
    # No ASCII character is irregular, and an ASCII code is also the code of that character. One
    # table can then give the lanes' column for a code and for a raw ASCII byte.
    cdef bint has_plain_ascii
    cdef bint* is_inner  # whether each symbol is INNER
    cdef uint8_t* joins  # at `a << 8 | b`: whether a pattern may have code `b` right after code `a`
    cdef FoldTables* tables
    cdef FoldKernel kernel

    cdef int assign_codes(self, list letters, Patterns patterns, bint codes_all) except -1
    cdef int note_neighbours(self, Patterns patterns) except -1
    cdef int fill_cells(self, Fold fold, CodeTable symbols) except -1
    cdef uint32_t cell_for(
        self, uint32_t source, const uint32_t* points, uint32_t count, Pages symbols
    ) except? 0
    cdef int fill_kernel_tables(self, list letters, bint has_wildcard) except -1
    cdef bint encode(self, const Text* text, uint8_t* codes, uint64_t* irregular) noexcept nogil
