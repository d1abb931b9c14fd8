# Collects the occurrences that a rule finds, in the form that the caller wants.

from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport uint32_t

cdef enum:
    MAX_RANKS = 100  # distinct entries that one survey names

cdef enum Purpose:
    TO_CHOOSE  # matches that never overlap: leftmost, then longest, then first configured
    TO_COVER  # the runs of characters that lie in any occurrence
    TO_SURVEY  # those runs, and the distinct entries
    TO_LIST  # every occurrence


cdef struct Span:
    Py_ssize_t start
    Py_ssize_t end
    uint32_t rank


cdef struct Spans:
    Purpose purpose
    Span* items
    size_t count
    size_t capacity
    bint out_of_memory
    bint out_of_order  # several guards have added runs, so these need sorting
    uint32_t first_rank  # of the guard that is adding, among the entries of a combination
    size_t rank_count
    uint32_t ranks[MAX_RANKS]


cdef inline void begin_spans(Spans* spans, Purpose purpose) noexcept nogil:
    spans.purpose, spans.items = purpose, NULL
    spans.count = spans.capacity = spans.first_rank = spans.rank_count = 0
    spans.out_of_memory = spans.out_of_order = False


cdef inline void free_spans(Spans* spans) noexcept nogil:
    PyMem_RawFree(spans.items)


cdef inline bint offer(Spans* spans, Span span) noexcept nogil:
    """Returns whether a shorter occurrence with the same end could still add anything.

    To be chosen from, occurrences must come in order of their ends.
    """
    if spans.purpose == TO_CHOOSE:
        return not choose(spans, span)
    if spans.purpose == TO_LIST:
        append_span(spans, span)
        return True
    cover(spans, span)
    if spans.purpose == TO_COVER or spans.rank_count == MAX_RANKS:
        return False
    for index in range(spans.rank_count):
        if spans.ranks[index] == spans.first_rank + span.rank:
            return True
    spans.ranks[spans.rank_count] = spans.first_rank + span.rank
    spans.rank_count += 1
    return True


cdef inline bint choose(Spans* spans, Span span) noexcept nogil:
    """Returns False if `span` starts inside an earlier match."""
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
    if place < spans.count and items[place].start == span.start:
        if items[place].end > span.end:  # a wildcard took it further, though its stem ended first
            return True
        if items[place].end == span.end:
            span.rank = min(span.rank, items[place].rank)
    spans.count = place
    append_span(spans, span)
    return True


cdef inline void cover(Spans* spans, Span span) noexcept nogil:
    cdef Span* last
    while spans.count:
        last = &spans.items[spans.count - 1]
        if last.end < span.start:
            break
        if span.end < last.start:
            spans.out_of_order = True
            break
        span.start, span.end = min(span.start, last.start), max(span.end, last.end)
        spans.count -= 1
    append_span(spans, span)


cdef inline void append_span(Spans* spans, Span span) noexcept nogil:
    cdef Span* items
    if spans.count == spans.capacity:
        items = <Span*>PyMem_RawRealloc(spans.items, (2 * spans.count + 32) * sizeof(Span))
        if items == NULL:
            spans.out_of_memory = True
            return
        spans.items, spans.capacity = items, 2 * spans.count + 32
    spans.items[spans.count] = span
    spans.count += 1
