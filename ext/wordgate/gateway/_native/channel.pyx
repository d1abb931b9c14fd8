"""One text that a stream delivers in fragments, and the events that it still holds back."""

from collections import deque

from wordgate.gateway._native.body_walk import Unreadable

from libc.stdint cimport int64_t, uint64_t

from wordgate.gateway._native.body_walk cimport Probe
from wordgate.gateway._native.json_text cimport Unescaper

cdef uint64_t FNV_PRIME = 0x100000001B3


cdef class View:
    """One guard's Stream over one reading of a channel.

    `holds` has a pair for each event whose text is not all released, oldest first: how many
    characters must be released to free it, and its offset in the reply.
    """

    cdef int feed(self, str text, int64_t event_start) except -1:
        cdef int64_t needed
        if self.unescaper is not None:
            text = self.unescaper.feed(text)
        self.fed += len(text)
        self.released += len(self.feed_stream(text))
        while self.holds and self.holds[0][0] <= self.released:
            self.holds.popleft()
        # Half an escape is part of the next character, which may begin a match.
        needed = self.fed + (self.unescaper is not None and self.unescaper.is_mid_character())
        if needed > self.released and self.probe.blocking:
            self.holds.append((needed, event_start))
        return 0


cdef View new_view(Probe probe, Unescaper unescaper):
    cdef View view = View.__new__(View)
    view.probe = probe
    view.stream = probe.guard.stream()
    view.feed_stream = view.stream.feed
    view.unescaper = unescaper
    view.holds = deque()
    return view


cdef class Channel:
    """The views of one text. It is open from a fragment until it is judged as if closed."""

    cdef int enter_part(self, object part) except -1:
        if part == self.part:
            return 0
        # Clients join parts by number, and we in order of arrival: the two must agree.
        if isinstance(part, int) and isinstance(self.part, int) and part < self.part:
            raise Unreadable("the parts of one text are out of order")
        self.part = part
        self.part_digest = 0
        return 0

    cdef int64_t held_from(self, int64_t limit) except -1:
        """The offset of the first event that is held back, or `limit` if that is less."""
        cdef View view
        for view in self.views:
            if view.holds:
                limit = min(limit, <int64_t>view.holds[0][1])
        return limit


cdef uint64_t digest(uint64_t so_far, str text) noexcept:
    """Extend a fingerprint, which recognises a repeated text without keeping it."""
    cdef Py_UCS4 character
    for character in text:
        so_far = (so_far ^ (<uint64_t>character + 1)) * FNV_PRIME
    return so_far
