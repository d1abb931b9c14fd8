# KeywordFilter's rule for one attempt to read glyphs as an entry: what it may take next, and
# where it may end. Both the search and the prefilter are made of these functions.

from libc.stdint cimport uint8_t, uint32_t

from wordgate._core.base.kernels cimport lowest_bit
from wordgate._core.keyword.glyphs cimport (
    DIGIT, EMPHASIS, EQUALS, HAN, HANGUL, HYPHEN, LATIN, LETTER, OTHER, SCRIPTS, SPACE, SPACER,
    UNSPACED, Glyph, is_word_kind
)
from wordgate._core.keyword.letters cimport Reading
from wordgate._core.keyword.lexicon cimport ALL_KATAKANA, DOUBLES, VARIED, Node

# What has been passed over since the last glyph of the entry.
cdef enum Gap:
    NO_GAP
    ONLY_EMPHASIS
    SPACES
    ONE_HYPHEN  # and any spaces after it: the widest gap that separates the words of a phrase
    SPACERS
    ONE_SYMBOL
    NOISE  # the one character that may stand inside a Chinese or Korean word

# Spelling.doubts. A doubt can only ever stop a match, so of two spellings that are otherwise
# equal, the one with fewer doubts can do all that the other can.
cdef enum:
    NO_LETTER = 1 << 0  # the word has no real letter
    UNDER_TWO_LETTERS = 1 << 1
    UNDER_THREE_LETTERS = 1 << 2
    FEW_LETTERS = NO_LETTER | UNDER_TWO_LETTERS | UNDER_THREE_LETTERS
    STANDS_IN = 1 << 3  # a glyph only looks like its letter
    DIGIT_STANDS_IN = 1 << 4  # that glyph is a digit, or one of the operators + and |
    SYMBOL_STANDS_IN = 1 << 5
    DIGITS_INSIDE = 1 << 6  # between its first and last glyphs are only digits and operators
    DIGIT_LAST = 1 << 7  # its last glyph is one of those, or is also its first
    EXCLAIMS = 1 << 8  # the last glyph is a `!` that is punctuation if the word ends there
    ONLY_TWICE = 1 << 9  # the last letter is REPEATED, and has not yet come three times
    SPLITS_RUN = 1 << 10  # an ambiguous glyph, written again, was read as another letter
    UNSPACEABLE = 1 << 11  # two different glyphs had no gap, or the word is the end of a longer one
    APART = 1 << 12  # two letters had a gap or emphasis between them
    FIRST_GAP_STYLE = 1 << 13  # and the next three: it has had each Gap from SPACES to ONE_SYMBOL
    GAP_STYLES = 0xF * FIRST_GAP_STYLE
    SYMBOL_SPACES = 1 << 17  # a gap held a symbol that could stand for a letter
    VAGUE = 1 << 18  # two stars came in a row
    FOLLOWS_STARS = 1 << 19  # it starts inside another word with stars, as the `b` of `a*b` does
    NO_OWN_LETTER = 1 << 20  # each real letter, if it has any, is a look-alike
    FIRST_DOUBTS = FEW_LETTERS | DIGITS_INSIDE | DIGIT_LAST | NO_OWN_LETTER
    # These five outlast a word.
    ADDS_ACCENTS = 1 << 21
    HAS_STARS = 1 << 22
    AFTER_KATAKANA = 1 << 23
    CROSSES_LOOSE_STARS = 1 << 24  # two that may be emphasis, or may be the mask of a short word
    NO_STAR_BEFORE = 1 << 25
    LASTING_DOUBTS = 0x1F * ADDS_ACCENTS
    # These are no doubts, but ways of writing a word.
    REPEATED = 1 << 26  # the last letter has come more often than in the entry
    SPACED = 1 << 27  # two letters had a gap; between words, this is said of the word before
    STARRED = 1 << 28  # a star stood for a letter
    WAYS = REPEATED | SPACED | STARRED

cdef enum:
    MIXED = 0  # a Spelling.sort
    MOST_STARS = 31  # in a row


# What has been spelt of an entry. After stars it is any of the nodes from `node` to before `limit`.
cdef struct Spelling:
    uint32_t node
    uint32_t limit
    uint32_t doubts
    uint8_t gap
    uint8_t stretch  # glyphs since the last gap, up to 3; it is 0 before a word
    uint8_t sort  # what all glyphs of the word share: a script, or the letter that they look like
    uint8_t stars  # that it ends with


# One glyph of the text, with all that the rule asks about it and the glyphs before it.
cdef struct Step:
    const Reading* readings
    size_t reading_count
    Py_ssize_t place
    Py_ssize_t word_place  # of the letters and digits that lead up to it, or else its own
    uint32_t first_doubts  # of an entry that starts here
    uint32_t first_doubts_anywhere  # of one that starts with a wildcard
    uint32_t stand_in_doubts  # that it raises where it only looks like a letter
    uint8_t kind
    uint8_t sort
    uint8_t is_star
    uint8_t is_digit  # or one of the operators + and |
    uint8_t is_exclamation
    uint8_t is_stop
    uint8_t has_looks
    uint8_t is_same_again  # as the glyph just before
    uint8_t is_ambiguous  # it could be several letters, as `1` can
    uint8_t echoes  # it is ambiguous, and is the glyph before again, gaps aside
    uint8_t is_in_flood  # it and the three before it are all like `1`, `|` and `!`
    uint8_t may_start  # it begins a syllable
    uint8_t after_boundary
    uint8_t after_star
    uint8_t after_blank_stars  # ones that mark no word: a bullet, a product or a mask
    uint8_t after_loose_stars  # two that touch no spaced letter, and are not plainly blank


# What the rule asks about the glyph after a match.
cdef struct Sequel:
    uint8_t continues_word
    uint8_t is_letter
    uint8_t is_star
    uint8_t is_digit
    uint8_t is_katakana
    uint8_t spacing_goes_on


cdef inline Sequel boundary_sequel() noexcept nogil:
    """One that lets every match end."""
    return Sequel(False, False, False, False, False, False)


cdef inline void describe(Step* step, const Glyph* glyph) noexcept nogil:
    """Fills in what depends on the glyph alone."""
    step.kind, step.is_stop, step.has_looks = glyph.kind, glyph.is_stop, glyph.looks != 0
    step.is_star, step.is_exclamation = glyph.base == c"*", glyph.base == c"!"
    step.is_digit = (glyph.kind == DIGIT) | (glyph.base == c"+") | (glyph.base == c"|")
    step.stand_in_doubts = (
        STANDS_IN
        | (DIGIT_STANDS_IN if step.is_digit else 0)
        | (0 if is_word_kind(glyph.kind) else SYMBOL_STANDS_IN)
        | (UNSPACEABLE if glyph.base == c"|" else 0)  # among gaps, it is one of them
    )
    step.is_ambiguous = glyph.looks & (glyph.looks - 1) != 0
    step.sort = 1 + (
        glyph.script if glyph.kind == LETTER else SCRIPTS + lowest_bit(glyph.looks | 1 << 26)
    )


cdef inline bint may_be_gap(const Step* step) noexcept nogil:
    return not (is_word_kind(step.kind) or step.kind == UNSPACED)


cdef inline bint survives_stars(Spelling* word, const Step* step) noexcept nogil:
    """Stars in a gap are judged at the glyph after them."""
    if not step.after_star or word.gap == NO_GAP:
        return True
    word.doubts |= CROSSES_LOOSE_STARS if step.after_loose_stars else 0
    return not step.after_blank_stars


cdef inline bint pass_over(
    Spelling* word, const Node* node, const Step* step, bint disguises
) noexcept nogil:
    """Adds the glyph to the gap; returns whether the attempt survives that."""
    cdef int gap = word.gap, kind = step.kind
    if gap == NOISE:
        return False
    if kind == EMPHASIS:
        gap = max(gap, <int>ONLY_EMPHASIS)
    elif kind == SPACE and gap <= ONE_HYPHEN:
        gap = max(gap, <int>SPACES)
    elif kind == HYPHEN and gap < SPACES:
        gap = ONE_HYPHEN
    elif (kind == SPACE or kind == HYPHEN or kind == SPACER) and gap <= SPACERS:
        gap = SPACERS
    elif kind == OTHER and gap < SPACES:
        gap = ONE_SYMBOL
    else:
        return False
    word.gap = gap
    if word.stretch == 0:
        return gap <= ONE_HYPHEN or word.doubts & SPACED
    if not disguises or step.is_stop and node.script == HAN:
        return False
    if gap == ONLY_EMPHASIS:
        return True
    word.doubts |= SYMBOL_SPACES if step.has_looks else 0
    return word.stretch != 2 and can_be_spaced(word.doubts)


cdef inline bint can_be_spaced(uint32_t doubts) noexcept nogil:
    """Nobody can read a word in which symbols are both letters and gaps, such as `||||`."""
    return not (doubts & UNSPACEABLE or doubts & SYMBOL_SPACES and doubts & SYMBOL_STANDS_IN)


cdef inline bint is_noise(const Node* node, const Step* step) noexcept nogil:
    cdef bint is_symbol = step.kind in (OTHER, HYPHEN, SPACER, EMPHASIS, EQUALS)
    if node.script == HAN:
        return (is_symbol or step.kind == SPACE) and not step.is_stop
    return node.script == HANGUL and is_symbol


cdef inline bint add_star(Spelling* word, const Node* last) noexcept nogil:
    """Reads a star as any letter; returns whether the attempt survives that.

    The caller moves it to the children of its nodes.
    """
    if word.gap != NO_GAP or word.doubts & (APART | ONLY_TWICE | FOLLOWS_STARS):
        return False
    if word.stars == MOST_STARS or word.stars == 0 and last.kind != LETTER:
        return False
    word.doubts = word.doubts & ~(REPEATED | EXCLAIMS) | STARRED | HAS_STARS | UNSPACEABLE
    word.doubts |= VAGUE if word.stars else 0
    word.stretch, word.sort = 3, MIXED
    word.stars += 1
    return True


cdef inline bint may_repeat(const Spelling* word, const Step* step, Reading reading) noexcept nogil:
    """An ambiguous glyph repeats only itself, and only if it has been one letter throughout."""
    if word.stars or word.doubts & VAGUE:
        return False
    if reading.stands_in and step.is_ambiguous:
        return step.echoes and not word.doubts & (SPLITS_RUN | STARRED)
    return True


cdef inline bint may_leave(const Spelling* word, const Step* step) noexcept nogil:
    """Whether the next letter may come: not after `oo` for `o`, nor inside a run of `1`."""
    return not (word.doubts & ONLY_TWICE or word.doubts & REPEATED and step.echoes)


cdef inline bint may_take(const Spelling* word, const Step* step, Reading reading) noexcept nogil:
    """After two stars in a row, a glyph that could be several letters is too vague."""
    return not (word.doubts & VAGUE and step.is_ambiguous and reading.stands_in)


cdef inline bint has_enough_letters(const Spelling* word, bint goes_on) noexcept nogil:
    """A word with stars needs two, and `goes_on` gives it one more: h***."""
    cdef uint32_t too_few = NO_LETTER if goes_on else UNDER_TWO_LETTERS
    return not (word.doubts & STARRED and word.doubts & too_few)


cdef inline bint add_glyph(
    Spelling* word, const Node* last, const Node* node, const Step* step, Reading reading
) noexcept nogil:
    """Reads the glyph as that of `node`: a child of `last` or, for a repeat, `last` itself.

    Returns whether the attempt survives that. The caller sets `word.node`.
    """
    cdef uint32_t doubts = word.doubts
    cdef bint is_same = node == last or node.flags & DOUBLES
    cdef bint was_mixed = word.stretch and word.sort == MIXED
    if word.stretch == 0:
        doubts, word.sort = doubts & ~SPACED, step.sort
    else:
        if not (is_word_kind(node.kind) or stand_ins_are_believable(word, last, False)):
            return False  # the part before an entry's punctuation is judged alone as well
        if node == last:
            is_second = not (doubts & REPEATED or node.flags & DOUBLES)
            doubts = doubts & ~ONLY_TWICE | REPEATED | (ONLY_TWICE if is_second else 0)
        elif doubts & REPEATED and is_same:
            return False  # the entry's own double letters come before any repeats
        else:
            doubts &= ~REPEATED
        if word.gap == NO_GAP:
            # Between two gaps stands one glyph, or one letter written the same way again and again.
            if not (is_same and step.is_same_again and node.kind == LETTER):
                doubts |= UNSPACEABLE
        elif word.gap == ONLY_EMPHASIS or word.gap == NOISE:
            if word.gap == NOISE and node.script != last.script:
                return False
            doubts |= APART | UNSPACEABLE
        else:
            doubts |= APART | SPACED | FIRST_GAP_STYLE << word.gap - SPACES
            word.stretch = 0
        doubts &= ~(EXCLAIMS | DIGIT_LAST | (0 if doubts & DIGIT_LAST else DIGITS_INSIDE))
        doubts |= DIGIT_LAST if step.is_digit else 0
        if not (step.echoes and last.kind == LETTER):
            doubts &= ~SPLITS_RUN
        elif not is_same:
            doubts |= SPLITS_RUN
        word.sort = MIXED if word.sort != step.sort else word.sort
    if reading.stands_in:
        doubts |= step.stand_in_doubts
        doubts |= EXCLAIMS if step.is_exclamation and (is_same or not was_mixed) else 0
    if step.kind == LETTER:
        doubts ^= doubts & -doubts & FEW_LETTERS  # the lowest of these goes
        doubts &= ~(0 if reading.stands_in else NO_OWN_LETTER)
    doubts |= ADDS_ACCENTS if reading.adds_accents else 0
    if doubts & SPACED and not can_be_spaced(doubts):
        return False
    word.stretch = 3 if doubts & UNSPACEABLE else min(word.stretch + 1, 3)
    word.doubts, word.gap, word.stars = doubts, NO_GAP, 0
    return True


cdef inline bint mixes_gaps(const Spelling* word) noexcept nogil:
    cdef uint32_t styles = word.doubts & GAP_STYLES
    return styles & (styles - 1) != 0


cdef inline uint32_t moot_doubts(const Spelling* word, const Node* node) noexcept nogil:
    """Those that could no longer change its verdict, and would only keep equal attempts apart."""
    return (
        (STANDS_IN if word.sort == MIXED else 0)
        | (0 if word.doubts & FEW_LETTERS else DIGIT_STANDS_IN)
        | (0 if word.doubts & UNDER_TWO_LETTERS else DIGITS_INSIDE | DIGIT_LAST)
        | (SYMBOL_STANDS_IN | SYMBOL_SPACES if word.doubts & UNSPACEABLE else 0)
        | (FOLLOWS_STARS if word.doubts & APART else 0)
        | (GAP_STYLES if node.length > 3 or mixes_gaps(word) else 0)
    )


cdef inline bint stand_ins_are_believable(
    const Spelling* word, const Node* node, bint goes_on
) noexcept nogil:
    """`goes_on` says that a wildcard takes a letter after the word."""
    cdef uint32_t doubts = word.doubts
    # One real letter is enough in a long word with more than digits inside it: 1d107.
    cdef bint is_long = node.word_length >= 5 and not doubts & DIGITS_INSIDE
    return not (
        doubts & DIGIT_STANDS_IN and doubts & (NO_LETTER if is_long else UNDER_TWO_LETTERS)  # A55
        or not has_enough_letters(word, goes_on)
        or doubts & STARRED and doubts & DIGIT_STANDS_IN and doubts & FEW_LETTERS  # c*10**e
        or doubts & STANDS_IN and word.sort != MIXED  # a word of another script, or $$$
    )


cdef inline bint is_believable(const Spelling* word, const Node* node, bint goes_on) noexcept nogil:
    return stand_ins_are_believable(word, node, goes_on) and not (
        word.doubts & STARRED and node.word_length + goes_on < 4  # s*x
        or word.doubts & NO_OWN_LETTER and node.kind == LETTER and node.script != LATIN  # 3GHz
        or word.doubts & EXCLAIMS and not goes_on  # tax!, but not t4x!
        or word.doubts & ONLY_TWICE  # good for god
        or word.doubts & REPEATED and not node.flags & VARIED  # xxxx for xx
        or word.doubts & SPACED and word.stretch == 2
    )


cdef inline bint may_end(
    const Spelling* word, const Node* node, const Sequel* sequel, bint in_wildcard
) noexcept nogil:
    """Whether the entry that ends at `node`, or in a wildcard after it, matches here."""
    cdef bint is_open = in_wildcard and not word.doubts & SPACED
    if sequel.continues_word and is_word_kind(node.kind) and not is_open:
        return False
    if word.stars and (sequel.is_star or sequel.is_digit):  # he*** or pi**2
        return False
    if word.doubts & CROSSES_LOOSE_STARS and word.doubts & NO_STAR_BEFORE and not sequel.is_star:
        return False  # as emphasis, they would have a partner: 机**密, but not **机**密
    if word.doubts & SPACED and sequel.spacing_goes_on and not in_wildcard:
        return False
    if node.kind == UNSPACED:
        if node.flags & ALL_KATAKANA and 2 <= node.length <= 3:
            if word.doubts & AFTER_KATAKANA or sequel.is_katakana and not in_wildcard:
                return False
    # The letters of a short entry often meet by chance: `x.y`, `x*y`, `a S&S`.
    elif node.length < 3 and word.doubts & APART or node.length == 3 and mixes_gaps(word):
        return False
    return is_believable(word, node, is_open and sequel.is_letter)


cdef inline bint may_block(const Spelling* word, const Node* node, bint disguises) noexcept nogil:
    """Accents added to an entry are a disguise only from four letters up: `ano` passes `año`."""
    return not word.doubts & ADDS_ACCENTS or disguises and node.glyphs > 3


cdef inline bint may_excuse(const Spelling* word) noexcept nogil:
    """An allowed phrase must be beyond doubt, or `hawk` would excuse `h**k`."""
    return not word.doubts & (ADDS_ACCENTS | HAS_STARS)


cdef inline bint subsumes(
    const Spelling* one, const Spelling* other, const Node* node
) noexcept nogil:
    """Whether `one` matches wherever `other` does. Both are at `node`, with one star at most."""
    return (
        one.gap == other.gap and not (one.doubts ^ other.doubts) & WAYS
        and one.stretch == other.stretch and (one.sort == MIXED or one.sort == other.sort)
        and not one.doubts & ~(other.doubts | moot_doubts(other, node))
    )
