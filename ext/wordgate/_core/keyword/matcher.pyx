"""KeywordFilter as a guard: the prefilter proposes, and the search decides.

A text with tag characters is read twice: without them, and with them as ASCII.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t

from wordgate._core.guard.matcher cimport BLOCKED, CLEAN, NO_MEMORY, Cursor, Matcher
from wordgate._core.guard.spans cimport (
    TO_CHOOSE, TO_LIST, Span, Spans, begin_spans, free_spans, offer
)
from wordgate._core.keyword.glyphs cimport is_tag
from wordgate._core.keyword.lexicon cimport NO_RANK, Lexicon
from wordgate._core.keyword.prefilter cimport Prefilter, Sweep
from wordgate._core.keyword.progress cimport Search
from wordgate._core.keyword.search cimport (
    begin_search, copy_search, first_unsafe, free_search, is_out_of_memory, is_over, read_end,
    read_past, reveal_tags, skip_to
)
from wordgate._core.keyword.surroundings cimport REMEMBERED, Surroundings, remember
from wordgate._core.text.view cimport Text

cdef enum:
    SHORT_CHUNK = 24  # characters of a stream that the search reads sooner than the prefilter


@cython.final
cdef class KeywordMatcher(Matcher):
    """Tests leave out the prefilter, which must change no answer."""

    cdef Lexicon lexicon
    cdef Prefilter prefilter

    def __cinit__(self, Lexicon lexicon not None, bint prefilters=True):
        self.lexicon = lexicon
        self.prefilter = Prefilter(lexicon) if prefilters else None

    cdef Py_ssize_t propose(self, const Text* text) noexcept nogil:
        cdef bint saw_tag = False
        cdef Py_ssize_t verdict = self.read_whole(text, NULL, False, &saw_tag)
        if verdict == CLEAN and saw_tag:
            verdict = self.read_whole(text, NULL, True, &saw_tag)
        return verdict

    cdef void locate(self, const Text* text, Spans* spans) noexcept nogil:
        cdef Spans visible, revealed
        cdef bint saw_tag = False
        if spans.purpose != TO_CHOOSE or not has_tag(text):
            self.read_whole(text, spans, False, &saw_tag)
            if saw_tag:
                self.read_whole(text, spans, True, &saw_tag)
            return
        begin_spans(&visible, TO_LIST)
        begin_spans(&revealed, TO_LIST)
        self.read_whole(text, &visible, False, &saw_tag)
        if saw_tag:
            self.read_whole(text, &revealed, True, &saw_tag)
        offer_in_order(spans, &visible, &revealed)
        free_spans(&visible)
        free_spans(&revealed)

    cdef Cursor new_cursor(self):
        return KeywordCursor(self)

    cdef inline Py_ssize_t read_whole(
        self, const Text* text, Spans* spans, bint reveals_tags, bint* saw_tag
    ) noexcept nogil:
        cdef Search search
        begin_search(&search, &self.lexicon.trie, reveals_tags)
        search.around, search.spans = Surroundings(text[0], 0, True, NULL), spans
        if self.read_chunk(&search) and not is_over(&search):
            read_end(&search)
        free_search(&search)
        saw_tag[0] = search.saw_tag
        if not is_out_of_memory(&search):
            return CLEAN if search.ledger.verdict == NO_RANK else search.ledger.verdict
        if spans:
            spans.out_of_memory = True
        return NO_MEMORY

    cdef bint read_chunk(self, Search* search) noexcept nogil:
        """Has the search read around each candidate. Returns whether it read to the chunk's end."""
        cdef const Text* text = &search.around.chunk
        cdef Py_ssize_t candidate, restart, position = 0, unsettled = 0
        cdef Sweep sweep
        if self.prefilter is None or text.length <= SHORT_CHUNK and not search.around.is_last:
            read_past(search, 0, text.length)
            return True
        if search.around.offset:  # what the last chunk left in progress
            position = read_past(search, 0, -1)
            unsettled = position - 1
        self.prefilter.begin(&sweep, text)
        while position < text.length and not is_over(search):
            candidate = self.prefilter.next_candidate(&sweep, unsettled)
            if candidate == text.length and search.around.is_last:
                if not self.prefilter.is_candidate_at_end(&sweep):
                    return False
            restart = self.prefilter.restart_for(&sweep, candidate, position)
            position = skip_to(search, position, restart)
            position = read_past(search, position, candidate)
            unsettled = position - 1
        return True


cdef void offer_in_order(Spans* spans, const Spans* one, const Spans* other) noexcept nogil:
    """Choosing needs the matches of both readings in order of their ends."""
    cdef size_t at = 0
    cdef Span span
    for span in one.items[:one.count]:
        while at < other.count and other.items[at].end < span.end:
            offer(spans, other.items[at])
            at += 1
        offer(spans, span)
    for span in other.items[at:other.count]:
        offer(spans, span)
    spans.out_of_memory |= one.out_of_memory | other.out_of_memory


@cython.final
cdef class KeywordCursor(Cursor):
    cdef KeywordMatcher matcher
    cdef Search[2] searches  # the second begins at the first tag character
    cdef int readings
    cdef uint8_t[REMEMBERED] earlier
    cdef Py_ssize_t length  # of the text so far
    cdef Py_ssize_t safe  # a search may later be more cautious than it was, but never need be

    def __cinit__(self, KeywordMatcher matcher not None):
        self.matcher = matcher
        begin_search(&self.searches[0], &matcher.lexicon.trie, False)
        self.readings = 1

    def __dealloc__(self):
        for index in range(self.readings):
            free_search(&self.searches[index])

    cdef Py_ssize_t feed(self, const Text* text, Py_ssize_t offset, Spans* spans) except -2:
        cdef Surroundings around = Surroundings(text[0], offset, False, &self.earlier[0])
        cdef Py_ssize_t safe = offset + text.length
        cdef Search* search
        if self.readings == 1 and self.matcher.lexicon.trie.tables.disguises and has_tag(text):
            copy_search(&self.searches[1], &self.searches[0])
            reveal_tags(&self.searches[1])
            self.readings = 2
        for index in range(self.readings):
            search = &self.searches[index]
            search.around, search.spans = around, spans
            if not is_over(search):
                self.matcher.read_chunk(search)
            if self.is_blocked(search):
                return BLOCKED
            safe = min(safe, first_unsafe(search))
        remember(self.earlier, &around)
        self.length, self.safe = offset + text.length, max(self.safe, safe)
        return self.safe

    cdef bint blocks_at_end(self, const Text* held, Spans* spans) except -1:
        cdef Search ended
        for index in range(self.readings):
            copy_search(&ended, &self.searches[index])
            ended.around = Surroundings(Text(NULL, 0, 1, True), self.length, True, &self.earlier[0])
            ended.spans = spans
            if not is_over(&ended):
                read_end(&ended)
            free_search(&ended)
            if self.is_blocked(&ended):
                return True
        return False

    cdef inline bint is_blocked(self, const Search* search) except -1:
        if is_out_of_memory(search):
            raise MemoryError()
        self.rank = search.ledger.verdict
        return self.rank != NO_RANK


cdef inline bint has_tag(const Text* text) noexcept nogil:
    """It reads to the end, which lets the compiler use vector instructions."""
    cdef const uint32_t* points = <const uint32_t*>text.data
    cdef bint found = False
    for index in range(text.length if text.kind == 4 else 0):
        found |= is_tag(points[index])
    return found
