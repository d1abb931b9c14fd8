# Chooses matches from occurrences: leftmost, then longest, then first configured.

from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport uint32_t


cdef struct Span:
    Py_ssize_t start
    Py_ssize_t end
    uint32_t rank


cdef struct Spans:
    Span* items
    size_t count
    size_t capacity
    bint out_of_memory


cdef inline Spans no_spans() noexcept nogil:
    return Spans(NULL, 0, 0, False)


cdef inline void free_spans(Spans* spans) noexcept nogil:
    PyMem_RawFree(spans.items)


cdef inline bint offer(Spans* spans, Span span) noexcept nogil:
    """Occurrences must come in order of their ends.

    Returns False if `span` starts inside an earlier match; a shorter one may then still fit.
    """
    cdef Span* items = spans.items
    # Matches do not overlap, so no more of them than its length can start inside `span`.
    cdef size_t place = spans.count - min(spans.count, <size_t>(span.end - span.start))
    cdef size_t limit = spans.count, middle
    if limit and items[limit - 1].start < span.start:
        place = limit
    while place < limit:
        middle = (place + limit) // 2
        if items[middle].start < span.start:
            place = middle + 1
        else:
            limit = middle
    if place and items[place - 1].end > span.start:
        return False
    if place < spans.count and items[place].start == span.start and items[place].end == span.end:
        span.rank = min(span.rank, items[place].rank)
    if place == spans.capacity:
        items = <Span*>PyMem_RawRealloc(items, (2 * place + 32) * sizeof(Span))
        if items == NULL:
            spans.out_of_memory = True
            return True
        spans.items, spans.capacity = items, 2 * place + 32
    items[place] = span
    spans.count = place + 1
    return True
