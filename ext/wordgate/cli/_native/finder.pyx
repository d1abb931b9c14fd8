"""Puts the values of a block to a guard, and places each match in the block as it is written."""

from wordgate import Tone

cimport cython
from cpython.unicode cimport PyUnicode_FindChar

from wordgate._core.guard.masks cimport finish_spans
from wordgate._core.guard.spans cimport TO_CHOOSE, TO_COVER, Span, Spans, begin_spans, free_spans
from wordgate._core.text.view cimport char_at, slice_of, view
from wordgate.cli._native.hits cimport Found
from wordgate.cli._native.json_strings cimport spelling_end
from wordgate.cli._native.lines cimport line_end, line_start


@cython.final
cdef class Finder:
    """Collects what is found in one block at a time, each series in order.

    hits    the matches; if it `describes`, each with its text and field
    runs    if it `masks`, the stretches that the mask covers, as hits whose entry means nothing
    faults  (start, end, cause) of each line that is not what its format says
    """

    def __cinit__(self, Checker guard not None, *, bint masks, bint describes):
        self.guard, self.masks, self.describes = guard, masks, describes
        self.judges_tone = guard._judges_tone
        self.splits_tokens = guard._splits_tokens
        self.stays_in_line = guard._stays_in_line
        self.entries = guard.entries
        for tone in Tone if self.judges_tone else ():
            self.entries += (tone.value,)
        self.begin("", 1)

    def begin(self, str block not None, Py_ssize_t first_line):
        view(block, &self.text)
        self.block, self.faults, self.hits_in_keys = block, [], 0
        self.hits = Hits(block, first_line, self.entries)
        self.runs = Hits(block, first_line, self.entries)

    def read_text(self):
        self.screen_lines(0, self.text.length)

    cdef int screen_lines(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """Whole lines of plain text, with the results of screening each alone."""
        cdef Py_ssize_t backslash, plain_end
        while start < end:
            backslash = PyUnicode_FindChar(self.block, "\\", start, end, 1)
            plain_end = end if backslash < 0 else line_start(self.block, start, backslash)
            if not self.stays_in_line:
                self.screen_each_line(start, plain_end)
            else:
                self.search(self.block, start, plain_end)
            if backslash < 0:
                break
            start = line_end(self.block, backslash)
            self.screen(self.block[plain_end:start].rstrip("\r\n"), plain_end, PLAIN, False)
        return 0

    cdef int screen_each_line(self, Py_ssize_t start, Py_ssize_t end) except -1:
        cdef Py_ssize_t following, stop
        while start < end:
            stop = following = line_end(self.block, start)
            while stop > start and char_at(&self.text, stop - 1) in (c"\r", c"\n"):
                stop -= 1
            self.search(self.block, start, stop)
            start = following
        return 0

    cdef int screen(self, str value, Py_ssize_t offset, Spelling spelling, bint is_field) except -1:
        """`value` is what the block spells from `offset` on: lines, or else a string or cell."""
        cdef Tally before = self.tally()
        self.search(value, 0, len(value))
        if not self.judges_tone and (
            PyUnicode_FindChar(value, "\\", 0, len(value), 1) >= 0
            or is_field and self.splits_tokens and value.lstrip().startswith(("{", "["))
        ):
            self.search_unescaped(value, is_field, before)
        self.place(self.hits, before.hits, offset, spelling)
        self.place(self.runs, before.runs, offset, spelling)
        return 0

    cdef int screen_field(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """A string or cell with no escape in it. If it can be, it is read in place."""
        if self.splits_tokens:
            return self.screen(self.block[start:end], start, PLAIN, True)
        return self.search(self.block, start, end)

    cdef int search(self, str source, Py_ssize_t start, Py_ssize_t end) except -1:
        """Screens `source[start:end]` as it stands. Positions are those of `source`."""
        cdef Py_ssize_t hits = self.hits.count, index
        cdef Found* found
        if not self.judges_tone:
            self.collect(source, start, end, TO_CHOOSE, self.hits)
        elif (value := source[start:end]).strip() and self.guard.blocks(value):
            rank = self.entries.index(self.guard.detect(value).value)
            self.hits.add(Found(start, end, end - start, rank, 0, 0))
        if self.masks and self.hits.count > hits:
            self.collect(source, start, end, TO_COVER, self.runs)
        if self.describes:
            for index in range(hits, self.hits.count):
                found = &self.hits.items[index]
                found.text = self.hits.place_of(source[found.start:found.end])
        return 0

    cdef int collect(
        self, str source, Py_ssize_t start, Py_ssize_t end, Purpose purpose, Hits hits
    ) except -1:
        cdef Text text
        cdef Spans spans
        cdef Span span
        view(source, &text)
        text = slice_of(&text, start, end)
        begin_spans(&spans, purpose)
        try:
            self.guard.matcher.locate(&text, &spans)
            finish_spans(&spans)
            for span in spans.items[:spans.count]:
                span.start, span.end = start + span.start, start + span.end
                span.rank = span.rank if purpose == TO_CHOOSE else 0
                hits.add(Found(span.start, span.end, span.end - span.start, span.rank, 0, 0))
        finally:
            free_spans(&spans)
        return 0

    cdef int search_unescaped(self, str value, bint is_field, Tally before) except -1:
        """Adds what the gateway would find in JSON or a Python repr that lies in `value`."""
        cdef Tally so_far
        if self.unescape is None:  # the gateway takes longer to import than most files to scan
            from wordgate.gateway._native.escapes import unescape
            self.unescape = unescape
        for reading in self.unescape(value, splits_tokens=is_field and self.splits_tokens):
            so_far = self.tally()
            self.search(reading.text, 0, len(reading.text))
            lead_back(self.hits, so_far.hits, reading)
            lead_back(self.runs, so_far.runs, reading)
            self.hits.merge(before.hits, so_far.hits, False)
            self.runs.merge(before.runs, so_far.runs, True)
        return 0

    cdef void place(
        self, Hits hits, Py_ssize_t first, Py_ssize_t offset, Spelling spelling
    ) noexcept:
        """Turns positions in a value into positions in the block, for each hit from `first` on."""
        cdef Found* found
        cdef Py_ssize_t index, start, done = 0
        for index in range(first, hits.count):
            found = &hits.items[index]
            start = skip(&self.text, offset, found.start - done, spelling)
            offset, done = skip(&self.text, start, found.end - found.start, spelling), found.end
            found.start, found.end = start, offset


cdef int lead_back(Hits hits, Py_ssize_t first, reading) except -1:
    """Turns positions in a reading into positions in its value, for each hit from `first` on."""
    cdef Found* found
    cdef Py_ssize_t index
    for index in range(first, hits.count):
        found = &hits.items[index]
        found.start, found.end = reading.span(found.start, found.end)
    return 0


cdef Py_ssize_t skip(
    const Text* text, Py_ssize_t index, Py_ssize_t count, Spelling spelling
) noexcept:
    """Where the spelling of `count` characters ends, if it starts at `index`."""
    if spelling == PLAIN:
        return index + count
    if spelling == JSON_ESCAPES:
        return spelling_end(text, index, count)
    for _ in range(count):
        index += 2 if char_at(text, index) == c'"' else 1
    return index
