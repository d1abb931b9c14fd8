from libc.stdint cimport uint8_t, uint32_t, uint64_t, uintptr_t


cdef extern from "kernels.h" nogil:
    enum:
        BLOCK "WG_BLOCK"
        REACH "WG_REACH"
        FEW_LANES "WG_FEW_LANES"
        LANES "WG_LANES"
        LANE_BYTES "WG_LANE_BYTES"
        GRAM "WG_GRAM"
        IRREGULAR "WG_IRREGULAR"
        WINDOW "WG_WINDOW"
        PROBES "WG_PROBES"
        MAX_GROUPS "WG_MAX_GROUPS"
        TABLE_BYTES "WG_TABLE_BYTES"

    ctypedef struct Plane "wg_plane":
        uint8_t bytes[BLOCK]

    ctypedef struct LaneColumns "wg_lanes":
        uint8_t bytes[LANES][LANE_BYTES]

    ctypedef struct FoldTables "wg_fold_tables":
        uint8_t codes[0x10000]
        const uint32_t* const* cells
        uint32_t likely_block
        bint keeps_ascii

    ctypedef struct TeddyTables "wg_teddy":
        uint8_t buckets[MAX_GROUPS][PROBES][TABLE_BYTES]
        int groups

    ctypedef struct GramTables "wg_grams":
        uint32_t* words
        int shift
        uint32_t spread

    ctypedef struct Units "wg_units":
        Plane low, high

    int hash_adjacent "WG_HASH_ADJACENT"(int first, int second)
    int hash_apart "WG_HASH_APART"(int first, int third)
    uint32_t unit_of "WG_UNIT"(uint32_t point, uint8_t code)
    bint is_syllable "WG_IS_SYLLABLE"(uint32_t point)
    uint32_t gram_index "WG_GRAM_INDEX"(const GramTables* grams, uint32_t first, uint32_t second)
    uint32_t gram_hash "WG_GRAM_HASH"(uint32_t hash, uint32_t unit)
    uint32_t gram_bits "WG_GRAM_BITS"(uint32_t one, uint32_t hash)

    ctypedef bint (*AsciiKernel "wg_ascii_kernel")(const uint8_t*, size_t) noexcept nogil
    ctypedef size_t (*SkipKernel "wg_skip_kernel")(const uint8_t*, size_t) noexcept nogil
    ctypedef size_t (*TokenKernel "wg_token_kernel")(
        const uint8_t*, const uint8_t*, size_t
    ) noexcept nogil
    ctypedef bint (*SplitKernel "wg_split_kernel")(
        const void*, int, const uint8_t*, size_t, Units*
    ) noexcept nogil
    ctypedef void (*UnitKernel "wg_unit_kernel")(
        const void*, const Units*, size_t, uint64_t*
    ) noexcept nogil
    ctypedef void (*TranslateKernel "wg_translate_kernel")(
        const uint8_t*, const uint8_t*, size_t, size_t, LaneColumns*
    ) noexcept nogil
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
        AsciiKernel is_ascii
        SkipKernel skip_letterless
        TokenKernel skip_tokenless
        FoldKernel fold
        TeddyKernel letters
        TeddyKernel pairs
        SplitKernel split
        UnitKernel syllables
        UnitKernel grams
        TranslateKernel translate

    void mark_busy "wg_mark_busy"(FoldTables* tables, unsigned page)
    void prefetch "wg_prefetch"(uintptr_t address)
    int lowest_bit "wg_lowest_bit"(uint64_t bits)


cdef const Backend* selected() noexcept
