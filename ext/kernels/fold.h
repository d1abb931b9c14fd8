/* From characters to codes, and from codes to the lanes' columns. Part of algorithms.h. */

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

/* A block of 128 code points: the two bytes of its first, and its codes. */
typedef struct {
    vec page, half;
    const uint8_t *codes;
} block;

INLINE block block_at(const wg_fold_tables *tables, uint32_t first)
{
    return (block){splat(first >> 8), splat(first), tables->codes + first};
}

/* ASCII and one more block, the `hot` one, are looked up in registers. */
INLINE uint64_t fold_vector(const wg_fold_tables *tables, block *hot, const uint8_t *text,
                            int kind, size_t limit, uint8_t *codes)
{
    vec low, page;
    load_chars(text, kind, limit, &low, &page);
    vec half = low & splat(0x80);
    cond ascii = equal(page | half, splat(0));
    vec code = tables->keeps_ascii ? low : lookup128(tables->codes, low);
    uint64_t busy = 0;
    /* All-ASCII vectors skip the rest, unless lookups are cheaper than a mispredicted branch. */
    if (TABLE_SIZE == 64 || bits(~ascii)) {
        if (kind == 1) {
            code = blend(ascii, code, lookup128(tables->codes + 128, low));
        } else {
            cond is_hot = equal((page ^ hot->page) | (half ^ hot->half), splat(0));
            vec other = blend(is_hot, lookup128(hot->codes, low), splat(0));
            code = blend(ascii, code, other);
            if (bits(~(ascii | is_hot))) {
                /* Chinese and Japanese stops (U+3000-300F) are too common to settle one by one. */
                cond stops = equal((page ^ splat(0x30)) | (low & splat(0xF0)), splat(0));
                code = blend(stops, lookup16(tables->codes + 0x3000, low), code);
                busy = bits(is_busy(tables, page) & ~(ascii | is_hot | stops));
            }
        }
    }
    store(codes, code);
    uint64_t irregular = bits(equal(code, splat(WG_IRREGULAR)));
    if (!busy)
        return irregular;
    /* So many characters outside the hot block mean that the text is in another script. */
    uint32_t first = point_at(text, kind, wg_lowest_bit(busy));
    if (__builtin_popcountll(busy) >= WIDTH / 4 && first < 0xFF80)
        *hot = block_at(tables, first & ~127u);
    return irregular | settle(tables, text, kind, busy, codes);
}

INLINE uint64_t fold_word(const wg_fold_tables *tables, block *hot, const uint8_t *text,
                          int kind, size_t count, uint8_t *codes)
{
    uint64_t word = 0;
    UNROLLED for (size_t at = 0; at < 64; at += WIDTH) {
        if (at < count)
            word |= fold_vector(tables, hot, text + at * kind, kind, (count - at) * kind,
                                codes + at) << at;
        else
            store(codes + at, splat(0));
    }
    return word & first_bits(count);
}

INLINE int fold_kind(const wg_fold_tables *restrict tables, const uint8_t *restrict text, int kind,
                     size_t count, uint8_t *restrict codes, uint64_t *restrict irregular)
{
    block hot = block_at(tables, tables->likely_block);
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

INLINE vec lookup256(const uint8_t *table, vec code)
{
    cond upper = at_least(code, 0x80);
    vec found = lookup128(table, code);
    if (TABLE_SIZE == 64 || bits(upper))
        found = blend(upper, lookup128(table + 128, code), found);
    return found;
}

/* Lanes overlap, so each code is looked up first, once, and then copied to where it is needed. */
KERNEL void translate(const uint8_t *restrict table, const uint8_t *codes, size_t stride,
                      size_t readable, wg_lanes *restrict lanes)
{
    wg_plane columns;
    size_t at = 0, count = WG_FEW_LANES * stride < readable ? WG_LANES : WG_FEW_LANES;
    for (; at + WIDTH <= readable; at += WIDTH) {
        prefetch(codes + at, 1);
        store(columns.bytes + at, lookup256(table, load(codes + at)));
    }
    store(columns.bytes + at, lookup256(table, load_within(codes, at, readable)));
    for (at += WIDTH; at < count * stride + WG_REACH; at += WIDTH)
        store(columns.bytes + at, splat(table[0]));
    for (at = 0; at < stride + WG_REACH; at += WIDTH)
        UNROLLED for (size_t lane = 0; lane < count; lane++)
            store(lanes->bytes[lane] + at, load(columns.bytes + lane * stride + at));
}
