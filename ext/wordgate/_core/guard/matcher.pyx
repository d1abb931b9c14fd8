"""What a guard's rule must provide, and the calls that are built on it.

A Matcher never changes once it is built. Whatever a call needs is on its stack or in a Cursor.
"""

from cpython.object cimport PyObject, PyTypeObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_SET_ITEM
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uintptr_t
from libc.string cimport memcpy

from wordgate._core.base.kernels cimport prefetch
from wordgate._core.base.memory cimport Buffer
from wordgate._core.guard.spans cimport Span, free_spans, no_spans
from wordgate._core.text.view cimport char_at, str_from, str_is_compact, view, view_str


cdef extern from "Python.h" nogil:
    bint is_exact_str "PyUnicode_CheckExact"(PyObject*)
    PyObject** list_items "PySequence_Fast_ITEMS"(PyObject*)

cdef extern from *:
    """
    static PyObject *blank_tuple(PyTypeObject *subclass, Py_ssize_t size) {
        PyObject *tuple = subclass->tp_alloc(subclass, size);
    #if PY_VERSION_HEX >= 0x030E0000
        if (tuple) ((PyTupleObject *)tuple)->ob_hash = -1;
    #endif
        return tuple;
    }
    """
    object blank_tuple(PyTypeObject* subclass, Py_ssize_t size)

cdef enum:
    UNDECIDED = 2  # in a batch: needs the GIL
    LOOK_AHEAD = 8  # texts of a batch whose first characters are being fetched


cdef class Cursor:
    """A rule's state in a stream. This one needs the whole text, so it holds all of it."""

    def __cinit__(self):
        self.rank = -1

    cdef Py_ssize_t feed(self, const Text* text, Py_ssize_t offset) except -2:
        """Takes the chunk at `offset`. Returns how much of the whole text is safe, or BLOCKED."""
        return 0

    cdef bint blocks_at_end(self, const Text* held) except -1:
        """The verdict if the text ended here. It leaves the cursor able to go on."""
        return self.guard.matcher.blocks(str_from(held.kind, held.data, held.length))


cdef class Matcher:
    cdef Py_ssize_t propose(self, const Text* text) noexcept nogil:
        """CLEAN, or a position. That is final unless the matcher `needs_confirming`."""
        return 0

    cdef bint confirm(self, string, const Text* text, Py_ssize_t position) except -1:
        raise TypeError("this guard was never initialised")

    cdef bint blocks(self, string) except -1:
        cdef Text text
        cdef Py_ssize_t position
        view(string, &text)
        if is_long(&text):
            with nogil:
                position = self.propose(&text)
        else:
            position = self.propose(&text)
        if position == CLEAN:
            return False
        return not self.needs_confirming or self.confirm(string, &text, position)

    cdef void locate(self, const Text* text, Spans* spans) noexcept nogil:
        """Offers every occurrence to `spans`."""

    cdef Cursor cursor(self):
        return Cursor()


cdef Matcher UNSET = Matcher()
UNSET.needs_confirming = True


cdef class Checker:
    """The compiled base of every guard, so that `blocks` goes straight to its matcher."""

    def __cinit__(self):
        self.matcher = UNSET

    def __init__(self, Matcher matcher not None):
        # Another thread may be using the old matcher without the GIL.
        if self.matcher is not UNSET:
            raise AttributeError("a guard is immutable")
        self.matcher = matcher

    def blocks(self, text):
        """Whether this guard rejects `text`."""
        return self.matcher.blocks(text)

    cdef Cursor cursor(self):
        cdef Cursor cursor = self.matcher.cursor()
        cursor.guard = self
        return cursor

    def _blocks_each(self, list texts, is_missing):
        """A byte for each item of `texts`, a list that no other thread can reach."""
        cdef Py_ssize_t index, count = len(texts)
        cdef PyObject** items = list_items(<PyObject*>texts)
        cdef bytearray result = bytearray(count)
        cdef uint8_t* verdicts = result
        cdef uint8_t proposed = UNDECIDED if self.matcher.needs_confirming else 1
        cdef Text text
        with nogil:
            for index in range(count):
                if index + LOOK_AHEAD < count:
                    prefetch(<uintptr_t>items[index + LOOK_AHEAD] + 64)
                    prefetch(<uintptr_t>items[index + LOOK_AHEAD] + 128)
                if is_exact_str(items[index]) and str_is_compact(items[index]):
                    view_str(items[index], &text)
                    verdicts[index] = 0 if self.matcher.propose(&text) == CLEAN else proposed
                else:
                    verdicts[index] = UNDECIDED
        for index in range(count):
            if verdicts[index] == UNDECIDED:
                item = texts[index]
                verdicts[index] = (
                    (isinstance(item, str) or not is_missing(item)) and self.matcher.blocks(item)
                )
        return result

    def _find(self, string, tuple entries, type match_type):
        cdef Text text
        cdef Spans spans = no_spans()
        cdef Span span
        try:
            locate(self.matcher, string, &text, &spans)
            matches = []
            for span in spans.items[:spans.count]:
                matches.append(new_match(match_type, entries[span.rank], span.start, span.end))
            return matches
        finally:
            free_spans(&spans)

    def _mask(self, string, Py_UCS4 cover):
        cdef Text text
        cdef Spans spans = no_spans()
        try:
            locate(self.matcher, string, &text, &spans)
            return covered(&text, &spans, cover) if spans.count else string
        finally:
            free_spans(&spans)


cdef new_match(type match_type, entry, start, end):
    """Skips the named tuple's constructor, which costs more than finding the match."""
    match = blank_tuple(<PyTypeObject*>match_type, 3)
    fill(match, 0, entry)
    fill(match, 1, start)
    fill(match, 2, end)
    return match


cdef inline void fill(blank, Py_ssize_t index, item) noexcept:
    Py_INCREF(item)
    PyTuple_SET_ITEM(blank, index, item)


cdef int locate(Matcher matcher, string, Text* text, Spans* spans) except -1:
    view(string, text)
    if is_long(text):
        with nogil:
            matcher.locate(text, spans)
    else:
        matcher.locate(text, spans)
    if spans.out_of_memory:
        raise MemoryError()
    return 0


cdef str covered(const Text* text, const Spans* spans, uint32_t cover):
    cdef int kind = text.kind if cover < 1ULL << 8 * text.kind else 4
    cdef Buffer buffer = Buffer()
    cdef void* chars = buffer.reserve(text.length, kind)
    cdef Py_ssize_t index
    cdef Span span
    if kind == text.kind:
        memcpy(chars, text.data, text.length * kind)
    else:
        for index in range(text.length):
            (<uint32_t*>chars)[index] = char_at(text, index)
    for span in spans.items[:spans.count]:
        for index in range(span.start, span.end):
            if kind == 1:
                (<uint8_t*>chars)[index] = cover
            elif kind == 2:
                (<uint16_t*>chars)[index] = cover
            else:
                (<uint32_t*>chars)[index] = cover
    return str_from(kind, chars, text.length)
