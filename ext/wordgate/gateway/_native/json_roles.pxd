from libc.stdint cimport uint64_t


cdef enum Role:
    # What one character is to the JSON that it lies in.
    PLAIN  # it lies in no JSON
    IN_VALUE
    IN_KEY
    ESCAPE_TAIL  # it follows the backslash of an escape
    STRUCTURE
    SCALAR  # part of a number, `true`, `false` or `null`


cdef struct JsonState:
    # All zeros at the start of a text, but for `is_expected`.
    uint64_t objects  # a bit for each open container, set for an object
    int depth
    int escape_read  # how many characters of the current escape have been read
    int escape_left
    unsigned int code_unit
    bint is_expected  # the text should be JSON, so `[1]` is no footnote
    bint is_prose
    bint has_string
    bint in_string
    bint in_key
    bint after_high_surrogate


cdef void pass_over(JsonState* state, str text) noexcept
cdef bytearray roles_in(JsonState state, str text)
