"""What a guard's rule must provide, and the calls that are built on it.

A Matcher never changes once it is built. Whatever a call needs is on its stack or in a Cursor.
"""

from cpython.object cimport PyObject, PyTypeObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_SET_ITEM
from libc.stdint cimport uint8_t, uintptr_t

from wordgate._core.base.kernels cimport prefetch
from wordgate._core.guard.masks cimport finish_spans, masked, survey_of
from wordgate._core.guard.spans cimport (
    TO_CHOOSE, TO_COVER, TO_SURVEY, Span, begin_spans, free_spans
)
from wordgate._core.text.view cimport str_from, str_is_compact, view, view_str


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
    LOOK_AHEAD = 8  # texts of a batch whose first characters are being fetched


cdef class Cursor:
    """A rule's state in a stream. This one needs the whole text, so it holds all of it."""

    cdef Py_ssize_t feed(self, const Text* text, Py_ssize_t offset, Spans* spans) except -2:
        """Takes the chunk at `offset`. Returns the offset before which no further match can start.

        At a match it returns BLOCKED or, given `spans`, offers the match to them and reads on.
        """
        return 0

    cdef bint blocks_at_end(self, const Text* held, Spans* spans) except -1:
        """Whether ending the text here would complete a match. It leaves the cursor able to go on.

        Given `spans`, it offers each such match to them and returns False.
        """
        self.rank = self.owner.decide(str_from(held.kind, held.data, held.length))
        return self.rank != CLEAN


cdef class Matcher:
    cdef Py_ssize_t propose(self, const Text* text) noexcept nogil:
        """The verdict. If the matcher `needs_confirming`, only CLEAN is final."""
        return 0

    cdef Py_ssize_t decide(self, string) except -2:
        """The final verdict: a rank, or CLEAN."""
        cdef Text text
        cdef Py_ssize_t verdict
        view(string, &text)
        if is_long(&text):
            with nogil:
                verdict = self.propose(&text)
        else:
            verdict = self.propose(&text)
        if verdict == NO_MEMORY:
            raise MemoryError()
        return verdict

    cdef void locate(self, const Text* text, Spans* spans) noexcept nogil:
        """Offers every occurrence to `spans`."""

    cdef Cursor new_cursor(self):
        return Cursor()


cdef class Unset(Matcher):
    cdef Py_ssize_t decide(self, string) except -2:
        raise TypeError("this guard was never initialised")


cdef Matcher UNSET = Unset()
UNSET.needs_confirming = True


cdef class Checker:
    """The compiled base of every guard, so that `blocks` goes straight to its matcher.

    `entries` is None for a rule that has no list. A combination's ranks are those of its `members`,
    laid end to end.
    """

    def __cinit__(self):
        self.matcher, self.entries, self.members = UNSET, (), ()

    def __init__(self, Matcher matcher not None, tuple entries, tuple members not None):
        cdef Checker member
        # Another thread may be using the old matcher without the GIL.
        if self.matcher is not UNSET:
            raise AttributeError("a guard is immutable")
        self.rank_count = 0 if members else 1 if entries is None else len(entries)
        for member in members:
            self.rank_count += member.rank_count
        self.matcher, self.entries, self.members = matcher, entries or (), members

    def blocks(self, text):
        """Whether this guard rejects `text`."""
        return self.matcher.decide(text) != CLEAN

    def _first_match(self, text):
        """None if `text` passes. Otherwise the guard that objects, and its entry or None."""
        cdef Py_ssize_t rank = self.matcher.decide(text)
        return None if rank == CLEAN else self.culprit(rank)

    cdef tuple culprit(self, Py_ssize_t rank):
        cdef Checker member
        for member in self.members:
            if rank < member.rank_count:
                return member.culprit(rank)
            rank -= member.rank_count
        return self, self.entries[rank] if self.entries else None

    cdef Cursor cursor(self):
        cdef Cursor cursor = self.matcher.new_cursor()
        cursor.owner = self.matcher
        return cursor

    def _blocks_each(self, list texts, is_missing):
        """A byte for each item of `texts`, a list that no other thread can reach."""
        cdef Py_ssize_t index, count = len(texts)
        cdef PyObject** items = list_items(<PyObject*>texts)
        cdef bytearray result = bytearray(count)
        cdef uint8_t* verdicts = result
        cdef Text text
        with nogil:
            for index in range(count):
                if index + LOOK_AHEAD < count:
                    prefetch(<uintptr_t>items[index + LOOK_AHEAD] + 64)
                    prefetch(<uintptr_t>items[index + LOOK_AHEAD] + 128)
                if is_exact_str(items[index]) and str_is_compact(items[index]):
                    view_str(items[index], &text)
                    verdicts[index] = batch_verdict(self.matcher, &text)
                else:
                    verdicts[index] = UNDECIDED
        for index in range(count):
            if verdicts[index] == UNDECIDED:
                item = texts[index]
                verdicts[index] = (
                    (isinstance(item, str) or not is_missing(item))
                    and self.matcher.decide(item) != CLEAN
                )
        return result

    def _find(self, string, type match_type):
        cdef Text text
        cdef Spans spans
        cdef Span span
        begin_spans(&spans, TO_CHOOSE)
        try:
            locate(self.matcher, string, &text, &spans)
            matches = []
            for span in spans.items[:spans.count]:
                matches.append(new_match(match_type, self.entries[span.rank], span.start, span.end))
            return matches
        finally:
            free_spans(&spans)

    def _mask(self, string, Py_UCS4 char, str replacement):
        cdef Text text
        cdef Spans spans
        begin_spans(&spans, TO_COVER)
        try:
            locate(self.matcher, string, &text, &spans)
            return masked(&text, 0, &spans, char, replacement) if spans.count else string
        finally:
            free_spans(&spans)

    def _survey(self, string):
        """None if `string` passes, or else a Survey of it. It is for word guards."""
        cdef Text text
        cdef Spans spans
        begin_spans(&spans, TO_SURVEY)
        try:
            locate(self.matcher, string, &text, &spans)
            return survey_of(&spans, self.entries)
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
    return finish_spans(spans)
