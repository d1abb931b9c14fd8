from libc.stdint cimport int64_t, uint64_t

from wordgate.gateway._native.json_text cimport Unescaper
from wordgate.gateway._native.probe cimport Tally
from wordgate.gateway._native.shape cimport Order


cdef class Tap:
    cdef Tally tally
    cdef str location
    cdef object stream
    cdef object feed_stream
    cdef Unescaper unescaper
    cdef int64_t fed
    cdef int64_t released
    cdef object holds

    cdef int feed(self, str text, int64_t event_number) except -1
    cdef int hold(self, int64_t event_number) except -1
    cdef int judge_as_closed(self) except -1
    cdef int record(self, object error) except -1


cdef class Channel:
    cdef list taps
    cdef str location
    cdef object choice
    cdef object item
    cdef Order order
    cdef bint guessed
    cdef bint judges_tone
    cdef bint has_words
    cdef bint is_open
    cdef int64_t last_event
    cdef object part
    cdef uint64_t part_digest

    cdef int add_tap(self, Tally tally, Unescaper unescaper) except -1
    cdef int enter_part(self, object part) except -1
    cdef int feed(self, str text, int64_t event_number) except -1
    cdef int finish(self) except -1
    cdef int64_t first_held(self, int64_t limit) except -1


cdef uint64_t digest(uint64_t so_far, str text) noexcept
