"""Screens the rows of an Arrow column. A row of ASCII is read in place, with no str made."""

from libc.stdint cimport uint8_t

from wordgate._core.base.kernels cimport AsciiKernel, selected
from wordgate._core.guard.matcher cimport CLEAN, UNDECIDED, Checker, batch_verdict
from wordgate._core.text.arrow cimport Chunk, is_null, utf8_at
from wordgate._core.text.view cimport Text


def blocks_rows(Checker guard not None, Chunk chunk not None, Py_ssize_t start, Py_ssize_t stop):
    """A byte for each row from `start` to `stop`."""
    if not 0 <= start <= stop <= chunk.array.length:
        raise IndexError("the rows are not in the chunk")
    cdef bytearray result = bytearray(stop - start)
    cdef uint8_t* verdicts = result
    cdef AsciiKernel kernel = selected().is_ascii
    cdef Py_ssize_t row
    cdef Text text
    with nogil:
        for row in range(start, stop):
            if is_null(&chunk.array, row):
                continue
            text = utf8_at(&chunk.array, chunk.layout, row)
            if kernel(text.data, text.length) if kernel else is_ascii(&text):
                verdicts[row - start] = batch_verdict(guard.matcher, &text)
            else:
                verdicts[row - start] = UNDECIDED
    for row in range(start, stop):
        if verdicts[row - start] == UNDECIDED:
            text = utf8_at(&chunk.array, chunk.layout, row)
            string = (<const char*>text.data)[:text.length].decode("utf-8")
            verdicts[row - start] = guard.matcher.decide(string) != CLEAN
    return result


cdef inline bint is_ascii(const Text* text) noexcept nogil:
    cdef uint8_t seen = 0
    for index in range(text.length):
        seen |= text.data[index]
    return seen < 0x80
