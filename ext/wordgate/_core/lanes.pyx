"""The prefilter that no text defeats: a dense automaton over codes, walked in eight lanes.

One walk waits for each load before it can start the next. Eight walks over overlapping slices
do not wait for each other. The table may merge rare codes and cut patterns short to stay within
its budget; both only add candidates.
"""

from libc.string cimport memcpy

from wordgate._core.prefilter cimport mark

# A transition is the offset of the next row. Above it is the length of the longest prefix that
# ends there, which is 0 nearly always.
cdef enum:
    LENGTH_SHIFT = 27
    OFFSET_MASK = (1 << LENGTH_SHIFT) - 1
    LANES = 8
    # The budget, in transitions.
    BASE_BUDGET = 1 << 19
    BUDGET_PER_PATTERN = 105
    MAX_BUDGET = 1 << 26
    RARE_COLUMNS = 4
    RARE_SHARE = 500  # merged codes make up at most one in this many of the list's letters


cdef class Lanes:
    cdef int build(
        self, const Prefix* prefixes, size_t count, size_t state_bound, Alphabet alphabet
    ) except -1:
        cdef size_t budget = min(BASE_BUDGET + BUDGET_PER_PATTERN * count, <size_t>MAX_BUDGET)
        cdef int byte
        self.choose_columns(prefixes, count, False)
        if state_bound * self.width > BASE_BUDGET:
            self.choose_columns(prefixes, count, True)
        cdef size_t capacity = min(state_bound, budget // self.width)
        self.arena = Arena()
        self.table = <uint32_t*>self.arena.take(capacity * self.width, sizeof(uint32_t))
        fill_table(self, prefixes, count, capacity)
        if alphabet.tables.keeps_ascii:
            for byte in range(128):
                self.columns[byte] = self.columns[alphabet.tables.ascii[byte]]
        return 0

    cdef int choose_columns(self, const Prefix* prefixes, size_t count, bint merge) except -1:
        cdef size_t[256] uses = [0] * 256
        cdef size_t index, at, remaining = 0, rare = 0
        for index in range(count):
            remaining += prefixes[index].length
            for at in range(prefixes[index].length):
                uses[prefixes[index].codes[at]] += 1
        cdef size_t rare_below = remaining // RARE_SHARE if merge else 0
        self.width = 1  # column 0 is for code 0, and the codes that no pattern has
        for _, code in sorted([(uses[at], at) for at in range(1, 256) if uses[at]], reverse=True):
            if remaining > rare_below:
                self.columns[code] = self.width
                self.width += 1
                remaining -= uses[code]
            else:
                self.columns[code] = self.width + rare % RARE_COLUMNS
                rare += 1
        self.width += min(rare, <size_t>RARE_COLUMNS)
        return 0

    cdef size_t mark_starts(
        self, const uint8_t* codes, size_t readable, uint64_t* marks
    ) noexcept nogil:
        """Adds to `marks`; returns 0 if it added nothing."""
        cdef const uint32_t* table = self.table
        cdef const uint8_t* columns = self.columns
        cdef size_t overlap = min(self.depth - 1, readable)
        cdef size_t stride = (readable - overlap) // LANES
        cdef size_t s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0, s7 = 0
        cdef size_t at, hits = 0
        for at in range(readable - (LANES - 1) * stride):
            s0 = table[s0 + columns[codes[at]]]
            s1 = table[s1 + columns[codes[at + stride]]]
            s2 = table[s2 + columns[codes[at + 2 * stride]]]
            s3 = table[s3 + columns[codes[at + 3 * stride]]]
            s4 = table[s4 + columns[codes[at + 4 * stride]]]
            s5 = table[s5 + columns[codes[at + 5 * stride]]]
            s6 = table[s6 + columns[codes[at + 6 * stride]]]
            s7 = table[s7 + columns[codes[at + 7 * stride]]]
            if (s0 | s1 | s2 | s3 | s4 | s5 | s6 | s7) > OFFSET_MASK:
                hits += 1
                s0 = record(s0, at, marks)
                s1 = record(s1, at + stride, marks)
                s2 = record(s2, at + 2 * stride, marks)
                s3 = record(s3, at + 3 * stride, marks)
                s4 = record(s4, at + 4 * stride, marks)
                s5 = record(s5, at + 5 * stride, marks)
                s6 = record(s6, at + 6 * stride, marks)
                s7 = record(s7, at + 7 * stride, marks)
        return hits


cdef inline size_t record(size_t transition, size_t last, uint64_t* marks) noexcept nogil:
    """Marks the whole of a prefix, since shorter ones may end with it. Returns the next row."""
    cdef size_t index
    for index in range(last + 1 - (transition >> LENGTH_SHIFT), last + 1):
        mark(marks, index)
    return transition & OFFSET_MASK


cdef int fill_table(Lanes lanes, const Prefix* prefixes, size_t count, size_t capacity) except -1:
    """Adds one level of states at a time, each starting as a copy of the state that it fails to."""
    cdef Arena scratch = Arena()
    cdef uint32_t* active = <uint32_t*>scratch.take(count, sizeof(uint32_t))
    cdef uint32_t* rows = <uint32_t*>scratch.take(count, sizeof(uint32_t))
    cdef uint32_t* fails = <uint32_t*>scratch.take(count, sizeof(uint32_t))
    cdef uint32_t* table = lanes.table
    cdef uint32_t* transition
    cdef uint32_t width = lanes.width, level_start, end = width, depth = 0, length
    cdef size_t index, kept, added
    cdef const Prefix* prefix
    for index in range(count):
        active[index] = index

    while count:
        level_start, kept, added = end, 0, 0
        depth += 1
        for index in range(count):
            prefix = &prefixes[active[index]]
            transition = &table[rows[index] + lanes.columns[prefix.codes[depth - 1]]]
            length = transition[0] >> LENGTH_SHIFT
            if depth < prefix.length and transition[0] & OFFSET_MASK < level_start:
                if end < capacity * width:
                    fails[added] = transition[0] & OFFSET_MASK
                    transition[0] = length << LENGTH_SHIFT | end
                    added += 1
                    end += width
            if depth < prefix.length and transition[0] & OFFSET_MASK >= level_start:
                active[kept], rows[kept] = active[index], transition[0] & OFFSET_MASK
                kept += 1
            else:
                transition[0] = depth << LENGTH_SHIFT | transition[0] & OFFSET_MASK
        for index in range(added):
            memcpy(table + level_start + index * width, table + fails[index], width * 4)
        count = kept
    lanes.depth = depth
    return 0
