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
