"""Follows JSON that lies in a text, perhaps in pieces, so that a mask can leave it valid.

A text counts as JSON from its opening bracket up to the first character that JSON cannot have.
"""

cdef enum:
    MAX_DEPTH = 64


cdef void pass_over(JsonState* state, str text) noexcept:
    cdef Py_UCS4 character
    for character in text:
        if state.is_prose:
            return
        read(state, character)


cdef bytearray roles_in(JsonState state, str text):
    """The Role of each character. None if all are PLAIN."""
    cdef bytearray roles = None
    cdef Py_ssize_t index
    cdef Role role
    for index in range(len(text)):
        role = PLAIN if state.is_prose else read(&state, text[index])
        if state.is_prose:
            # What looked like the start of `false` in `[falcon]` was a word after all.
            return None if roles is None else roles.replace(bytes([SCALAR]), bytes([PLAIN]))
        if role != PLAIN:
            if roles is None:
                roles = bytearray(len(text))
            roles[index] = <unsigned char>role
    return roles


cdef inline Role read(JsonState* state, Py_UCS4 character) noexcept:
    if state.in_string:
        return read_in_string(state, character)
    cdef Role role = STRUCTURE
    if character in " \t\r\n":
        role = STRUCTURE if state.depth else PLAIN
    elif character in "{[" and state.depth < MAX_DEPTH:
        state.depth += 1
        state.in_key = character == "{"
        state.objects = state.objects << 1 | state.in_key
    elif character == '"' and (state.depth or state.is_expected):
        state.in_string = state.has_string = True
    elif not state.depth:
        state.is_prose = True
    elif character in "}]":
        state.depth -= 1
        state.objects >>= 1
        state.in_key = False
    elif character in ",:":
        state.in_key = character == "," and state.objects & 1
    elif character in "0123456789+-.eEtrufalsn":
        role = SCALAR
    else:
        state.is_prose = True
    return role if state.has_string or state.is_expected else PLAIN


cdef inline Role read_in_string(JsonState* state, Py_UCS4 character) noexcept:
    if state.escape_left:
        return read_escape(state, character)
    cdef bint is_second_half = state.after_high_surrogate and character == "\\"
    state.after_high_surrogate = False
    state.escape_read = state.escape_read + 1 if is_second_half else character == "\\"
    if character == "\\":
        state.escape_left, state.code_unit = 1, 0
    elif character == '"':
        state.in_string = False
        return STRUCTURE
    elif character == "\n":
        state.is_prose = True
    return ESCAPE_TAIL if is_second_half else IN_KEY if state.in_key else IN_VALUE


cdef inline Role read_escape(JsonState* state, Py_UCS4 character) noexcept:
    cdef unsigned int code = ord(character)
    state.escape_read += 1
    state.escape_left -= 1
    if state.escape_read % 6 == 2:
        state.escape_left = 4 * (character == "u")
        state.is_prose = character not in '"\\/bfnrtu'
    else:
        state.is_prose = character not in "0123456789abcdefABCDEF"
        state.code_unit = state.code_unit << 4 | ((code & 15) + 9 * (code > 0x39)) & 15
        state.after_high_surrogate = 0xD800 <= state.code_unit <= 0xDBFF
    return ESCAPE_TAIL
