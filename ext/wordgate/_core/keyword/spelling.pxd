# One attempt to read glyphs as an entry of KeywordFilter, and what makes a word believable.

from libc.stdint cimport uint8_t, uint32_t

from wordgate._core.keyword.glyph_trie cimport Node
from wordgate._core.keyword.glyphs cimport (
    DIGIT, EMPHASIS, HYPHEN, LETTER, OTHER, SCRIPTS, SPACE, SPACER, Glyph
)

cdef enum Gap:
    NO_GAP
    ONLY_EMPHASIS
    SPACES
    ONE_HYPHEN  # and any spaces after it: the widest gap that separates the words of a phrase
    SPACERS
    ONE_SYMBOL
    TOO_WIDE

# Spelling.flags
cdef enum:
    STAND_IN = 1
    DIGIT_STANDS_IN = 2  # or one of the operators + and |
    STAR_STANDS_IN = 4
    REPEATED = 8  # the last letter has come more often than in the entry
    JOINED = 16  # two different glyphs had no gap between them
    SPACED = 32  # two letters had one; between words, this is said of the word before
    IN_SPACED_RUN = 64  # if the first word is spaced, it is the end of a longer one
    APART = 128  # two letters had a gap or emphasis between them
    VARIED = 256  # the word has two different letters
    EXCLAIMS = 512  # the last glyph is a `!` that is punctuation if the word ends there
    NO_DIGIT_LAST = 1024  # the last glyph, unless it is the first, is no digit or operator
    NO_DIGIT_INSIDE = 2048  # that was so of an earlier one
    GAP_BITS_SHIFT = 12  # a bit for each style of gap that the word has had

cdef enum:
    MIXED = 0x7FFFFFFF  # a Spelling.sort


# What has been spelt of an entry. Counts stop at 3, and are of the word in progress.
cdef struct Spelling:
    uint32_t node
    uint32_t sort  # what all its glyphs share: a script, or one symbol
    uint8_t letters
    uint8_t run  # glyphs read as the last letter; 0 between words
    uint8_t stretch  # glyphs since the last gap
    uint8_t gap  # what has been passed over since the last glyph
    uint32_t flags


cdef inline bint needs_boundary(const Node* node) noexcept nogil:
    return node.kind == LETTER or node.kind == DIGIT


cdef inline bint pass_over(Spelling* spelling, int kind, bint disguises) noexcept nogil:
    """Adds a glyph to the gap; returns whether the attempt survives that."""
    cdef int gap = spelling.gap
    if kind == EMPHASIS:
        gap = max(gap, <int>ONLY_EMPHASIS)
    elif kind == SPACE and gap <= ONE_HYPHEN:
        gap = max(gap, <int>SPACES)
    elif kind == HYPHEN and gap < SPACES:
        gap = ONE_HYPHEN
    elif kind == SPACE or kind == HYPHEN or kind == SPACER:
        gap = SPACERS if gap <= SPACERS else TOO_WIDE
    elif kind == OTHER and gap < SPACES:
        gap = ONE_SYMBOL
    else:
        return False
    spelling.gap = gap
    if gap == TOO_WIDE:
        return False
    if spelling.run == 0:
        return gap <= ONE_HYPHEN or spelling.flags & SPACED
    if gap == ONLY_EMPHASIS:
        return True
    return disguises and not spelling.flags & JOINED and spelling.stretch != 2


cdef inline bint add_glyph(
    Spelling* word, const Node* nodes, uint32_t target, const Glyph* glyph, const Glyph* before
) noexcept nogil:
    """Reads `glyph` as the last letter of `target`; returns whether the attempt survives that."""
    cdef const Node* node = &nodes[target]
    cdef uint32_t sort = glyph.script if glyph.kind == LETTER else SCRIPTS + glyph.base
    cdef bint is_digit = glyph.kind == DIGIT or glyph.base in (c"+", c"|")
    cdef bint same_letter = nodes[word.node].key == node.key
    if word.run == 0:
        word.flags &= ~SPACED
    else:
        if word.gap != NO_GAP:
            word.flags |= APART
        if word.gap >= SPACES:
            word.flags, word.stretch = word.flags | SPACED | 1 << GAP_BITS_SHIFT + word.gap, 0
        elif not (word.gap == NO_GAP and glyph.key == before.key and same_letter):
            word.flags |= JOINED
        elif node.kind != LETTER:
            word.flags |= JOINED
        if not (needs_boundary(node) or stand_ins_are_believable(word, &nodes[word.node])):
            return False
        if word.flags & NO_DIGIT_LAST:
            word.flags |= NO_DIGIT_INSIDE
        word.flags = word.flags & ~(NO_DIGIT_LAST | EXCLAIMS) | (0 if is_digit else NO_DIGIT_LAST)
        if word.flags & SPACED and word.flags & (JOINED | IN_SPACED_RUN):
            return False
        if sort != word.sort:
            sort = MIXED
        if target == word.node:
            word.flags |= REPEATED
        elif same_letter:
            if word.flags & REPEATED:  # the entry's own double letters come before any repeats
                return False
        elif word.flags & REPEATED and word.run < 3:
            return False
        else:
            word.flags, word.run = word.flags & ~REPEATED | VARIED, 0
    if glyph.key != node.key:
        word.flags |= STAND_IN
        word.flags |= DIGIT_STANDS_IN if is_digit else 0
        word.flags |= STAR_STANDS_IN if glyph.base == c"*" else 0
        if glyph.base == c"!" and (word.sort != MIXED or same_letter):
            word.flags |= EXCLAIMS
    word.node, word.sort, word.gap = target, sort, NO_GAP
    word.run += word.run < 3
    word.stretch += word.stretch < 3
    word.letters += word.letters < 3 and glyph.kind == LETTER
    forget_what_is_settled(word, node)
    return True


cdef inline void forget_what_is_settled(Spelling* word, const Node* node) noexcept nogil:
    """What can no longer change a verdict would only keep equal attempts from merging."""
    if word.flags & JOINED:
        word.flags, word.stretch = word.flags & ~IN_SPACED_RUN, 3
    if word.sort == MIXED:
        word.flags &= ~STAND_IN
    if word.letters >= 2:
        word.flags &= ~(DIGIT_STANDS_IN | NO_DIGIT_LAST | NO_DIGIT_INSIDE)
    if word.letters == 3:
        word.flags &= ~STAR_STANDS_IN
    if node.depth > 3:
        word.flags &= (1 << GAP_BITS_SHIFT) - 1 & ~APART


cdef inline bint stand_ins_are_believable(const Spelling* word, const Node* node) noexcept nogil:
    # One real letter is enough in a long word with more than digits inside it: 1d107.
    cdef int needed = 1 if node.word_length == 5 and word.flags & NO_DIGIT_INSIDE else 2
    return not (
        word.flags & DIGIT_STANDS_IN and word.letters < needed  # 455, $55, A55, +i+
        or word.flags & STAR_STANDS_IN and word.letters < 3  # s*x
        or word.flags & STAND_IN and word.sort != MIXED  # a word of another script, or $$$
    )


cdef inline bint is_believable(const Spelling* word, const Node* node) noexcept nogil:
    return stand_ins_are_believable(word, node) and not (
        word.flags & EXCLAIMS  # tax!, but not t4x!
        or word.flags & REPEATED and word.run < 3  # good for god
        or word.flags & REPEATED and not word.flags & VARIED  # xxxx for xx
        or word.flags & SPACED and word.stretch == 2
    )


cdef inline bint is_by_chance(const Spelling* word, const Node* node) noexcept nogil:
    """The letters of a short entry often meet by chance: `x.y`, `x*y`, `a S&S`."""
    cdef uint32_t styles = word.flags >> GAP_BITS_SHIFT
    return word.flags & APART != 0 if node.depth < 3 else styles & (styles - 1) != 0


cdef inline bint is_same(const Spelling* one, const Spelling* other) noexcept nogil:
    return (
        one.node == other.node and one.flags == other.flags and one.gap == other.gap
        and one.run == other.run and one.stretch == other.stretch
        and one.letters == other.letters and one.sort == other.sort
    )
