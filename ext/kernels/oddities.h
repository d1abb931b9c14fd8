/* Marks the places where a word may be disguised. oddities.pyx says what that must include. */

INLINE cond is(vec shape, uint8_t value) { return equal(shape, splat(value)); }
INLINE vec group_of(vec shape) { return shape & splat(WG_GROUP_MASK); }
INLINE cond is_letter(vec shape) { return ~is(group_of(shape), WG_NO_LETTER_GROUP); } /* or digit */
INLINE cond in_word(vec shape) { return overlap(shape, splat(WG_WORD_BITS)); }
INLINE cond may_spell(vec shape) { return in_word(shape) & ~is(shape, WG_UNUSED_LETTER); }
INLINE cond is_gap(vec shape) { return is(shape & splat(WG_GAP_MASK), WG_GAP); }

INLINE cond is_odd(const uint8_t *shapes)
{
    vec before = load(shapes - 1), here = load(shapes), first = load(shapes + 1),
        second = load(shapes + 2), third = load(shapes + 3), fourth = load(shapes + 4);

    cond mixed =
        is_letter(first) & (~equal(group_of(here), group_of(first)) | is(first, WG_CAPITAL_I));
    cond thrice = equal(first, second) & (equal(here, first) | is(here, WG_CAPITAL_I));
    /* A spaced word that begins with a digit has a letter further on, or the scanner finds it,
     * as it does one of a script without spaces. */
    cond single = ~is(group_of(here), WG_DIGIT_GROUP) & ~is_letter(before) & is_gap(first);
    cond more_singles = ~is_letter(third) | (is_gap(second) & ~is_letter(fourth));
    cond rare_edge =
        (is_letter(here) & is(first, WG_RARE_GAP)) | (is(here, WG_RARE_GAP) & is_letter(first));
    cond harmless = (is(before, WG_UNUSED_LETTER) | is(before, WG_UNSPACED) |
                     is(before, WG_ATTACHED)) & ~may_spell(first);
    cond word_goes_on = is_letter(first) | (is(first, WG_EMPHASIS) &
                                            (is_letter(second) | is(second, WG_EMPHASIS)));
    cond touches_word = is_letter(before) | is_letter(first) | is(before, WG_EMPHASIS) |
                        is(first, WG_EMPHASIS);
    cond exclaims = is_letter(before) & (is(first, WG_GAP) | is(first, WG_BARRIER));

    return (is_letter(here) & mixed) | (may_spell(here) & (thrice | (single & more_singles))) |
           rare_edge | (is(here, WG_ATTACHED) & ~harmless) | is(here, WG_FRAGMENT) |
           is(here, WG_STAND_IN) | (is(here, WG_EMPHASIS) & is_letter(before) & word_goes_on) |
           (is(here, WG_OPERATOR) & touches_word) | (is(here, WG_EXCLAMATION) & ~exclaims);
}

KERNEL void oddities(const uint8_t *shapes, size_t count, uint64_t *marks)
{
    for (size_t start = 0; start < count; start += 64) {
        uint64_t word = 0;
        for (size_t at = 0; at < 64; at += WIDTH)
            word |= bits(is_odd(shapes + start + at)) << at;
        *marks++ = word;
    }
}
