cdef enum Splitting:
    # Whether quotes and JSON's punctuation become spaces, for guards that cut tokens at spaces.
    NEVER
    ALWAYS
    IF_JSON  # decided by the first character that is not blank


cdef class Unescaper:
    cdef Splitting splitting
    cdef bint prose
    cdef bint in_string
    cdef bint malformed
    cdef Py_UCS4 escape[6]
    cdef int escape_length
    cdef unsigned int high_surrogate
    cdef Py_UCS4* out
    cdef Py_ssize_t length

    cdef str feed(self, str text)
    cdef bint is_mid_character(self) noexcept
    cdef void read(self, Py_UCS4 character) noexcept
    cdef bint continue_escape(self, Py_UCS4 character) noexcept
    cdef void write(self, unsigned int code_point) noexcept


cdef inline int hex_value(unsigned int character) noexcept:
    """-1 for no digit. It has no branch, since digits and letters alternate at random."""
    cdef unsigned int digit = character - 0x30, letter = (character | 0x20) - 0x61
    return (digit < 10) * (digit + 1) + (letter < 6) * (letter + 11) - 1


cdef inline int escaped_value(Py_UCS4 letter) noexcept:
    """What a backslash and `letter` stand for, or -1."""
    if letter == "n":
        return c"\n"
    if letter == "r":
        return c"\r"
    if letter == "t":
        return c"\t"
    if letter == "b":
        return c"\b"
    if letter == "f":
        return c"\f"
    return <int>letter if letter in '"\\/' else -1


cdef Unescaper new_unescaper(bint prose, bint splits_tokens)
cdef bint reads_the_same(str text, bint prose, bint splits_tokens) except -1
