cdef class Probe:
    cdef object guard
    cdef object first_match
    cdef object survey
    cdef bint blocking
    cdef bint surveys
    cdef bint judges_tone
    cdef bint splits_tokens
    cdef bint masks
    cdef str replacement
    cdef object is_fixed
    cdef object scope


cdef class Hit:
    cdef readonly Py_ssize_t probe_number
    cdef readonly str location
    cdef readonly object entry
    cdef readonly object objection
    cdef readonly object failure
    cdef readonly bint is_masked


cdef class Tally:
    cdef Probe probe
    cdef Py_ssize_t probe_number
    cdef list hits  # shared by all the tallies of one walker
    cdef set seen
    cdef bint is_full  # nothing more will be recorded, so the guard need not be asked again

    cdef int add_match(self, str location, object entry, object objection) except -1
    cdef int add_survey(self, str location, object survey) except -1
    cdef int add_masked(self, str location, tuple entries) except -1
    cdef int add_failure(self, str location, object failure) except -1
    cdef Hit add_hit(self, str location)


cdef Tally new_tally(Probe probe, Py_ssize_t probe_number, list hits)
