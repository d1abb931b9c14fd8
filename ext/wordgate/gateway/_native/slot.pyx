"""The strings of a body or an event that a mask may rewrite, and the runs that cover them."""

from operator import attrgetter

from wordgate.gateway.pacing import pause

cimport cython

from wordgate._core.guard.spans cimport Span
from wordgate.gateway._native.json_roles cimport (
    ESCAPE_TAIL,
    FIXED,
    IN_KEY,
    IN_VALUE,
    PLAIN,
    SCALAR,
    STRUCTURE,
    roles_in,
)
from wordgate.gateway._native.runs cimport Run

cdef enum:
    BATCH = 1 << 14  # how many runs are covered, or pieces written, between pauses
    MAX_DEPTH = 32  # the work for a slot grows with its depth

cdef object by_number = attrgetter("number")


@cython.final
cdef class Page:
    """One body, or the payload of one event.

    root         the value that was walked
    source       what the walker's caller needs to write it out again
    is_streamed  it is an event's, so more may follow
    """

    def take_slots(self):
        """Those that may have to change, in the order of the text."""
        marked, self.marked = self.marked, None
        return [] if marked is None else sorted(marked.values(), key=by_number)

    cdef Slot mark(self, Slot slot):
        """A string that is read both alone and joined has two slots. The first stands for both."""
        if self.marked is None:
            self.marked = {}
        return self.marked.setdefault(slot.path, slot)

    cdef void forget(self) noexcept:
        self.is_sent = True
        self.root = self.source = self.marked = None


@cython.final
cdef class Seam:
    """Where a channel's last mask ended. A run that starts just there is part of the same one."""


@cython.final
cdef class Slot:
    """One string of a page.

    path            the keys and positions that lead to it from the page's root
    protocol_depth  how many of those come before the first key that the user chose
    is_data         the user chose its own key
    is_in_table     it lies in an object of a known protocol
    is_left_out     it is an unchosen token, which is removed and not masked
    """

    cdef bint cover(self, Py_ssize_t start, Py_ssize_t end, Tally tally) except -1:
        """Add a run. Return False if masking it would not be safe."""
        cdef Py_ssize_t index
        cdef int role
        if self.runs is None:
            if len(self.path) > MAX_DEPTH or tally.probe.is_fixed(self):
                return False
            self.roles, self.runs = roles_in(self.state, self.text), Runs()
        if self.roles is not None:
            for index in range(max(start, 0), min(end, len(self.text))):
                role = self.roles[index]
                if role in (SCALAR, FIXED) or self.is_arguments and role == IN_KEY:
                    return False
        self.runs.add(start, end, tally.probe_number + 1, tally.probe.replacement)
        return True

    cdef Runs final_runs(self):
        cdef Runs runs = Runs() if self.runs is None else self.runs
        if self.echoed_runs is not None:
            runs.extend(self.echoed_runs, 0)
        if self.seam is not None and 0 < self.seam.end == self.offset:
            runs.add(-1, 0, 0, self.seam.replacement)
        runs.sort()
        if self.part_runs is not None:
            self.part_runs.extend(runs, self.part_offset)
        return runs

    cdef bint inherits_replacement(self) noexcept:
        return self.seam is not None and self.seam.end == self.offset and self.seam.owes_replacement

    def masked(self):
        """The text with its runs masked. Call it once on each marked slot, in their order."""
        cdef Writer writer = Writer.__new__(Writer)
        cdef Py_ssize_t start, end, reach = 0
        cdef Run run
        cdef bint is_first = True
        writer.text, writer.pieces, writer.batches = self.text, [], []
        writer.roles = roles_in(self.state, self.text) if self.runs is None else self.roles
        cdef Runs runs = self.final_runs()
        for run in runs.items[:runs.count]:
            start, end, replacement = run.start, run.end, runs.replacements[run.writer]
            if is_first or end > reach:
                if is_first or start > reach or replacement != writer.replacement:
                    writer.replacement = replacement
                    writer.owes_replacement = (start if is_first else max(start, reach)) >= 0
                    writer.owes_replacement |= is_first and self.inherits_replacement()
                writer.hide(start, end, start <= -self.state.escape_read)
                reach, is_first = end, False
                self.is_replaced |= replacement is not None and end > 0
        if self.seam is not None and reach >= len(self.text):
            self.seam.end, self.seam.replacement = self.offset + len(self.text), writer.replacement
            self.seam.owes_replacement = writer.owes_replacement and writer.replacement is not None
        self.runs = self.roles = None
        writer.pieces.append(self.text[writer.done:])
        self.written = "".join(writer.batches + writer.pieces)
        return self.written

    cdef str final_text(self):
        return self.text if self.written is None else self.written


@cython.final
cdef class Writer:
    """Copies a text from left to right, and hides the runs that it is given."""

    cdef str text
    cdef bytearray roles
    cdef list pieces
    cdef list batches  # of earlier pieces, joined
    cdef Py_ssize_t done
    cdef str replacement
    cdef bint owes_replacement  # false once the run has had it, here or in an earlier slot

    cdef int hide(self, Py_ssize_t start, Py_ssize_t end, bint hides_open_escape) except -1:
        cdef bint is_hiding = start < 0 and hides_open_escape
        start, end = max(start, self.done), min(end, len(self.text))
        if start >= end:
            return 0
        self.put(self.text[self.done:start])
        if self.roles is None:
            self.done = end
            return self.write(end - start, PLAIN)
        # JSON keeps its structure, and an escape goes or stays whole, as its backslash does.
        while start < len(self.text) and (
            start < end or is_hiding and self.roles[start] == ESCAPE_TAIL
        ):
            if self.roles[start] != ESCAPE_TAIL:
                is_hiding = self.roles[start] != STRUCTURE
            if not is_hiding:
                self.put(self.text[start])
            elif self.roles[start] != ESCAPE_TAIL:
                self.write(1, self.roles[start])
            start += 1
        self.done = start
        return 0

    cdef int write(self, Py_ssize_t count, int role) except -1:
        if self.replacement is None:
            self.put("*" * count)
        elif self.owes_replacement:
            self.owes_replacement = False
            self.put(escaped(self.replacement, 0 if role == PLAIN else max(role - IN_VALUE, 0) + 1))
        return 0

    cdef int put(self, str piece) except -1:
        self.pieces.append(piece)
        if len(self.pieces) == BATCH:
            self.batches.append("".join(self.pieces))
            self.pieces.clear()
            pause()
        return 0


cdef str escaped(str replacement, int levels):
    """A policy's replacement has no control characters."""
    for _ in range(levels):
        replacement = replacement.replace("\\", "\\\\").replace('"', '\\"')
    return replacement


cdef bint cover_runs(list slots, Py_ssize_t end, Survey survey, Tally tally) except -1:
    """Share out the runs of a text that ends with `slots`, and is `end` characters long.

    Return False if one of the slots that they reach cannot be rewritten.
    """
    cdef Py_ssize_t first = len(slots), first_offset = end, index, offset, run_start, run_end
    cdef Span* runs = survey.spans.items
    cdef size_t number
    cdef Slot slot
    while first and first_offset > runs[0].start:
        first -= 1
        first_offset -= len((<Slot>slots[first]).text)
    for number in range(survey.spans.count):
        if number % BATCH == BATCH - 1:
            pause()
        run_start, run_end = runs[number].start, runs[number].end
        index, offset = first, first_offset
        while index < len(slots) and offset < run_end:
            slot = slots[index]
            if offset + len(slot.text) <= run_start:
                first, first_offset = index + 1, offset + len(slot.text)
            elif slot.page is None:
                return False
            elif slot.text:
                if not slot.page.mark(slot).cover(run_start - offset, run_end - offset, tally):
                    return False
            index, offset = index + 1, offset + len(slot.text)
    return True
