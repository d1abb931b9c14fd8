"""Finds the few places where KeywordFilter's rule must read a text.

It walks a table of transitions, one load for each character whatever the text. One walk would
wait for each load before it could start the next, so ten lanes walk slices of a block at once.
"""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint64_t
from libc.string cimport memchr, memcpy

from wordgate._core.base.kernels cimport LaneColumns, selected
from wordgate._core.keyword.columns cimport BARRIER, Columns
from wordgate._core.keyword.lexicon cimport Lexicon
from wordgate._core.keyword.transitions cimport CANDIDATE, IDLE, IDLE_IN_WORD, UNKNOWN
from wordgate._core.scan.prefilter cimport BITMAP_WORDS
from wordgate._core.text.fold cimport value_at
from wordgate._core.text.view cimport char_at, slice_of

cdef enum:
    WALKS = 10  # of the kernels' lanes; the states of more would not stay in registers
    LONGEST_STRIDE = 288  # the kernels size their buffers for slices up to this
    BLOCK = WALKS * LONGEST_STRIDE
    WARM_UP = 8  # characters that a lane reads of the slice before its own
    FEWEST_FOR_LANES = 64  # characters
    PIECE = 32  # bytes that are copied at a time
    # The transitions that one text may work out.
    FEWEST_NEW = 8
    CHARACTERS_FOR_A_NEW = 24
    MOST_NEW = 2048
    RETRACED = 32  # characters on each side of a candidate

cdef uint8_t[256] IDENTITY
cdef int code
for code in range(256):
    IDENTITY[code] = code


@cython.final
cdef class Prefilter:
    def __cinit__(self, Lexicon lexicon not None):
        self.transitions, self.backend = Transitions(Columns(lexicon)), selected()
        self.tables = self.transitions.columns.tables

    cdef void begin(self, Sweep* sweep, const Text* text) noexcept nogil:
        sweep.text, sweep.state = text, IDLE
        sweep.start = sweep.end = sweep.restart = 0
        # This bounds the time that any text can spend on them, and its share of the table.
        sweep.allowance = min(FEWEST_NEW + text.length // CHARACTERS_FOR_A_NEW, <int>MOST_NEW)

    cdef Py_ssize_t next_candidate(self, Sweep* sweep, Py_ssize_t position) noexcept nogil:
        """The first from `position` on, or the text's length."""
        cdef Py_ssize_t first, candidate
        while True:
            first = max(position, sweep.start)
            if first < sweep.end:
                if sweep.unknown < first:
                    sweep.unknown = first_in_trail(sweep, UNKNOWN, first, sweep.end)
                candidate = first_in_trail(sweep, CANDIDATE, first, sweep.unknown)
                if candidate < sweep.end:
                    if candidate == sweep.unknown and sweep.allowance:
                        retrace(self, sweep, candidate - sweep.start)
                    return candidate
            if sweep.end == sweep.text.length:
                return sweep.end
            sweep.restart = self.restart_for(sweep, sweep.end, position)
            walk_block(self, sweep)
            sweep.unknown = -1

    cdef Py_ssize_t restart_for(
        self, const Sweep* sweep, Py_ssize_t candidate, Py_ssize_t floor
    ) noexcept nogil:
        """The last place up to `candidate` that no match crosses, and that is not inside a word.

        Where that is before `floor`, it may give `floor` instead.
        """
        cdef Py_ssize_t length = candidate - sweep.start, least = max(floor - sweep.start, 0)
        cdef uint64_t eight, each = 0x0101010101010101ULL
        while length >= least + 8:
            memcpy(&eight, sweep.trail.bytes + length - 8, 8)
            eight ^= IDLE * each
            if (eight - each) & ~eight & 0x80 * each:  # one of the bytes is 0
                break
            length -= 8
        while length > least and sweep.trail.bytes[length - 1] != IDLE:
            length -= 1
        return sweep.start + length if length else sweep.restart

    cdef bint is_candidate_at_end(self, const Sweep* sweep) noexcept nogil:
        return self.transitions.table[BARRIER * self.transitions.height + sweep.state] != IDLE


cdef inline Py_ssize_t first_in_trail(
    const Sweep* sweep, uint8_t state, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    """The first place from `start` that has this state, or else `end`."""
    cdef const uint8_t* first = sweep.trail.bytes + (start - sweep.start)
    cdef const uint8_t* found = <const uint8_t*>memchr(first, state, end - start)
    return start + (found - first) if found else end


cdef inline void retrace(Prefilter prefilter, Sweep* sweep, Py_ssize_t candidate) noexcept nogil:
    """Walks past a candidate in the block again, and works out the transitions that are UNKNOWN."""
    cdef Py_ssize_t index, first = candidate
    cdef Py_ssize_t last = min(candidate + RETRACED, sweep.end - sweep.start)
    cdef size_t column, following, state = IDLE
    while first > max(candidate - RETRACED, 0) and sweep.trail.bytes[first - 1] > IDLE_IN_WORD:
        first -= 1
    if first and sweep.trail.bytes[first - 1] == IDLE_IN_WORD:
        state = IDLE_IN_WORD
    for index in range(first, last):
        column = value_at(prefilter.tables.cells, char_at(sweep.text, sweep.start + index))
        following = prefilter.transitions.table[column * prefilter.transitions.height + state]
        if following == UNKNOWN and sweep.allowance:
            following = prefilter.transitions.work_out(state, column)
            sweep.allowance -= 1
        state = following
        if index >= candidate and <uint8_t>state <= IDLE_IN_WORD:
            break


cdef inline void walk_block(Prefilter prefilter, Sweep* sweep) noexcept nogil:
    sweep.start, sweep.end = sweep.end, min(sweep.end + BLOCK, sweep.text.length)
    cdef Text text = slice_of(sweep.text, sweep.start, sweep.end)
    cdef const FoldTables* tables = prefilter.tables
    cdef Py_ssize_t index, walked = 0
    if text.length >= FEWEST_FOR_LANES:
        walked = walk_lanes(prefilter, sweep, &text)
    cdef const uint16_t* table = prefilter.transitions.table
    cdef size_t state = sweep.state, height = prefilter.transitions.height
    for index in range(walked, text.length):
        state = (table + value_at(tables.cells, char_at(&text, index)) * height)[state]
        sweep.trail.bytes[index] = <uint8_t>state
    sweep.state = state


cdef inline void fill_lanes(
    Prefilter prefilter, const Text* text, size_t stride, LaneColumns* lanes
) noexcept nogil:
    cdef const FoldTables* tables = prefilter.tables
    cdef const Backend* backend = prefilter.backend
    cdef uint64_t[BITMAP_WORDS] unused
    cdef Plane columns
    cdef size_t lane, at
    if not backend.translate:
        for lane in range(WALKS):
            for at in range(stride + WARM_UP):
                lanes.bytes[lane][at] = value_at(tables.cells, char_at(text, lane * stride + at))
    elif text.kind == 1:
        backend.translate(tables.codes, text.data, stride, text.length, lanes)
    else:
        backend.fold(tables, text.data, text.kind, text.length, columns.bytes, unused)
        backend.translate(IDENTITY, columns.bytes, stride, text.length, lanes)


cdef Py_ssize_t walk_lanes(Prefilter prefilter, Sweep* sweep, const Text* text) noexcept nogil:
    """Walks all but the last few characters, and returns how many."""
    cdef LaneColumns lanes
    cdef size_t stride = (text.length - WARM_UP) // WALKS, lane, at
    cdef size_t[WALKS] states, warm_states
    cdef const uint16_t* table = prefilter.transitions.table
    cdef size_t height = prefilter.transitions.height
    fill_lanes(prefilter, text, stride, &lanes)
    for lane in range(WALKS):
        states[lane] = IDLE if lane else sweep.state
    step_lanes(table, height, &lanes, 0, WARM_UP, states)
    memcpy(warm_states, states, sizeof(states))
    step_lanes(table, height, &lanes, WARM_UP, WARM_UP + stride, states)
    memcpy(sweep.trail.bytes, lanes.bytes[0], WARM_UP)
    for lane in range(WALKS):
        at = WARM_UP
        while at < WARM_UP + stride:
            memcpy(sweep.trail.bytes + lane * stride + at, lanes.bytes[lane] + at, PIECE)
            at += PIECE
        # A lane that warmed up to another state has missed an attempt from before its start.
        if lane and warm_states[lane] != states[lane - 1]:
            sweep.trail.bytes[lane * stride + WARM_UP - 1] = CANDIDATE
    sweep.state = states[WALKS - 1]
    return WALKS * stride + WARM_UP


cdef inline void step_lanes(
    const uint16_t* table, size_t height, LaneColumns* lanes, size_t first, size_t end,
    size_t* states,
) noexcept nogil:
    """Writes the low byte of each state over the column that led to it."""
    cdef size_t[WALKS] now  # a copy of its own, which the compiler can keep in registers
    cdef size_t at, lane
    for lane in range(WALKS):
        now[lane] = states[lane]
    for at in range(first, end):
        for lane in range(WALKS):
            now[lane] = (table + lanes.bytes[lane][at] * height)[now[lane]]
            lanes.bytes[lane][at] = <uint8_t>now[lane]
    for lane in range(WALKS):
        states[lane] = now[lane]
