# Each prefilter is one bit, so that an int holds a set of them.
cdef enum Prefilter:
    LETTERS = 1
    PAIRS = 2
    LANES = 4
    SYLLABLES = 8
    GRAMS = 16
    BLOOM = 32
    SKIP = 64


cdef int allowed() noexcept
cdef int note_built(scanner) except -1
cdef set names_of(int prefilters)
