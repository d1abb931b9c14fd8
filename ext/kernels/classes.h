/* Which classes of byte a text holds. Part of algorithms.h. */

KERNEL int is_ascii(const uint8_t *bytes, size_t count)
{
    /* The last vector overlaps the one before it, so the loop needs no partial load. */
    vec seen = load_within(bytes, count < WIDTH ? 0 : count - WIDTH, count);
    for (size_t at = 0; at + WIDTH < count; at += WIDTH) {
        prefetch(bytes + at, 1);
        seen |= load(bytes + at);
    }
    return !bits(at_least(seen, 0x80));
}

/* How far past `a` the lower case of each byte is: below 26 for a letter, and for nothing else. */
INLINE vec past_a(vec v)
{
    return (vec)((numbers)(v | splat(0x20)) - 'a');
}

INLINE int has_letter(vec places) { return bits(~at_least(places, 26)) != 0; }

KERNEL size_t skip_letterless(const uint8_t *bytes, size_t count)
{
    size_t at = 0;
    if (has_letter(past_a(load_within(bytes, 0, count))))
        return 0;
    for (; at + 128 <= count; at += 128) {
        vec least = splat(0xFF);
        prefetch(bytes + at, 2);
        UNROLLED for (size_t part = 0; part < 128; part += WIDTH)
            least = smaller(least, past_a(load(bytes + at + part)));
        if (has_letter(least))
            break;
    }
    for (; at < count; at += WIDTH)
        if (has_letter(past_a(load_within(bytes, at, count))))
            return at;
    return count;
}

KERNEL size_t skip_tokenless(const uint8_t *table, const uint8_t *bytes, size_t count)
{
    uint64_t after_space = 0, carry = 0;
    for (size_t at = 0; at <= count; at += 64) {
        uint64_t spaces = 0, coded = 0;
        prefetch(bytes + at, 1);
        UNROLLED for (size_t part = 0; part < 64; part += WIDTH) {
            vec code = lookup128(table, load_within(bytes, at + part, count));
            spaces |= bits(equal(code, splat(' '))) << part;
            coded |= bits(overlap(code, code)) << part;
        }
        /* Adding 1 at the start of a run of set bits carries to the place just past the run. */
        uint64_t letters = coded & ~spaces, starts = (spaces << 1 | after_space) & letters;
        uint64_t ends = letters + (starts | carry);
        if (ends & (spaces | ~first_bits(count - at)))
            return at < count ? at : count - 1;
        carry = ends < letters;
        after_space = spaces >> 63;
    }
    return count;
}
