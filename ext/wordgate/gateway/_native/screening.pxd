from cpython.object cimport PyObject

from wordgate._core.guard.masks cimport Survey
from wordgate.gateway._native.escapes cimport Unescaped
from wordgate.gateway._native.probe cimport Tally
from wordgate.gateway._native.shape cimport Reading, Shape
from wordgate.gateway._native.slot cimport Page, Slot

cdef enum:
    DEPTH_CAPACITY = 201
    WORK_FOR_A_VALUE = 16  # in characters


cdef struct Step:
    PyObject* key  # borrowed from the object being walked; NULL in an array
    Py_ssize_t position
    Py_hash_t label  # stands for the object's `index`, if it `has_label`
    bint has_label
    bint private  # the user chose the key, so a location may not show it


cdef class Screener:
    cdef readonly list hits
    cdef list word_tallies
    cdef list tone_tallies
    cdef Py_ssize_t work  # about how many characters were read since the last pause
    cdef Step trail[DEPTH_CAPACITY]  # the way from the root to the current value
    cdef int depth
    cdef int file_depth
    cdef dict tallies_by_scope  # None if every probe reads everything
    cdef bint is_read_only  # no `source` makes a value rewritable
    cdef readonly bint met_unchosen  # a match could have been left out, given a `source`
    cdef bint masks  # some probe does
    cdef object root, source  # as `walk` was given them
    cdef readonly Page page  # of the last walk, if that made a slot
    # What is being screened: a string and its shape, a fragment, several joined, or none of these.
    cdef str subject
    cdef Shape subject_shape
    cdef Slot subject_slot
    cdef list subject_slots

    cdef int add_probes(self, tuple probes) except -1
    cdef int count_work(self, Py_ssize_t characters) except -1
    cdef int screen_string(self, str text, Shape shape, Reading reading) except -1
    cdef int screen(self, str text, Reading reading) except -1
    cdef str without_data(self, str text)
    cdef int screen_file(self, str value, bint is_file) except -1
    cdef int screen_text(self, str text, Reading reading) except -1
    cdef int ask(self, Tally tally, str text, Unescaped reading) except -1
    cdef int mask(self, Tally tally, Survey survey, Unescaped reading, Py_ssize_t size) except -1
    cdef bint leave_out(self) except -1
    cdef Page new_page(self)
    cdef Slot new_slot(self, str text, Shape shape, str field)
    cdef str location(self)
