/* The kernels of syllables.pyx. Part of algorithms.h. */

/* Does what WG_UNIT and WG_IS_SYLLABLE do, with a vector for each byte of the characters. */
KERNEL int split(const void *text, int kind, const uint8_t *codes, size_t count, wg_units *units)
{
    uint64_t any = 0;
    size_t at = 0;
    for (; at < count; at += WIDTH) {
        vec low, page, code = load(codes + at);
        load_chars((const uint8_t *)text + at * kind, kind, (count - at) * kind, &low, &page);
        cond uncoded = equal(code, splat(0));
        any |= bits(at_least(page, 0x2F));
        store(units->low.bytes + at, blend(uncoded, low, code & splat(31)));
        store(units->high.bytes + at, blend(uncoded, page ^ high_nibble(low), splat(0)));
    }
    for (size_t end = at + 128; at < end; at += WIDTH)
        store(units->low.bytes + at, splat(0)), store(units->high.bytes + at, splat(0));
    return any != 0;
}

INLINE uint64_t pass_units(const wg_teddy *teddy, const wg_units *units, size_t at, int groups)
{
    run low = load_keys(units->low.bytes + at, WIDTH + 16, 63);
    run high = load_keys(units->high.bytes + at, WIDTH + 16, 63);
    vec probe[2 * WG_GRAM];
    UNROLLED for (int next = 0; next < WG_GRAM; next++)
        probe[2 * next] = offset(low, next), probe[2 * next + 1] = offset(high, next);
    if (groups == 1 && __builtin_expect(!pass_groups(teddy, probe, 4, 1), 1))
        return 0;
    return pass_groups(teddy, probe, 2 * WG_GRAM, groups);
}

INLINE void pass_unit_block(const wg_teddy *restrict teddy, const wg_units *restrict units,
                            size_t count, uint64_t *restrict passing, int groups)
{
    for (size_t at = 0; at < count; at += 64) {
        uint64_t word = 0;
        UNROLLED for (size_t part = 0; part < 64; part += WIDTH)
            word |= pass_units(teddy, units, at + part, groups) << part;
        passing[at / 64] = word;
    }
    passing[(count - 1) / 64] &= first_bits((count - 1) % 64 + 1);
}

/* Teddy on both bytes of the first units. */
KERNEL void syllables(const void *filter, const wg_units *units, size_t count, uint64_t *passing)
{
    const wg_teddy *teddy = filter;
    if (teddy->groups <= 1)
        pass_unit_block(teddy, units, count, passing, 1);
    else
        pass_unit_block(teddy, units, count, passing, teddy->groups);
}

typedef uint32_t words __attribute__((vector_size(WIDTH)));
enum { WORDS = WIDTH / 4, TILE = 512 };

INLINE words load_words(const uint32_t *from) { return (words)load((const uint8_t *)from); }
INLINE void store_words(uint32_t *to, words from) { store((uint8_t *)to, (vec)from); }

/* Tests up to TILE starts. Each step is a loop of its own, because a vector load of what scalar
 * stores have only just written would stall. */
INLINE void gram_tile(const wg_grams *grams, const uint8_t *low, const uint8_t *high, size_t count,
                      uint8_t *passing)
{
    _Alignas(64) uint32_t unit[TILE + WORDS], found[TILE];
    const words zero = {0};
    size_t at;
    for (at = 0; at < count + WORDS; at += WORDS)
        store_words(unit + at, (words)widen(low + at) | (words)widen(high + at) << 8);
    for (at = 0; at < count; at += WORDS)
        store_words(found + at,
                    WG_GRAM_INDEX(grams, load_words(unit + at), load_words(unit + at + 1)));
    UNROLLED for (at = 0; at < count; at++) {
        uint32_t word = grams->words[found[at]];
        __asm__("" : "+r"(word)); /* keeps the loads scalar: gathers measured slower */
        found[at] = word;
    }
    for (at = 0; at < count; at += 16) {
        uint16_t passed = 0;
        UNROLLED for (size_t part = 0; part < 16; part += WORDS) {
            words absent = ~load_words(found + at + part), hash = zero;
            UNROLLED for (int next = 0; next < WG_GRAM; next++) {
                hash = WG_GRAM_HASH(hash, load_words(unit + at + part + next));
                passed |= zero_words((vec)(WG_GRAM_BITS(zero + 1, hash) & absent)) << part;
            }
        }
        __builtin_memcpy(passing + at / 8, &passed, sizeof passed);
    }
}

KERNEL void grams(const void *filter, const wg_units *units, size_t count, uint64_t *passing)
{
    const wg_grams tables = *(const wg_grams *)filter;
    for (size_t at = 0; at < count; at += TILE)
        gram_tile(&tables, units->low.bytes + at, units->high.bytes + at,
                  count - at < TILE ? (count - at + 15) / 16 * 16 : TILE,
                  (uint8_t *)passing + at / 8);
    passing[(count - 1) / 64] &= first_bits((count - 1) % 64 + 1);
}
