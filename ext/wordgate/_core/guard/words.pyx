"""The rules of WordFilter and ProfanityFilter."""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.stdint cimport uint32_t

from wordgate._core.scan.automaton cimport shorter_output, step
from wordgate._core.text.fold cimport Fold, value_at
from wordgate._core.guard.matcher cimport BLOCKED, CLEAN, Cursor, Matcher
from wordgate._core.base.memory cimport Buffer
from wordgate._core.scan.patterns cimport Patterns
from wordgate._core.scan.scanner cimport Scan, Scanner, Walk, begin, first_walk, origin
from wordgate._core.guard.spans cimport Span, Spans, offer
from wordgate._core.text.view cimport Text, char_at, slice_of

# Java's \s, which is all that separates tokens.
WHITESPACE = dict.fromkeys(" \t\n\v\f\r", " ")


cdef class SubstringMatcher(Matcher):
    """Each pattern is an occurrence of its entry."""

    cdef Scanner scanner
    cdef size_t margin  # symbols at each end of a pattern that are context, not entry

    def __init__(self, Fold fold, Patterns patterns):
        self.scanner = Scanner(fold, patterns)

    cdef Py_ssize_t propose(self, const Text* text) noexcept nogil:
        cdef Scan scan
        begin(&scan, first_walk(self.scanner, NULL), text, True)
        return scan.position - 1 if self.scanner.advance(&scan) else CLEAN

    cdef void locate(self, const Text* text, Spans* spans) noexcept nogil:
        cdef Py_ssize_t* origins = <Py_ssize_t*>PyMem_RawMalloc(
            self.scanner.ring_size * sizeof(Py_ssize_t)
        )
        if origins == NULL:
            spans.out_of_memory = True
            return
        cdef Scan scan
        cdef Span span
        cdef Py_ssize_t chosen
        begin(&scan, first_walk(self.scanner, origins), text, True)
        cdef uint32_t output = self.scanner.advance(&scan)
        while output:
            span.end = origin(&scan.walk, 1 + self.margin) + 1
            chosen = span.end
            # Past the longest that fits, only those that start in the same character can tie.
            while output:
                span.start = origin(&scan.walk, self.scanner.states[output].depth - self.margin)
                span.rank = self.scanner.states[output].rank
                if span.start > chosen:
                    break
                if offer(spans, span):
                    chosen = span.start
                output = shorter_output(self.scanner.states, output)
            output = self.scanner.advance(&scan)
        PyMem_RawFree(origins)

    cdef Cursor cursor(self):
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

    cdef bint confirm(self, string, const Text* text, Py_ssize_t position) except -1:
        cdef Text rest = text[0], candidate
        cdef Py_ssize_t start
        while position != CLEAN:
            # The space that ended the proposal may be one of several that a character expands to.
            start = position
            while start and not self.is_space(&rest, start - 1):
                start -= 1
            while position < rest.length and not self.is_space(&rest, position):
                position += 1
            candidate = slice_of(&rest, start, position)
            if not self.words.isdisjoint(self.fold.apply_to(&candidate).split(" ")):
                return True
            rest = slice_of(&rest, position, rest.length)
            position = self.propose(&rest)
        return False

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

    cdef Py_ssize_t feed(self, const Text* text, Py_ssize_t offset) except -2:
        cdef Scan scan
        self.walk.offset = offset
        begin(&scan, self.walk, text, False)
        cdef uint32_t output = self.matcher.scanner.advance(&scan)
        if output:
            self.rank = self.matcher.scanner.states[output].rank
            return BLOCKED
        self.walk = scan.walk
        cdef size_t depth = self.matcher.scanner.states[self.walk.state].depth
        if depth <= self.matcher.margin:
            return offset + text.length
        return origin(&self.walk, depth - self.matcher.margin)

    cdef bint blocks_at_end(self, const Text* held) except -1:
        cdef Scanner scanner = self.matcher.scanner
        if not scanner.is_bounded:
            return False
        cdef uint32_t output = scanner.states[
            step(&scanner.automaton.transitions, self.walk.state, scanner.boundary)
        ].output
        if output:
            self.rank = scanner.states[output].rank
        return output != 0
