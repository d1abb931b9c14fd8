"""Streams: each feeds chunks to a guard's cursor, and keeps what that has not cleared yet."""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memmove

from wordgate._core.base.memory cimport Buffer
from wordgate._core.guard.masks cimport finish_spans, masked, survey_of
from wordgate._core.guard.matcher cimport BLOCKED, Checker, Cursor
from wordgate._core.guard.spans cimport TO_COVER, TO_SURVEY, Span, Spans, begin_spans, free_spans
from wordgate._core.text.view cimport Text, char_at, str_from, view


cdef extern from "Python.h":
    str substring "PyUnicode_Substring"(object string, Py_ssize_t start, Py_ssize_t end)

cdef enum:
    MAX_HELD = 16 << 20
    SMALL_CHUNK = 64  # up to this, copying a chunk is cheaper than joining two strings

cdef enum Phase:
    OPEN
    CLOSED
    REJECTED
    OVERFLOWED
    BROKEN  # an error, such as MemoryError, left the cursor and the held text out of step

cdef Text NO_TEXT = Text(NULL, 0, 1, True)


cdef class Holder:
    """The text that has been fed and not released, and whether more may be."""

    cdef Cursor cursor
    cdef Phase phase
    cdef Buffer storage
    cdef uint32_t* chars
    cdef Py_ssize_t start, end  # of the held text, in `chars`
    cdef Py_ssize_t released

    cdef int open(self, Checker guard) except -1:
        self.cursor = guard.cursor()
        self.storage = Buffer()
        self.chars = <uint32_t*>self.storage.reserve(2 * SMALL_CHUNK, sizeof(uint32_t))
        return 0

    @property
    def held(self):
        """The number of characters fed and not yet released."""
        return self.end - self.start

    @cython.final
    cdef inline Text held_text(self) noexcept:
        return Text(<unsigned char*>(self.chars + self.start), self.end - self.start, 4, False)

    @cython.final
    cdef inline Py_ssize_t read(self, chunk, Text* text, Spans* runs) except -2:
        """Begins `feed`. Returns the offset up to which the whole text is safe, or BLOCKED."""
        view(chunk, text)
        self.enter()
        return self.cursor.feed(text, self.released + self.end - self.start, runs)

    @cython.final
    cdef inline str release_to(self, Py_ssize_t safe, chunk, const Text* text):
        """Adds `chunk` to what is held, and takes out all before offset `safe` of the whole."""
        cdef Py_ssize_t held = self.end - self.start
        safe -= self.released
        if not held and safe == text.length and type(chunk) is str:
            self.released += safe
            return <str>chunk
        if held + text.length - safe > MAX_HELD:
            self.fail(OVERFLOWED)
        if safe <= held or held and text.length <= SMALL_CHUNK:
            self.hold(text, 0)
            return self.release(safe)
        cdef str released = substring(chunk, 0, safe - held)
        if held:
            released = self.release(held) + released
        self.released += safe - held
        self.hold(text, safe - held)
        return released

    @cython.final
    cdef inline int hold(self, const Text* text, Py_ssize_t first) except -1:
        cdef Py_ssize_t index, added = text.length - first, held = self.end - self.start
        if (self.end + added) * sizeof(uint32_t) > self.storage.capacity:
            # Leaving room in proportion to what was moved keeps the total work linear.
            memmove(self.chars, self.chars + self.start, held * sizeof(uint32_t))
            self.start, self.end = 0, held
            self.chars = <uint32_t*>self.storage.reserve(
                held + held // 4 + added, sizeof(uint32_t)
            )
        for index in range(added):
            self.chars[self.end + index] = char_at(text, first + index)
        self.end += added
        return 0

    @cython.final
    cdef inline str release(self, Py_ssize_t count):
        cdef str released = str_from(4, self.chars + self.start, count)
        self.start += count
        self.released += count
        return released

    @cython.final
    cdef inline int enter(self) except -1:
        """Begins a step. Unless the step sets the phase back to OPEN, the stream is broken."""
        if self.phase != OPEN:
            raise self.error()
        self.phase = BROKEN
        return 0

    @cython.final
    cdef int fail(self, Phase phase) except -1:
        self.phase = phase
        raise self.error()

    cdef object error(self):
        if self.phase == OVERFLOWED:
            return ValueError("the stream passed its limit of 16 Mi characters held back")
        if self.phase == CLOSED:
            return ValueError("the stream is closed")
        return ValueError("the stream failed earlier, or another thread is using it")


cdef class HoldingStream(Holder):
    """At a match it raises `error_for(the guard that objects, the held text)`."""

    cdef Checker guard
    cdef object error_for

    def __cinit__(self, Checker guard not None, error_for):
        self.open(guard)
        self.guard, self.error_for = guard, error_for

    def feed(self, chunk):
        """Returns the text that is now safe. Raises ValidationError on a match."""
        cdef Text text
        with cython.critical_section(self):
            safe = self.read(chunk, &text, NULL)
            if safe == BLOCKED:
                self.fail(REJECTED)
            released = self.release_to(safe, chunk, &text)
            self.phase = OPEN
            return released

    def close(self):
        """Ends the text, and returns the rest of it. Raises ValidationError on a match."""
        with cython.critical_section(self):
            if self.phase == CLOSED:
                return ""
            if self.blocks_if_closed():
                self.fail(REJECTED)
            rest = self.release(self.end - self.start)
            self.phase = CLOSED
            return rest

    cpdef bint blocks_if_closed(self) except -1:
        """Whether `close` would raise ValidationError. The stream stays as it is."""
        cdef Text held
        cdef bint blocks
        with cython.critical_section(self):
            if self.phase == CLOSED or self.phase == REJECTED:
                return self.phase == REJECTED
            self.enter()
            held = self.held_text()
            blocks = self.cursor.blocks_at_end(&held, NULL)
            self.phase = OPEN
            return blocks

    def _first_match(self):
        """Once it has raised for a match: the guard that objects, and its entry or None."""
        return self.guard.culprit(self.cursor.rank) if self.phase == REJECTED else None

    cdef object error(self):
        if self.phase != REJECTED:
            return Holder.error(self)
        held = str_from(4, self.chars + self.start, self.end - self.start)
        return self.error_for(self.guard.culprit(self.cursor.rank)[0], held)


cdef class MaskingStream(Holder):
    cdef Spans runs  # those that reach the held text, or end where it starts
    cdef uint32_t char
    cdef str replacement

    def __cinit__(self, Checker guard not None, Py_UCS4 char, str replacement):
        begin_spans(&self.runs, TO_COVER)
        self.open(guard)
        self.char, self.replacement = char, replacement

    def __dealloc__(self):
        free_spans(&self.runs)

    def feed(self, chunk):
        """Returns the masked text that no later chunk can change."""
        cdef Text text
        with cython.critical_section(self):
            released = self.release_masked(self.read(chunk, &text, &self.runs), chunk, &text)
            self.phase = OPEN
            return released

    def close(self):
        """Ends the text, and returns the rest of it, masked."""
        cdef Text held
        with cython.critical_section(self):
            if self.phase == CLOSED:
                return ""
            self.enter()
            held = self.held_text()
            self.cursor.blocks_at_end(&held, &self.runs)
            rest = self.release_masked(self.released + held.length, "", &NO_TEXT)
            self.phase = CLOSED
            return rest

    @cython.final
    cdef inline str release_masked(self, Py_ssize_t safe, chunk, const Text* text):
        cdef Py_ssize_t offset = self.released
        cdef Spans* runs = &self.runs
        cdef size_t done = 0
        cdef Text plain
        cdef Span run
        safe = max(safe, offset)
        if not (runs.count or runs.out_of_memory):
            return self.release_to(safe, chunk, text)
        finish_spans(runs)
        for run in runs.items[:runs.count]:
            if run.start > safe:
                break
            # What is masked already stays so, whatever other match is in progress there.
            safe = max(safe, run.end)
            done += run.end < safe
        released = self.release_to(safe, chunk, text)
        view(released, &plain)
        released = masked(&plain, offset, runs, self.char, self.replacement)
        if done:
            runs.count -= done
            memmove(runs.items, runs.items + done, runs.count * sizeof(Span))
        return released


@cython.final
cdef class SurveyStream:
    """Tells where a word guard's entries occur, for a caller that holds the text itself.

    No match that is still to be told starts before `settled`.
    """

    cdef Cursor cursor
    cdef tuple entries
    cdef Py_ssize_t fed
    cdef readonly Py_ssize_t settled

    def __cinit__(self, Checker guard not None):
        self.cursor, self.entries = guard.cursor(), guard.entries

    def feed(self, chunk):
        """None, or a Survey of the matches that `chunk` makes certain."""
        cdef Text text
        cdef Spans spans
        view(chunk, &text)
        begin_spans(&spans, TO_SURVEY)
        try:
            with cython.critical_section(self):
                self.settled = self.cursor.feed(&text, self.fed, &spans)
                self.fed += text.length
            return survey_of(&spans, self.entries)
        finally:
            free_spans(&spans)

    def survey_if_closed(self):
        """None, or a Survey of the matches that the end of the text would add. It can go on."""
        cdef Spans spans
        begin_spans(&spans, TO_SURVEY)
        try:
            with cython.critical_section(self):
                self.cursor.blocks_at_end(&NO_TEXT, &spans)
            return survey_of(&spans, self.entries)
        finally:
            free_spans(&spans)
