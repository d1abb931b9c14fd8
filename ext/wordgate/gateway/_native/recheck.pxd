from libc.stdint cimport int64_t

from wordgate.gateway._native.body_walk cimport BodyWalker
from wordgate.gateway._native.channel cimport Channel
from wordgate.gateway._native.event_queue cimport EventQueue
from wordgate.gateway._native.slot cimport Slot


cdef class Recheck:
    cdef BodyWalker walker
    cdef list channels  # those with text or holds to attend to; each adds itself
    cdef EventQueue queue
    cdef bint has_begun

    cdef int screen_alone(self, Slot slot) except -1
    cdef list pass_on(self, list events, int64_t first_number, int64_t size)
    cdef Channel new_result(self, Channel source, int64_t event_number)


cdef Recheck new_recheck(list tallies, int64_t queue_limit)
