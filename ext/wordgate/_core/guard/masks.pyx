"""What is made of the runs that occurrences cover: masked text, or a survey for the gateway."""

cimport cython
from libc.stdint cimport uint8_t, uint16_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy

from wordgate._core.base.memory cimport Buffer
from wordgate._core.guard.spans cimport MAX_RANKS, Span, begin_spans, cover, free_spans
from wordgate._core.text.view cimport char_at, slice_of, str_from

MAX_SURVEYED = MAX_RANKS

cdef enum:
    SMALL_WORDS = 2048  # a masked text that fits in these is made on the stack


@cython.final
cdef class Survey:
    """The distinct `entries` that occur in a text, and the `runs` of it that a mask covers."""

    def __dealloc__(self):
        free_spans(&self.spans)

    @property
    def runs(self):
        cdef Span run
        runs = []
        for run in self.spans.items[:self.spans.count]:
            runs.append((run.start, run.end))
        return runs


cdef int finish_spans(Spans* spans) except -1:
    """Call it once every occurrence has been offered."""
    cdef size_t index, count = spans.count
    if spans.out_of_memory:
        raise MemoryError()
    if spans.out_of_order:
        qsort(spans.items, count, sizeof(Span), by_start)
        spans.count, spans.out_of_order = 0, False
        for index in range(count):
            cover(spans, spans.items[index])
    return 0


cdef int by_start(const void* left, const void* right) noexcept nogil:
    cdef Py_ssize_t ahead = (<const Span*>left).start - (<const Span*>right).start
    return (ahead > 0) - (ahead < 0)


cdef Survey survey_of(Spans* spans, tuple entries):
    """Takes over what `spans` holds, and leaves it empty. Gives None if it holds nothing."""
    finish_spans(spans)
    if not spans.count:
        return None
    cdef Survey survey = Survey.__new__(Survey)
    survey.spans = spans[0]
    begin_spans(spans, spans.purpose)
    named = {}
    for rank in survey.spans.ranks[:survey.spans.rank_count]:
        named[entries[rank]] = None
    survey.entries = tuple(named)
    return survey


cdef str masked(
    const Text* text, Py_ssize_t offset, const Spans* runs, uint32_t char, str replacement
):
    """`text` stands at `offset` in the whole that `runs` refer to, and they may reach past it."""
    if replacement is not None:
        return replaced(text, offset, runs, replacement)
    cdef int kind = text.kind if char < 1ULL << 8 * text.kind else 4
    cdef uint32_t[SMALL_WORDS] small
    cdef void* chars = small
    cdef Buffer buffer
    if <size_t>text.length * kind > sizeof(small):
        buffer = Buffer()
        chars = buffer.reserve(text.length, kind)
    cdef Py_ssize_t index
    cdef Span run
    if kind == text.kind:
        memcpy(chars, text.data, text.length * kind)
    else:
        for index in range(text.length):
            (<uint32_t*>chars)[index] = char_at(text, index)
    for run in runs.items[:runs.count]:
        if run.start - offset >= text.length:
            break
        for index in range(max(run.start - offset, 0), min(run.end - offset, text.length)):
            if kind == 1:
                (<uint8_t*>chars)[index] = char
            elif kind == 2:
                (<uint16_t*>chars)[index] = char
            else:
                (<uint32_t*>chars)[index] = char
    return str_from(kind, chars, text.length)


cdef str replaced(const Text* text, Py_ssize_t offset, const Spans* runs, str replacement):
    """A run that began before `offset` has had its replacement already."""
    cdef list pieces = []
    cdef Py_ssize_t copied = 0
    cdef Span run
    for run in runs.items[:runs.count]:
        if run.start - offset >= text.length:
            break
        if run.start >= offset:
            pieces.append(piece(text, copied, run.start - offset))
            pieces.append(replacement)
        copied = min(run.end - offset, text.length)
    pieces.append(piece(text, copied, text.length))
    return "".join(pieces)


cdef inline str piece(const Text* text, Py_ssize_t start, Py_ssize_t end):
    cdef Text part = slice_of(text, start, end)
    return str_from(part.kind, part.data, part.length)
