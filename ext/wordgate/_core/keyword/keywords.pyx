"""KeywordFilter on the shared pipeline.

The scanner proposes each place where an entry's first word is written plainly, and `oddities`
each place where one may be disguised. The rule reads the original text around those, once.
"""

cimport cython
from libc.stdint cimport uint32_t
from libc.stdlib cimport qsort

from wordgate._core.keyword.glyph_trie cimport NO_RANK, ROOT, GlyphTrie
from wordgate._core.keyword.glyphs cimport PIECE_BITS, Characters, glyph_at, is_tag
from wordgate._core.base.kernels cimport Backend, selected
from wordgate._core.keyword.keyword_rule cimport (
    Occurrence, Search, begin_search, copy_search, first_unsafe, free_search, read_end, read_text,
    restart
)
from wordgate._core.guard.matcher cimport BLOCKED, CLEAN, NO_MEMORY, Cursor, Matcher
from wordgate._core.keyword.oddities cimport (
    DIGIT_GROUP, UNSPACED_SHAPE, Oddities, Shapes, is_word_shape, shape_of
)
from wordgate._core.scan.patterns cimport Patterns
from wordgate._core.scan.scanner cimport Scan, Scanner, begin, first_walk
from wordgate._core.keyword.second_look cimport is_false_alarm
from wordgate._core.guard.spans cimport Span, Spans, offer
from wordgate._core.text.view cimport Text, char_at, str_from, view

from functools import cache

from wordgate.errors import ConfigError

# Unless it is of a whole word, a proposal stands for the matches that start this far after it.
cdef enum:
    SLACK = 2

# Words of one syllable are common in Korean, so a short list spends a pattern on what follows one.
cdef enum:
    SHORT_LIST = 5000

cdef object shared_shapes = cache(Shapes)


@cython.final
cdef class KeywordMatcher(Matcher):
    cdef Shapes shapes
    cdef GlyphTrie entries
    cdef Scanner scanner
    cdef const Backend* backend

    def __cinit__(self, Characters characters not None, tuple words, tuple allow, bint disguises):
        self.entries = GlyphTrie(characters, disguises)
        for name, entries in (("words", words), ("allow", allow)):
            for index, entry in enumerate(entries):
                for spelling in spellings(entry):
                    if self.entries.add(spelling, index if name == "words" else NO_RANK) == ROOT:
                        raise ConfigError(f"{name}[{index}] is empty or blank once normalised")
        self.shapes = shared_shapes(characters, self.entries.has_other_scripts)
        self.scanner = scanner_for(self.shapes, words + allow)
        self.backend = selected()

    cdef Py_ssize_t propose(self, const Text* text) noexcept nogil:
        cdef Search search
        begin_search(&search, self.entries, False)
        self.read(&search, text)
        free_search(&search)
        if search.saw_tag and not search.blocked:
            begin_search(&search, self.entries, True)
            self.read(&search, text)
            free_search(&search)
        if search.out_of_memory:
            return NO_MEMORY
        return search.rank if search.blocked else CLEAN

    cdef void locate(self, const Text* text, Spans* spans) noexcept nogil:
        cdef Search search
        cdef Occurrence found
        begin_search(&search, self.entries, False)
        search.logs = True
        self.read(&search, text)
        drop_excused(&search, 0)
        cdef Py_ssize_t visible = search.log_count
        if search.saw_tag:
            search.reveals_tags, search.at_end, search.attempt_count = True, False, 0
            self.read(&search, text)
            drop_excused(&search, visible)
            if search.log_count:
                qsort(search.log, search.log_count, sizeof(Occurrence), by_end)
        for found in search.log[:search.log_count]:
            offer(spans, Span(found.place >> PIECE_BITS, found.end, found.rank))
        spans.out_of_memory |= search.out_of_memory
        free_search(&search)

    cdef Cursor new_cursor(self):
        return KeywordCursor(self.entries)

    cdef void read(self, Search* search, const Text* text) noexcept nogil:
        """Runs the rule over each proposal, in order."""
        cdef Scan scan
        cdef Oddities block
        cdef Py_ssize_t position = 0, settled = 0, plain = -1, odd = -1
        cdef Py_ssize_t place, start, slack, unread
        cdef bint inside_word, is_word = False
        block.end = 0
        restart(search, False)
        begin(&scan, first_walk(self.scanner, NULL), text, True)
        while position < text.length and not search.blocked:
            if odd < settled:
                odd = self.next_odd(&block, text, settled)
            if plain < settled:
                plain = self.next_plain(&scan, settled, &is_word)
            place = min(plain, odd)
            if place == text.length:
                return
            start = self.shapes.safe_start(text, place, position, &inside_word)
            if start > position:
                restart(search, inside_word)
            slack = 0 if is_word and odd > place else SLACK
            position = read_text(search, text, 0, start, place + slack)
            unread = glyph_at(&search.reader, search.stepped).place >> PIECE_BITS
            settled = max(place + 1, unread - SLACK)
        if not search.blocked:
            read_end(search)

    cdef Py_ssize_t next_odd(
        self, Oddities* block, const Text* text, Py_ssize_t place
    ) noexcept nogil:
        while True:
            place = self.shapes.next_oddity(self.backend, block, text, place)
            if place == text.length:
                return place
            if not is_false_alarm(self.shapes, &self.entries.trie, text, place):
                return place
            place += 1

    cdef Py_ssize_t next_plain(self, Scan* scan, Py_ssize_t first, bint* is_word) noexcept nogil:
        """The last letter of a first word, or the place before the end of another pattern."""
        cdef uint32_t output
        cdef Py_ssize_t place
        while output := self.scanner.advance(scan):
            place = max(scan.position - 2, 0)
            is_word[0] = self.scanner.states[output].symbol == self.scanner.boundary
            if place >= first and not (
                is_word[0] and is_false_alarm(self.shapes, &self.entries.trie, &scan.text, place)
            ):
                return place
        return scan.text.length


cdef tuple spellings(str entry):
    cdef Py_UCS4 letter
    for letter in entry:
        if letter in "ßẞ":
            return entry, entry.replace("ß", "ss").replace("ẞ", "ss")
    return (entry,)


cdef Scanner scanner_for(Shapes shapes, tuple entries):
    """It looks for each entry's first word, or else for its first character.

    In the patterns, a space is any of the common separators.
    """
    cdef Patterns patterns = Patterns()
    cdef dict boundaries = dict.fromkeys(shapes.separators, " ")
    cdef dict spaced = {}  # how the entries begin that are no oddity when they are spaced out
    cdef str outline
    cdef Py_ssize_t length
    for entry in entries:
        for spelling in spellings(entry):
            outline = shapes.characters.outline.apply(spelling).lstrip(" ")
            outline, length = with_hangul_composed(outline), 0
            while length < len(outline) and is_word_shape(shape_of(shapes, outline[length])):
                length += 1
            if length:
                patterns.add(f" {outline[:length]} ", 0)
                if shape_of(shapes, outline[0]) >= DIGIT_GROUP:
                    spaced[f" {outline[0]} "] = None
                continue
            while length < len(outline) and shape_of(shapes, outline[length]) == UNSPACED_SHAPE:
                length += 1
            patterns.add(outline[:max(length, 1)], 0)
            if length > 1 and len(entries) <= SHORT_LIST:
                spaced[f" {outline[0]} {outline[1]}"] = spaced[f" {outline[0]}  "] = None
            elif length > 1:
                spaced[f" {outline[0]} "] = None
            boundaries.pop(outline[:1], None)  # as a pattern, it proposes the words beside it
    for pattern in spaced:
        patterns.add(pattern, 0)
    return Scanner(shapes.fold, patterns, aliases=boundaries, boundary=" ")


cdef str with_hangul_composed(str outline):
    cdef Py_UCS4 letter
    for letter in outline:
        if "\u1100" <= letter <= "\u11ff":
            from unicodedata import normalize  # Hangul composes alike in every version of Unicode

            return normalize("NFC", outline)
    return outline


cdef void drop_excused(Search* search, Py_ssize_t first) noexcept nogil:
    """Leaves in the log, from `first` on, the blocked entries that no allowed phrase covers."""
    cdef Py_ssize_t index, kept = first, allowed_from = -1
    cdef Occurrence* log = search.log
    for index in reversed(range(first, search.log_count)):
        if 0 <= allowed_from <= log[index].place:
            log[index].rank = NO_RANK
        elif log[index].rank == NO_RANK:
            allowed_from = log[index].place
    for index in range(first, search.log_count):
        if log[index].rank != NO_RANK:
            log[kept] = log[index]
            log[kept].last_place = -1  # no later occurrence is merged with this one
            kept += 1
    search.log_count = kept


cdef int by_end(const void* left, const void* right) noexcept nogil:
    cdef Py_ssize_t ahead = (<const Occurrence*>left).end - (<const Occurrence*>right).end
    return (ahead > 0) - (ahead < 0)


@cython.final
cdef class KeywordCursor(Cursor):
    """Runs the rule over all of a stream. From the first tag character on, it runs it twice."""

    cdef GlyphTrie entries
    cdef Search[2] searches
    cdef int readings
    cdef list chunks

    def __cinit__(self, GlyphTrie entries not None):
        self.entries, self.chunks = entries, []
        begin_search(&self.searches[0], entries, False)
        self.readings = 1

    def __dealloc__(self):
        for index in range(self.readings):
            free_search(&self.searches[index])

    cdef Py_ssize_t feed(self, const Text* text, Py_ssize_t offset, Spans* spans) except -2:
        if spans:
            return self.survey(text, offset, spans)
        cdef Py_ssize_t length = offset + text.length, safe = length
        cdef Search* search
        if self.readings == 1 and self.entries.disguises and has_tag(text):
            copy_search(&self.searches[1], &self.searches[0])
            self.searches[1].reveals_tags = True
            self.readings = 2
        for index in range(self.readings):
            search = &self.searches[index]
            read_text(search, text, offset, 0, text.length)
            if self.is_blocked(search):
                return BLOCKED
            safe = min(safe, first_unsafe(search, length))
        return safe

    cdef bint blocks_at_end(self, const Text* held, Spans* spans) except -1:
        cdef Search ended
        cdef Text whole
        if spans:
            joined = "".join(self.chunks)
            view(joined, &whole)
            self.owner.locate(&whole, spans)
            return False
        for index in range(self.readings):
            copy_search(&ended, &self.searches[index])
            read_end(&ended)
            free_search(&ended)
            if self.is_blocked(&ended):
                return True
        return False

    cdef Py_ssize_t survey(self, const Text* text, Py_ssize_t offset, Spans* spans) except -2:
        """A survey waits for the end of the text."""
        self.chunks.append(str_from(text.kind, text.data, text.length))
        return 0

    cdef bint is_blocked(self, const Search* search) except -1:
        if search.out_of_memory:
            raise MemoryError()
        if search.blocked:
            self.rank = search.rank
        return search.blocked


cdef inline bint has_tag(const Text* text) noexcept:
    for index in range(text.length if text.kind == 4 else 0):
        if is_tag(char_at(text, index)):
            return True
    return False
