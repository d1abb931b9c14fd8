# The raw characters around a match, for the two rules that read them and not glyphs.

from libc.stdint cimport uint8_t

from wordgate._core.text.view cimport Text, char_at

cdef enum:
    REMEMBERED = 512  # characters from before the chunk in hand
    LOOK_BACK = 192  # the furthest that a rule looks behind the last character of a match
    NOT_ASCII = 0x80

cdef enum Answer:
    NO
    YES
    NOT_YET  # it depends on text that has not arrived


cdef struct Surroundings:
    Text chunk
    Py_ssize_t offset  # of `chunk` in the whole text
    bint is_last  # no text follows `chunk`
    const uint8_t* earlier  # the characters before `offset`, each at its index modulo REMEMBERED


cdef inline uint8_t ascii_at(const Surroundings* around, Py_ssize_t index) noexcept nogil:
    """The character at `index` of the whole text. Before the text there are spaces."""
    if index >= around.offset:
        return min(char_at(&around.chunk, index - around.offset), <unsigned int>NOT_ASCII)
    if index < 0:
        return c" "
    return around.earlier[index % REMEMBERED] if around.offset - index <= REMEMBERED else NOT_ASCII


cdef inline void remember(uint8_t* earlier, const Surroundings* around) noexcept nogil:
    """Call it when done with a chunk."""
    cdef size_t index, end = around.offset + around.chunk.length
    for index in range(end - min(around.chunk.length, <Py_ssize_t>REMEMBERED), end):
        earlier[index % REMEMBERED] = ascii_at(around, index)


cdef inline bint is_digit(uint8_t char) noexcept nogil:
    return c"0" <= char <= c"9"


cdef inline bint is_small(uint8_t char) noexcept nogil:
    return c"a" <= char <= c"z"


cdef inline bint is_letter(uint8_t char) noexcept nogil:
    return is_small(char | 0x20)


cdef inline bint is_emphasised(
    const Surroundings* around, Py_ssize_t first, Py_ssize_t last
) noexcept nogil:
    """Whether the nearest stars before a match, on its line, open emphasis: `**said he**`."""
    cdef Py_ssize_t floor = max(last - LOOK_BACK, 0), index = first
    while index > floor and ascii_at(around, index - 1) not in b"*\n":
        index -= 1
    if index <= floor or ascii_at(around, index - 1) != c"*":
        return False
    if ascii_at(around, index) in b" \t\r\n.,;:!?)":
        return False
    while index > floor and ascii_at(around, index - 1) == c"*":
        index -= 1
    return not (is_letter(ascii_at(around, index - 1)) or is_digit(ascii_at(around, index - 1)))
