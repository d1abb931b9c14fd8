from libc.stdint cimport int64_t

from wordgate._core.guard.masks cimport Survey
from wordgate.gateway._native.json_roles cimport JsonState
from wordgate.gateway._native.probe cimport Tally
from wordgate.gateway._native.runs cimport Runs


cdef class Page:
    cdef readonly object root
    cdef readonly object source
    cdef readonly bint is_streamed
    cdef dict marked  # by path, the slots that may have to change
    cdef Py_ssize_t slot_count
    cdef int64_t event_number
    cdef bint is_sent

    cdef Slot mark(self, Slot slot)
    cdef void forget(self) noexcept


cdef class Seam:
    cdef Py_ssize_t end
    cdef str replacement
    cdef bint owes_replacement  # the run has covered nothing but JSON's punctuation so far


cdef class Slot:
    cdef readonly Page page
    cdef readonly tuple path
    cdef readonly str text
    cdef readonly Py_ssize_t protocol_depth
    cdef readonly bint is_data
    cdef readonly bint is_in_table
    cdef readonly bint is_left_out
    cdef readonly Py_ssize_t number
    cdef bint is_arguments
    cdef bint is_alone  # it is a fragment, but is judged as a whole text too
    cdef bint is_replaced  # a replacement, and not stars, has changed it
    cdef str written  # what `masked` made of it
    cdef JsonState state  # at the start of `text`
    cdef bytearray roles
    cdef Runs runs  # None until a run may cover it
    cdef Seam seam
    cdef Py_ssize_t offset  # in the channel that `seam` belongs to
    cdef Runs part_runs  # gets this fragment's runs, for the events that restate its part
    cdef Py_ssize_t part_offset
    cdef Runs echoed_runs  # the `part_runs` of the fragments that this slot restates

    cdef bint cover(self, Py_ssize_t start, Py_ssize_t end, Tally tally) except -1
    cdef Runs final_runs(self)
    cdef str final_text(self)
    cdef bint inherits_replacement(self) noexcept


cdef bint cover_runs(list slots, Py_ssize_t end, Survey survey, Tally tally) except -1
