from libc.stdint cimport uint8_t, uint16_t, uint64_t

cdef enum:
    MAX_LEVELS = 8  # of JSON within a string of JSON


cdef enum Role:
    # What one character is to the JSON that it lies in.
    PLAIN  # it lies in no JSON
    IN_KEY
    ESCAPE_TAIL  # it follows the backslash of an escape
    STRUCTURE
    SCALAR  # part of a number, `true`, `false` or `null`
    FIXED  # the structure of JSON within JSON, or a string that lies too deep to follow
    IN_VALUE  # IN_VALUE + 1 is in a string within a string, and so on


cdef struct Level:
    uint64_t objects  # a bit for each open container, set for an object
    uint16_t code_unit
    uint8_t depth
    uint8_t escape_read  # how many characters of the current escape have been read
    uint8_t escape_left
    # The rest are flags. A stream copies the state for each fragment, so they are narrow.
    uint8_t is_prose
    uint8_t has_value  # a string or a digit, without which `[fal` may begin a word in brackets
    uint8_t in_string
    uint8_t in_key
    uint8_t after_high_surrogate


cdef struct JsonState:
    # All zeros at the start of a text, but for `is_expected`.
    Level levels[MAX_LEVELS]  # each reads the unescaped value of the string that the last is in
    Py_ssize_t escape_read  # how many characters as written the current escape has had
    bint is_expected  # the text should be JSON, so `[fal` begins no word


cdef void pass_over(JsonState* state, str text) noexcept
cdef bytearray roles_in(JsonState state, str text)
