"""The events of a stream that wait to be sent.

An event is any object, and the queue never looks inside one. So its owner may still rewrite it
while it waits. Events are numbered from 0 as they arrive, and leave in that order.
"""

from collections import deque

from wordgate.gateway.errors import Unreadable

cimport cython
from libc.stdint cimport int64_t

cdef enum:
    # Keeping an event costs about 60 bytes beyond its size, which a limit on size does not bound.
    MAX_HELD_EVENTS = 1_000_000


@cython.final
cdef class EventQueue:
    def __cinit__(self, int64_t size_limit):
        self.events = deque()
        self.sizes = deque()
        self.size_limit = size_limit

    cdef list advance(self, object event, int64_t size, int64_t first_held):
        """Add `event` unless it is None, and take out the events numbered below `first_held`."""
        cdef list released = []
        while self.first_number < min(first_held, self.next_number):
            released.append(self.events.popleft())
            self.size -= <int64_t>self.sizes.popleft()
            self.first_number += 1
        if event is None:
            return released
        self.next_number += 1
        if self.next_number <= first_held:
            released.append(event)
            self.first_number += 1
            return released
        self.events.append(event)
        self.sizes.append(size)
        self.size += size
        if self.size > self.size_limit:
            raise Unreadable("the events held back exceed max_response_bytes")
        if self.next_number - self.first_number > MAX_HELD_EVENTS:
            raise Unreadable(f"more than {MAX_HELD_EVENTS:,} events are held back")
        return released
