from cpython.object cimport PyObject

from wordgate.gateway._native.shape cimport Reading, Shape

cdef enum:
    DEPTH_CAPACITY = 201


cdef struct Step:
    PyObject* key  # borrowed from the object being walked; NULL in an array
    Py_ssize_t position
    bint private


cdef class Probe:
    cdef object rule
    cdef object guard
    cdef bint blocking
    cdef bint splits_tokens
    cdef bint spent


cdef class BodyWalker:
    cdef readonly list findings
    cdef list word_probes
    cdef list tone_probes
    cdef frozenset skip_fields
    cdef bint judges_parts
    cdef list visible
    cdef object original
    cdef Step trail[DEPTH_CAPACITY]
    cdef int depth

    cdef int visit(self, object value, Shape shape) except -1
    cdef int visit_string(self, str text, Shape shape) except -1
    cdef int visit_object(self, dict members, Shape shape, str omit) except -1
    cdef int visit_members(self, dict members, Shape shape, str omit) except -1
    cdef int visit_array(self, list elements, Shape shape) except -1
    cdef int visit_parts(self, list parts, Shape shape) except -1
    cdef int descend(self) except -1
    cdef bint is_exempt(self, str text, Shape shape) except -1
    cdef bint is_copy(self, str text, Shape shape) except -1
    cdef int screen(self, str text, Reading reading) except -1
    cdef int ask(self, Probe probe, str text) except -1
    cdef int record(self, Probe probe, str location, str entry, object error) except -1
    cdef str location(self)
