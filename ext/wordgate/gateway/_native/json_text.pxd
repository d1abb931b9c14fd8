cdef enum Splitting:
    # Whether quotes and JSON's punctuation become spaces, for guards that cut tokens at spaces.
    NEVER
    ALWAYS
    IF_JSON  # decided by the first character that is not blank


cdef class Unescaper:
    cdef Splitting splitting
    cdef bint prose  # the text is not expected to be JSON
    cdef bint in_string
    cdef bint malformed  # it has proved not to be JSON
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


cdef Unescaper new_unescaper(bint prose, bint splits_tokens)
cdef bint reads_the_same(str text, bint prose, bint splits_tokens) except -1
