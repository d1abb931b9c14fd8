from wordgate._core.guard.spans cimport Spans

cdef enum:
    # A piece's output can be this much longer than the piece: an unfinished escape and half of a
    # surrogate pair, both left over from earlier pieces, may be written out first.
    CARRIED_OVER = 12


cdef enum Splitting:
    # Whether quotes and JSON's punctuation become spaces, for guards that cut tokens at spaces.
    NEVER
    ALWAYS
    IF_JSON  # decided by the first character that is not blank


cdef class Unescaper:
    cdef Splitting splitting
    cdef bint prose  # the text is not expected to be JSON
    cdef bint nested  # a backslash that an escape stands for begins another escape
    cdef bint malformed  # it has proved not to be JSON
    cdef bint wrote_backslash  # so a nested reading may differ from this one
    cdef bint after_quote  # a string has opened, on this line if the text is prose
    cdef unsigned int quote  # that opened the current string, or 0
    cdef unsigned int recent[2]  # the last two characters that `read` saw, the latest first
    cdef unsigned int escape[10]
    cdef int escape_length
    cdef bint is_paired  # the escape began with an even number of backslashes
    cdef unsigned int high_surrogate  # or the first byte of a UTF-8 sequence, while more are due
    cdef bint has_bytes  # a repr of bytes has opened
    cdef unsigned int previous  # the last character as written, backslashes aside
    cdef unsigned int sequence  # the bits so far of a character in UTF-8
    cdef int bytes_due
    cdef Py_ssize_t position, escape_start, surrogate_start  # in the whole text as written
    cdef unsigned int* out
    cdef Py_ssize_t* origins  # NULL, or for each character of `out` the position of its spelling
    cdef Py_ssize_t length

    cdef str feed(self, str text)
    cdef void read_all(self, int kind, const void* data, Py_ssize_t size) noexcept nogil
    cdef bint is_mid_character(self) noexcept nogil
    cdef Py_ssize_t resolved_length(self) noexcept
    cdef void read(self, unsigned int character) noexcept nogil
    cdef bint opens_string(self, unsigned int character) noexcept nogil
    cdef bint continue_escape(self, unsigned int character) noexcept nogil
    cdef bint end_byte(self, unsigned int byte) noexcept nogil
    cdef bint end_escape(self, unsigned int code_point) noexcept nogil
    cdef void write(self, unsigned int code_point, Py_ssize_t origin) noexcept nogil
    cdef void put(self, unsigned int code_point, Py_ssize_t origin) noexcept nogil


cdef class Unescaped:
    cdef readonly str text
    cdef str written
    cdef bint prose, splits_tokens, nested
    cdef bint is_json  # the text as written is JSON, so no reader sees it as it stands
    cdef bytearray origins  # made at the first call of `span`, since most texts pass

    cdef bytearray find_origins(self)
    cdef int lead_back(self, Spans* runs) except -1


cdef list readings_of(str written, bint prose, bint splits_tokens)
cdef Unescaper new_unescaper(bint prose, bint splits_tokens, bint nested)
cdef bint reads_the_same(str text, bint prose, bint splits_tokens) except -1
cdef bint has_backslash_or_surrogate(str text) noexcept
