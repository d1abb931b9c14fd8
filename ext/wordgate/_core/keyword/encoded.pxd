from wordgate._core.keyword.surroundings cimport Answer, Surroundings


# The characters [start, end), and how random they look.
cdef struct Window:
    Py_ssize_t start, end
    Py_ssize_t score
    Py_ssize_t scored  # how many of them count
    Py_ssize_t capitals, small_letters  # among those


# What the last question found out, so that matches close together read each character once.
# It starts as zeros.
cdef struct Measured:
    Py_ssize_t run_start, run_end  # of some characters that are all in base64's alphabets
    Window window


cdef Answer lies_in_data(
    Measured* known, const Surroundings* around, Py_ssize_t first, Py_ssize_t last
) noexcept nogil
cpdef bint is_encoded(string) except -1
