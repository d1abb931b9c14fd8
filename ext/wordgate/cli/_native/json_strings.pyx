"""Reads a JSON string where it stands in a block, and leads from its value back to its spelling."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from wordgate._core.base.kernels cimport lowest_bit
from wordgate._core.text.view cimport str_from


cdef extern from "Python.h":
    const bint PY_LITTLE_ENDIAN

ctypedef fused Char:
    uint8_t
    uint16_t
    uint32_t

ctypedef fused Wide:
    uint8_t
    uint16_t
    uint32_t

cdef enum:
    BROKEN = -1
    TOO_NARROW = -2

cdef int[128] HEX_VALUES
cdef int[128] ESCAPED  # the character for each letter after a backslash
for code in range(128):
    HEX_VALUES[code] = "0123456789abcdef".find(chr(code).lower())
    ESCAPED[code] = BROKEN
for letter, meaning in zip('"\\/bfnrt', '"\\/\b\f\n\r\t'):
    ESCAPED[ord(letter)] = ord(meaning)


cdef Py_ssize_t plain_end(const Text* text, Py_ssize_t index, Py_ssize_t end) noexcept nogil:
    """The first quote, backslash or control character, or else `end`."""
    if text.kind == 1:
        return find_special(text.data, index, end)
    if text.kind == 2:
        return find_special(<const uint16_t*>text.data, index, end)
    return find_special(<const uint32_t*>text.data, index, end)


cdef str resolved(const Text* text, Py_ssize_t* index, Py_ssize_t end, Buffer scratch):
    """The value that starts at `index`, which moves to its closing quote. None if it is broken."""
    cdef int kind
    cdef Py_ssize_t length
    cdef void* out
    for kind in (1, 2, 4):
        if kind < text.kind:
            continue
        out = scratch.reserve(end - index[0], kind)
        if kind == 1:
            length = resolve(text.data, index, end, <uint8_t*>out)
        elif kind == 2:
            length = resolve_text(text, index, end, <uint16_t*>out)
        else:
            length = resolve_text(text, index, end, <uint32_t*>out)
        if length >= 0:
            return str_from(kind, out, length)
        if length == BROKEN:
            break
    return None


cdef Py_ssize_t spelling_end(const Text* text, Py_ssize_t index, Py_ssize_t count) noexcept nogil:
    """Where `count` characters of a string that is not broken end, if they start at `index`."""
    if text.kind == 1:
        return skip(text.data, index, text.length, count)
    if text.kind == 2:
        return skip(<const uint16_t*>text.data, index, text.length, count)
    return skip(<const uint32_t*>text.data, index, text.length, count)


cdef inline Py_ssize_t resolve_text(
    const Text* text, Py_ssize_t* index, Py_ssize_t end, Wide* out
) noexcept nogil:
    if text.kind == 1:
        return resolve(text.data, index, end, out)
    if text.kind == 2:
        return resolve(<const uint16_t*>text.data, index, end, out)
    return resolve(<const uint32_t*>text.data, index, end, out)


cdef Py_ssize_t resolve(
    const Char* chars, Py_ssize_t* position, Py_ssize_t end, Wide* out
) noexcept nogil:
    """The value's length, or else BROKEN or TOO_NARROW, and then `position` stays."""
    cdef Py_ssize_t index = position[0], length = 0, plain, offset
    cdef int point
    while index < end:
        if chars[index] == c"\\":
            point = read_escape(chars, &index, end)
            if point == BROKEN:
                break
            out[length] = point
            if out[length] != <uint32_t>point:
                return TOO_NARROW
            length += 1
        elif chars[index] == c'"':
            position[0] = index
            return length
        elif chars[index] < c" ":
            break
        elif index + 1 < end and chars[index + 1] == c"\\":  # a space between escaped words
            out[length] = chars[index]
            index, length = index + 1, length + 1
        else:
            plain = find_special(chars, index, end) - index
            if sizeof(Char) == sizeof(Wide):
                memcpy(out + length, chars + index, plain * sizeof(Char))
            else:
                for offset in range(plain):
                    out[length + offset] = chars[index + offset]
            index, length = index + plain, length + plain
    return BROKEN


cdef Py_ssize_t skip(
    const Char* chars, Py_ssize_t index, Py_ssize_t end, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t stop
    while count:
        if chars[index] == c"\\":
            read_escape(chars, &index, end)
            count -= 1
        else:
            stop = find_special(chars, index + 1, index + count)
            index, count = stop, count - (stop - index)
    return index


cdef inline int read_escape(const Char* chars, Py_ssize_t* index, Py_ssize_t end) noexcept nogil:
    """Its character, or BROKEN. Two surrogates make one character, and a lone one stays."""
    cdef Py_ssize_t start = index[0]
    cdef int unit = code_unit(chars, start, end), low
    if unit == BROKEN:
        index[0] = start + 2
        return ESCAPED[chars[start + 1]] if start + 1 < end and chars[start + 1] < 128 else BROKEN
    if 0xD800 <= unit <= 0xDBFF:
        low = code_unit(chars, start + 6, end)
        if 0xDC00 <= low <= 0xDFFF:
            index[0] = start + 12
            return 0x10000 + ((unit - 0xD800) << 10) + low - 0xDC00
    index[0] = start + 6
    return unit


cdef inline int code_unit(const Char* chars, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    r"""What the \uXXXX at `start` spells, or BROKEN."""
    if start + 6 > end or chars[start] != c"\\" or chars[start + 1] != c"u":
        return BROKEN
    cdef const Char* digits = chars + start + 2
    if digits[0] | digits[1] | digits[2] | digits[3] >= 128:
        return BROKEN
    cdef int first = HEX_VALUES[digits[0]], second = HEX_VALUES[digits[1]]
    cdef int third = HEX_VALUES[digits[2]], fourth = HEX_VALUES[digits[3]]
    if first | second | third | fourth < 0:
        return BROKEN
    return first << 12 | second << 8 | third << 4 | fourth


cdef inline Py_ssize_t find_special(
    const Char* chars, Py_ssize_t index, Py_ssize_t end
) noexcept nogil:
    """It tests eight bytes at once. `ones` has a 1 in the place of each character."""
    cdef Py_ssize_t step = sizeof(uint64_t) // sizeof(Char)
    cdef uint64_t several, special, ones = <uint64_t>-1 // ((1ULL << 8 * sizeof(Char)) - 1)
    cdef uint64_t top_bits = ones << 8 * sizeof(Char) - 1
    while index + step <= end:
        memcpy(&several, chars + index, sizeof(several))
        # Only a character below a limit borrows its top bit. The 2 turns a quote into a space.
        special = top_bits & ~several & (
            (several ^ ones * 2) - ones * (c" " + 1) | (several ^ ones * c"\\") - ones
        )
        if special:
            if PY_LITTLE_ENDIAN:
                return index + lowest_bit(special) // (8 * sizeof(Char))
            break
        index += step
    while index < end and chars[index] >= c" " and chars[index] not in (c'"', c"\\"):
        index += 1
    return index
