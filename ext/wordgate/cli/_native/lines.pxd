from cpython.unicode cimport PyUnicode_FindChar

from wordgate._core.text.view cimport Text


cdef Py_ssize_t line_feeds_in(const Text* text) noexcept nogil


cdef inline Py_ssize_t line_start(str text, Py_ssize_t first, Py_ssize_t index) noexcept:
    """Of the line that holds `index`. A line is known to start at `first`."""
    return max(first, PyUnicode_FindChar(text, "\n", first, index, -1) + 1)


cdef inline Py_ssize_t line_end(str text, Py_ssize_t index) noexcept:
    """Just past the line feed, if the line has one."""
    return PyUnicode_FindChar(text, "\n", index, len(text), 1) + 1 or len(text)
