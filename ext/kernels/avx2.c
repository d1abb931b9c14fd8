/* The vector layer for AVX2. algorithms.h describes each operation. */
#include "kernels.h"
#ifdef WG_X86
#include <immintrin.h>
#include <string.h>

#define BACKEND wg_avx2
#define BACKEND_NAME "avx2"
#define KERNEL static WG_ALIGNED __attribute__((target("avx2,popcnt")))
#define INLINE KERNEL inline __attribute__((always_inline))
#define WIDTH 32
#define TABLE_SIZE 16
#define SLIDE(a, b, n) _mm256_alignr_epi8(b, a, n)

typedef __m256i vec;
typedef __m256i cond;

INLINE vec load(const uint8_t *bytes) { return _mm256_loadu_si256((const vec *)bytes); }
INLINE void store(uint8_t *bytes, vec v) { _mm256_storeu_si256((vec *)bytes, v); }
INLINE vec splat(uint8_t byte) { return _mm256_set1_epi8((char)byte); }
INLINE vec high_nibble(vec v) { return _mm256_srli_epi16(v, 4) & splat(15); }
INLINE vec blend(cond c, vec yes, vec no) { return _mm256_blendv_epi8(no, yes, c); }
INLINE vec smaller(vec a, vec b) { return _mm256_min_epu8(a, b); }
INLINE cond equal(vec a, vec b) { return _mm256_cmpeq_epi8(a, b); }
INLINE cond overlap(vec a, vec b) { return ~equal(a & b, splat(0)); }
INLINE cond at_least(vec v, uint8_t byte) { return equal(_mm256_max_epu8(v, splat(byte)), v); }
INLINE vec widen(const uint8_t *b) { return _mm256_cvtepu8_epi32(_mm_loadl_epi64((__m128i *)b)); }
INLINE uint64_t bits(cond c) { return (uint32_t)_mm256_movemask_epi8(c); }

INLINE unsigned zero_words(vec v)
{
    return _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(v, splat(0))));
}

/* A masked load takes whole words of four bytes. The bytes left over become the next word. */
INLINE vec load_upto(const uint8_t *bytes, size_t count)
{
    vec words = _mm256_set1_epi32((int)(count / 4)), at = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    uint32_t rest = 0;
    if (count >= 4) {
        memcpy(&rest, bytes + count - 4, 4);
        rest = (uint32_t)((uint64_t)rest >> (32 - count % 4 * 8));
    } else {
        for (size_t byte = 0; byte < count; byte++)
            rest |= (uint32_t)bytes[byte] << 8 * byte;
    }
    return _mm256_maskload_epi32((const int *)bytes, _mm256_cmpgt_epi32(words, at)) |
           (_mm256_set1_epi32((int)rest) & _mm256_cmpeq_epi32(words, at));
}

/* An index with its top bit set gives 0. */
INLINE vec lookup(const uint8_t *table, vec at)
{
    return _mm256_shuffle_epi8(
        _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table)), at);
}

INLINE vec lookup16(const uint8_t *table, vec at) { return lookup(table, at & splat(15)); }

/* blend reads only the top bit, so each shift brings one bit of the index there. */
INLINE vec lookup32(const uint8_t *table, vec at)
{
    return blend(_mm256_slli_epi16(at, 3), lookup16(table + 16, at), lookup16(table, at));
}

INLINE vec lookup64(const uint8_t *table, vec at)
{
    return blend(_mm256_slli_epi16(at, 2), lookup32(table + 32, at), lookup32(table, at));
}

INLINE vec lookup128(const uint8_t *table, vec at)
{
    return blend(_mm256_slli_epi16(at, 1), lookup64(table + 64, at), lookup64(table, at));
}

/* Packing works within 128-bit halves. */
INLINE vec in_order(vec packed) { return _mm256_permute4x64_epi64(packed, 0xD8); }
INLINE vec saturate32(vec a, vec b) { return in_order(_mm256_packus_epi32(a, b)); }

INLINE void split16(vec a, vec b, vec *low, vec *high)
{
    vec low_byte = _mm256_set1_epi16(0xFF);
    *low = in_order(_mm256_packus_epi16(a & low_byte, b & low_byte));
    *high = in_order(_mm256_packus_epi16(_mm256_srli_epi16(a, 8), _mm256_srli_epi16(b, 8)));
}

#include "algorithms.h"
#endif
