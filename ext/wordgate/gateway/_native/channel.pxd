from libc.stdint cimport int64_t, uint64_t

from wordgate.gateway._native.body_walk cimport Probe
from wordgate.gateway._native.json_text cimport Unescaper
from wordgate.gateway._native.shape cimport Rank


cdef class View:
    cdef Probe probe
    cdef object stream
    cdef object feed_stream
    cdef Unescaper unescaper
    cdef int64_t fed
    cdef int64_t released
    cdef object holds

    cdef int feed(self, str text, int64_t event_start) except -1


cdef class Channel:
    cdef list views
    cdef str location
    cdef object choice
    cdef object item
    cdef Rank rank
    cdef bint guessed
    cdef bint judges_tone
    cdef bint has_words
    cdef bint is_open
    cdef int64_t last_event
    cdef object part
    cdef uint64_t part_digest

    cdef int enter_part(self, object part) except -1
    cdef int64_t held_from(self, int64_t limit) except -1


cdef View new_view(Probe probe, Unescaper unescaper)
cdef uint64_t digest(uint64_t so_far, str text) noexcept
