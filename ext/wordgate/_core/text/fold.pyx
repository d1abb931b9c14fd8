"""Folds: tables from one code point to zero or more, with no context."""

from libc.string cimport memcpy

from wordgate._core.text.view cimport char_at, str_from, view

cdef enum:
    LONGEST_ROW = 32

cdef uint32_t[PAGE_SIZE] EMPTY_PAGE


cdef class CodeTable:
    """A number for each code point, 0 until it is set."""

    def __cinit__(self):
        self.arena = Arena()
        cdef uint32_t** pages = <uint32_t**>self.arena.take(PAGE_COUNT, sizeof(uint32_t*))
        for page in range(PAGE_COUNT):
            pages[page] = EMPTY_PAGE
        self.pages = <Pages>pages

    cdef uint32_t* slot(self, uint32_t point) except NULL:
        cdef uint32_t** page = <uint32_t**>self.pages + (point >> 8)
        if page[0] == EMPTY_PAGE:
            page[0] = <uint32_t*>self.arena.take(PAGE_SIZE, sizeof(uint32_t))
        return page[0] + (point & 0xFF)

    cdef bint has_page(self, uint32_t page) noexcept:
        return self.pages[page] != EMPTY_PAGE


cdef class Fold:
    """Built from generated lines of hexadecimal `first last target...`.

    From `first` to `last`, the last target counts up. Other code points map to themselves.
    """

    def __cinit__(self, bytes lines=b""):
        cdef uint32_t[LONGEST_ROW] values
        cdef uint32_t value = 0
        cdef int count = 0
        cdef unsigned char byte
        self.starts = CodeTable()
        self.storage = Buffer()
        self.used = 1
        for byte in lines:
            if byte > c" ":
                value = value * 16 + (byte - c"0" if byte <= c"9" else byte - c"a" + 10)
                continue
            if count == LONGEST_ROW or value >= PAGE_COUNT * PAGE_SIZE:
                raise ValueError("a Unicode table is damaged")
            values[count] = value
            count += 1
            value = 0
            if byte == c"\n":
                self.add_run(values, count)
                count = 0

    cdef int add_run(self, const uint32_t* values, int count) except -1:
        cdef uint32_t first = values[0], last = values[1], targets = count - 2, step
        cdef size_t needed = self.used + (last - first + 1) * (targets + 1)
        cdef uint32_t* rows = <uint32_t*>self.storage.reserve(needed, sizeof(uint32_t))
        self.rows = rows
        for step in range(last - first + 1):
            self.starts.slot(first + step)[0] = self.used
            rows[self.used] = targets
            memcpy(rows + self.used + 1, values + 2, targets * sizeof(uint32_t))
            if targets:
                rows[self.used + targets] += step
            self.used += targets + 1
        return 0

    cdef str apply_to(self, const Text* text):
        cdef Buffer folded = Buffer()
        cdef uint32_t* points = <uint32_t*>folded.reserve(0, sizeof(uint32_t))
        cdef Py_ssize_t index, length = 0
        cdef uint32_t point, start
        for index in range(text.length):
            if (length + LONGEST_ROW) * sizeof(uint32_t) > folded.capacity:
                points = <uint32_t*>folded.reserve(length + 2 * LONGEST_ROW, sizeof(uint32_t))
            point = char_at(text, index)
            start = value_at(self.starts.pages, point)
            if start:
                memcpy(points + length, self.rows + start + 1, self.rows[start] * sizeof(uint32_t))
                length += self.rows[start]
            else:
                points[length] = point
                length += 1
        return str_from(4, points, length)

    def apply(self, string):
        cdef Text text
        view(string, &text)
        return self.apply_to(&text) if lists_any(self, &text) else string

    def touches(self, string):
        """Whether the table lists any character of `string`."""
        cdef Text text
        view(string, &text)
        return lists_any(self, &text)

    def sources(self):
        """The characters that the table lists."""
        cdef uint32_t page, point
        chars = []
        for page in range(PAGE_COUNT):
            if self.starts.has_page(page):
                for point in range(page * PAGE_SIZE, (page + 1) * PAGE_SIZE):
                    if value_at(self.starts.pages, point):
                        chars.append(chr(point))
        return chars


cdef bint lists_any(Fold fold, const Text* text) noexcept:
    for index in range(text.length):
        if value_at(fold.starts.pages, char_at(text, index)):
            return True
    return False
