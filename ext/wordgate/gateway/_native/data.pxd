cdef bint is_data(str text) except -1
cdef object attached_text(str value, bint is_file)
cdef list quoted_data(str text)
cdef str blanked(str text, list found)


cdef inline bint may_be_data_uri(str text) noexcept:
    return len(text) > 5 and text[4] == ":"
