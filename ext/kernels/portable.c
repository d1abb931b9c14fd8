/* The backend for any processor and compiler. Its one kernel runs on a layer that takes a 64-bit
 * integer for a vector, and the top bit of each byte for a cond. See algorithms.h. */
#include "kernels.h"

#define KERNEL static
#define INLINE static inline
#define WIDTH 8
#define EACH_BYTE 0x0101010101010101u

typedef uint64_t vec;
typedef uint64_t cond;

INLINE vec splat(uint8_t byte) { return byte * EACH_BYTE; }
INLINE cond nonzero(vec v) { return ((v & splat(0x7F)) + splat(0x7F)) | v; }
INLINE cond equal(vec a, vec b) { return ~nonzero(a ^ b); }
INLINE cond overlap(vec a, vec b) { return nonzero(a & b); }
INLINE uint64_t bits(cond c) { return (c >> 7 & EACH_BYTE) * 0x0102040810204080u >> 56; }

/* Compilers make this one load, whatever the byte order. */
INLINE vec load(const uint8_t *b)
{
    return (vec)b[0] | (vec)b[1] << 8 | (vec)b[2] << 16 | (vec)b[3] << 24 | (vec)b[4] << 32 |
           (vec)b[5] << 40 | (vec)b[6] << 48 | (vec)b[7] << 56;
}

#include "oddities.h"

const wg_backend wg_portable = {.name = "portable", .oddities = oddities};
