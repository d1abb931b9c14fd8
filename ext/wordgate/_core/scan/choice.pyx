"""Lets a test choose the prefilters, which a scanner otherwise picks to suit its list."""

from wordgate._core.base.kernels cimport selected

cdef dict BY_NAME = {
    "letters": LETTERS,
    "pairs": PAIRS,
    "lanes": LANES,
    "syllables": SYLLABLES,
    "grams": GRAMS,
    "bloom": BLOOM,
    "skip": SKIP,
}
cdef Only forced = None


cdef class Only:
    """`with Only(names) as scanners:` limits the scanners built in the block, and lists them.

    Name at least one prefilter of codes (letters, pairs, lanes) and one of units (syllables, grams,
    bloom), or none at all, which leaves the automaton to read everything. `skip` is an optional
    step before the others. The choice holds for all threads.
    """

    cdef int prefilters
    cdef list scanners

    def __cinit__(self, names):
        for name in names:
            if name not in available():
                raise ValueError(f"this backend has no prefilter {name!r}")
            self.prefilters |= BY_NAME[name]
        of_codes = self.prefilters & (LETTERS | PAIRS | LANES)
        if self.prefilters and not (of_codes and self.prefilters & (SYLLABLES | GRAMS | BLOOM)):
            raise ValueError("name a prefilter of codes and one of units, or none at all")
        self.scanners = []

    def __enter__(self):
        global forced
        forced = self
        return self.scanners

    def __exit__(self, *error):
        global forced
        forced = None


def available():
    """The prefilters of the selected backend."""
    return set(BY_NAME) if selected().letters else names_of(LANES | BLOOM)


cdef int allowed() noexcept:
    return -1 if forced is None else forced.prefilters


cdef int note_built(scanner) except -1:
    if forced is not None:
        forced.scanners.append(scanner)
    return 0


cdef set names_of(int prefilters):
    return {name for name in BY_NAME if prefilters & BY_NAME[name]}
