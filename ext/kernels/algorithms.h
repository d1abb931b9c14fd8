/* The kernels, written once. Each instruction set includes this file after defining its layer:
 *
 *   KERNEL, INLINE            function attributes
 *   vec, WIDTH                a vector of WIDTH bytes, with the operators & | ^
 *   cond                      a truth value for each byte, with the operators & | ~
 *   TABLE_SIZE                16 or 64
 *   load, load_upto, store    load_upto reads only so many bytes, and fills with zeros
 *   splat, high_nibble, blend, smaller
 *   equal, at_least, overlap  overlap(a, b) is (a & b) != 0
 *   bits                      packs a cond into an integer
 *   lookup16, lookup128       the index is taken modulo 16 or 128
 *   lookup                    modulo TABLE_SIZE; where that is 16, the index must be below 128
 *   split16, saturate32       the low and high bytes of 16-bit numbers; 32-bit numbers to 16 bits
 *   SLIDE(a, b, n)            in each 16 bytes: those of a from n on, then the first of b
 *   widen, zero_words         WIDTH / 4 bytes as 32-bit words; a bit for each word that is 0
 */

#define UNROLLED _Pragma("GCC unroll 16")
#define PREFETCH_DISTANCE 2048

/* A vec whose bytes are added and subtracted one by one. */
typedef uint8_t numbers __attribute__((vector_size(WIDTH)));

INLINE uint64_t first_bits(size_t count)
{
    return count >= 64 ? ~(uint64_t)0 : ((uint64_t)1 << count) - 1;
}

/* The vector at `offset`, of which only the bytes before `limit` are read. */
INLINE vec load_within(const uint8_t *bytes, size_t offset, size_t limit)
{
    if (offset + WIDTH <= limit)
        return load(bytes + offset);
    return offset < limit ? load_upto(bytes + offset, limit - offset) : splat(0);
}

/* A prefetch past the end of the text is harmless. */
INLINE void prefetch(const uint8_t *bytes, int lines)
{
    UNROLLED for (int line = 0; line < lines; line++)
        wg_prefetch((uintptr_t)bytes + PREFETCH_DISTANCE + 64 * line);
}

#include "classes.h"
#include "fold.h"
#include "teddy.h"
#include "syllables.h"

const wg_backend BACKEND = {
    BACKEND_NAME, WIDTH, TABLE_SIZE, is_ascii, skip_letterless, skip_tokenless,
    fold, letters, pairs, split, syllables, grams, translate,
};
