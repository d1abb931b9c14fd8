from wordgate.gateway._native.screening cimport Screener
from wordgate.gateway._native.shape cimport Shape
from wordgate.gateway._native.slot cimport Slot


cdef class BodyWalker(Screener):
    cdef public bint screens_keys  # in every object, and not only where the user chose them
    cdef frozenset skip_fields
    cdef bint has_skip_fields
    cdef bint judges_parts  # the parts of a text are screened one by one, as well as joined
    cdef bint is_foreign  # the current value lacks its table's signature, so nothing is skipped
    cdef list visible  # the texts so far that the user sees of the current choice
    cdef object original  # the texts that a shape with `copies` may repeat unscreened
    cdef object scope
    cdef list visible_slots  # those of `visible`, if a probe masks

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
    cdef bint is_exempt(self, str text, Shape shape) except -1
    cdef bint is_copy(self, str text, Shape shape) except -1
