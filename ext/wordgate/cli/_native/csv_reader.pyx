"""Cuts CSV into cells and screens each. Unlike the `csv` module, it knows where each one is."""

cimport cython
from cpython.unicode cimport PyUnicode_FindChar

from wordgate._core.text.view cimport Text, char_at
from wordgate.cli._native.finder cimport DOUBLED_QUOTES, PLAIN, Finder, Tally
from wordgate.cli._native.lines cimport line_end

cdef enum:
    UNFINISHED = -1  # a quoted cell goes on past the block
    BROKEN = -2  # a quote that opens a cell closes nowhere, so its record has no known end


@cython.final
cdef class CsvReader:
    """`names` are those of the columns. Only the columns numbered in `chosen` are screened."""

    cdef Finder finder
    cdef unsigned int delimiter
    cdef list names
    cdef object chosen  # None for all

    def __cinit__(self, Finder finder not None, Py_UCS4 delimiter, list names, chosen):
        self.finder, self.delimiter, self.names, self.chosen = finder, delimiter, names, chosen

    def read(self, Py_ssize_t header_end, bint is_last):
        """Screens the whole records of the finder's block. Returns where each ends.

        The records before `header_end` have no field, and are no part of a chosen column.
        """
        cdef Finder finder = self.finder
        cdef Py_ssize_t start = 0, end
        cdef Tally before
        cdef list ends = []
        while start < finder.text.length:
            before = finder.tally()
            end = self.read_record(start, start < header_end)
            if end < 0:
                finder.go_back(before)
                if end == UNFINISHED and not is_last:
                    break
                end = line_end(finder.block, start)
                finder.screen_lines(start, end)
                finder.faults.append((start, end, "broken CSV: a quote is not closed"))
            ends.append(end)
            start = end
        return ends

    cdef Py_ssize_t read_record(self, Py_ssize_t start, bint in_header) except -3:
        """Returns where it ends, or UNFINISHED or BROKEN."""
        cdef const Text* text = &self.finder.text
        cdef Py_ssize_t column = 0, opening, closing, end
        while True:
            opening = self.past_spaces(start)
            if opening < text.length and char_at(text, opening) == c'"':
                closing = self.closing_quote(opening + 1)
                if closing < 0:
                    return UNFINISHED
                end = self.cell_end(closing + 1)
                if end == self.past_spaces(closing + 1):
                    self.screen(opening + 1, closing, True, column, in_header)
                elif PyUnicode_FindChar(self.finder.block, "\n", opening, closing, 1) >= 0:
                    return BROKEN
                else:  # as in `"Hello," he said`, which a writer that quotes nothing leaves
                    self.screen(start, end, False, column, in_header)
            else:
                end = self.cell_end(start)
                self.screen(start, end, False, column, in_header)
            if end == text.length or char_at(text, end) != self.delimiter:
                return line_end(self.finder.block, end)
            start, column = end + 1, column + 1

    cdef Py_ssize_t past_spaces(self, Py_ssize_t index) noexcept:
        while index < self.finder.text.length and char_at(&self.finder.text, index) == c" ":
            index += 1
        return index

    cdef Py_ssize_t cell_end(self, Py_ssize_t index) noexcept:
        cdef Text text = self.finder.text
        cdef unsigned int delimiter = self.delimiter, char
        while index < text.length:
            char = char_at(&text, index)
            if char == delimiter or char == c"\n" or char == c"\r":
                break
            index += 1
        return index

    cdef Py_ssize_t closing_quote(self, Py_ssize_t index) noexcept:
        cdef const Text* text = &self.finder.text
        while True:
            index = PyUnicode_FindChar(self.finder.block, '"', index, text.length, 1)
            if index < 0 or index + 1 == text.length or char_at(text, index + 1) != c'"':
                return index
            index += 2

    cdef int screen(
        self, Py_ssize_t start, Py_ssize_t end, bint is_quoted, Py_ssize_t column, bint in_header
    ) except -1:
        cdef Finder finder = self.finder
        cdef Py_ssize_t hits = finder.hits.count
        if self.chosen is not None and (in_header or column not in self.chosen):
            return 0
        if is_quoted and PyUnicode_FindChar(finder.block, '"', start, end, 1) >= 0:
            finder.screen(finder.block[start:end].replace('""', '"'), start, DOUBLED_QUOTES, True)
        elif PyUnicode_FindChar(finder.block, "\\", start, end, 1) >= 0:
            finder.screen(finder.block[start:end], start, PLAIN, True)
        else:
            finder.screen_field(start, end)
        if finder.describes and finder.hits.count > hits and not in_header:
            if column < len(self.names):
                finder.hits.name_field(hits, self.names[column] or None)
        return 0
