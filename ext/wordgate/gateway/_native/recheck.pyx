"""Screens a stream again as it leaves, since a replacement may form an entry with its neighbours.

It begins on a channel with the first replacement there, so clean text is read only once.
"""

cimport cython
from libc.stdint cimport INT64_MAX

from wordgate._core.guard.masks cimport Survey
from wordgate._core.guard.spans cimport Span
from wordgate.gateway._native.channel cimport Tap
from wordgate.gateway._native.probe cimport Probe, Tally, new_tally
from wordgate.gateway._native.shape cimport Reading


@cython.final
cdef class Result(Channel):
    """The masked text of another channel, from shortly before its first replacement."""

    cdef Py_ssize_t changed_start, changed_end  # of the stretch that has the replacements

    cdef int take_sent(self, Channel source) except -1:
        cdef Slot slot
        for slot in source.slots:
            if slot.page is None:
                continue
            if not slot.page.is_sent:
                break
            text = slot.final_text()
            if slot.is_replaced:
                self.changed_start = min(self.changed_start, self.length)
                self.changed_end = self.length + len(text)
            self.length += len(text)
            if text:
                self.feed(text, slot.page.event_number)
        source.drop_sent_slots()
        if self.is_open and not (source.is_open or source.slots):
            self.finish()
        return 0

    cdef Survey mask(self, Tap tap):
        """A match elsewhere comes of beginning in mid-text, as `hell` does of `shell`."""
        cdef Survey survey = tap.survey
        cdef Span run
        tap.survey = None
        for run in survey.spans.items[:survey.spans.count]:
            start, end = tap.origin(run.start), tap.origin(run.end)
            if self.changed_start <= end and start <= self.changed_end:
                tap.tally.add_match(self.location, survey.entries[0], None)
                break
        return survey


@cython.final
cdef class Recheck:
    cdef int screen_alone(self, Slot slot) except -1:
        reading = Reading.JSON if slot.state.is_expected else Reading.TEXT
        return self.walker.screen(slot.final_text(), reading)

    cdef list pass_on(self, list events, int64_t first_number, int64_t size):
        """Take masked events of `size` in all, and return those that are now safe."""
        cdef int64_t first_held = INT64_MAX
        cdef list channels = self.channels[:], safe
        cdef Channel channel
        cdef Result result
        if not self.has_begun:
            self.has_begun = True
            self.queue.first_number = self.queue.next_number = first_number
        self.channels.clear()
        for channel in channels:
            if channel.result is None:
                channel.result = self.new_result(channel, first_number)
            result = channel.result
            result.take_sent(channel)
            first_held = result.first_held(first_held)
            channel.awaits_recheck = False
            if channel.slots or result.first_held(INT64_MAX) < INT64_MAX:
                channel.ask_for_recheck()
        safe = self.queue.advance(None, 0, first_held)
        for event in events:
            safe += self.queue.advance(event, size // len(events), first_held)
        return safe

    cdef Channel new_result(self, Channel source, int64_t event_number):
        cdef Result result = Result.__new__(Result)
        result.taps, result.sleepers, result.backlog = [], [], []
        result.location = source.location
        result.changed_start, result.changed_end = INT64_MAX, -1
        for tally in self.walker.word_tallies:
            result.add_word_taps(tally, source.is_prose)
        text, source.tail = "".join(source.tail), None
        if len(text) < source.first_offset and not source.is_prose:
            text = '"' + text  # most of a long piece of JSON lies in a string
        if text:
            result.length = len(text)
            result.feed(text, event_number)
        return result


cdef Recheck new_recheck(list tallies, int64_t queue_limit):
    """Each rule of `tallies` that blocks or masks is asked where it matches, as a mask would."""
    cdef Recheck recheck = Recheck.__new__(Recheck)
    cdef Tally tally
    recheck.walker = BodyWalker((), frozenset(), False)
    recheck.channels, recheck.queue = [], EventQueue(queue_limit)
    for tally in tallies:
        if tally.probe.blocking:
            probe = Probe(
                tally.probe.guard,
                blocking=True,
                surveys=True,
                judges_tone=False,
                splits_tokens=tally.probe.splits_tokens,
                masks=True,
                replacement=None,
                is_fixed=None,
                scope=None,
            )
            recheck.walker.word_tallies.append(new_tally(probe, tally.probe_number, tally.hits))
    return recheck
