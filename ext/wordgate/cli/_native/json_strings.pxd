from wordgate._core.base.memory cimport Buffer
from wordgate._core.text.view cimport Text


cdef Py_ssize_t plain_end(const Text* text, Py_ssize_t index, Py_ssize_t end) noexcept nogil
cdef str resolved(const Text* text, Py_ssize_t* index, Py_ssize_t end, Buffer scratch)
cdef Py_ssize_t spelling_end(const Text* text, Py_ssize_t index, Py_ssize_t count) noexcept nogil
