"""How a walker puts text to one guard, and what it keeps of the answers.

Nothing that is kept holds the user's text.
"""

cimport cython

from wordgate._core.guard.masks import MAX_SURVEYED


@cython.final
cdef class Probe:
    """A guard and the way to use it. It is immutable, so every walker of a path shares it.

    blocking       events wait until the guard has cleared their text
    surveys        each distinct entry is a hit, up to MAX_SURVEYED; otherwise only the first is
    judges_tone    the guard gets each choice's visible text, and no other
    splits_tokens  JSON's punctuation is turned into spaces for it
    masks          what it finds is masked where that is safe, and blocks elsewhere
    replacement    stands for each masked run; None for stars
    is_fixed       tells of a Slot whether its string must stay as it is
    scope          the part of a request that it reads, for a Shape's `narrow`; None for all
    """

    def __cinit__(
        self,
        guard,
        *,
        bint blocking,
        bint surveys,
        bint judges_tone,
        bint splits_tokens,
        bint masks,
        str replacement,
        is_fixed,
        scope,
    ):
        self.guard = guard
        self.first_match = guard._first_match
        self.survey = guard._survey if surveys else None
        self.blocking = blocking
        self.surveys = surveys
        self.judges_tone = judges_tone
        self.splits_tokens = splits_tokens
        self.masks = masks
        self.replacement = replacement
        self.is_fixed = is_fixed
        self.scope = scope


@cython.final
cdef class Hit:
    """One answer of a guard other than a pass. What does not apply is None.

    probe_number  the probe's position among those that the walker was given
    location      where the text is, as in `messages[0].content`
    entry         the entry that matched
    objection     the guard's own ValidationError
    failure       what the guard raised in place of an answer
    is_masked     the match is removed from the text, so it blocks nothing
    """


@cython.final
cdef class Tally:
    """What one probe has found in one body or stream."""

    cdef int add_match(self, str location, object entry, object objection) except -1:
        cdef Hit hit = self.add_hit(location)
        hit.entry = entry
        hit.objection = objection
        self.is_full = True
        return 0

    cdef int add_survey(self, str location, object survey) except -1:
        if self.seen is None:
            self.seen = set()
        for entry in survey.entries:
            if not (self.is_full or entry in self.seen):
                self.seen.add(entry)
                self.add_hit(location).entry = entry
                self.is_full = len(self.seen) == MAX_SURVEYED
        return 0

    cdef int add_masked(self, str location, tuple entries) except -1:
        """It never fills the tally, since the masking must go on."""
        cdef Hit hit
        if self.seen is None:
            self.seen = set()
        for entry in entries:
            if len(self.seen) < MAX_SURVEYED and entry not in self.seen:
                self.seen.add(entry)
                hit = self.add_hit(location)
                hit.entry, hit.is_masked = entry, True
        return 0

    cdef int add_failure(self, str location, object failure) except -1:
        self.add_hit(location).failure = failure
        self.is_full = True
        return 0

    cdef Hit add_hit(self, str location):
        cdef Hit hit = Hit.__new__(Hit)
        hit.probe_number = self.probe_number
        hit.location = location
        self.hits.append(hit)
        return hit


cdef Tally new_tally(Probe probe, Py_ssize_t probe_number, list hits):
    cdef Tally tally = Tally.__new__(Tally)
    tally.probe = probe
    tally.probe_number = probe_number
    tally.hits = hits
    return tally
