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
    WG_IRREGULAR = 255, /* the code of a character that only the automaton can judge */
    WG_WINDOW = 8,      /* codes that Teddy reads from each start */
    WG_PROBES = 11,     /* one letter, seven neighbouring pairs, three pairs with a gap */
    WG_MAX_GROUPS = 8,  /* of eight buckets each */
    WG_TABLE_BYTES = 64
};

typedef struct {
    uint8_t ascii[128];
    uint8_t latin1[128];    /* U+80-FF, for text of one byte a character */
    uint8_t hot[128];       /* for wider text, the 128 code points from hot_start */
    uint8_t busy_pages[32]; /* pages with a code other than 0: see wg_mark_busy */
    uint32_t hot_start;
    int keeps_ascii;        /* an ASCII byte serves as its own code */
} wg_fold_tables;

typedef struct {
    uint8_t buckets[WG_MAX_GROUPS][WG_PROBES][WG_TABLE_BYTES];
    uint8_t mix[WG_TABLE_BYTES];
    int groups;
} wg_teddy;

/* Writes a code for each of `count` characters, rounding up to 64. Those that it cannot settle,
 * irregular ones included, are set in `unsettled`. Returns whether there are any. */
typedef int (*wg_fold_kernel)(const wg_fold_tables *tables, const void *text, int kind,
                              size_t count, uint8_t *codes, uint64_t *unsettled);

/* Sets in `marks` those of `count` starts that pass, and returns their number. It reads no more
 * than `readable` codes. */
typedef size_t (*wg_teddy_kernel)(const wg_teddy *teddy, const uint8_t *codes, size_t count,
                                  size_t readable, uint64_t *marks);

/* The portable backend has a name and nothing else. */
typedef struct {
    const char *name;
    int width;      /* bytes in a vector */
    int table_size; /* entries in a table that one instruction looks up: 16 or 64 */
    wg_fold_kernel fold;
    wg_teddy_kernel letters;
    wg_teddy_kernel pairs;
} wg_backend;

/* The backends that this processor runs, slowest first, then NULL. */
const wg_backend *wg_backend_at(int index);

/* The layout lets two 16-entry lookups test a page. */
static inline void wg_mark_busy(wg_fold_tables *tables, unsigned page)
{
    tables->busy_pages[(page >> 7) * 16 + (page & 15)] |= (uint8_t)(1u << ((page >> 4) & 7));
}

#ifdef _MSC_VER
#include <intrin.h>
#endif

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
