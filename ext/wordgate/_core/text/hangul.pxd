# A Hangul syllable is arithmetic on its jamo: a lead, a vowel and perhaps a tail.

from libc.stdint cimport uint32_t

cdef enum:
    FIRST_SYLLABLE = 0xAC00
    FIRST_LEAD = 0x1100
    FIRST_VOWEL = 0x1161
    NO_TAIL = 0x11A7
    LEADS = 19
    VOWELS = 21
    TAILS = 28  # 27 tails, and having none


cdef inline bint is_jamo(uint32_t point) noexcept nogil:
    return FIRST_LEAD <= point < FIRST_LEAD + 0x100


cdef inline bint is_hangul_syllable(uint32_t point) noexcept nogil:
    return FIRST_SYLLABLE <= point < FIRST_SYLLABLE + LEADS * VOWELS * TAILS


cdef inline uint32_t compose(uint32_t first, uint32_t second) noexcept nogil:
    """The syllable that the two make, or 0."""
    if FIRST_LEAD <= first < FIRST_LEAD + LEADS and FIRST_VOWEL <= second < FIRST_VOWEL + VOWELS:
        return FIRST_SYLLABLE + ((first - FIRST_LEAD) * VOWELS + second - FIRST_VOWEL) * TAILS
    if is_hangul_syllable(first) and (first - FIRST_SYLLABLE) % TAILS == 0:
        return first + second - NO_TAIL if NO_TAIL < second < NO_TAIL + TAILS else 0
    return 0
