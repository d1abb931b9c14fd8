from cpython.object cimport PyObject

from wordgate._core.guard.masks cimport Survey
from wordgate.gateway._native.escapes cimport Unescaped
from wordgate.gateway._native.probe cimport Tally
from wordgate.gateway._native.shape cimport Reading, Shape
from wordgate.gateway._native.slot cimport Page, Slot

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
    cdef bint has_skip_fields
    cdef bint judges_parts  # the parts of a text are screened one by one, as well as joined
    cdef bint is_foreign  # the current value lacks its table's signature, so nothing is skipped
    cdef Py_ssize_t work  # about how many characters were read since the last pause
    cdef list visible  # the texts so far that the user sees of the current choice
    cdef object original  # the texts that a shape with `copies` may repeat unscreened
    cdef Step trail[DEPTH_CAPACITY]  # the way from the root to the current value
    cdef int depth
    cdef int file_depth
    cdef dict tallies_by_scope  # None if every probe reads everything
    cdef object scope
    cdef bint is_read_only  # no `source` makes a value rewritable
    cdef readonly bint met_unchosen  # a match could have been left out, given a `source`
    cdef bint masks  # some probe does
    cdef object root, source  # as `walk` was given them
    cdef readonly Page page  # of the last walk, if that made a slot
    cdef list visible_slots  # those of `visible`, if a probe masks
    # What is being screened: a string and its shape, a fragment, several joined, or none of these.
    cdef str subject
    cdef Shape subject_shape
    cdef Slot subject_slot
    cdef list subject_slots

    cdef int visit(self, object value, Shape shape) except -1
    cdef bint is_token_id(self, object number, Shape shape) except -1
    cdef int visit_string(self, str text, Shape shape) except -1
    cdef int visit_object(self, dict members, Shape shape, str omit) except -1
    cdef int visit_choice(self, dict members, Shape shape, str omit) except -1
    cdef int visit_members(self, dict members, Shape shape, str omit) except -1
    cdef int visit_array(self, list elements, Shape shape) except -1
    cdef int visit_parts(self, list parts, Shape shape) except -1
    cdef int note_part(self, Slot slot, Py_ssize_t position, Shape shape) except -1
    cdef int descend(self) except -1
    cdef int count_work(self, Py_ssize_t characters) except -1
    cdef bint is_exempt(self, str text, Shape shape) except -1
    cdef bint is_copy(self, str text, Shape shape) except -1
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
