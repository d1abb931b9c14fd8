"""The rule of ToneValidator. One scan finds the keywords and any `!`.

Only a text with a `!` has its pieces counted, and only until one is short. A tone whose keywords
the user has replaced has a guard of its own, which is asked only if that tone could still win.
"""

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport uint32_t
from libc.string cimport memchr

from wordgate._core.scan.alphabet cimport EXPANDS, PAYLOAD_SHIFT
from wordgate._core.scan.automaton cimport shorter_output
from wordgate._core.text.fold cimport Fold, value_at
from wordgate._core.guard.matcher cimport CLEAN, NO_MEMORY, Checker, Matcher, is_long
from wordgate._core.base.memory cimport Buffer
from wordgate._core.scan.patterns cimport Patterns
from wordgate._core.scan.scanner cimport Scan, Scanner, begin, first_walk, origin
from wordgate._core.text.view cimport Text, char_at, view

from wordgate._core.guard.words import WHITESPACE

# Tones are numbered in the order of their rules: Excited, those with keywords, Neutral.
cdef enum:
    EXCITED = 0
    MOST_TONES = 8
    LONG_PIECE = 5  # tokens

WORD_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_"
OTHER = "\0"


cdef struct Piece:
    int tokens
    bint in_token
    bint after_empty_piece  # which is short, unless only delimiters follow it
    Py_ssize_t start


@cython.final
cdef class ToneRules:
    cdef Scanner keywords, delimiters
    cdef uint32_t neutral, space, delimiter

    def __cinit__(self, Fold fold, keywords_by_tone):
        cdef Patterns patterns = Patterns(["!"])
        cdef uint32_t tone = EXCITED
        letters = set()
        edges = (OTHER, " ", "!")  # all that is no word character
        for keywords in keywords_by_tone:
            tone += 1
            for keyword in keywords:
                letters.update(keyword)
                for before in edges:
                    for after in edges:
                        patterns.add(before + keyword + after, tone)
        self.neutral = tone + 1
        unused = dict.fromkeys(set(WORD_CHARACTERS) - letters, "_")
        other = OTHER if letters else None
        self.keywords = Scanner(fold, patterns, aliases=unused, wildcard=other, boundary=other)
        self.delimiters = Scanner(fold, Patterns(["."]), aliases={**WHITESPACE, "!": ".", "?": "."})
        self.space = value_at(self.delimiters.alphabet.cells, c" ") >> PAYLOAD_SHIFT
        self.delimiter = value_at(self.delimiters.alphabet.cells, c".") >> PAYLOAD_SHIFT

    def span(self, string, uint32_t tone):
        """Where the text shows `tone`, which must be its own and not Neutral."""
        cdef Text text
        cdef Buffer ring = Buffer()
        cdef Py_ssize_t* origins = <Py_ssize_t*>ring.reserve(
            self.keywords.ring_size, sizeof(Py_ssize_t)
        )
        cdef Scan scan
        cdef Py_ssize_t mark = 0, piece_start = 0
        view(string, &text)
        if tone == EXCITED:
            piece_start = self.short_piece_start(&text)
        begin(&scan, first_walk(self.keywords, origins), &text, True)
        cdef uint32_t output = self.keywords.advance(&scan)
        while output:
            if self.keywords.states[output].rank == tone:
                if tone != EXCITED:  # a pattern has an edge on each side of its keyword
                    start = origin(&scan.walk, self.keywords.states[output].depth - 1)
                    return start, origin(&scan.walk, 2) + 1
                mark = origin(&scan.walk, 1)
                if mark >= piece_start:
                    break
            output = shorter_output(self.keywords.states, output) or self.keywords.advance(&scan)
        return min(piece_start, mark), min(max(piece_start, mark) + 1, text.length)

    cdef uint32_t tone_of(self, const Text* text) noexcept nogil:
        cdef Scan scan
        cdef uint32_t tone = self.neutral, rank
        # Where a `!` is this cheap to find, an excited text need not be searched for keywords.
        cdef bint counted = text.kind == 1 and memchr(text.data, c"!", text.length) != NULL
        if counted and self.has_short_piece(text):
            return EXCITED
        begin(&scan, first_walk(self.keywords, NULL), text, True)
        cdef uint32_t output = self.keywords.advance(&scan)
        while output:
            rank = self.keywords.states[output].rank
            if rank != EXCITED:
                tone = min(tone, rank)
            elif not counted:
                if self.has_short_piece(text):
                    return EXCITED
                counted = True
            if tone == EXCITED + 1 and (counted or text.is_ascii):
                break  # nothing that follows can outrank it
            output = shorter_output(self.keywords.states, output) or self.keywords.advance(&scan)
        return tone

    cdef inline bint has_short_piece(self, const Text* text) noexcept nogil:
        return self.short_piece_start(text) >= 0

    cdef Py_ssize_t short_piece_start(self, const Text* text) noexcept nogil:
        """Of the first one, or -1."""
        cdef Scan scan
        cdef Piece piece = Piece(0, False, False, 0)
        cdef Py_ssize_t position = 0
        cdef uint32_t cell, symbol
        cdef const uint32_t* row
        begin(&scan, first_walk(self.delimiters, NULL), text, True)
        while position < text.length:
            cell = value_at(self.delimiters.alphabet.cells, char_at(text, position))
            if cell & EXPANDS:
                row = self.delimiters.alphabet.rows + (cell >> PAYLOAD_SHIFT)
                for symbol in row[1:1 + row[0]]:
                    if self.proves_short(&piece, symbol, position):
                        return piece.start
            elif self.proves_short(&piece, cell >> PAYLOAD_SHIFT, position):
                return piece.start
            position += 1
            if piece.tokens >= LONG_PIECE:
                position = self.delimiters.next_candidate(&scan, position)
        return piece.start if 0 < piece.tokens < LONG_PIECE else -1

    cdef inline bint proves_short(self, Piece* piece, uint32_t symbol, size_t at) noexcept nogil:
        cdef int tokens = piece.tokens
        if symbol == self.delimiter:
            if tokens >= LONG_PIECE:
                piece.start = at + 1
            piece[0] = Piece(0, False, tokens == 0, piece.start)
            return 0 < tokens < LONG_PIECE
        # As in Java's split, whitespace at the start of a piece counts as an empty token.
        cdef bint in_token = symbol != self.space
        piece.tokens += (tokens == 0) | (in_token > piece.in_token)
        piece.in_token = in_token
        return piece.after_empty_piece


@cython.final
cdef class ToneMatcher(Matcher):
    """`own_guards` maps a tone to the guard of its keywords, of which `rules` has none."""

    cdef ToneRules rules
    cdef uint32_t allowed, replaced  # a bit for each tone
    cdef list kept_alive
    cdef PyObject* own_matchers[MOST_TONES]

    def __cinit__(self, ToneRules rules not None, allowed, dict own_guards):
        cdef Checker guard
        self.rules, self.kept_alive = rules, list(own_guards.values())
        for tone in allowed:
            self.allowed |= 1 << tone
        for tone in range(rules.neutral):
            if tone in own_guards:
                guard = own_guards[tone]
                self.replaced |= 1 << tone
                self.own_matchers[tone] = <PyObject*>guard.matcher

    def detect(self, string):
        cdef Text text
        cdef Py_ssize_t tone
        view(string, &text)
        if is_long(&text):
            with nogil:
                tone = self.tone_of(&text)
        else:
            tone = self.tone_of(&text)
        if tone == NO_MEMORY:
            raise MemoryError()
        return tone

    cdef Py_ssize_t propose(self, const Text* text) noexcept nogil:
        cdef Py_ssize_t tone = self.tone_of(text)
        if tone == NO_MEMORY:
            return NO_MEMORY
        return CLEAN if self.allowed >> tone & 1 else 0

    cdef inline Py_ssize_t tone_of(self, const Text* text) noexcept nogil:
        cdef Py_ssize_t tone = self.rules.tone_of(text), earlier, verdict
        for earlier in range(tone if self.replaced else 0):
            if self.replaced >> earlier & 1:
                verdict = (<Matcher>self.own_matchers[earlier]).propose(text)
                if verdict != CLEAN:
                    return NO_MEMORY if verdict == NO_MEMORY else earlier
        return tone
