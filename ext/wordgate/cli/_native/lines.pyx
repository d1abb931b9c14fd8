"""Counts lines: `str.count` takes longer over a text than screening it."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from wordgate._core.text.view cimport view

ctypedef fused Char:
    uint8_t
    uint16_t
    uint32_t

cdef enum:
    LINE_FEED = 10
    RUN = 128  # a count that is as wide as a character lets the compiler vectorise the inner loop


cdef Py_ssize_t count_in(const Char* chars, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t total = 0, index
    cdef Char in_run
    while length >= RUN:
        in_run = 0
        for index in range(RUN):
            in_run += chars[index] == LINE_FEED
        total += in_run
        chars += RUN
        length -= RUN
    for index in range(length):
        total += chars[index] == LINE_FEED
    return total


cdef Py_ssize_t line_feeds_in(const Text* text) noexcept nogil:
    if text.kind == 1:
        return count_in(text.data, text.length)
    if text.kind == 2:
        return count_in(<const uint16_t*>text.data, text.length)
    return count_in(<const uint32_t*>text.data, text.length)


def count_line_feeds(string):
    cdef Text text
    view(string, &text)
    return line_feeds_in(&text)
