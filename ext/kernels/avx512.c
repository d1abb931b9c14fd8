/* The vector layer for AVX-512 with VBMI. algorithms.h describes each operation. */
#include "kernels.h"
#ifdef WG_X86
#include <immintrin.h>

#define BACKEND wg_avx512
#define BACKEND_NAME "avx512"
#define KERNEL static WG_ALIGNED __attribute__((target("avx512f,avx512bw,avx512vbmi,popcnt")))
#define INLINE KERNEL inline __attribute__((always_inline))
#define WIDTH 64
#define TABLE_SIZE 64
#define SLIDE(a, b, n) _mm512_alignr_epi8(b, a, n)

typedef __m512i vec;
typedef __mmask64 cond;

INLINE vec load(const uint8_t *bytes) { return _mm512_loadu_si512(bytes); }
INLINE void store(uint8_t *bytes, vec v) { _mm512_storeu_si512(bytes, v); }
INLINE vec splat(uint8_t byte) { return _mm512_set1_epi8((char)byte); }
INLINE vec high_nibble(vec v) { return _mm512_srli_epi16(v, 4) & splat(15); }
INLINE vec blend(cond c, vec yes, vec no) { return _mm512_mask_blend_epi8(c, no, yes); }
INLINE vec smaller(vec a, vec b) { return _mm512_min_epu8(a, b); }
INLINE cond equal(vec a, vec b) { return _mm512_cmpeq_epi8_mask(a, b); }
INLINE cond overlap(vec a, vec b) { return _mm512_test_epi8_mask(a, b); }
INLINE cond at_least(vec v, uint8_t byte) { return _mm512_cmpge_epu8_mask(v, splat(byte)); }
INLINE vec widen(const uint8_t *b) { return _mm512_cvtepu8_epi32(_mm_loadu_si128((__m128i *)b)); }
INLINE unsigned zero_words(vec v) { return _mm512_testn_epi32_mask(v, v); }
INLINE uint64_t bits(cond c) { return c; }
INLINE vec lookup(const uint8_t *table, vec at) { return _mm512_permutexvar_epi8(at, load(table)); }

INLINE vec load_upto(const uint8_t *bytes, size_t count)
{
    return _mm512_maskz_loadu_epi8(((uint64_t)1 << count) - 1, bytes);
}

INLINE vec lookup16(const uint8_t *table, vec at)
{
    return _mm512_permutexvar_epi8(
        at, _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)table)));
}

INLINE vec lookup128(const uint8_t *table, vec at)
{
    return _mm512_permutex2var_epi8(load(table), at, load(table + 64));
}

INLINE void split16(vec a, vec b, vec *low, vec *high)
{
    vec even = _mm512_set_epi64(0x7e7c7a7876747270, 0x6e6c6a6866646260, 0x5e5c5a5856545250,
                                0x4e4c4a4846444240, 0x3e3c3a3836343230, 0x2e2c2a2826242220,
                                0x1e1c1a1816141210, 0x0e0c0a0806040200);
    *low = _mm512_permutex2var_epi8(a, even, b);
    *high = _mm512_permutex2var_epi8(a, even | splat(1), b);
}

INLINE vec saturate32(vec a, vec b)
{
    return _mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0),
                                    _mm512_packus_epi32(a, b));
}

#include "algorithms.h"
#endif
