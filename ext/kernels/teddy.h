/* Teddy: each probe looks up the buckets that allow what it sees, and a start passes if one
 * bucket survives them all. teddy.pyx fills the tables. Part of algorithms.h. */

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

INLINE uint64_t pass_pairs(const wg_teddy *teddy, run keys, int groups)
{
    vec probe[WG_PROBES] = {keys.here};
    numbers key[WG_WINDOW];
    UNROLLED for (int at = 0; at < WG_WINDOW; at++)
        key[at] = (numbers)offset(keys, at);
    UNROLLED for (int at = 1; at < WG_WINDOW; at++)
        probe[at] = (vec)WG_HASH_ADJACENT(key[at - 1], key[at]);
    UNROLLED for (int at = 0; at < WG_PROBES - WG_WINDOW; at++)
        probe[WG_WINDOW + at] = (vec)WG_HASH_APART(key[at], key[at + 2]);
    /* With so few registers, it is faster to hash once and slide the hashes. The last byte in each
     * 16 of `next` is wrong, and no probe slides far enough to read it. */
    if (TABLE_SIZE == 16) {
        numbers later = (numbers)SLIDE(keys.next, keys.next, 1);
        run hashes = {probe[1], (vec)WG_HASH_ADJACENT((numbers)keys.next, later)};
        UNROLLED for (int at = 2; at < WG_WINDOW; at++)
            probe[at] = offset(hashes, at - 1);
    }
    /* One group is chosen only for a list so small that its first letters dismiss nearly all. */
    if (groups == 1 && TABLE_SIZE == 64 && __builtin_expect(!pass_groups(teddy, probe, 5, 1), 1))
        return 0;
    return pass_groups(teddy, probe, WG_PROBES, groups);
}

/* Which of 64 starts pass: the `letters` test if `groups` is 0, otherwise the `pairs` test. */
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

/* Whether the first four letters pass at any of 64 starts. Of vectors narrower than a cache line,
 * few straddle two, so here a load for each offset is cheaper than sliding. */
INLINE int may_start(const wg_teddy *teddy, const uint8_t *codes)
{
    vec passed = splat(0);
    UNROLLED for (size_t part = 0; part < 64; part += WIDTH) {
        vec alive = splat(0xFF);
        UNROLLED for (int at = 0; at < 4; at++)
            alive &= lookup16(teddy->buckets[0][at], load(codes + part + at));
        passed |= alive;
    }
    return bits(overlap(passed, passed)) != 0;
}

INLINE size_t pass_block(const wg_teddy *restrict teddy, const uint8_t *restrict codes,
                         size_t count, size_t readable, uint64_t *restrict passing, int groups)
{
    size_t passed = 0, at = 0;
    for (; at + 64 <= count && at + 64 + 16 <= readable; at += 64) {
        prefetch(codes + at, 1);
        if (TABLE_SIZE == 16 && !groups && __builtin_expect(!may_start(teddy, codes + at), 1)) {
            *passing++ = 0;
            continue;
        }
        *passing = pass_word(teddy, codes + at, 64 + 16, groups);
        passed += __builtin_popcountll(*passing++);
    }
    for (; at < count; at += 64) {
        *passing = pass_word(teddy, codes + at, readable - at, groups) & first_bits(count - at);
        passed += __builtin_popcountll(*passing++);
    }
    return passed;
}

KERNEL size_t letters(const wg_teddy *teddy, const uint8_t *codes, size_t count, size_t readable,
                      uint64_t *passing)
{
    return pass_block(teddy, codes, count, readable, passing, 0);
}

KERNEL size_t pairs(const wg_teddy *teddy, const uint8_t *codes, size_t count, size_t readable,
                    uint64_t *passing)
{
    if (teddy->groups <= 1) /* a constant count lets the tables stay in registers */
        return pass_block(teddy, codes, count, readable, passing, 1);
    return pass_block(teddy, codes, count, readable, passing, teddy->groups);
}
