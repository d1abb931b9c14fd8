"""Fills the tables of the Teddy kernels, if the list is small enough for one to pay.

Patterns share buckets. The `letters` kernel probes each of a start's first codes; `pairs` probes
hashes of two, which keeps a fuller bucket selective; `syllables` probes the bytes of units. The
choice rests on an estimate made from the list alone.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from wordgate._core.base.kernels cimport (
    MAX_GROUPS, PROBES, TABLE_BYTES, WINDOW, Backend, hash_adjacent, hash_apart, selected
)
from wordgate._core.scan.choice cimport GRAMS, LANES, LETTERS, PAIRS, SYLLABLES, Prefilter, allowed

cdef enum:
    # Past these counts Teddy measured slower than its rival, whatever the estimate said.
    MAX_PREFIXES = 900
    MAX_GRAMS = 4000
    BISECTIONS = 10


cdef struct Costs:
    double vector  # of text
    double group  # of eight buckets, for each vector
    double candidate  # lower than the truth where the estimate of what passes runs high


# Nanoseconds, measured on Zen 5. Only their ratios matter.
cdef double LANES_PER_CHAR = 0.25
cdef double GRAMS_PER_CHAR = 0.45
cdef Costs LETTERS_COSTS = Costs(vector=1.0, group=0, candidate=25)
cdef Costs PAIRS_COSTS = Costs(vector=1.8, group=1.5, candidate=9)
cdef Costs SYLLABLES_COSTS = Costs(vector=1.2, group=1.0, candidate=9)
cdef double SPILLING = 2  # for each vector: AVX2 lacks the registers for several groups of `pairs`
cdef double SECOND_LOOK = 6  # `letters` probes four more codes where the first four pass
cdef double SPACE_EXCESS = 6  # how much more passes a bucket whose patterns start with a space
cdef double UNFIT = 500  # more than any bucket costs: it stands for keys that do not fit


cdef struct Design:
    const Backend* backend
    TeddyTables* tables
    Prefilter kernel
    int groups
    double threshold  # the most that one bucket may cost
    Costs costs
    double cost  # expected, for each character of text


# For each probe, the table indices that a bucket allows; none means that it allows all.
cdef struct Bucket:
    uint64_t allowed[PROBES]
    int counts[PROBES]
    int length  # of its shortest prefix


cdef int plan_teddy(Teddy* teddy, const Prefix* prefixes, size_t count, Arena arena) except -1:
    cdef Design best = blank_design(LANES_PER_CHAR if allowed() & LANES else INFINITY, arena)
    if best.backend.letters == NULL:
        return 0
    cdef const Prefix* prefix
    keys = set()
    for index in range(count):
        prefix = &prefixes[index]
        keys.add(key_of(prefix.codes, prefix.length, key_mask(best.backend, PAIRS)))
        if len(keys) > MAX_PREFIXES and allowed() & LANES:
            return 0
    ordered = in_order(keys)
    consider(&best, LETTERS, LETTERS_COSTS, 1, ordered)
    consider(&best, PAIRS, PAIRS_COSTS, MAX_GROUPS, ordered)
    teddy.tables = finish(&best, ordered)
    if teddy.tables:
        teddy.prefilter = best.kernel
        teddy.kernel = best.backend.letters if best.kernel == LETTERS else best.backend.pairs
    return 0


cdef const TeddyTables* plan_unit_teddy(const Gram* grams, size_t count, Arena arena) except? NULL:
    cdef Design best = blank_design(GRAMS_PER_CHAR if allowed() & GRAMS else INFINITY, arena)
    if count > MAX_GRAMS and allowed() & GRAMS:
        return NULL
    cdef const Gram* gram
    keys = set()
    for index in range(count):
        gram = &grams[index]
        # Every processor with kernels is little-endian: the low byte comes first.
        keys.add(key_of(<uint8_t*>gram.units, 2 * gram.length, key_mask(best.backend, SYLLABLES)))
    ordered = in_order(keys)
    consider(&best, SYLLABLES, SYLLABLES_COSTS, MAX_GROUPS, ordered)
    return finish(&best, ordered)


cdef Design blank_design(double cost_to_beat, Arena arena) except *:
    cdef TeddyTables* tables = <TeddyTables*>arena.take(1, sizeof(TeddyTables))
    return Design(selected(), tables, LETTERS, 0, 0, LETTERS_COSTS, cost_to_beat)


cdef inline int key_mask(const Backend* backend, Prefilter kernel) noexcept:
    """The bits of a byte that a kernel looks at: for a code, never the one that holds its case."""
    return (backend.table_size if kernel == SYLLABLES else min(backend.table_size, 32)) - 1


cdef bytes key_of(const uint8_t* start, int length, int mask):
    cdef uint8_t[WINDOW] key
    length = min(length, <int>WINDOW)
    for at in range(length):
        key[at] = start[at] & mask
    return key[:length]


cdef list in_order(set keys):
    """Shortest first, and otherwise sorted, so that neighbours make selective buckets."""
    return sorted(sorted(keys), key=len)


cdef int consider(Design* best, Prefilter kernel, Costs costs, int max_groups, list keys) except -1:
    """Replaces `best` if `kernel`, with some number of groups, is expected to be faster."""
    if not allowed() & kernel:
        return 0
    cdef Design design = best[0]
    design.kernel, design.costs = kernel, costs
    for groups in range(1, max_groups + 1):
        design.groups = groups
        design.cost = (costs.vector + costs.group * design.groups) / design.backend.width
        if kernel == PAIRS and groups > 1 and design.backend.table_size == 16:
            design.cost += SPILLING / design.backend.width
        if design.cost >= best.cost:
            break
        design.threshold = lowest_threshold(&design, keys)
        design.cost += deal(&design, keys, design.threshold, False)
        if design.cost < best.cost:
            best[0] = design
    return 0


cdef const TeddyTables* finish(const Design* design, list keys) except? NULL:
    if not design.groups:
        return NULL
    design.tables.groups = design.groups
    deal(design, keys, design.threshold, True)
    return design.tables


cdef double lowest_threshold(const Design* design, list keys) except -1:
    """The lowest cost per bucket at which the keys fit."""
    cdef double low = 1e-7, high = UNFIT, middle
    for _ in range(BISECTIONS):
        middle = sqrt(low * high)
        if deal(design, keys, middle, False) < UNFIT:
            high = middle
        else:
            low = middle
    return high


cdef double deal(const Design* design, list keys, double threshold, bint write) except -1:
    """Fills buckets in turn up to `threshold`. Returns what their candidates cost a character."""
    cdef Bucket bucket, fuller
    cdef int number = 0
    cdef double total = 0
    cdef bytes key
    memset(&bucket, 0, sizeof(Bucket))
    for key in keys:
        fuller = bucket
        add_key(design, &fuller, key, len(key))
        if bucket.length and bucket_cost(design, &fuller) > threshold:
            total += bucket_cost(design, &bucket)
            if write:
                write_bucket(design, &bucket, number)
            number += 1
            if number == 8 * design.groups:
                return UNFIT
            memset(&fuller, 0, sizeof(Bucket))
            add_key(design, &fuller, key, len(key))
        bucket = fuller
    if write:
        write_bucket(design, &bucket, number)
    return total + bucket_cost(design, &bucket)


cdef inline void allow(Bucket* bucket, int probe, int index) noexcept:
    bucket.counts[probe] += not bucket.allowed[probe] >> index & 1
    bucket.allowed[probe] |= <uint64_t>1 << index


cdef void add_key(const Design* design, Bucket* bucket, const uint8_t* key, int length) noexcept:
    cdef int at, mask = design.backend.table_size - 1
    bucket.length = bucket.length or length  # the first key is the shortest
    allow(bucket, 0, key[0])
    for at in range(1, bucket.length):
        if design.kernel != PAIRS:
            allow(bucket, at, key[at])
            continue
        allow(bucket, at, hash_adjacent(key[at - 1], key[at]) & mask)
        if 2 <= at < PROBES - WINDOW + 2:
            allow(bucket, WINDOW + at - 2, hash_apart(key[at - 2], key[at]) & mask)


cdef double bucket_cost(const Design* design, const Bucket* bucket) noexcept:
    # Text is not uniform: an index taken from a word is hit more often than one in table_size.
    cdef bint wide = design.backend.table_size > 16
    cdef double per_letter = 1 / 15.0 if wide else 1 / 11.0
    cdef double per_hash = 1 / 36.0 if wide else 1 / 13.0
    # Key 0 is a space, which starts every pattern of a whole word and is much of any text.
    cdef double passing = SPACE_EXCESS if bucket.allowed[0] & 1 else 1, cost = 0
    cdef bint is_letter
    cdef int probe
    for probe in range(PROBES):
        if design.kernel == LETTERS and probe == 4:
            cost = passing * SECOND_LOOK
        if bucket.counts[probe]:
            is_letter = design.kernel == LETTERS or design.kernel == PAIRS and probe == 0
            passing *= min(1.0, bucket.counts[probe] * (per_letter if is_letter else per_hash))
    return cost + passing * design.costs.candidate


cdef void write_bucket(const Design* design, const Bucket* bucket, int number) noexcept:
    cdef int probe, index
    # Where a kernel indexes by the byte itself, the keys repeat through the table.
    cdef int mask = TABLE_BYTES - 1
    if design.kernel != PAIRS:
        mask = key_mask(design.backend, design.kernel)
    for probe in range(PROBES):
        for index in range(TABLE_BYTES):
            if not bucket.counts[probe] or bucket.allowed[probe] >> (index & mask) & 1:
                design.tables.buckets[number // 8][probe][index] |= 1 << number % 8
