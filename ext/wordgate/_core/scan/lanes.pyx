"""The prefilter that no text defeats: a dense automaton over codes, walked in 14 lanes.

One walk waits for each load before it can start the next. Walks over overlapping slices
do not wait for each other. The table may merge rare codes and cut patterns short to stay within
its budget; both only add candidates.
"""

from libc.string cimport memcpy

from wordgate._core.base.kernels cimport LANE_BYTES, LANES, LaneColumns, selected


cdef extern from *:
    bint unlikely(bint condition) nogil

# A transition is the offset of the next row. Above it is the length of the longest prefix that
# ends there, which is 0 nearly always.
cdef enum:
    LENGTH_SHIFT = 27
    OFFSET_MASK = (1 << LENGTH_SHIFT) - 1
    OVERLAP_STEPS = 4
    # The table's budget, in transitions: a base, and a share for each pattern.
    BASE_BUDGET = 1 << 20
    BUDGET_PER_PATTERN = 100
    BUDGET_PER_WORD = 72  # less, as a guard of whole words also holds a set of them
    MAX_BUDGET = 1 << 26
    RARE_COLUMNS = 4
    RARE_SHARE = 500  # merged codes make up at most one in this many of the list's letters


cdef struct Slices:
    const uint8_t* columns
    size_t stride
    uint64_t* candidates
    size_t hits


cdef class Lanes:
    cdef int build(
        self, const Prefix* prefixes, size_t count, size_t state_bound, Alphabet alphabet,
        bint whole_words,
    ) except -1:
        cdef size_t share = BUDGET_PER_WORD if whole_words else BUDGET_PER_PATTERN
        cdef size_t budget = min(BASE_BUDGET + share * count, <size_t>MAX_BUDGET)
        cdef int byte
        self.choose_columns(prefixes, count, False)
        if state_bound * self.width > BASE_BUDGET // 2:
            self.choose_columns(prefixes, count, True)
        cdef size_t capacity = min(state_bound, budget // self.width)
        self.kernel = selected().translate
        self.arena = Arena()
        self.table = <uint32_t*>self.arena.take(capacity * self.width, sizeof(uint32_t))
        fill_table(self, prefixes, count, capacity)
        if alphabet.tables.keeps_ascii:
            for byte in range(128):
                self.columns[byte] = self.columns[alphabet.tables.codes[byte]]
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
        used = {(uses[at], at) for at in range(1, 256) if uses[at]}
        for _, code in sorted(used, reverse=True):
            if remaining > rare_below:
                self.columns[code] = self.width
                self.width += 1
                remaining -= uses[code]
            else:
                self.columns[code] = self.width + rare % RARE_COLUMNS
                rare += 1
        self.width += min(rare, <size_t>RARE_COLUMNS)
        return 0

    cdef size_t add_candidates(
        self, const uint8_t* codes, size_t readable, uint64_t* candidates
    ) noexcept nogil:
        """Adds to `candidates`, and returns 0 if it added nothing."""
        cdef LaneColumns columns
        cdef size_t stride = (readable + LANES - 1) // LANES, lane, at
        cdef uint8_t code
        if self.kernel:
            self.kernel(self.columns, codes, stride, readable, &columns)
        else:
            for lane in range(LANES):
                for at in range(lane * stride, (lane + 1) * stride + REACH):
                    code = codes[at] if at < readable else 0
                    columns.bytes[lane][at - lane * stride] = self.columns[code]

        cdef Slices slices = Slices(&columns.bytes[0][0], stride, candidates, 0)
        cdef size_t s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0
        cdef size_t s7 = 0, s8 = 0, s9 = 0, s10 = 0, s11 = 0, s12 = 0, s13 = 0
        cdef size_t overlap = OVERLAP_STEPS, deepest
        cdef const uint32_t* table = self.table
        cdef const uint8_t* column = columns.bytes[0]
        # A lane runs on into the next slice until no prefix that began in its own is alive.
        while True:
            while column != columns.bytes[0] + stride + overlap:
                s0 = step(&slices, table, column, 0, s0)
                s1 = step(&slices, table, column, 1, s1)
                s2 = step(&slices, table, column, 2, s2)
                s3 = step(&slices, table, column, 3, s3)
                s4 = step(&slices, table, column, 4, s4)
                s5 = step(&slices, table, column, 5, s5)
                s6 = step(&slices, table, column, 6, s6)
                s7 = step(&slices, table, column, 7, s7)
                s8 = step(&slices, table, column, 8, s8)
                s9 = step(&slices, table, column, 9, s9)
                s10 = step(&slices, table, column, 10, s10)
                s11 = step(&slices, table, column, 11, s11)
                s12 = step(&slices, table, column, 12, s12)
                s13 = step(&slices, table, column, 13, s13)
                column += 1
            deepest = max(s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12, s13)
            if deepest < self.level_ends[overlap]:
                return slices.hits
            overlap += OVERLAP_STEPS


cdef inline size_t step(
    Slices* slices, const uint32_t* table, const uint8_t* column, size_t lane, size_t row
) noexcept nogil:
    row = table[row + column[lane * LANE_BYTES]]
    if unlikely(row > OFFSET_MASK):
        add_prefix(slices.candidates, lane * slices.stride + (column - slices.columns), row)
        slices.hits += 1
        return row & OFFSET_MASK
    return row


cdef inline void add_prefix(uint64_t* candidates, size_t last, size_t transition) noexcept nogil:
    """Adds each character of the prefix that ends at `last`, since a shorter one may end there."""
    cdef size_t length = transition >> LENGTH_SHIFT, first = last + 1 - length
    cdef uint64_t bits = (<uint64_t>1 << length) - 1
    candidates[first >> 6] |= bits << (first & 63)
    if first >> 6 != last >> 6:
        candidates[last >> 6] |= bits >> (-first & 63)


cdef int fill_table(Lanes lanes, const Prefix* prefixes, size_t count, size_t capacity) except -1:
    """Adds one level of states at a time, each starting as a copy of the state that it fails to."""
    cdef Arena scratch = Arena()
    cdef uint32_t* active = <uint32_t*>scratch.take(count, sizeof(uint32_t))
    cdef uint32_t* rows = <uint32_t*>scratch.take(count, sizeof(uint32_t))
    cdef uint32_t* fails = <uint32_t*>scratch.take(count, sizeof(uint32_t))
    cdef uint32_t* table = lanes.table
    cdef uint32_t* transition
    cdef uint32_t width = lanes.width, level_start, end = width, depth, length
    cdef size_t index, kept, added
    cdef const Prefix* prefix
    for index in range(count):
        active[index] = index

    for depth in range(1, REACH + 1):
        level_start, kept, added = end, 0, 0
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
        lanes.level_ends[depth] = end
    return 0
