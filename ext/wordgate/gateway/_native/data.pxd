cdef bint is_data(str text) except -1
cdef str attached_text(str value, bint is_file)
cdef list quoted_data(str text)
cdef str blanked(str text, list found)
