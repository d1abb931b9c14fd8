"""Tells encoded data from words: a UUID, a hash in hex, or base64 that looks random.

wordgate.reference.encoded states the same test more simply.
"""

from libc.stdint cimport uint8_t

from wordgate._core.keyword.surroundings cimport (
    LOOK_BACK, NO, NOT_YET, YES, ascii_at, is_digit, is_letter, is_small
)
from wordgate._core.text.view cimport view

cdef enum:
    SHORTEST_HEX = 16
    FEWEST_HEX_DIGITS = 4
    UUID_LENGTH = 36
    SHORTEST_BASE64 = 64  # also how far from a match its randomness is measured
    FEWEST_SCORED = 48
    FEWEST_OF_EACH_CASE = 10  # or a word beside a hash would pass for base64
    LONGEST_FOLDER = 16
    ENOUGH_TO_JUDGE = 1 << 16  # characters of a long value

# From `a` to `z`: how much likelier a letter is in random text than in words.
cdef signed char[26] LETTER_SCORES = [
    -2, 1, 0, 0, -2, 1, 1, 1, -2, 4, 1, 0, 0, -2, -2, 0, 4, -2, -2, -2, 0, 1, 1, 4, 1, 4
]
cdef bint[256] IN_BASE64
cdef int code
for code in range(128):
    IN_BASE64[code] = chr(code).isalnum() or chr(code) in "+/-_"


cdef Answer lies_in_data(
    Measured* known, const Surroundings* around, Py_ssize_t first, Py_ssize_t last
) noexcept nogil:
    """Whether the characters from `first` to `last` do. Ask in order of `last`."""
    if not find_run(known, around, last):
        return NOT_YET
    cdef Py_ssize_t start = known.run_start, end = known.run_end
    cdef Py_ssize_t arrived = around.offset + around.chunk.length
    if last - first == 4 and end == last + 1 < arrived and is_day_and_hour(around, first):
        return YES
    if end - start < SHORTEST_HEX or first < start or last >= end:
        return NO
    if lies_in_hex(around, first, last, start, end):
        return YES
    if end - start >= SHORTEST_BASE64 and start > last - LOOK_BACK and is_path(around, start, end):
        start = end = last
        while start > max(known.run_start, last - SHORTEST_BASE64):
            if ascii_at(around, start - 1) == c"/":
                break
            start -= 1
        while end < known.run_end and ascii_at(around, end) != c"/":
            end += 1
    start, end = max(start, last - SHORTEST_BASE64), min(end, last + SHORTEST_BASE64)
    if end - start < SHORTEST_BASE64 or first < start:
        return NO
    slide(&known.window, around, start, end)
    return YES if looks_random(&known.window) else NO


cpdef bint is_encoded(string) except -1:
    """Whether all of `string` is encoded data. Base64 may have padding and line breaks."""
    cdef Surroundings around
    cdef Window window = Window(0, 0, 0, 0, 0, 0)
    cdef Py_ssize_t index, end, digits = 0, hex_digits = 0, line_start = 0
    cdef uint8_t char
    view(string, &around.chunk)
    around.offset, end = 0, around.chunk.length
    if end < SHORTEST_HEX or not around.chunk.is_ascii:
        return False
    while end and around.chunk.data[end - 1] in b"=\r\n":
        end -= 1
    for index in range(end):
        char = around.chunk.data[index]
        if not IN_BASE64[char]:
            if char not in b"\r\n" or 0 < index - line_start < SHORTEST_BASE64 - 4:
                return False
            line_start = index + 1
    for index in range(min(end, <Py_ssize_t>ENOUGH_TO_JUDGE)):
        digits += is_digit(around.chunk.data[index])
        hex_digits += is_hex(around.chunk.data[index])
    if hex_digits == end and is_hash(end, digits) or end == UUID_LENGTH and is_uuid(&around, 0):
        return True
    if around.chunk.length < SHORTEST_BASE64 or end <= LOOK_BACK and is_path(&around, 0, end):
        return False
    while window.end < end and window.scored < ENOUGH_TO_JUDGE:
        slide(&window, &around, 0, min(window.end + ENOUGH_TO_JUDGE, end))
    return looks_random(&window)


cdef inline bint find_run(
    Measured* known, const Surroundings* around, Py_ssize_t last
) noexcept nogil:
    """Finds the run of base64's characters at `last`. Returns False if it needs more text."""
    cdef Py_ssize_t start = last, floor = max(last - LOOK_BACK, known.run_end)
    cdef Py_ssize_t arrived = around.offset + around.chunk.length
    if last > known.run_end:
        while start > floor and IN_BASE64[ascii_at(around, start - 1)]:
            start -= 1
        if start > known.run_end:
            known.run_start = start
        known.run_end = last
    while known.run_end < last + SHORTEST_BASE64:
        if known.run_end == arrived:
            return around.is_last
        if not IN_BASE64[ascii_at(around, known.run_end)]:
            break
        known.run_end += 1
    return True


cdef bint is_day_and_hour(const Surroundings* around, Py_ssize_t first) noexcept nogil:
    """The `05T13` of a timestamp has just enough of a letter to pass for a word."""
    cdef const char* form = b"-00T00:"
    cdef uint8_t char
    cdef int index
    for index in range(7):
        char = ascii_at(around, first - 1 + index)
        if (c"0" if is_digit(char) else char) != form[index]:
            return False
    return True


# Hex


cdef inline bint is_hex(uint8_t char) noexcept nogil:
    return is_digit(char) | (c"a" <= char | 0x20 <= c"f")


cdef inline bint is_hash(Py_ssize_t length, Py_ssize_t digits) noexcept nogil:
    """Whether so many hex digits, of which so many are decimal, make no word and no number."""
    return length >= SHORTEST_HEX and FEWEST_HEX_DIGITS <= digits < length


cdef bint lies_in_hex(
    const Surroundings* around, Py_ssize_t first, Py_ssize_t last, Py_ssize_t floor, Py_ssize_t end
) noexcept nogil:
    cdef Py_ssize_t index, start = last + 1, stop = last + 1, digits = 0
    for index in range(first, last + 1):
        if not (is_hex(ascii_at(around, index)) or ascii_at(around, index) == c"-"):
            return False
    while start > max(floor, first - SHORTEST_HEX) and is_hex(ascii_at(around, start - 1)):
        start -= 1
        digits += is_digit(ascii_at(around, start))
    while stop < min(end, last + 1 + SHORTEST_HEX) and is_hex(ascii_at(around, stop)):
        digits += is_digit(ascii_at(around, stop))
        stop += 1
    if start <= first and is_hash(stop - start, digits):
        return True
    for start in range(max(floor, last + 1 - UUID_LENGTH), min(first, end - UUID_LENGTH) + 1):
        if is_uuid(around, start):
            return True
    return False


cdef inline bint is_uuid(const Surroundings* around, Py_ssize_t start) noexcept nogil:
    cdef int index
    for index in range(8, 24, 5):
        if ascii_at(around, start + index) != c"-":
            return False
    for index in range(UUID_LENGTH):
        if index not in (8, 13, 18, 23) and not is_hex(ascii_at(around, start + index)):
            return False
    return True


# Base64


cdef bint is_path(const Surroundings* around, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """Whether a run follows a dot, as `org/wiki/…` does, or starts like `/var/` or `src/`."""
    cdef Py_ssize_t name = start, index
    if ascii_at(around, start - 1) == c".":
        return True
    while name < start + 2 and ascii_at(around, name) == c"/":
        name += 1
    index = name + 1
    while index < min(end - 1, name + LONGEST_FOLDER) and is_small(ascii_at(around, index)):
        index += 1
    if not is_letter(ascii_at(around, name)):
        return False
    return index > name + 2 and ascii_at(around, index) == c"/"


cdef inline bint looks_random(const Window* window) noexcept nogil:
    if min(window.capitals, window.small_letters) < FEWEST_OF_EACH_CASE:
        return False
    return window.scored >= FEWEST_SCORED and 8 * window.score + window.scored > 0


cdef void slide(
    Window* window, const Surroundings* around, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    cdef Py_ssize_t index
    if not window.start <= start <= window.end <= end:
        window[0] = Window(start, start, 0, 0, 0, 0)
    for index in range(window.start, start):
        count(window, around, index, -1)
    for index in range(window.end, end):
        count(window, around, index, +1)
    window.start, window.end = start, end


cdef inline void count(
    Window* window, const Surroundings* around, Py_ssize_t index, int sign
) noexcept nogil:
    cdef uint8_t char = ascii_at(around, index), before = ascii_at(around, index - 1)
    cdef int score = 0
    # Base64 writes bytes that repeat as four characters that repeat, and these say nothing.
    if char == ascii_at(around, index - 4):
        return
    if is_digit(char):
        score = 3 if is_letter(before) else -1
    elif is_letter(char):
        score = LETTER_SCORES[(char | 0x20) - c"a"] + 3 * is_digit(before)
        if is_small(before):
            score += -2 if is_small(char) else 3
    elif char in b"/-_":
        score = -3
    window.score += sign * score
    window.scored += sign
    window.small_letters += sign * is_small(char)
    window.capitals += sign * (is_letter(char) and not is_small(char))
