"""The prefilter for patterns in Chinese, Japanese and Korean, which reads units and not codes.

A vector kernel goes first: Teddy for a small list, otherwise a Bloom filter in which the first
two units pick one word that answers for patterns of every length. What passes is then looked up
in a plain Bloom filter, which is far cheaper than waking the automaton.
"""

from libc.stdint cimport uint32_t

from wordgate._core.base.kernels cimport (
    GRAM,
    GramTables,
    Units,
    gram_bits,
    gram_hash,
    gram_index,
    lowest_bit,
    selected,
    unit_of,
)
from wordgate._core.scan.choice cimport BLOOM, GRAMS, SYLLABLES, allowed
from wordgate._core.scan.prefilter cimport BITMAP_WORDS, set_first_bits
from wordgate._core.scan.teddy cimport plan_unit_teddy
from wordgate._core.text.view cimport char_at

cdef enum:
    FEWEST_WORDS = 1 << 12
    # A row must have room for all the patterns that start with the commonest letter.
    PATTERNS_PER_ROW_WORD = 64
    LONGEST_ROW = 1024


cdef class Syllables:
    cdef int build(self, const Gram* grams, size_t count) except -1:
        cdef int bits = bits_for(count)
        cdef uint64_t window, hashed
        cdef const Gram* gram
        self.arena = Arena()
        self.bloom = <uint64_t*>self.arena.take(<size_t>1 << bits, sizeof(uint64_t))
        self.bloom_shift = 64 - bits
        for index in range(count):
            gram = &grams[index]
            window = 0
            for at in range(gram.length):
                window = window << 16 | gram.units[at]
            hashed = bloom_hash(window)
            self.bloom[hashed >> self.bloom_shift] |= bloom_bits(hashed)

        self.prefilters = BLOOM
        if not (selected().split and allowed() & (SYLLABLES | GRAMS)):
            return 0
        self.split = selected().split
        self.tables = plan_unit_teddy(grams, count, self.arena)
        if self.tables:
            self.kernel = selected().syllables
            self.prefilters |= SYLLABLES
        else:
            self.kernel, self.tables = selected().grams, gram_tables(grams, count, self.arena)
            self.prefilters |= GRAMS
        return 0

    cdef size_t add_candidates(
        self, const Text* text, const uint8_t* codes, uint64_t* candidates
    ) noexcept nogil:
        """Adds to `candidates`, and returns 0 if it added nothing."""
        cdef Units units
        cdef uint64_t[BITMAP_WORDS] passed
        if self.split == NULL:
            split_portably(text, codes, &units)
            set_first_bits(passed, text.length)
        elif self.split(text.data, text.kind, codes, text.length, &units):
            self.kernel(self.tables, &units, text.length, passed)
        else:
            return 0

        cdef uint64_t bits, kept, found = 0
        cdef Py_ssize_t word
        cdef int bit
        for word in range((text.length + 63) // 64):
            bits, kept = passed[word], 0
            while bits:
                bit = lowest_bit(bits)
                bits &= bits - 1
                kept |= <uint64_t>in_bloom(self, &units, word * 64 + bit) << bit
            candidates[word] |= kept
            found |= kept
        return found != 0


cdef void split_portably(const Text* text, const uint8_t* codes, Units* units) noexcept nogil:
    cdef uint32_t unit
    cdef Py_ssize_t at
    for at in range(text.length + GRAM):
        unit = unit_of(char_at(text, at), codes[at]) if at < text.length else 0
        units.low.bytes[at], units.high.bytes[at] = <uint8_t>unit, <uint8_t>(unit >> 8)


cdef inline bint in_bloom(Syllables self, const Units* units, size_t start) noexcept nogil:
    cdef uint64_t window = 0, hashed
    cdef bint found = False
    cdef size_t at
    for at in range(GRAM):
        window = window << 16 | units.high.bytes[start + at] << 8 | units.low.bytes[start + at]
        hashed = bloom_hash(window)
        found |= not bloom_bits(hashed) & ~self.bloom[hashed >> self.bloom_shift]
    return found


cdef inline uint64_t bloom_hash(uint64_t window) noexcept nogil:
    return window * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t bloom_bits(uint64_t hashed) noexcept nogil:
    return <uint64_t>1 << (hashed >> 32 & 63) | <uint64_t>1 << (hashed >> 38 & 63)


cdef int bits_for(size_t words) noexcept:
    cdef int bits = 0
    while (<size_t>1 << bits) < max(words, <size_t>FEWEST_WORDS):
        bits += 1
    return bits


cdef GramTables* gram_tables(const Gram* grams, size_t count, Arena arena) except NULL:
    cdef GramTables* tables = <GramTables*>arena.take(1, sizeof(GramTables))
    cdef int bits = bits_for(2 * count)
    cdef uint32_t row = min((1U << bits) // 2 // PATTERNS_PER_ROW_WORD, <uint32_t>LONGEST_ROW)
    cdef uint32_t hashed, second
    cdef const Gram* gram
    tables[0] = GramTables(
        <uint32_t*>arena.take((<size_t>1 << bits) + row, sizeof(uint32_t)), 32 - bits, row - 1
    )
    for index in range(count):
        gram = &grams[index]
        hashed = 0
        for at in range(gram.length):
            hashed = gram_hash(hashed, gram.units[at])
        if gram.length > 1:
            tables.words[gram_index(tables, gram.units[0], gram.units[1])] |= gram_bits(1U, hashed)
            continue
        for second in range(row):
            tables.words[gram_index(tables, gram.units[0], second)] |= gram_bits(1U, hashed)
    return tables
