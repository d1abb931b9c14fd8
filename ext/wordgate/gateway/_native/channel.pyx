"""One text that a stream delivers in fragments, and the events that it still holds back."""

from collections import deque

from wordgate.errors import ValidationError
from wordgate.gateway.errors import Unreadable
from wordgate.gateway.pacing import pause

cimport cython
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memmove

from wordgate._core.base.memory cimport Buffer
from wordgate._core.guard.spans cimport Span
from wordgate.gateway._native.escapes cimport (
    CARRIED_OVER,
    Unescaper,
    has_backslash_or_surrogate,
    new_unescaper,
)
from wordgate.gateway._native.json_roles cimport pass_over
from wordgate.gateway._native.probe cimport Tally
from wordgate.gateway._native.slot cimport Seam, Slot, cover_runs

cdef enum:
    LONGEST_PIECE = 1 << 15  # a guard's stream keeps the GIL while it reads one
    LONGEST_BACKLOG = 4096
    LONGEST_CONSTANT = 256
    JOINED_COPIES = 8
    MAX_CLOSED_RUNS = 64
    TAIL_LENGTH = 256  # how far before a replacement an entry that it forms may begin

cdef uint64_t FNV_PRIME = 0x100000001B3


@cython.final
cdef class Tap:
    """One guard's stream over a channel's text, as it stands or with its escapes resolved.

    `holds` has a pair for each event whose text is not all released, oldest first: how many
    characters must be released to free the event, and the event's number.
    """

    cdef int open(self) except -1:
        guard = self.tally.probe.guard
        self.stream = guard._survey_stream() if self.tally.probe.surveys else guard.stream()
        self.feed_stream = self.stream.feed
        self.holds = deque()
        return 0

    cdef int feed(self, str text, int64_t event_number) except -1:
        try:
            if self.unescaper is not None:
                text = self.resolve(text) if self.tally.probe.masks else self.unescaper.feed(text)
            answer = self.feed_stream(text)
            if self.tally.probe.masks:
                self.fed += len(text)
                self.released, self.survey = self.stream.settled, answer
                self.hold(event_number)
            elif self.tally.probe.blocking:
                self.fed += len(text)
                self.released += len(answer)
                self.hold(event_number)
            elif self.tally.probe.surveys and answer is not None:
                self.tally.add_survey(self.location, answer)
        except Exception as error:
            self.record(error)
        return 0

    cdef str resolve(self, str text):
        """Resolve the escapes, and note the origins of the characters that are not yet settled."""
        cdef Py_ssize_t settled = self.released - self.first_origin, held = self.fed - self.released
        if self.origins is None:
            self.origins = Buffer()
        cdef Py_ssize_t* origins = <Py_ssize_t*>self.origins.reserve(
            settled + held + len(text) + CARRIED_OVER, sizeof(Py_ssize_t)
        )
        if settled > held:
            memmove(origins, origins + settled, held * sizeof(Py_ssize_t))
            self.first_origin = self.released
        self.unescaper.origins = origins + self.fed - self.first_origin
        return self.unescaper.feed(text)

    cdef Py_ssize_t origin(self, int64_t position) except -1:
        """Where in the text as written is the character at `position` of what the guard reads."""
        if self.unescaper is None:
            return position
        if position < self.first_origin:
            raise Unreadable("a match begins in text that was settled")
        if position < self.fed:
            return (<Py_ssize_t*>self.origins.data)[position - self.first_origin]
        return self.unescaper.resolved_length()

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

    cdef bint objects_if_closed(self) except -1:
        if self.tally.is_full:
            return False
        if self.tally.probe.surveys:
            return self.stream.survey_if_closed() is not None
        return self.stream.blocks_if_closed()

    cdef int judge_as_closed(self) except -1:
        try:
            if not self.tally.probe.surveys:
                if self.stream.blocks_if_closed():
                    self.stream.close()
            elif self.tally.probe.masks:
                self.survey = self.stream.survey_if_closed()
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


cdef class Channel:
    """The taps on one text. A fragment opens the channel, and `finish` closes it until the next.

    Most texts have no escape, so a tap that resolves escapes sleeps until one may have begun.
    """

    cdef Tap add_tap(self, Tally tally, Unescaper unescaper, Tap leader):
        cdef Tap tap = Tap.__new__(Tap)
        tap.tally = tally
        tap.location = self.location
        tap.unescaper = unescaper
        tap.leader = leader
        if leader is None:
            tap.open()
        (self.taps if leader is None else self.sleepers).append(tap)
        return tap

    cdef int add_word_taps(self, Tally tally, bint prose) except -1:
        """One for each reading that a whole text would get."""
        cdef bint splits = tally.probe.splits_tokens
        cdef Tap as_written = self.add_tap(tally, None, None) if prose else None
        cdef Tap leader = None if splits else as_written
        cdef Tap plain = self.add_tap(tally, new_unescaper(prose, splits, False), leader)
        self.is_prose = prose
        self.add_tap(tally, new_unescaper(prose, splits, True), leader or plain)
        return 0

    cdef Repeat classify(self, str text) except *:
        """Tell a value that every event repeats from a piece of a text."""
        self.copies += 1
        if self.copies == 1:
            self.constant = text if len(text) <= LONGEST_CONSTANT else None
        elif self.constant is None or text != self.constant:
            self.constant = None
        else:
            if self.copies == 2:
                self.repeat = self.classify_constant()
            return IGNORED if self.repeat == UNHELD and self.copies > JOINED_COPIES else self.repeat
        return AS_TEXT

    cdef Repeat classify_constant(self) except *:
        """A match that is no longer than the value is an accident of joining it to itself."""
        cdef Repeat repeat = UNHELD
        cdef Tap tap
        for tap in self.taps:
            for copies in range(2, JOINED_COPIES + 1):
                if (match := tap.tally.probe.first_match(self.constant * copies)) is not None:
                    if match[1] is None or len(match[1]) > len(self.constant):
                        return AS_TEXT
                    repeat = IGNORED
        return repeat

    cdef int enter_part(self, object part) except -1:
        if part == self.part:
            return 0
        # Clients join parts by number, and we in order of arrival: the two must agree.
        if isinstance(part, int) and isinstance(self.part, int) and part < self.part:
            raise Unreadable("the parts of one text are out of order")
        self.part = part
        self.part_digest = 0
        self.part_runs, self.part_start = None, self.length
        return 0

    cdef int feed(self, str text, int64_t event_number) except -1:
        cdef Tap tap
        cdef Py_ssize_t start = 0
        if len(text) > LONGEST_PIECE:
            while start < len(text):
                self.feed(text[start:start + LONGEST_PIECE], event_number)
                start += LONGEST_PIECE
                pause()
            return 0
        self.is_open, self.awaits_boundary = True, False
        self.has_words = self.has_words or not text.isspace()
        if self.sleepers and has_backslash_or_surrogate(text):
            self.wake()
        elif self.sleepers:
            if self.backlog_size > LONGEST_BACKLOG:
                self.catch_up()
            self.backlog.append(text)
            self.backlog_size += len(text)
        for tap in self.taps:
            if not tap.tally.is_full:
                tap.feed(text, event_number)
                if tap.survey is not None:
                    self.mask(tap)
        return 0

    cdef int add_slot(self, Slot slot, bint is_first) except -1:
        """Call it before the slot's text is fed. A fragment's first channel is its own text."""
        if self.slots is None:
            self.slots, self.seam = [], Seam.__new__(Seam)
            self.state.is_expected = slot.state.is_expected
        self.drop_sent_slots()
        if is_first:
            slot.state = self.state
            slot.part_runs, slot.part_offset = self.part_runs, self.length - self.part_start
            pass_over(&self.state, slot.text)
        slot.seam, slot.offset = self.seam, self.length
        self.slots.append(slot)
        self.length += len(slot.text)
        if self.result is not None:
            self.ask_for_recheck()
        return 0

    cdef int drop_sent_slots(self) except -1:
        cdef Py_ssize_t count = 0
        cdef Slot slot
        for slot in self.slots:
            if slot.page is not None and not slot.page.is_sent:
                break
            count += 1
            self.first_offset += len(slot.text)
            if self.tail is not None:
                self.extend_tail(slot.final_text())
        if count:
            del self.slots[:count]
        return 0

    cdef int extend_tail(self, str text) except -1:
        self.tail.append(text)
        self.tail_size += len(text)
        if self.tail_size > 2 * TAIL_LENGTH:
            self.tail, self.tail_size = ["".join(self.tail)[-TAIL_LENGTH:]], TAIL_LENGTH
        return 0

    cdef int ask_for_recheck(self) except -1:
        if not self.awaits_recheck:
            self.awaits_recheck = True
            self.rechecked.append(self)
        return 0

    cdef Survey mask(self, Tap tap):
        """Cover what `tap` has found, and return it. A match that has begun to leave blocks.

        That happens if a text resumes after it was finished, or after a silence.
        """
        cdef Survey survey = tap.survey
        cdef bint is_in_time = True
        cdef Span* run
        tap.survey = None
        self.drop_sent_slots()
        for run in survey.spans.items[:survey.spans.count]:
            run.start, run.end = tap.origin(run.start), tap.origin(run.end)
            if run.start < self.first_offset:
                is_in_time &= self.was_masked(run.start, min(run.end, self.first_offset))
        if is_in_time and cover_runs(self.slots, self.length, survey, tap.tally):
            tap.tally.add_masked(self.location, survey.entries)
            if tap.tally.probe.replacement is not None:
                self.ask_for_recheck()
        else:
            tap.tally.add_match(self.location, survey.entries[0], None)
        return survey

    cdef bint was_masked(self, Py_ssize_t start, Py_ssize_t end) except -1:
        for masked_start, masked_end in self.closed_runs or ():
            if masked_start <= start and end <= masked_end:
                return True
        return False

    cdef int catch_up(self) except -1:
        """The sleepers read what their leaders have read, and so hold back the same events."""
        cdef str text = "".join(self.backlog)
        cdef Tap tap
        for tap in self.sleepers:
            if tap.stream is None:
                tap.open()
            if not tap.tally.is_full:
                tap.feed(text, 0)
                tap.survey = None  # the leader has told the same
            tap.holds = tap.leader.holds.copy()
        self.backlog.clear()
        self.backlog_size = 0
        return 0

    cdef int wake(self) except -1:
        self.catch_up()
        self.taps += self.sleepers
        self.sleepers.clear()
        return 0

    cdef bint is_mid_word(self) except -1:
        cdef Tap tap
        for tap in self.taps:
            if tap.fed > tap.released:
                return True
        return False

    cdef bint ends_in_word(self) except -1:
        cdef Tap tap
        for tap in self.taps:
            if tap.objects_if_closed():
                return True
        return False

    cdef int give_way(self) except -1:
        """Free the events that hold the mere beginning of a word. A whole word stays held."""
        if self.ends_in_word():
            self.awaits_boundary = True
            return 0
        return self.release()

    cdef int release(self) except -1:
        cdef Tap tap
        self.is_open = False
        for tap in self.taps:
            tap.holds.clear()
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
                if tap.survey is not None:
                    runs = self.mask(tap).runs
                    self.closed_runs = (runs + (self.closed_runs or []))[:MAX_CLOSED_RUNS]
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
