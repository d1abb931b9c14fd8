"""The prefilter that no text defeats: a dense automaton over codes, walked in 11 or 16 lanes.

One walk waits for each load before it can start the next. Walks over overlapping slices
do not wait for each other. The table may merge rare codes and cut patterns short to stay within
its budget; both only add candidates.
"""

from libc.stdint cimport uint16_t, uintptr_t
from libc.string cimport memcpy

from wordgate._core.base.gil cimport share_gil
from wordgate._core.base.kernels cimport FEW_LANES, LANE_BYTES, LANES, LaneColumns, selected
from wordgate._core.scan.prefilter cimport set_first_bits


cdef extern from *:
    bint unlikely(bint condition) nogil

# A transition is the offset of the next row. Above it is the length of the longest prefix that
# ends there, which is 0 nearly always.
cdef enum:
    LENGTH_SHIFT = 27
    OFFSET_MASK = (1 << LENGTH_SHIFT) - 1
    OVERLAP_STEPS = 4
    MAX_HITS = 256  # with more in a block, the automaton may as well read all of it
    # The table's budget, in transitions: a base, and a share for each pattern.
    BASE_BUDGET = 1 << 20
    BUDGET_PER_PATTERN = 100
    BUDGET_PER_WORD = 72  # less, as a guard of whole words also holds a set of them
    MAX_BUDGET = 1 << 26
    LARGE = 1 << 18  # transitions that fill a second-level cache
    SHORT_TEXT = 256  # in fewer characters, more lanes would read little but their overlaps
    RARE_COLUMNS = 4
    RARE_SHARE = 500  # merged codes make up at most one in this many of the list's letters

# Each count has a type of its own, so that `walk` is compiled once for each.
cdef enum Few:
    FEW = FEW_LANES

cdef enum All:
    ALL = LANES

ctypedef fused LaneCount:
    Few
    All


# A prefix that ended in a lane.
cdef struct Hit:
    size_t transition
    uint16_t address  # of its last column; the low bits are enough to tell which that is
    uint16_t lane


cdef struct Hits:
    volatile size_t count  # kept out of the registers, which the lanes need
    Hit items[MAX_HITS]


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
        self.is_large = self.level_ends[REACH] > LARGE
        if alphabet.tables.keeps_ascii or alphabet.has_plain_ascii:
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
        cdef size_t stride = (readable + FEW_LANES - 1) // FEW_LANES, lane, at
        cdef uint8_t code
        if self.is_large and readable >= SHORT_TEXT:
            stride = (readable + LANES - 1) // LANES
        cdef bint needs_all = FEW_LANES * stride < readable
        if self.kernel:
            self.kernel(self.columns, codes, stride, readable, &columns)
        else:
            for lane in range(LANES if needs_all else FEW_LANES):
                for at in range(lane * stride, (lane + 1) * stride + REACH):
                    code = codes[at] if at < readable else 0
                    columns.bytes[lane][at - lane * stride] = self.columns[code]

        cdef Hits hits
        cdef Hit hit
        hits.count = 0
        if needs_all:
            walk(ALL, self.table, self.level_ends, columns.bytes[0], stride, &hits)
        else:
            walk(FEW, self.table, self.level_ends, columns.bytes[0], stride, &hits)
        if hits.count > MAX_HITS:
            set_first_bits(candidates, readable)
            return readable
        for hit in hits.items[:hits.count]:
            at = hit.lane * stride + <uint16_t>(hit.address - <uintptr_t>&columns)
            add_prefix(candidates, at, hit.transition >> LENGTH_SHIFT)
        return hits.count


cdef inline void walk(
    LaneCount count, const uint32_t* table, const uint32_t* level_ends, const uint8_t* column,
    size_t stride, Hits* hits,
) noexcept nogil:
    cdef size_t s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0, s7 = 0
    cdef size_t s8 = 0, s9 = 0, s10 = 0, s11 = 0, s12 = 0, s13 = 0, s14 = 0, s15 = 0, deepest
    cdef const uint8_t* end = column + stride
    # A lane runs on into the next slice until no prefix that began in its own is alive.
    while True:
        end += OVERLAP_STEPS
        level_ends += OVERLAP_STEPS
        while column != end:
            s0 = step(table, column, 0, s0, hits)
            s1 = step(table, column, 1, s1, hits)
            s2 = step(table, column, 2, s2, hits)
            s3 = step(table, column, 3, s3, hits)
            s4 = step(table, column, 4, s4, hits)
            s5 = step(table, column, 5, s5, hits)
            s6 = step(table, column, 6, s6, hits)
            s7 = step(table, column, 7, s7, hits)
            s8 = step(table, column, 8, s8, hits)
            s9 = step(table, column, 9, s9, hits)
            s10 = step(table, column, 10, s10, hits)
            if LaneCount is All:
                s11 = step(table, column, 11, s11, hits)
                s12 = step(table, column, 12, s12, hits)
                s13 = step(table, column, 13, s13, hits)
                s14 = step(table, column, 14, s14, hits)
                s15 = step(table, column, 15, s15, hits)
            column += 1
        deepest = max(s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12, s13, s14, s15)
        if deepest < level_ends[0]:
            return


cdef inline size_t step(
    const uint32_t* table, const uint8_t* column, size_t lane, size_t row, Hits* hits
) noexcept nogil:
    cdef Hit* hit
    row = table[row + column[lane * LANE_BYTES]]
    # Any more work here would need registers, and the compiler would move rows to the stack.
    if unlikely(row > OFFSET_MASK):
        hit = &hits.items[hits.count % MAX_HITS]
        hit.transition, hit.address, hit.lane = row, <uint16_t><uintptr_t>column, lane
        hits.count += 1
        row = (<volatile Hit*>hit).transition & OFFSET_MASK  # read back, or it is held twice
    return row


cdef inline void add_prefix(uint64_t* candidates, size_t last, size_t length) noexcept nogil:
    """Adds each character of the prefix, since a shorter one may end where it does."""
    cdef size_t first = last + 1 - length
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
            share_gil(index)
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
            share_gil(index)
            memcpy(table + level_start + index * width, table + fails[index], width * 4)
        count = kept
        lanes.level_ends[depth] = end
    return 0
