"""Keeps the text that a guard's cursor has not cleared yet."""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memmove

from wordgate._core.guard.matcher cimport BLOCKED, Checker, Cursor
from wordgate._core.base.memory cimport Buffer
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


cdef class HoldingStream:
    cdef Cursor cursor
    cdef Phase phase
    cdef Buffer storage
    cdef uint32_t* chars
    cdef Py_ssize_t start, end  # of the held text, in `chars`
    cdef Py_ssize_t released

    def __cinit__(self, Checker guard not None):
        self.cursor = guard.cursor()
        self.storage = Buffer()
        self.chars = <uint32_t*>self.storage.reserve(2 * SMALL_CHUNK, sizeof(uint32_t))

    @property
    def held(self):
        """The number of characters fed and not yet released."""
        return self.end - self.start

    def feed(self, chunk):
        """Returns the text that is now safe. Raises ValidationError on a match."""
        cdef Text text
        view(chunk, &text)
        with cython.critical_section(self):
            self.require_open()
            self.phase = BROKEN
            safe = self.take(chunk, &text)
            self.phase = OPEN
            return safe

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
            self.require_open()
            held = Text(<unsigned char*>(self.chars + self.start), self.end - self.start, 4, False)
            self.phase = BROKEN
            blocks = self.cursor.blocks_at_end(&held)
            self.phase = OPEN
            return blocks

    def _culprit(self):
        """The entry behind the verdict, if there is one. It is for the operator's log only."""
        return self.cursor.guard.entries[self.cursor.rank] if self.cursor.rank >= 0 else None

    cdef str take(self, chunk, const Text* text):
        cdef Py_ssize_t held = self.end - self.start
        cdef Py_ssize_t safe = self.cursor.feed(text, self.released + held)
        if safe == BLOCKED:
            self.fail(REJECTED)
        safe -= self.released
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

    cdef int hold(self, const Text* text, Py_ssize_t first) except -1:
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

    cdef str release(self, Py_ssize_t count):
        cdef str released = str_from(4, self.chars + self.start, count)
        self.start += count
        self.released += count
        return released

    cdef int fail(self, Phase phase) except -1:
        self.phase = phase
        return self.require_open()

    cdef int require_open(self) except -1:
        if self.phase == OPEN:
            return 0
        if self.phase == REJECTED:
            raise self.cursor.guard._error(
                str_from(4, self.chars + self.start, self.end - self.start)
            )
        if self.phase == OVERFLOWED:
            raise ValueError("the stream passed its limit of 16 Mi characters held back")
        if self.phase == CLOSED:
            raise ValueError("the stream is closed")
        raise ValueError("the stream failed earlier, or another thread is using it")
