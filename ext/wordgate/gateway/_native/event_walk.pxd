from libc.stdint cimport int64_t

from wordgate.gateway._native.body_walk cimport BodyWalker
from wordgate.gateway._native.channel cimport Channel
from wordgate.gateway._native.event_queue cimport EventQueue
from wordgate.gateway._native.recheck cimport Recheck
from wordgate.gateway._native.runs cimport Runs
from wordgate.gateway._native.shape cimport Effect, Fragment, Order, Shape
from wordgate.gateway._native.slot cimport Slot


cdef class EventWalker(BodyWalker):
    cdef object rewrite
    cdef Recheck recheck  # None unless a rule has a replacement
    cdef bint is_keep_alive
    cdef object pages  # of the events that wait, oldest first
    cdef int64_t last_paged  # the number of the last event that had a page
    cdef dict answer_parts  # for each part of an answer, the runs that cover it
    cdef readonly int64_t walked_size  # about what the current event's values take as JSON
    cdef dict channels
    cdef list open_channels
    cdef Py_ssize_t minor_count
    cdef list effects
    cdef object choice, item, part
    cdef EventQueue queue
    cdef int64_t event_count  # unlike the queue's numbers, it counts keep-alives that overtake
    cdef int64_t first_in_doubt  # the events from this number on wait, whatever the channels say

    cpdef list queue_event(self, event, int64_t size)
    cdef int turn_pages(self, list released) except -1
    cdef int visit_guess(self, str text, Shape shape, Slot slot) except -1
    cdef int count_silence(self) except -1
    cdef int drop_closed(self) except -1
    cdef int screen_alone(self, str text, Shape shape, Slot slot) except -1
    cdef int visit_fragment(self, str text, Shape shape, Slot slot) except -1
    cdef int follow_part(self, Channel channel, Fragment fragment) except -1
    cdef int echo(self, Slot slot, Runs part_runs) except -1
    cdef int finish_earlier_channels(self, Order order) except -1
    cdef inline bint gives_way(self, Channel channel, Order order) noexcept
    cdef Channel find_channel(self, Shape shape)
    cdef Channel find_channel_across_items(self, Shape shape)
    cdef Channel find_tone_channel(self)
    cdef Channel add_channel(self, tuple key, item, Order order, bint minor)
    cdef Channel new_channel(self, item, Order order)
    cdef object field_name(self)
    cdef inline int feed(self, Channel channel, str text, Slot slot, bint is_first) except -1
    cdef inline int feed_from(
        self, int64_t event_number, Channel channel, str text, Slot slot, bint is_first
    ) except -1
    cdef inline int schedule(self, Effect effect, Order order=*) except -1
    cdef int apply(self, Effect effect, choice, item, Order order) except -1
