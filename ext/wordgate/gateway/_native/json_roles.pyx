"""Follows JSON that lies in a text, perhaps in pieces, so that a mask can leave it valid.

A text counts as JSON from its opening bracket up to the first character that JSON cannot have. So
does the value of each of its strings.
"""

from libc.string cimport memset

cdef enum:
    MAX_DEPTH = 64
    NO_CHARACTER = -1

cdef bytes AS_PROSE = bytes.maketrans(bytes([SCALAR, FIXED]), bytes([PLAIN, PLAIN]))


cdef void pass_over(JsonState* state, str text) noexcept:
    cdef Py_UCS4 character
    for character in text:
        if state.levels[0].is_prose:
            return
        read_written(state, character)


cdef bytearray roles_in(JsonState state, str text):
    """The Role of each character. None if all are PLAIN."""
    cdef bytearray roles = None
    cdef Py_ssize_t index
    cdef int role
    for index in range(len(text)):
        role = read_written(&state, text[index])
        if state.levels[0].is_prose:
            # What looked like the start of `false` in `[falcon]` was a word after all.
            return None if roles is None else roles.translate(AS_PROSE)
        if role != PLAIN:
            if roles is None:
                roles = bytearray(len(text))
            roles[index] = role
            if role >= IN_VALUE and index and roles[index - 1] == SCALAR and text[index] != "\\":
                free_word(roles, text, index)
    return roles


cdef int free_word(bytearray roles, str text, Py_ssize_t end) except -1:
    """The same, where the character at `end` shows that a string's value is no JSON."""
    cdef Py_ssize_t index = end - 1
    while index >= 0 and roles[index] == SCALAR:
        roles[index] = roles[end]
        index -= 1
    return 0


cdef inline int read_written(JsonState* state, Py_UCS4 character) noexcept:
    cdef int role = read(state, 0, character)
    if role == ESCAPE_TAIL:
        state.escape_read += 1
    else:
        state.escape_read = character == "\\"
    return role


cdef int read(JsonState* state, int number, Py_UCS4 character) noexcept:
    """The role of a character at one level, which takes the deeper ones into account."""
    cdef Level* level = &state.levels[number]
    cdef int role, inner, value = NO_CHARACTER
    if level.is_prose:
        return PLAIN
    if not level.in_string:
        role = read_structure(level, character, state.is_expected and not number)
        if level.in_string and number + 1 < MAX_LEVELS:
            memset(level + 1, 0, sizeof(Level))
        return PLAIN if level.is_prose else role
    role = read_in_string(level, character, &value)
    if level.is_prose:
        return PLAIN
    if role == STRUCTURE or level.in_key:
        return role
    if number + 1 == MAX_LEVELS:
        return FIXED
    if value == NO_CHARACTER:
        return role if role == ESCAPE_TAIL else role_of_backslash(state, number + 1)
    inner = read(state, number + 1, <Py_UCS4>value)
    if inner == SCALAR and role != ESCAPE_TAIL:
        return SCALAR
    if inner in (STRUCTURE, SCALAR, FIXED):
        return FIXED
    if role == ESCAPE_TAIL or inner == ESCAPE_TAIL:
        return ESCAPE_TAIL
    return IN_VALUE if inner == PLAIN else max(inner, IN_VALUE) + 1


cdef int role_of_backslash(const JsonState* state, int first) noexcept:
    """What it stands for is not known yet, but where it stands in the deeper levels is."""
    cdef int role = IN_VALUE
    cdef Level level
    for level in state.levels[first:MAX_LEVELS]:
        if level.is_prose or not level.in_string:
            break
        if level.escape_left or level.after_high_surrogate:
            return ESCAPE_TAIL
        role += 1
        if level.in_key:
            break
    return role


cdef inline Role read_structure(Level* level, Py_UCS4 character, bint is_expected) noexcept:
    cdef Role role = STRUCTURE
    if character in " \t\r\n":
        role = STRUCTURE if level.depth else PLAIN
    elif character in "{[" and level.depth < MAX_DEPTH:
        level.depth += 1
        level.in_key = character == "{"
        level.objects = level.objects << 1 | level.in_key
    elif character == '"' and (level.depth or is_expected):
        level.in_string = level.has_value = True
    elif not level.depth:
        level.is_prose = True
    elif character in "}]":
        level.depth -= 1
        level.objects >>= 1
        level.in_key = False
    elif character in ",:":
        level.in_key = character == "," and level.objects & 1
    elif character in "0123456789+-.eEtrufalsn":
        role = SCALAR
        level.has_value |= "0" <= character <= "9"
    else:
        level.is_prose = True
    return role if level.has_value or is_expected else PLAIN


cdef inline Role read_in_string(Level* level, Py_UCS4 character, int* value) noexcept:
    """`value` gets the character of the string's value that this one completes, if any."""
    if level.escape_left:
        read_escape(level, character, value)
        return ESCAPE_TAIL
    cdef bint is_second_half = level.after_high_surrogate and character == "\\"
    level.after_high_surrogate = False
    if character == "\\":
        level.escape_read, level.escape_left, level.code_unit = 1, 1, 0
    elif character == '"':
        level.in_string = False
        return STRUCTURE
    else:
        level.is_prose = character == "\n"
        value[0] = <int>character
    return ESCAPE_TAIL if is_second_half else IN_KEY if level.in_key else IN_VALUE


cdef inline void read_escape(Level* level, Py_UCS4 character, int* value) noexcept:
    cdef unsigned int code = ord(character)
    level.escape_read += 1
    level.escape_left -= 1
    if level.escape_read == 2:
        level.escape_left = 4 * (character == "u")
        level.is_prose = character not in '"\\/bfnrtu'
        level.code_unit = code if character in '"\\/' else c"\n" if character == "n" else c" "
    else:
        level.is_prose = character not in "0123456789abcdefABCDEF"
        level.code_unit = level.code_unit << 4 | ((code & 15) + 9 * (code > 0x39)) & 15
    if not level.escape_left:
        level.after_high_surrogate = 0xD800 <= level.code_unit <= 0xDBFF
        value[0] = level.code_unit
