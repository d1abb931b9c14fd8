"""One text that a stream delivers in fragments, and the events that it still holds back."""

from collections import deque

from wordgate.errors import ValidationError
from wordgate.gateway.errors import Unreadable

cimport cython
from libc.stdint cimport int64_t, uint64_t

from wordgate.gateway._native.json_text cimport Unescaper
from wordgate.gateway._native.probe cimport Tally

cdef uint64_t FNV_PRIME = 0x100000001B3


@cython.final
cdef class Tap:
    """One guard's stream over a channel's text, as it stands or with its escapes resolved.

    `holds` has a pair for each event whose text is not all released, oldest first: how many
    characters must be released to free the event, and the event's number.
    """

    cdef int feed(self, str text, int64_t event_number) except -1:
        try:
            if self.unescaper is not None:
                text = self.unescaper.feed(text)
            answer = self.feed_stream(text)
            if self.tally.probe.blocking:
                self.fed += len(text)
                self.released += len(answer)
                self.hold(event_number)
            elif self.tally.probe.surveys and answer is not None:
                self.tally.add_survey(self.location, answer)
        except Exception as error:
            self.record(error)
        return 0

    cdef int hold(self, int64_t event_number) except -1:
        """Free the events whose text is all released, and hold this one unless its text is too."""
        cdef int64_t needed
        while self.holds and self.holds[0][0] <= self.released:
            self.holds.popleft()
        # Half an escape is part of the next character, which may begin a match.
        needed = self.fed + (self.unescaper is not None and self.unescaper.is_mid_character())
        if needed > self.released:
            self.holds.append((needed, event_number))
        return 0

    cdef int judge_as_closed(self) except -1:
        try:
            if not self.tally.probe.surveys:
                if self.stream.blocks_if_closed():
                    self.stream.close()
            elif (survey := self.stream.survey_if_closed()) is not None:
                self.tally.add_survey(self.location, survey)
        except Exception as error:
            self.record(error)
        return 0

    cdef int record(self, object error) except -1:
        if not isinstance(error, ValidationError):
            return self.tally.add_failure(self.location, error)
        _, entry = self.stream._first_match()
        # A traceback leads to the callers' frames, which hold the user's text.
        return self.tally.add_match(self.location, entry, error.with_traceback(None))


@cython.final
cdef class Channel:
    """The taps on one text. A fragment opens the channel, and `finish` closes it until the next."""

    cdef int add_tap(self, Tally tally, Unescaper unescaper) except -1:
        cdef Tap tap = Tap.__new__(Tap)
        guard = tally.probe.guard
        tap.tally = tally
        tap.location = self.location
        tap.stream = guard._survey_stream() if tally.probe.surveys else guard.stream()
        tap.feed_stream = tap.stream.feed
        tap.unescaper = unescaper
        tap.holds = deque()
        self.taps.append(tap)
        return 0

    cdef int enter_part(self, object part) except -1:
        if part == self.part:
            return 0
        # Clients join parts by number, and we in order of arrival: the two must agree.
        if isinstance(part, int) and isinstance(self.part, int) and part < self.part:
            raise Unreadable("the parts of one text are out of order")
        self.part = part
        self.part_digest = 0
        return 0

    cdef int feed(self, str text, int64_t event_number) except -1:
        cdef Tap tap
        self.is_open = True
        self.has_words = self.has_words or not text.isspace()
        for tap in self.taps:
            if not tap.tally.is_full:
                tap.feed(text, event_number)
        return 0

    cdef int finish(self) except -1:
        """Judge the text as if it ended here, and free its events. It may still resume."""
        cdef Tap tap
        self.is_open = False
        for tap in self.taps:
            tap.holds.clear()
            # A reply with no visible words has no tone to object to.
            if not tap.tally.is_full and (self.has_words or not self.judges_tone):
                tap.judge_as_closed()
        return 0

    cdef int64_t first_held(self, int64_t limit) except -1:
        """The number of the first event that is held back, or `limit` if that is less."""
        cdef Tap tap
        for tap in self.taps:
            if tap.holds:
                limit = min(limit, <int64_t>tap.holds[0][1])
        return limit


cdef uint64_t digest(uint64_t so_far, str text) noexcept:
    """Extend a fingerprint, which recognises a repeated text without keeping it."""
    cdef Py_UCS4 character
    for character in text:
        so_far = (so_far ^ (<uint64_t>character + 1)) * FNV_PRIME
    return so_far
