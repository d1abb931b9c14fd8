from wordgate._core.base.kernels cimport TeddyKernel, TeddyTables
from wordgate._core.base.memory cimport Arena
from wordgate._core.scan.prefilter cimport Gram, Prefix


cdef struct Teddy:
    TeddyKernel kernel  # NULL if the lanes are expected to be faster
    const TeddyTables* tables
    int prefilter  # LETTERS or PAIRS, or 0 with no kernel


cdef int plan_teddy(Teddy* teddy, const Prefix* prefixes, size_t count, Arena arena) except -1
# Returns NULL if the gram kernel is expected to be faster.
cdef const TeddyTables* plan_unit_teddy(const Gram* grams, size_t count, Arena arena) except? NULL
