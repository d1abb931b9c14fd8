from libc.stdint cimport uint8_t, uint32_t, uint64_t


cdef extern from "kernels.h" nogil:
    enum:
        IRREGULAR "WG_IRREGULAR"
        WINDOW "WG_WINDOW"
        PROBES "WG_PROBES"
        MAX_GROUPS "WG_MAX_GROUPS"
        TABLE_BYTES "WG_TABLE_BYTES"

    ctypedef struct FoldTables "wg_fold_tables":
        uint8_t ascii[128]
        uint8_t latin1[128]
        uint8_t hot[128]
        uint32_t hot_start
        bint keeps_ascii

    ctypedef struct TeddyTables "wg_teddy":
        uint8_t buckets[MAX_GROUPS][PROBES][TABLE_BYTES]
        uint8_t mix[TABLE_BYTES]
        int groups

    ctypedef bint (*FoldKernel "wg_fold_kernel")(
        const FoldTables*, const void*, int, size_t, uint8_t*, uint64_t*
    ) noexcept nogil
    ctypedef size_t (*TeddyKernel "wg_teddy_kernel")(
        const TeddyTables*, const uint8_t*, size_t, size_t, uint64_t*
    ) noexcept nogil

    ctypedef struct Backend "wg_backend":
        const char* name
        int width
        int table_size
        FoldKernel fold
        TeddyKernel letters
        TeddyKernel pairs

    void mark_busy "wg_mark_busy"(FoldTables* tables, unsigned page)
    int lowest_bit "wg_lowest_bit"(uint64_t bits)


cdef const Backend* selected() noexcept
