/* The vector kernels' interface. Bit i of a bitmap stands for character i of the block. */
#ifndef WG_KERNELS_H
#define WG_KERNELS_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__) && defined(__x86_64__)
#define WG_X86 1
#elif defined(__GNUC__) && defined(__aarch64__) && !defined(__AARCH64EB__)
#define WG_NEON 1
#endif

enum {
    WG_BLOCK = 4096,    /* starts judged at a time */
    WG_REACH = 16,      /* no prefilter reads more of a pattern than this */
    WG_FEW_LANES = 11,  /* walks at once whose states all stay in registers */
    WG_LANES = 16,      /* walks at once where waiting for memory costs more than spilling */
    WG_LANE_BYTES = WG_BLOCK / WG_FEW_LANES / 64 * 64 + 128,
    WG_GRAM = 4,        /* characters that the gram filter reads from each start */
    WG_IRREGULAR = 255, /* the code of a character that only the automaton can judge */
    WG_WINDOW = 8,      /* codes that Teddy reads from each start */
    WG_PROBES = 11,     /* one letter, seven neighbouring pairs, three pairs with a gap */
    WG_MAX_GROUPS = 8,  /* of eight buckets each */
    WG_TABLE_BYTES = 64
};

/* A vector that straddles two cache lines costs twice as much to load or store. Kernels are
 * aligned too, so that the speed of their loops does not depend on the code linked before them. */
#ifdef __GNUC__
#define WG_ALIGNED __attribute__((aligned(64)))
#else
#define WG_ALIGNED
#endif

/* A byte for each character of a block, with room for what kernels read and write past it. */
typedef struct {
    uint8_t bytes[WG_BLOCK + 192];
} WG_ALIGNED wg_plane;

typedef struct {
    uint8_t bytes[WG_LANES][WG_LANE_BYTES];
} WG_ALIGNED wg_lanes;

typedef struct {
    uint8_t codes[0x10000];
    uint8_t busy_pages[32];       /* a bit for each page of 256 that has a code other than 0 */
    const uint32_t *const *cells; /* by page, then point; the code is the low byte */
    uint32_t likely_block;        /* the start of the 128 code points expected beside ASCII */
    int keeps_ascii;              /* an ASCII byte serves as its own code */
} wg_fold_tables;

typedef struct {
    uint8_t buckets[WG_MAX_GROUPS][WG_PROBES][WG_TABLE_BYTES];
    int groups;
} wg_teddy;

/* How `pairs` hashes two keys that are neighbours, and two with one between them. Shuffles are
 * the scarce instructions, and these need none. They serve for one number and for a vector. */
#define WG_HASH_ADJACENT(first, second) (((first) + (first)) ^ (second))
#define WG_HASH_APART(first, third) ((first) + (third))

typedef struct {
    uint32_t *words;
    int shift;       /* picks a row of words from the hash of the first unit */
    uint32_t spread; /* picks a word of the row from the second unit */
} wg_grams;

/* Chinese, Japanese and Korean letters ("syllables": the basic plane from U+2F00) have no
 * codes, because a byte tells too few of them apart. The prefilters know them by a unit
 * of two bytes, which for any other letter comes from its code.
 * These are macros so that they serve for one number and for a vector. */
#define WG_IS_SYLLABLE(point) ((point) >= 0x2F00 && (point) <= 0xFFFF)
#define WG_UNIT(point, code) ((code) ? (code) & 31u : (point) ^ ((point) & 0xF0u) << 4)
#define WG_GRAM_INDEX(grams, first, second) \
    (((first) * 0x85EBCA6Bu >> (grams)->shift) + ((second) & (grams)->spread))
#define WG_GRAM_HASH(hash, unit) (((hash) + (unit)) * 0x9E3779B1u)
#define WG_GRAM_BITS(one, hash) ((one) << ((hash) >> 27) | (one) << ((hash) >> 22 & 31))

/* The two bytes of each unit, in planes of their own. */
typedef struct {
    wg_plane low, high;
} wg_units;

/* Whether all of `count` bytes are below 128. */
typedef int (*wg_ascii_kernel)(const uint8_t *bytes, size_t count);

/* Returns `count` if none of `count` bytes is an ASCII letter. Otherwise it returns the index of
 * the first letter, rounded down to a whole vector. */
typedef size_t (*wg_skip_kernel)(const uint8_t *bytes, size_t count);

/* Returns `count` if `count` ASCII bytes hold no token: a space, then bytes that have a code in
 * `table`, then a space or the end. Otherwise it returns less, and no token ends before that. */
typedef size_t (*wg_token_kernel)(const uint8_t *table, const uint8_t *bytes, size_t count);

/* Writes a code for each of `count` characters, rounding up to 64, and which are irregular.
 * Returns whether any is. */
typedef int (*wg_fold_kernel)(const wg_fold_tables *tables, const void *text, int kind,
                              size_t count, uint8_t *codes, uint64_t *irregular);

/* Sets in `passing` those of `count` starts that pass, and returns their number. It reads no more
 * than `readable` codes. */
typedef size_t (*wg_teddy_kernel)(const wg_teddy *teddy, const uint8_t *codes, size_t count,
                                  size_t readable, uint64_t *passing);

/* Writes the units of `count` characters, then zeros. `kind` is 2 or 4. Returns whether any
 * character is a syllable. */
typedef int (*wg_split_kernel)(const void *text, int kind, const uint8_t *codes, size_t count,
                               wg_units *units);

/* Writes to `passing` which of `count` starts pass. `filter` is a wg_teddy or a wg_grams. */
typedef void (*wg_unit_kernel)(const void *filter, const wg_units *units, size_t count,
                               uint64_t *passing);

/* Looks codes up in `table`. Lane n reads from n * stride to WG_REACH past its slice.
 * Codes from `readable` on count as 0.
 * It fills WG_FEW_LANES lanes if those cover the text, and otherwise all. */
typedef void (*wg_translate_kernel)(const uint8_t table[256], const uint8_t *codes, size_t stride,
                                    size_t readable, wg_lanes *lanes);

/* The portable backend has only `name`. */
typedef struct {
    const char *name;
    int width;      /* bytes in a vector */
    int table_size; /* entries in a table that one instruction looks up: 16 or 64 */
    wg_ascii_kernel is_ascii;
    wg_skip_kernel skip_letterless;
    wg_token_kernel skip_tokenless;
    wg_fold_kernel fold;
    wg_teddy_kernel letters;
    wg_teddy_kernel pairs;
    wg_split_kernel split;
    wg_unit_kernel syllables;
    wg_unit_kernel grams;
    wg_translate_kernel translate;
} wg_backend;

/* The backends that this processor runs, slowest first, then NULL. */
const wg_backend *wg_backend_at(int index);

/* Sets a page's bit in `busy_pages`, where is_busy in fold.h finds it with two lookups. */
static inline void wg_mark_busy(wg_fold_tables *tables, unsigned page)
{
    tables->busy_pages[(page >> 7) * 16 + (page & 15)] |= (uint8_t)(1u << ((page >> 4) & 7));
}

#ifdef _MSC_VER
#include <intrin.h>
#endif

static inline void wg_prefetch(uintptr_t address)
{
#ifdef __GNUC__
    __builtin_prefetch((const void *)address);
#endif
}

static inline int wg_lowest_bit(uint64_t bits)
{
#ifdef _MSC_VER
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int)index;
#else
    return __builtin_ctzll(bits);
#endif
}

#endif
