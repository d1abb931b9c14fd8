from libc.stdint cimport int64_t, uint64_t

from wordgate._core.base.memory cimport Buffer
from wordgate._core.guard.masks cimport Survey
from wordgate.gateway._native.escapes cimport Unescaper
from wordgate.gateway._native.json_roles cimport JsonState
from wordgate.gateway._native.probe cimport Tally
from wordgate.gateway._native.runs cimport Runs
from wordgate.gateway._native.shape cimport Order
from wordgate.gateway._native.slot cimport Seam, Slot


cdef enum Repeat:
    # What becomes of a string that equals every earlier one of its channel.
    AS_TEXT  # it is joined and held as any other: `ha` and `ha` may spell an entry
    UNHELD  # it is joined, but holds nothing up
    IGNORED  # it is not joined to its own copy


cdef class Tap:
    cdef Tally tally
    cdef str location
    cdef object stream
    cdef object feed_stream
    cdef Unescaper unescaper
    cdef Tap leader  # while this tap sleeps, the one that reads the same text
    cdef int64_t fed
    cdef int64_t released
    cdef object holds
    cdef object survey  # what a masking guard has just found, until its channel takes it
    cdef Buffer origins  # where each resolved character from `first_origin` on is written
    cdef int64_t first_origin

    cdef int open(self) except -1
    cdef int feed(self, str text, int64_t event_number) except -1
    cdef str resolve(self, str text)
    cdef Py_ssize_t origin(self, int64_t position) except -1
    cdef int hold(self, int64_t event_number) except -1
    cdef bint objects_if_closed(self) except -1
    cdef int judge_as_closed(self) except -1
    cdef int record(self, object error) except -1


cdef class Channel:
    cdef list taps  # those that are awake
    cdef list sleepers
    cdef list backlog  # the fragments that the sleepers have not read
    cdef Py_ssize_t backlog_size
    cdef str location
    cdef object choice
    cdef object item
    cdef Order order
    cdef bint guessed
    cdef bint judges_tone
    cdef bint has_words
    cdef bint is_open
    cdef bint is_listed  # among its walker's open channels
    cdef Channel across_items  # gets the same fragments, and those of the choice's other items
    cdef bint awaits_boundary  # silence did not free it, since its text ends in a whole word
    cdef int64_t last_event
    cdef double last_time
    cdef object counter  # of a channel that joins across indexes
    cdef bint has_own_index  # its index is known to number choices
    cdef str constant  # the string that all its fragments have been, if there is one
    cdef Py_ssize_t copies
    cdef Repeat repeat
    cdef object part
    cdef uint64_t part_digest
    # The rest is for masking.
    cdef list slots  # of the fragments whose events may still wait
    cdef Py_ssize_t first_offset, length  # where `slots` begin and end in the whole text
    cdef JsonState state
    cdef Seam seam
    cdef list closed_runs  # those masked when it was last finished, which a guard tells again
    cdef Runs part_runs
    cdef Py_ssize_t part_start
    # These are for the recheck, which a stream has only if a rule has a replacement.
    cdef list rechecked  # the recheck's `channels`
    cdef bint awaits_recheck
    cdef bint is_prose
    cdef list tail  # the last of the text that has left, until there is a `result`
    cdef Py_ssize_t tail_size
    cdef Channel result

    cdef Tap add_tap(self, Tally tally, Unescaper unescaper, Tap leader)
    cdef int add_word_taps(self, Tally tally, bint prose) except -1
    cdef Repeat classify(self, str text) except *
    cdef Repeat classify_constant(self) except *
    cdef int enter_part(self, object part) except -1
    cdef int feed(self, str text, int64_t event_number) except -1
    cdef int add_slot(self, Slot slot, bint is_first) except -1
    cdef int drop_sent_slots(self) except -1
    cdef int extend_tail(self, str text) except -1
    cdef int ask_for_recheck(self) except -1
    cdef Survey mask(self, Tap tap)
    cdef bint was_masked(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int catch_up(self) except -1
    cdef int wake(self) except -1
    cdef bint is_mid_word(self) except -1
    cdef bint ends_in_word(self) except -1
    cdef int give_way(self) except -1
    cdef int release(self) except -1
    cdef int finish(self) except -1
    cdef int64_t first_held(self, int64_t limit) except -1


cdef uint64_t digest(uint64_t so_far, str text) noexcept
