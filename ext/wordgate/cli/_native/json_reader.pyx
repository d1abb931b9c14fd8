"""Checks JSON and screens its strings, without building its values.

A JSON string holds no raw line break, so even one huge document is read a block at a time.
"""

import re

cimport cython

from wordgate._core.base.memory cimport Buffer
from wordgate._core.keyword.encoded cimport is_encoded
from wordgate._core.text.view cimport Text, char_at
from wordgate.cli._native.finder cimport JSON_ESCAPES, Finder, Tally
from wordgate.cli._native.hits cimport Hits
from wordgate.cli._native.json_strings cimport plain_end, resolved
from wordgate.cli._native.lines cimport line_end

cdef enum:
    MAX_DEPTH = 1000
    KEY_SHOWN = 100  # characters of a key, in a field's name
    LONGEST_BY_CHANCE = 7  # a longer match in encoded data, such as a listed UUID, is meant
    BYTE_ORDER_MARK = 0xFEFF  # joining files leaves one at the start of a line

cdef enum Next:
    VALUE
    FIRST_VALUE  # or the end of the array
    KEY
    FIRST_KEY  # or the end of the object
    COLON
    COMMA  # or the end of the array or object
    NOTHING

cdef struct Level:
    bint is_object
    bint is_chosen  # the value being read here is, or lies in, one of the fields asked for
    Py_ssize_t index

cdef object match_constant = re.compile(r"true|false|null|NaN|-?Infinity").match
cdef object match_data_uri = re.compile(r"data:[\w.+/;=-]{0,200};base64,").match


@cython.final
cdef class JsonReader:
    """Reads the blocks of one file: a document, or with `by_line` a value on each line.

    A line that is not JSON is screened as text, as is the rest of a document after it. Unless the
    reader is `strict`, that is a fault only for a record, which is a line that starts with `{`.
    `fields` are the keys to screen, each perhaps below others, as in `user.name`.
    """

    cdef Finder finder
    cdef Buffer scratch
    cdef bint by_line, strict, is_broken, is_started
    cdef tuple fields
    cdef readonly set fields_seen
    cdef Next next
    cdef int depth
    cdef Level levels[MAX_DEPTH + 1]
    cdef list keys  # the latest at each depth, if any are needed

    def __cinit__(self, Finder finder not None, tuple fields, *, bint by_line, bint strict):
        self.finder, self.fields, self.fields_seen = finder, fields, set()
        self.by_line, self.strict, self.scratch = by_line, strict, Buffer()
        self.keys = [""] * (MAX_DEPTH + 1) if fields or finder.describes else None
        self.levels[0].is_chosen = not fields

    def read(self):
        """Screens the finder's block."""
        cdef Finder finder = self.finder
        cdef Py_ssize_t start = 0, end
        cdef Tally before
        while start < finder.text.length and not self.is_broken:
            end, before = line_end(finder.block, start), finder.tally()
            if self.by_line:
                self.next, self.depth, self.is_started = VALUE, 0, False
            cause = self.read_line(start, end)
            if cause is None and self.by_line and self.is_unfinished():
                cause = "the line is cut short"
            if cause is not None:
                finder.go_back(before)
                finder.screen_lines(start, end)
                if self.strict or self.by_line and finder.block[start:end].lstrip()[:1] == "{":
                    finder.faults.append((start, end, f"broken JSON: {cause}"))
                self.is_broken = not self.by_line
            start = end
        finder.screen_lines(start, finder.text.length)

    cpdef bint is_unfinished(self):
        return self.is_started and self.next != NOTHING and not self.is_broken

    cdef str read_line(self, Py_ssize_t index, Py_ssize_t end):
        """Returns what is wrong with it, or None."""
        cdef const Text* text = &self.finder.text
        cdef unsigned int char
        cdef Level* level
        while index < end:
            char = char_at(text, index)
            index += 1
            if char in (c" ", c"\t", c"\r", c"\n", BYTE_ORDER_MARK):
                continue
            self.is_started, level = True, &self.levels[self.depth]
            if self.next == NOTHING and not self.by_line:
                self.next = VALUE  # `jq` prints one document after another
            if char == c'"' and self.next in (VALUE, FIRST_VALUE, KEY, FIRST_KEY):
                index = self.read_string(index, end)
                if not index:
                    return "a string is not closed, or has a bad escape or a control character"
            elif char == c":" and self.next == COLON:
                self.next = VALUE
            elif char == c"," and self.next == COMMA:
                self.next = KEY if level.is_object else VALUE
                level.index += 1
            elif char == (c"}" if level.is_object else c"]") and self.next in (
                COMMA, FIRST_KEY, FIRST_VALUE
            ):
                self.depth -= 1
                self.end_value()
            elif self.next not in (VALUE, FIRST_VALUE):
                return "a comma, colon, quote or bracket is missing or out of place"
            elif char in (c"{", c"["):
                if self.depth == MAX_DEPTH:
                    return f"nested more than {MAX_DEPTH:,} deep"
                self.depth += 1
                self.levels[self.depth] = Level(char == c"{", level.is_chosen, 0)
                self.next = FIRST_KEY if char == c"{" else FIRST_VALUE
            else:
                index = self.scalar_end(index - 1, end)
                if not index:
                    return "a value is missing, or text stands outside a string"
                self.end_value()
        return None

    cdef inline void end_value(self) noexcept:
        self.next = COMMA if self.depth else NOTHING

    cdef Py_ssize_t scalar_end(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """0 if no number or constant starts there."""
        cdef const Text* text = &self.finder.text
        cdef Py_ssize_t index = start + (char_at(text, start) == c"-"), digits
        if digits_end(text, index, end) == index:
            constant = match_constant(self.finder.block, start, end)
            return 0 if constant is None else constant.end()
        index = index + 1 if char_at(text, index) == c"0" else digits_end(text, index, end)
        if index < end and char_at(text, index) == c".":
            digits = index + 1
            if (index := digits_end(text, digits, end)) == digits:
                return 0
        if index + 1 < end and char_at(text, index) in (c"e", c"E"):
            digits = index + 1 + (char_at(text, index + 1) in (c"+", c"-"))
            if (index := digits_end(text, digits, end)) == digits:
                return 0
        return index

    cdef Py_ssize_t read_string(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """`start` is past the opening quote. Returns the position past the closing one, or 0."""
        cdef Finder finder = self.finder
        cdef Py_ssize_t stop = plain_end(&finder.text, start, end)
        cdef bint is_key = self.next in (KEY, FIRST_KEY)
        cdef str unescaped = None
        if stop == end:
            return 0
        if char_at(&finder.text, stop) != c'"':
            stop = start
            unescaped = resolved(&finder.text, &stop, end, self.scratch)
            if unescaped is None:
                return 0
        if is_key and self.keys is not None:
            self.enter(unescaped or finder.block[start:stop])
        if self.levels[self.depth - is_key].is_chosen and not (is_key and finder.judges_tone):
            self.screen(start, stop, unescaped, is_key)
        if is_key:
            self.next = COLON
        else:
            self.end_value()
        return stop + 1

    cdef int screen(self, Py_ssize_t start, Py_ssize_t end, str unescaped, bint is_key) except -1:
        cdef Finder finder = self.finder
        cdef Tally before = finder.tally()
        if unescaped is None:
            finder.screen_field(start, end)
        else:
            finder.screen(unescaped, start, JSON_ESCAPES, True)
        if finder.hits.count == before.hits:
            return 0
        if are_short(finder.hits, before.hits) and is_data(unescaped or finder.block[start:end]):
            finder.go_back(before)
            return 0
        if finder.describes:
            finder.hits.name_field(before.hits, self.field())
        if is_key:
            finder.hits_in_keys += finder.hits.count - before.hits
            finder.runs.count = before.runs
        return 0

    cdef int enter(self, str key) except -1:
        cdef Level* level = &self.levels[self.depth]
        cdef str field
        self.keys[self.depth] = key
        level.is_chosen = self.levels[self.depth - 1].is_chosen
        for field in self.fields:
            if field == key or field.endswith(key) and self.lies_at(field):
                level.is_chosen = True
                self.fields_seen.add(field)
        return 0

    cdef bint lies_at(self, str field) except -1:
        """Whether the innermost keys, joined by dots, are `field`."""
        cdef str path = ""
        cdef int depth
        for depth in range(self.depth, 0, -1):
            if self.levels[depth].is_object:
                path = f"{self.keys[depth]}.{path}" if path else self.keys[depth]
                if len(path) >= len(field):
                    break
        return path == field

    cdef str field(self):
        """As in `messages[0].content`. None for a string that is a whole record."""
        cdef list steps = []
        cdef int depth
        for depth in range(1, self.depth + 1):
            if self.levels[depth].is_object:
                steps.append(("." if steps else "") + (<str>self.keys[depth])[:KEY_SHOWN])
            else:
                steps.append(f"[{self.levels[depth].index}]")
        return "".join(steps) if steps else None


cdef inline Py_ssize_t digits_end(const Text* text, Py_ssize_t index, Py_ssize_t end) noexcept:
    while index < end and c"0" <= char_at(text, index) <= c"9":
        index += 1
    return index


cdef bint is_data(str value) except -1:
    header = match_data_uri(value) if value.startswith("data:") else None
    return is_encoded(value if header is None else value[header.end():])


cdef bint are_short(Hits hits, Py_ssize_t first) noexcept:
    cdef Py_ssize_t index
    for index in range(first, hits.count):
        if hits.items[index].length > LONGEST_BY_CHANCE:
            return False
    return True
