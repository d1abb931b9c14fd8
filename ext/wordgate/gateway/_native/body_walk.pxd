from cpython.object cimport PyObject

from wordgate.gateway._native.probe cimport Tally
from wordgate.gateway._native.shape cimport Reading, Shape

cdef enum:
    DEPTH_CAPACITY = 201


cdef struct Step:
    PyObject* key  # borrowed from the object being walked; NULL in an array
    Py_ssize_t position
    Py_hash_t label  # stands for the object's `index`, if it `has_label`
    bint has_label
    bint private  # the user chose the key, so a location may not show it


cdef class BodyWalker:
    cdef readonly list hits
    cdef public bint screens_keys  # in every object, and not only where the user chose them
    cdef list word_tallies
    cdef list tone_tallies
    cdef frozenset skip_fields
    cdef bint judges_parts  # the parts of a text are screened one by one, as well as joined
    cdef bint is_foreign  # the current value lacks its table's signature, so nothing is skipped
    cdef Py_ssize_t work  # about how many characters were read since the last pause
    cdef list visible  # the texts so far that the user sees of the current choice
    cdef object original  # the texts that a shape with `copies` may repeat unscreened
    cdef Step trail[DEPTH_CAPACITY]  # the way from the root to the current value
    cdef int depth
    cdef int file_depth

    cdef int visit(self, object value, Shape shape) except -1
    cdef int visit_string(self, str text, Shape shape) except -1
    cdef int visit_object(self, dict members, Shape shape, str omit) except -1
    cdef int visit_choice(self, dict members, Shape shape, str omit) except -1
    cdef int visit_members(self, dict members, Shape shape, str omit) except -1
    cdef int visit_array(self, list elements, Shape shape) except -1
    cdef int visit_parts(self, list parts, Shape shape) except -1
    cdef int descend(self) except -1
    cdef int count_work(self, Py_ssize_t characters) except -1
    cdef bint is_exempt(self, str text, Shape shape) except -1
    cdef bint is_copy(self, str text, Shape shape) except -1
    cdef int screen(self, str text, Reading reading) except -1
    cdef int screen_file(self, str value, bint is_file) except -1
    cdef int screen_text(self, str text, Reading reading) except -1
    cdef int ask(self, Tally tally, str text) except -1
    cdef str location(self)
