/* The kernels, written once. Each instruction set includes this file after defining its layer:
 *
 *   KERNEL, INLINE            function attributes
 *   vec, WIDTH                a vector of WIDTH bytes, with the operators & | ^
 *   cond                      a truth value for each byte, with the operators & | ~
 *   TABLE_SIZE                16 or 64
 *   load, load_upto, store    load_upto reads only so many bytes, and fills with zeros
 *   splat, high_nibble, blend
 *   equal, at_least, overlap  overlap(a, b) is (a & b) != 0
 *   bits                      packs a cond into an integer
 *   lookup16, lookup, lookup128   index modulo 16, TABLE_SIZE and 128; a TABLE_SIZE of 16 needs
 *                                 an index below 128
 *   split16, saturate32       the low and high bytes of 16-bit units; 32-bit units to 16 bits
 *   SLIDE(a, b, n)            in each 16 bytes: those of a from n on, then the first of b
 *   widen, zero_words         WIDTH / 4 bytes as 32-bit words; a bit for each word that is 0
 */

#define UNROLLED _Pragma("GCC unroll 16")
#define PREFETCH_DISTANCE 2048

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
        __builtin_prefetch((const void *)((uintptr_t)bytes + PREFETCH_DISTANCE + 64 * line));
}

/* Fold */

INLINE cond is_busy(const wg_fold_tables *tables, vec page)
{
    static const uint8_t bit[16] = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    vec row = blend(overlap(page, splat(0x80)), lookup16(tables->busy_pages + 16, page),
                     lookup16(tables->busy_pages, page));
    return overlap(row, lookup16(bit, high_nibble(page)));
}

/* `limit` counts the bytes that may be read from `text`. Astral characters become U+FFFF. */
INLINE void load_chars(const uint8_t *text, int kind, size_t limit, vec *low, vec *page)
{
    *low = load_within(text, 0, limit), *page = splat(0);
    if (kind == 2)
        split16(*low, load_within(text, WIDTH, limit), low, page);
    if (kind == 4)
        split16(saturate32(*low, load_within(text, WIDTH, limit)),
                saturate32(load_within(text, 2 * WIDTH, limit),
                           load_within(text, 3 * WIDTH, limit)),
                low, page);
}

INLINE uint32_t point_at(const uint8_t *text, int kind, int at)
{
    return kind == 2 ? ((const uint16_t *)text)[at] : ((const uint32_t *)text)[at];
}

/* Looks up the characters in `busy` one by one, and returns the irregular ones. */
INLINE uint64_t settle(const wg_fold_tables *tables, const uint8_t *text, int kind, uint64_t busy,
                       uint8_t *codes)
{
    uint64_t irregular = 0;
    for (; busy; busy &= busy - 1) {
        int at = wg_lowest_bit(busy);
        uint32_t point = point_at(text, kind, at);
        codes[at] = (uint8_t)tables->cells[point >> 8][point & 0xFF];
        irregular |= (uint64_t)(codes[at] == WG_IRREGULAR) << at;
    }
    return irregular;
}

/* ASCII and one more block of 128, the `hot` one, are looked up in registers. */
INLINE uint64_t fold_vector(const wg_fold_tables *tables, uint32_t *hot, const uint8_t *text,
                            int kind, size_t limit, uint8_t *codes)
{
    vec low, page;
    load_chars(text, kind, limit, &low, &page);
    vec half = low & splat(0x80);
    cond ascii = equal(page | half, splat(0));
    vec code = tables->keeps_ascii ? low : lookup128(tables->codes, low);
    uint64_t busy = 0;
    /* Where a lookup is one instruction, this branch costs more than it saves. */
    if (TABLE_SIZE == 64 || bits(~ascii)) {
        if (kind == 1) {
            code = blend(ascii, code, lookup128(tables->codes + 128, low));
        } else {
            cond is_hot = equal((page ^ splat(*hot >> 8)) | (half ^ splat(*hot)), splat(0));
            code = blend(ascii, code, blend(is_hot, lookup128(tables->codes + *hot, low), splat(0)));
            if (bits(~(ascii | is_hot)))
                busy = bits(is_busy(tables, page) & ~(ascii | is_hot));
        }
    }
    store(codes, code);
    uint64_t irregular = bits(equal(code, splat(WG_IRREGULAR)));
    if (!busy)
        return irregular;
    /* The text is in another script than was expected. */
    uint32_t first = point_at(text, kind, wg_lowest_bit(busy));
    if (__builtin_popcountll(busy) >= WIDTH / 4 && first < 0xFF80)
        *hot = first & ~127u;
    return irregular | settle(tables, text, kind, busy, codes);
}

INLINE uint64_t fold_word(const wg_fold_tables *tables, uint32_t *hot, const uint8_t *text,
                          int kind, size_t count, uint8_t *codes)
{
    uint64_t word = 0;
    UNROLLED for (size_t at = 0; at < 64; at += WIDTH) {
        if (at < count)
            word |= fold_vector(tables, hot, text + at * kind, kind, (count - at) * kind, codes + at)
                    << at;
        else
            store(codes + at, splat(0));
    }
    return word & first_bits(count);
}

INLINE int fold_kind(const wg_fold_tables *restrict tables, const uint8_t *restrict text, int kind,
                     size_t count, uint8_t *restrict codes, uint64_t *restrict irregular)
{
    uint32_t hot = tables->likely_block;
    uint64_t any = 0;
    size_t at = 0;
    for (; at + 64 <= count; at += 64) {
        prefetch(text + at * kind, kind);
        any |= *irregular++ = fold_word(tables, &hot, text + at * kind, kind, 64, codes + at);
    }
    if (at < count)
        any |= *irregular = fold_word(tables, &hot, text + at * kind, kind, count - at, codes + at);
    return any != 0;
}

KERNEL int fold(const wg_fold_tables *tables, const void *text, int kind, size_t count,
                uint8_t *codes, uint64_t *irregular)
{
    if (kind == 1)
        return fold_kind(tables, text, 1, count, codes, irregular);
    if (kind == 2)
        return fold_kind(tables, text, 2, count, codes, irregular);
    return fold_kind(tables, text, 4, count, codes, irregular);
}

KERNEL void translate(const uint8_t *restrict table, const uint8_t *codes, size_t stride,
                      size_t readable, void *restrict lanes)
{
    for (size_t at = 0; at < stride + WG_REACH; at += WIDTH) {
        UNROLLED for (size_t lane = 0; lane < WG_LANES; lane++) {
            vec code = load_within(codes, lane * stride + at, readable);
            vec found = lookup128(table, code);
            cond upper = overlap(code, splat(0x80));
            if (TABLE_SIZE == 64 || bits(upper))
                found = blend(upper, lookup128(table + 128, code), found);
            store((uint8_t *)lanes + lane * WG_LANE_BYTES + at, found);
        }
    }
}

/* Teddy: each probe looks up the buckets that allow what it sees, and a start passes if one
 * bucket survives them all. teddy.pyx fills the tables, and must hash as pass_pairs does. */

/* Values at consecutive starts, and at the starts 16 further on. Sliding between the two is
 * cheaper than a load for each offset, most of which would straddle a cache line. */
typedef struct {
    vec here, next;
} run;

/* `mask` keeps the bits of each byte that matter. A lookup in 64 entries ignores the top two. */
INLINE run load_keys(const uint8_t *bytes, size_t limit, uint8_t mask)
{
    vec kept = splat(TABLE_SIZE == 16 ? 15 : mask | 0xC0);
    return (run){load_within(bytes, 0, limit) & kept, load_within(bytes, 16, limit) & kept};
}

INLINE vec offset(run r, int by)
{
    switch (by) { /* SLIDE needs a literal */
    case 1: return SLIDE(r.here, r.next, 1);
    case 2: return SLIDE(r.here, r.next, 2);
    case 3: return SLIDE(r.here, r.next, 3);
    case 4: return SLIDE(r.here, r.next, 4);
    case 5: return SLIDE(r.here, r.next, 5);
    case 6: return SLIDE(r.here, r.next, 6);
    case 7: return SLIDE(r.here, r.next, 7);
    default: return r.here;
    }
}

INLINE vec four_letters(const wg_teddy *teddy, run codes, int first)
{
    vec alive = splat(0xFF);
    UNROLLED for (int at = first; at < first + 4; at++)
        alive &= lookup(teddy->buckets[0][at], offset(codes, at));
    return alive;
}

INLINE uint64_t pass_letters(const wg_teddy *teddy, run codes)
{
    vec alive = four_letters(teddy, codes, 0);
    if (__builtin_expect(!bits(overlap(alive, alive)), 1))
        return 0;
    return bits(overlap(alive, four_letters(teddy, codes, 4)));
}

INLINE uint64_t pass_groups(const wg_teddy *teddy, const vec *probe, int probes, int groups)
{
    vec passed = splat(0);
    for (int group = 0; group < groups; group++) {
        vec alive = splat(0xFF);
        UNROLLED for (int at = 0; at < probes; at++)
            alive &= lookup(teddy->buckets[group][at], probe[at]);
        passed |= alive;
    }
    return bits(overlap(passed, passed));
}

/* Of `next`, only the bytes that `offset` reads come out right. */
INLINE run hash_pairs(run mixed, run keys, int gap)
{
    return (run){mixed.here ^ offset(keys, gap), mixed.next ^ offset((run){keys.next, keys.next}, gap)};
}

INLINE uint64_t pass_pairs(const wg_teddy *teddy, run keys, int groups)
{
    run mixed = {lookup(teddy->mix, keys.here), lookup(teddy->mix, keys.next)};
    run adjacent = hash_pairs(mixed, keys, 1), apart = hash_pairs(mixed, keys, 2);
    vec probe[WG_PROBES] = {keys.here};
    UNROLLED for (int at = 1; at < WG_PROBES; at++)
        probe[at] = at < WG_WINDOW ? offset(adjacent, at - 1) : offset(apart, at - WG_WINDOW);
    return pass_groups(teddy, probe, WG_PROBES, groups);
}

/* No groups means letters. */
INLINE uint64_t pass_word(const wg_teddy *teddy, const uint8_t *codes, size_t limit, int groups)
{
    uint64_t word = 0;
    UNROLLED for (size_t at = 0; at < 64; at += WIDTH) {
        if (at >= limit)
            break;
        run keys = load_keys(codes + at, limit - at, groups ? 31 : 63);
        word |= (groups ? pass_pairs(teddy, keys, groups) : pass_letters(teddy, keys)) << at;
    }
    return word;
}

INLINE size_t pass_block(const wg_teddy *restrict teddy, const uint8_t *restrict codes,
                         size_t count, size_t readable, uint64_t *restrict marks, int groups)
{
    size_t passed = 0, at = 0;
    for (; at + 64 <= count && at + 64 + 16 <= readable; at += 64) {
        prefetch(codes + at, 1);
        *marks = pass_word(teddy, codes + at, 64 + 16, groups);
        passed += __builtin_popcountll(*marks++);
    }
    for (; at < count; at += 64) {
        *marks = pass_word(teddy, codes + at, readable - at, groups) & first_bits(count - at);
        passed += __builtin_popcountll(*marks++);
    }
    return passed;
}

KERNEL size_t letters(const wg_teddy *teddy, const uint8_t *codes, size_t count, size_t readable,
                      uint64_t *marks)
{
    return pass_block(teddy, codes, count, readable, marks, 0);
}

KERNEL size_t pairs(const wg_teddy *teddy, const uint8_t *codes, size_t count, size_t readable,
                    uint64_t *marks)
{
    if (teddy->groups <= 1) /* with a constant, its tables stay in registers */
        return pass_block(teddy, codes, count, readable, marks, 1);
    return pass_block(teddy, codes, count, readable, marks, teddy->groups);
}

/* Syllables: see syllables.pyx */

/* WG_UNIT and WG_IS_SYLLABLE, on the two bytes of each character. */
KERNEL int split(const void *text, int kind, const uint8_t *codes, size_t count, wg_units *units)
{
    uint64_t any = 0;
    size_t at = 0;
    for (; at < count; at += WIDTH) {
        vec low, page, code = load(codes + at);
        load_chars((const uint8_t *)text + at * kind, kind, (count - at) * kind, &low, &page);
        cond uncoded = equal(code, splat(0));
        any |= bits(equal(page, splat(0x11)) | at_least(page, 0x2F));
        store(units->low + at, blend(uncoded, low, code & splat(31)));
        store(units->high + at, blend(uncoded, page ^ high_nibble(low), splat(0)));
    }
    for (size_t end = at + 128; at < end; at += WIDTH)
        store(units->low + at, splat(0)), store(units->high + at, splat(0));
    return any != 0;
}

/* Teddy on both bytes of the first units. */
KERNEL void syllables(const void *filter, const wg_units *units, size_t count, uint64_t *marks)
{
    const wg_teddy *teddy = filter;
    for (size_t at = 0; at < count; at += 64) {
        uint64_t word = 0;
        UNROLLED for (size_t part = 0; part < 64; part += WIDTH) {
            run low = load_keys(units->low + at + part, WIDTH + 16, 63);
            run high = load_keys(units->high + at + part, WIDTH + 16, 63);
            vec probe[2 * WG_GRAM];
            UNROLLED for (int next = 0; next < WG_GRAM; next++)
                probe[2 * next] = offset(low, next), probe[2 * next + 1] = offset(high, next);
            word |= pass_groups(teddy, probe, 2 * WG_GRAM, teddy->groups) << part;
        }
        *marks++ = word & first_bits(count - at);
    }
}

typedef uint32_t words __attribute__((vector_size(WIDTH)));
enum { WORDS = WIDTH / 4, TILE = 512 };

INLINE words load_words(const uint32_t *from) { return (words)load((const uint8_t *)from); }
INLINE void store_words(uint32_t *to, words from) { store((uint8_t *)to, (vec)from); }

/* In separate passes, so that none waits for a store of the pass before. */
INLINE void gram_tile(const wg_grams *grams, const uint8_t *low, const uint8_t *high, size_t count,
                      uint8_t *marks)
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
        __builtin_memcpy(marks + at / 8, &passed, sizeof passed);
    }
}

KERNEL void grams(const void *filter, const wg_units *units, size_t count, uint64_t *marks)
{
    const wg_grams tables = *(const wg_grams *)filter;
    for (size_t at = 0; at < count; at += TILE)
        gram_tile(&tables, units->low + at, units->high + at,
                  count - at < TILE ? (count - at + 15) / 16 * 16 : TILE,
                  (uint8_t *)marks + at / 8);
    marks[(count - 1) / 64] &= first_bits((count - 1) % 64 + 1);
}

const wg_backend BACKEND = {
    BACKEND_NAME, WIDTH, TABLE_SIZE, fold, letters, pairs, split, syllables, grams, translate,
};
