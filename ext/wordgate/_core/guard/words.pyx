"""The rules of WordFilter and ProfanityFilter."""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.stdint cimport uint32_t

from wordgate._core.scan.automaton cimport shorter_output
from wordgate._core.text.fold cimport Fold, value_at
from wordgate._core.guard.matcher cimport BLOCKED, CLEAN, Cursor, Matcher, is_long
from wordgate._core.base.memory cimport Buffer
from wordgate._core.scan.patterns cimport Patterns
from wordgate._core.scan.scanner cimport Scan, Scanner, Walk, begin, first_walk, origin
from wordgate._core.guard.spans cimport TO_CHOOSE, Span, Spans, offer
from wordgate._core.text.view cimport Text, char_at, slice_of, view

cdef enum:
    SMALL_RING = 64  # origins that are kept on the stack

# Java's \s, which is all that separates tokens.
WHITESPACE = dict.fromkeys(" \t\n\v\f\r", " ")


cdef class SubstringMatcher(Matcher):
    """Each pattern is an occurrence of its entry."""

    cdef Scanner scanner
    cdef size_t margin  # symbols at each end of a pattern that are context, not entry

    def __init__(self, Fold fold, Patterns patterns):
        self.scanner = Scanner(fold, patterns)

    cdef Py_ssize_t propose(self, const Text* text) noexcept nogil:
        cdef Py_ssize_t last
        return self.first_occurrence(text, &last)

    cdef inline Py_ssize_t first_occurrence(
        self, const Text* text, Py_ssize_t* last
    ) noexcept nogil:
        """Its rank, or CLEAN. `last` becomes the index of the character that completes it."""
        cdef Scan scan
        begin(&scan, first_walk(self.scanner, NULL), text, True)
        cdef uint32_t output = self.scanner.advance(&scan)
        last[0] = scan.position - 1
        return <Py_ssize_t>self.scanner.states[output].rank if output else CLEAN

    cdef void locate(self, const Text* text, Spans* spans) noexcept nogil:
        cdef Py_ssize_t[SMALL_RING] small_ring
        cdef Py_ssize_t* origins = small_ring
        if self.scanner.ring_size > SMALL_RING:
            origins = <Py_ssize_t*>PyMem_RawMalloc(self.scanner.ring_size * sizeof(Py_ssize_t))
        if origins == NULL:
            spans.out_of_memory = True
            return
        cdef Scan scan
        begin(&scan, first_walk(self.scanner, origins), text, True)
        self.offer_all(&scan, spans)
        if origins != small_ring:
            PyMem_RawFree(origins)

    cdef inline void offer_all(self, Scan* scan, Spans* spans) noexcept nogil:
        cdef Span span
        cdef Py_ssize_t last_start
        cdef uint32_t output = self.scanner.advance(scan)
        while output:
            span.end = last_start = origin(&scan.walk, 1 + self.margin) + 1
            while output:
                span.start = origin(&scan.walk, self.scanner.states[output].depth - self.margin)
                span.rank = self.scanner.states[output].rank
                if span.start > last_start:
                    break
                if not offer(spans, span):
                    # A shorter one that starts in the same character ties, and may have rank first.
                    last_start = span.start if spans.purpose == TO_CHOOSE else -1
                output = shorter_output(self.scanner.states, output)
            output = self.scanner.advance(scan)

    cdef Cursor new_cursor(self):
        return WordCursor(self)


@cython.final
cdef class TokenMatcher(SubstringMatcher):
    """The scanner proposes a word between two spaces, and the set decides."""

    cdef Fold fold
    cdef frozenset words

    def __init__(self, Fold fold, list folded_entries, frozenset words):
        cdef Patterns patterns = Patterns()
        for rank, word in enumerate(folded_entries):
            if is_token(word):
                patterns.add(f" {word} ", rank)
        self.scanner = Scanner(
            fold, patterns, aliases=WHITESPACE, boundary=" ", composes_hangul=True
        )
        self.fold, self.words = fold, words
        self.margin = 1
        self.needs_confirming = True

    cdef Py_ssize_t decide(self, string) except -2:
        cdef Text rest, candidate
        cdef Py_ssize_t rank, start, end
        view(string, &rest)
        while True:
            if is_long(&rest):
                with nogil:
                    rank = self.first_occurrence(&rest, &end)
            else:
                rank = self.first_occurrence(&rest, &end)
            if rank == CLEAN:
                return CLEAN
            # The space that ended the proposal may be one of several that a character expands to.
            start = end
            while start and not self.is_space(&rest, start - 1):
                start -= 1
            while end < rest.length and not self.is_space(&rest, end):
                end += 1
            candidate = slice_of(&rest, start, end)
            if not self.words.isdisjoint(self.fold.apply_to(&candidate).split(" ")):
                return rank
            rest = slice_of(&rest, end, rest.length)

    cdef bint is_space(self, const Text* text, Py_ssize_t index) noexcept:
        cdef uint32_t cell = value_at(self.scanner.alphabet.cells, char_at(text, index))
        return cell == value_at(self.scanner.alphabet.cells, c" ")


cpdef bint is_token(str word) except -1:
    cdef Py_UCS4 point
    for point in word:
        if point <= " " and point in WHITESPACE:
            return False
    return True


@cython.final
cdef class WordCursor(Cursor):
    """Holds back exactly the longest suffix that is the start of a pattern."""

    cdef SubstringMatcher matcher
    cdef Buffer origins
    cdef Walk walk

    def __cinit__(self, SubstringMatcher matcher not None):
        self.matcher = matcher
        self.origins = Buffer()
        self.walk = first_walk(
            matcher.scanner,
            <Py_ssize_t*>self.origins.reserve(matcher.scanner.ring_size, sizeof(Py_ssize_t)),
        )

    cdef Py_ssize_t feed(self, const Text* text, Py_ssize_t offset, Spans* spans) except -2:
        cdef Scan scan
        self.walk.offset = offset
        begin(&scan, self.walk, text, False)
        if self.is_blocked(&scan, spans):
            return BLOCKED
        self.walk = scan.walk
        self.walk.offset += text.length
        cdef size_t depth = self.matcher.scanner.states[self.walk.state].depth
        if depth <= self.matcher.margin:
            return offset + text.length
        return origin(&self.walk, depth - self.matcher.margin)

    cdef bint blocks_at_end(self, const Text* held, Spans* spans) except -1:
        cdef Scan scan
        cdef Text nothing = slice_of(held, 0, 0)
        begin(&scan, self.walk, &nothing, True)
        return self.is_blocked(&scan, spans)

    cdef inline bint is_blocked(self, Scan* scan, Spans* spans) noexcept:
        if spans:
            self.matcher.offer_all(scan, spans)
            return False
        cdef uint32_t output = self.matcher.scanner.advance(scan)
        self.rank = self.matcher.scanner.states[output].rank
        return output != 0
