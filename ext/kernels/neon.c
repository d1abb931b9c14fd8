/* The vector layer for NEON on AArch64. algorithms.h describes each operation. */
#include "kernels.h"
#ifdef WG_NEON
#include <arm_neon.h>
#include <string.h>

#define BACKEND wg_neon
#define BACKEND_NAME "neon"
#define KERNEL static
#define INLINE KERNEL inline __attribute__((always_inline))
#define WIDTH 16
#define TABLE_SIZE 64
#define SLIDE vextq_u8

typedef uint8x16_t vec;
typedef uint8x16_t cond;

INLINE vec load(const uint8_t *bytes) { return vld1q_u8(bytes); }
INLINE void store(uint8_t *bytes, vec v) { vst1q_u8(bytes, v); }
INLINE vec splat(uint8_t byte) { return vdupq_n_u8(byte); }
INLINE vec high_nibble(vec v) { return vshrq_n_u8(v, 4); }
INLINE vec blend(cond c, vec yes, vec no) { return vbslq_u8(c, yes, no); }
INLINE vec smaller(vec a, vec b) { return vminq_u8(a, b); }
INLINE cond equal(vec a, vec b) { return vceqq_u8(a, b); }
INLINE cond overlap(vec a, vec b) { return vtstq_u8(a, b); }
INLINE cond at_least(vec v, uint8_t byte) { return vcgeq_u8(v, splat(byte)); }
INLINE vec widen(const uint8_t *b) { return (vec)vmovl_u16(vget_low_u16(vmovl_u8(vld1_u8(b)))); }

INLINE unsigned zero_words(vec v)
{
    return vaddvq_u32(vceqzq_u32((uint32x4_t)v) & (uint32x4_t){1, 2, 4, 8});
}

INLINE vec lookup16(const uint8_t *table, vec at)
{
    return vqtbl1q_u8(load(table), at & splat(15));
}

INLINE uint64_t bits(cond c)
{
    vec weighted = c & vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    return vaddv_u8(vget_low_u8(weighted)) | (uint64_t)vaddv_u8(vget_high_u8(weighted)) << 8;
}

INLINE vec load_upto(const uint8_t *bytes, size_t count)
{
    uint8_t padded[WIDTH] = {0};
    memcpy(padded, bytes, count);
    return load(padded);
}

INLINE vec lookup(const uint8_t *table, vec at)
{
    return vqtbl4q_u8(vld1q_u8_x4(table), at & splat(63));
}

INLINE vec lookup128(const uint8_t *table, vec at)
{
    return blend(overlap(at, splat(64)), lookup(table + 64, at), lookup(table, at));
}

INLINE void split16(vec a, vec b, vec *low, vec *high)
{
    *low = vuzp1q_u8(a, b);
    *high = vuzp2q_u8(a, b);
}

INLINE vec saturate32(vec a, vec b)
{
    return vreinterpretq_u8_u16(
        vqmovn_high_u32(vqmovn_u32(vreinterpretq_u32_u8(a)), vreinterpretq_u32_u8(b)));
}

#include "algorithms.h"
#endif
