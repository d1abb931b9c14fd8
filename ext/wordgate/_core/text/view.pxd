# A str read in place. A Text borrows: the caller keeps the str alive.

from cpython.object cimport PyObject
from libc.stdint cimport uint8_t, uint16_t, uint32_t


cdef extern from "Python.h" nogil:
    int str_kind "PyUnicode_KIND"(PyObject*)
    void* str_data "PyUnicode_DATA"(PyObject*)
    Py_ssize_t str_length "PyUnicode_GET_LENGTH"(PyObject*)
    bint str_is_compact "PyUnicode_IS_COMPACT"(PyObject*)
    bint str_is_ascii "PyUnicode_IS_ASCII"(PyObject*)

cdef extern from "Python.h":
    Py_ssize_t PyUnicode_GetLength(object) except -1
    str str_from "PyUnicode_FromKindAndData"(int kind, const void* data, Py_ssize_t length)


cdef struct Text:
    const uint8_t* data
    Py_ssize_t length
    int kind  # bytes a character
    bint is_ascii


cdef inline void view_str(PyObject* string, Text* text) noexcept nogil:
    text.data = <const uint8_t*>str_data(string)
    text.length = str_length(string)
    text.kind = str_kind(string)
    text.is_ascii = str_is_ascii(string)


cdef inline int view(object string, Text* text) except -1:
    if not isinstance(string, str):
        raise TypeError(f"text must be a str, not {type(string).__name__}")
    if not str_is_compact(<PyObject*>string):
        PyUnicode_GetLength(string)  # before Python 3.12, this readies a legacy str
    view_str(<PyObject*>string, text)
    return 0


cdef inline uint32_t char_at(const Text* text, Py_ssize_t index) noexcept nogil:
    if text.kind == 1:
        return text.data[index]
    if text.kind == 2:
        return (<const uint16_t*>text.data)[index]
    return (<const uint32_t*>text.data)[index]


cdef inline Text slice_of(const Text* text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    return Text(text.data + start * text.kind, end - start, text.kind, text.is_ascii)
