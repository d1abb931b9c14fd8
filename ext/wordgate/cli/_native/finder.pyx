"""Puts the values of a block to a guard, and places each match in the block as it is written."""

cimport cython
from cpython.unicode cimport PyUnicode_FindChar

from wordgate._core.guard.masks cimport finish_spans
from wordgate._core.guard.spans cimport TO_CHOOSE, Span, Spans, begin_spans, free_spans
from wordgate._core.text.view cimport char_at, slice_of, view
from wordgate.cli._native.lines cimport line_end, line_feeds_in, line_start


@cython.final
@cython.no_gc
cdef class Hit:
    """`entry` matched `text`, which the block spells from `start` to `end`."""


cdef Hit new_hit(entry, str text, Py_ssize_t start, Py_ssize_t end):
    cdef Hit hit = Hit.__new__(Hit)
    hit.entry, hit.text, hit.start, hit.end = entry, text[start:end], start, end
    return hit


@cython.final
cdef class Finder:
    """Collects what is found in one block at a time, each list in order.

    hits    the matches
    runs    if it `masks`, the stretches that the mask covers, as hits with no entry
    faults  (start, end, cause) of each line that is not what its format says
    """

    def __cinit__(self, Checker guard not None, *, bint masks):
        self.guard, self.masks = guard, masks
        self.judges_tone = guard._judges_tone
        self.splits_tokens = guard._splits_tokens
        self.stays_in_line = guard._stays_in_line

    def begin(self, str block not None):
        view(block, &self.text)
        self.block, self.hits, self.runs, self.faults = block, [], [], []

    def read_text(self):
        self.screen_lines(0, self.text.length)

    def number_lines(self, Py_ssize_t line):
        """Gives each hit its line and column. `line` is the number of the block's first."""
        cdef Hit hit
        cdef Text between
        cdef Py_ssize_t seen = 0, first = 0, breaks
        for hit in self.hits:
            between = slice_of(&self.text, seen, hit.start)
            if breaks := line_feeds_in(&between):
                line, first = line + breaks, line_start(self.block, seen, hit.start)
            hit.line, hit.column, seen = line, hit.start - first + 1, hit.start

    cdef int screen_lines(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """Whole lines of plain text, with the results of screening each alone."""
        cdef Py_ssize_t backslash, plain_end
        while start < end:
            backslash = PyUnicode_FindChar(self.block, "\\", start, end, 1)
            plain_end = end if backslash < 0 else line_start(self.block, start, backslash)
            if not self.stays_in_line:
                self.screen_each_line(start, plain_end)
            else:
                self.search(self.block, start, plain_end, self.hits, self.runs)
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
            self.search(self.block, start, stop, self.hits, self.runs)
            start = following
        return 0

    cdef int screen(self, str value, Py_ssize_t offset, Spelling spelling, bint is_field) except -1:
        """`value` is what the block spells from `offset` on: lines, or else a string or cell."""
        cdef list hits = [], runs = []
        self.search(value, 0, len(value), hits, runs)
        if not self.judges_tone and (
            PyUnicode_FindChar(value, "\\", 0, len(value), 1) >= 0
            or is_field and self.splits_tokens and value.lstrip().startswith(("{", "["))
        ):
            self.search_unescaped(value, is_field, hits, runs)
        if hits:
            self.place(hits, offset, spelling)
            self.place(runs, offset, spelling)
            self.hits += hits
            self.runs += runs
        return 0

    cdef int screen_field(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """A string or cell with no escape in it. If it can be, it is read in place."""
        if self.splits_tokens:
            return self.screen(self.block[start:end], start, PLAIN, True)
        return self.search(self.block, start, end, self.hits, self.runs)

    cdef int search(
        self, str source, Py_ssize_t start, Py_ssize_t end, list hits, list runs
    ) except -1:
        """Screens `source[start:end]` as it stands. Positions are those of `source`."""
        cdef Text text
        cdef Spans spans
        cdef Span span
        if self.judges_tone:
            value = source[start:end]
            if value.strip() and self.guard.blocks(value):
                hits.append(new_hit(self.guard.detect(value).value, source, start, end))
            return 0
        view(source, &text)
        text = slice_of(&text, start, end)
        begin_spans(&spans, TO_CHOOSE)
        try:
            self.guard.matcher.locate(&text, &spans)
            finish_spans(&spans)
            for span in spans.items[:spans.count]:
                entry = self.guard.entries[span.rank]
                hits.append(new_hit(entry, source, start + span.start, start + span.end))
            if spans.count and self.masks:
                for first, last in self.guard._survey(source[start:end]).runs:
                    runs.append(new_hit(None, source, start + first, start + last))
        finally:
            free_spans(&spans)
        return 0

    cdef int search_unescaped(self, str value, bint is_field, list hits, list runs) except -1:
        """Adds what the gateway would find in JSON or a Python repr that lies in `value`."""
        cdef Hit hit
        cdef list more_hits, more_runs
        if self.unescape is None:  # the gateway takes longer to import than most files to scan
            from wordgate.gateway._native.escapes import unescape
            self.unescape = unescape
        for reading in self.unescape(value, splits_tokens=is_field and self.splits_tokens):
            more_hits, more_runs = [], []
            self.search(reading.text, 0, len(reading.text), more_hits, more_runs)
            if more_hits:
                for hit in more_hits + more_runs:
                    hit.start, hit.end = reading.span(hit.start, hit.end)
                hits[:] = merged(hits, more_hits, False)
                runs[:] = merged(runs, more_runs, True)
        return 0

    cdef int place(self, list hits, Py_ssize_t offset, Spelling spelling) except -1:
        """Turns positions in a value into positions in the block."""
        cdef Hit hit
        cdef Py_ssize_t done = 0, start, length
        for hit in hits:
            start = skip(self.block, offset, hit.start - done, spelling)
            done, length = hit.end, hit.end - hit.start
            offset = skip(self.block, start, length, spelling)
            hit.start, hit.end = start, offset
        return 0


def plain_rows(str name, label_of, list hits):
    """Python would take longer to write each than it took to find."""
    cdef Hit hit
    cdef list rows = []
    for hit in hits:
        rows.append(f"{name}:{hit.line}:{hit.column}: {label_of(hit.entry)}\n")
    return rows


cdef list merged(list some, list others, bint joins):
    """The leftmost and longest of two lists in order. If it `joins`, each absorbs its overlaps."""
    cdef Hit hit, last = None
    cdef list kept = []
    cdef Py_ssize_t one = 0, other = 0
    while one < len(some) or other < len(others):
        if one == len(some) or other < len(others) and precedes(others[other], some[one]):
            hit, other = others[other], other + 1
        else:
            hit, one = some[one], one + 1
        if last is None or hit.start >= last.end:
            kept.append(last := hit)
        elif joins and hit.end > last.end:
            last.text += hit.text[last.end - hit.end:]
            last.end = hit.end
    return kept


cdef inline bint precedes(Hit hit, Hit other) noexcept:
    return hit.start < other.start or hit.start == other.start and hit.end > other.end


cdef Py_ssize_t skip(str block, Py_ssize_t index, Py_ssize_t count, Spelling spelling) noexcept:
    """Where the spelling of `count` characters ends, if it starts at `index`."""
    cdef Py_UCS4 escape = "\\" if spelling == JSON_ESCAPES else '"'
    cdef Py_ssize_t found
    while spelling != PLAIN and count:
        found = PyUnicode_FindChar(block, escape, index, index + count, 1)
        if found < 0:
            break
        count -= found - index + 1
        if block[found + 1] != "u":
            index = found + 2
        elif spells_half(block, found, "8", "b") and spells_half(block, found + 6, "c", "f"):
            index = found + 12
        else:
            index = found + 6
    return index + count


cdef inline bint spells_half(str block, Py_ssize_t index, Py_UCS4 low, Py_UCS4 high) noexcept:
    """Whether the escape of a surrogate is there, with its second digit in this range."""
    return (
        block[index] == "\\"
        and block[index + 1] == "u"
        and block[index + 2] in "dD"
        and ord(low) <= ord(block[index + 3]) | 0x20 <= ord(high)
    )
