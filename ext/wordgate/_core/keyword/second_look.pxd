# Dismisses most proposals in ordinary text for a few steps down the trie, with no glyphs read.

from libc.stdint cimport uint8_t, uint32_t

from wordgate._core.text.fold cimport value_at
from wordgate._core.keyword.glyph_trie cimport (
    ENDS_ENTRY, ONWARD_LOOKALIKE, ONWARD_OTHER, ONWARD_SPACE, ROOT, Node, Trie, child_of
)
from wordgate._core.keyword.glyphs cimport look_of
from wordgate._core.keyword.oddities cimport (
    BARRIER, EMPHASIS_SHAPE, GAP, UNSPACED_SHAPE, Shapes, is_word_shape, shape_of
)
from wordgate._core.text.view cimport Text, char_at

cdef enum:
    FARTHEST = 32  # characters looked at each way


cdef inline bint is_false_alarm(
    Shapes shapes, const Trie* trie, const Text* text, Py_ssize_t place
) noexcept nogil:
    """For a proposal in a word, or at emphasis after one: whether no entry starts with the word.

    The word must begin with two different letters, or it may be the rest of a spaced one.
    """
    cdef uint8_t shape = shape_of(shapes, char_at(text, place))
    cdef Py_ssize_t start = place
    if not (is_word_shape(shape) or shape == EMPHASIS_SHAPE) or place + 2 > text.length:
        return False
    if shape_of(shapes, char_at(text, place + 1)) == UNSPACED_SHAPE:
        return False
    while start and is_word_shape(shape_of(shapes, char_at(text, start - 1))):
        start -= 1
        if start < place - FARTHEST:
            return False
    cdef uint32_t first = ascii_letter(char_at(text, start))
    cdef uint32_t second = ascii_letter(char_at(text, start + 1))
    return first and second and first != second and leaves_trie(shapes, trie, text, start)


cdef inline uint32_t ascii_letter(uint32_t point) noexcept nogil:
    """In lower case, or else 0."""
    return point | 0x20 if (point | 0x20) - c"a" < 26U else 0


cdef inline bint leaves_trie(
    Shapes shapes, const Trie* trie, const Text* text, Py_ssize_t start
) noexcept nogil:
    """Follows the text while it has only one reading. Any doubt is left to the rule."""
    cdef uint32_t at = ROOT, point, letter, looks
    cdef const Node* node
    cdef bint joined = False, doubled = False
    cdef uint8_t shape
    cdef Py_ssize_t index
    for index in range(start, min(start + FARTHEST, text.length)):
        point, node = char_at(text, index), &trie.nodes[at]
        letter = ascii_letter(point)
        if node.onward & ONWARD_LOOKALIKE or point == c"I" and index > start:
            return False
        if letter:
            if letter == node.key and (doubled or not node.onward & look_of(letter)):
                return False
            if not node.onward & look_of(letter):
                return True
            doubled = letter == node.key
            joined |= node.looks != 0 and not doubled
            at = child_of(trie, at, letter)
            continue
        if node.flags & ENDS_ENTRY or node.onward & ONWARD_OTHER:
            return False
        shape = shape_of(shapes, point)
        if c"0" <= point <= c"9":
            looks = value_at(shapes.characters.tables.looks, point)
            return not looks & (node.onward | node.looks)
        if point == c" " and joined and node.onward & ONWARD_SPACE:
            at, joined, doubled = child_of(trie, at, c" "), False, False
        elif point != c"_" or node.onward & ONWARD_SPACE:
            return joined and (shape == GAP or shape == BARRIER) and not node.onward & ONWARD_SPACE
    return False
