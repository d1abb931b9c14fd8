"""The rule of ToneValidator. One scan finds the keywords and any `!`.

Only a text with a `!` has its pieces counted, and only until one is short.
"""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memchr

from wordgate._core.scan.alphabet cimport EXPANDS, PAYLOAD_SHIFT
from wordgate._core.scan.automaton cimport shorter_output
from wordgate._core.text.fold cimport Fold, value_at
from wordgate._core.guard.matcher cimport CLEAN, Matcher, is_long
from wordgate._core.scan.patterns cimport Patterns
from wordgate._core.scan.scanner cimport Scan, Scanner, begin, first_walk
from wordgate._core.text.view cimport Text, char_at, view

from wordgate._core.guard.words import WHITESPACE

# Tones are numbered in the order of their rules: Excited, those with keywords, Neutral.
cdef enum:
    EXCITED = 0
    LONG_PIECE = 5  # tokens

WORD_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_"
OTHER = "\0"


cdef struct Piece:
    int tokens
    bint in_token
    bint after_empty_piece  # which is short, unless only delimiters follow it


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
        self.keywords = Scanner(fold, patterns, aliases=unused, wildcard=OTHER, boundary=OTHER)
        self.delimiters = Scanner(fold, Patterns(["."]), aliases={**WHITESPACE, "!": ".", "?": "."})
        self.space = value_at(self.delimiters.alphabet.cells, c" ") >> PAYLOAD_SHIFT
        self.delimiter = value_at(self.delimiters.alphabet.cells, c".") >> PAYLOAD_SHIFT

    def detect(self, string):
        cdef Text text
        cdef uint32_t tone
        view(string, &text)
        if not is_long(&text):
            return self.tone_of(&text)
        with nogil:
            tone = self.tone_of(&text)
        return tone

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

    cdef bint has_short_piece(self, const Text* text) noexcept nogil:
        cdef Scan scan
        cdef Piece piece = Piece(0, False, False)
        cdef Py_ssize_t position = 0
        cdef uint32_t cell, symbol
        cdef const uint32_t* row
        begin(&scan, first_walk(self.delimiters, NULL), text, True)
        while position < text.length:
            cell = value_at(self.delimiters.alphabet.cells, char_at(text, position))
            if cell & EXPANDS:
                row = self.delimiters.alphabet.rows + (cell >> PAYLOAD_SHIFT)
                for symbol in row[1:1 + row[0]]:
                    if self.proves_short(&piece, symbol):
                        return True
            elif self.proves_short(&piece, cell >> PAYLOAD_SHIFT):
                return True
            position += 1
            if piece.tokens >= LONG_PIECE:
                position = self.delimiters.next_candidate(&scan, position)
        return 0 < piece.tokens < LONG_PIECE

    cdef inline bint proves_short(self, Piece* piece, uint32_t symbol) noexcept nogil:
        cdef int tokens = piece.tokens
        if symbol == self.delimiter:
            piece[0] = Piece(0, False, tokens == 0)
            return 0 < tokens < LONG_PIECE
        # As in Java's split, whitespace at the start of a piece counts as an empty token.
        cdef bint in_token = symbol != self.space
        piece.tokens += (tokens == 0) | (in_token > piece.in_token)
        piece.in_token = in_token
        return piece.after_empty_piece


@cython.final
cdef class ToneMatcher(Matcher):
    cdef ToneRules rules
    cdef uint32_t allowed  # a bit for each tone

    def __cinit__(self, ToneRules rules not None, allowed):
        self.rules = rules
        for tone in allowed:
            self.allowed |= 1 << tone

    cdef Py_ssize_t propose(self, const Text* text) noexcept nogil:
        return CLEAN if self.allowed >> self.rules.tone_of(text) & 1 else 0
