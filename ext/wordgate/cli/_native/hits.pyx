"""The matches in one block. One line may hold millions, so each is an object only while read."""

cimport cython
from libc.string cimport memcpy

from wordgate._core.text.view cimport Text, slice_of, view
from wordgate.cli._native.lines cimport line_feeds_in, line_start


@cython.final
@cython.no_gc
cdef class Hit:
    """`entry` matched `length` characters, which the block spells from `start` to `end`.

    It has their `text`, and a `field`, only if its finder `describes`.
    """


@cython.final
cdef class Hits:
    """In order of their positions in `block`."""

    def __cinit__(self, str block not None, Py_ssize_t first_line, tuple entries not None):
        self.storage, self.names, self.places_of_texts = Buffer(), [None], {}
        self.block, self.first_line, self.entries = block, first_line, entries

    def __len__(self):
        return self.count

    def __iter__(self):
        cdef Hit hit
        cdef Found found
        cdef Text text, between
        cdef Py_ssize_t index, line = self.first_line, seen = 0, first = 0, breaks
        view(self.block, &text)
        for index in range(self.count):
            found = self.items[index]
            between, hit = slice_of(&text, seen, found.start), Hit.__new__(Hit)
            if breaks := line_feeds_in(&between):
                line, first = line + breaks, line_start(self.block, seen, found.start)
            hit.start, hit.end, hit.length = found.start, found.end, found.length
            hit.line, hit.column, seen = line, found.start - first + 1, found.start
            hit.entry = self.entries[found.rank]
            hit.text, hit.field = self.names[found.text], self.names[found.field]
            yield hit

    cdef int add(self, Found found) except -1:
        self.items = <Found*>self.storage.reserve(self.count + 1, sizeof(Found))
        self.items[self.count] = found
        self.count += 1
        return 0

    cdef Py_ssize_t place_of(self, str text) except -1:
        place = self.places_of_texts.setdefault(text, len(self.names))
        if place == len(self.names):
            self.names.append(text)
        return place

    cdef int name_field(self, Py_ssize_t first, str field) except -1:
        """Of each hit from `first` on."""
        cdef Py_ssize_t index
        self.names.append(field)
        for index in range(first, self.count):
            self.items[index].field = len(self.names) - 1
        return 0

    cdef int merge(self, Py_ssize_t first, Py_ssize_t middle, bint joins) except -1:
        """Keeps the leftmost and longest of two series, which start at `first` and at `middle`.

        If it `joins`, each absorbs those that it overlaps.
        """
        cdef Py_ssize_t size = middle - first, one = 0, other = middle, end = self.count
        if middle == end:
            return 0
        cdef Buffer copy = Buffer()
        cdef Found* some = <Found*>copy.reserve(size, sizeof(Found))
        cdef Found* last = NULL
        cdef Found found
        memcpy(some, self.items + first, size * sizeof(Found))
        self.count = first
        while one < size or other < end:
            if one == size or other < end and precedes(self.items[other], some[one]):
                found, other = self.items[other], other + 1
            else:
                found, one = some[one], one + 1
            if last == NULL or found.start >= last.end:
                last = &self.items[self.count]
                last[0] = found
                self.count += 1
            elif joins and found.end > last.end:
                last.length += min(<Py_ssize_t>found.length, found.end - last.end)
                last.end = found.end
        return 0


cdef inline bint precedes(Found one, Found other) noexcept:
    return one.start < other.start or one.start == other.start and one.end > other.end


def plain_rows(str name, label_of, list hits):
    """Python would take longer to write each than it took to find."""
    cdef Hit hit
    cdef list rows = []
    for hit in hits:
        rows.append(f"{name}:{hit.line}:{hit.column}: {label_of(hit.entry)}\n")
    return rows
