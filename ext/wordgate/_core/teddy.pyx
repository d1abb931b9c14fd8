"""Fills the tables of the Teddy kernels, if the list is small enough for one to beat the lanes.

Patterns share buckets. The `letters` kernel probes each of a start's first codes; the `pairs`
kernel probes hashes of two, which keeps a fuller bucket selective. The choice rests on an
estimate made from the list alone.
"""

from libc.math cimport sqrt
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from wordgate._core.kernels cimport MAX_GROUPS, PROBES, TABLE_BYTES, WINDOW, Backend, selected

cdef enum:
    MAX_PATTERNS = 4000
    BISECTIONS = 10
    LETTERS = 0  # in place of a number of groups

# Nanoseconds, measured on Zen 5. Only their ratios matter.
cdef double LANES_PER_CHAR = 0.40
cdef double PER_CANDIDATE = 25
cdef double LETTERS_PER_VECTOR = 1.0
cdef double PAIRS_PER_VECTOR = 2.0
cdef double GROUP_PER_VECTOR = 1.8
cdef double SECOND_LOOK = 6  # when the first four letters pass


cdef struct Design:
    const Backend* backend
    int groups
    TeddyTables* tables


# For each probe, the table indices that a bucket allows; none means that it allows all.
cdef struct Bucket:
    uint64_t allowed[PROBES]
    int counts[PROBES]
    int length  # of its shortest prefix


cdef int plan_teddy(Teddy* teddy, const Prefix* prefixes, size_t count, Arena arena) except -1:
    cdef const Backend* backend = selected()
    if backend.letters == NULL or count > MAX_PATTERNS:
        return 0
    cdef Design design = Design(backend, 0, <TeddyTables*>arena.take(1, sizeof(TeddyTables)))
    cdef int groups, index, best_groups = -1
    cdef double cost, threshold, best_threshold = 0, best_cost = LANES_PER_CHAR
    for index in range(TABLE_BYTES):
        design.tables.mix[index] = (index * 37 + 11) % backend.table_size
    keys = distinct_keys(prefixes, count, key_mask(backend))

    for groups in range(MAX_GROUPS + 1):
        design.groups = groups
        if kernel_cost(&design) >= best_cost:
            break
        threshold = lowest_threshold(&design, keys)
        cost = kernel_cost(&design) + deal(&design, keys, threshold, False)
        if cost < best_cost:
            best_cost, best_groups, best_threshold = cost, groups, threshold
    if best_groups >= 0:
        design.groups = design.tables.groups = best_groups
        deal(&design, keys, best_threshold, True)
        teddy.kernel = backend.letters if best_groups == LETTERS else backend.pairs
        teddy.tables = design.tables
    return 0


cdef inline int key_mask(const Backend* backend) noexcept:
    """The bits of a code that the kernels look at: never the one that holds ASCII case."""
    return min(backend.table_size, 32) - 1


cdef list distinct_keys(const Prefix* prefixes, size_t count, int mask):
    """Shortest first, and otherwise sorted, so that neighbours make selective buckets."""
    cdef uint8_t[WINDOW] key
    cdef size_t index, at, length
    keys = set()
    for index in range(count):
        length = min(<size_t>prefixes[index].length, <size_t>WINDOW)
        for at in range(length):
            key[at] = prefixes[index].codes[at] & mask
        keys.add(key[:length])
    return sorted(sorted(keys), key=len)


cdef double kernel_cost(const Design* design) noexcept:
    if design.groups == LETTERS:
        return LETTERS_PER_VECTOR / design.backend.width
    return (PAIRS_PER_VECTOR + GROUP_PER_VECTOR * design.groups) / design.backend.width


cdef double lowest_threshold(const Design* design, list keys) except -1:
    """The lowest cost per bucket at which the keys fit."""
    cdef double low = 1e-7, high = 2 * PER_CANDIDATE, middle
    for _ in range(BISECTIONS):
        middle = sqrt(low * high)
        if deal(design, keys, middle, False) < PER_CANDIDATE:
            high = middle
        else:
            low = middle
    return high


cdef double deal(const Design* design, list keys, double threshold, bint write) except -1:
    """Fills buckets in turn up to `threshold`. Returns the cost a character of what passes."""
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
            if number == 8 * max(design.groups, 1):
                return PER_CANDIDATE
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
    cdef const uint8_t* mix = design.tables.mix
    cdef int at
    bucket.length = bucket.length or length  # keys come shortest first
    allow(bucket, 0, key[0])
    for at in range(1, bucket.length):
        if design.groups == LETTERS:
            allow(bucket, at, key[at])
            continue
        allow(bucket, at, mix[key[at - 1]] ^ key[at])
        if 2 <= at < PROBES - WINDOW + 2:
            allow(bucket, WINDOW + at - 2, mix[key[at - 2]] ^ key[at])


cdef double bucket_cost(const Design* design, const Bucket* bucket) noexcept:
    # Text is not uniform: an index taken from a word is hit more often than one in table_size.
    cdef bint wide = design.backend.table_size > 16
    cdef double per_letter = 1 / 15.0 if wide else 1 / 11.0
    cdef double per_pair = 1 / 36.0 if wide else 1 / 13.0
    cdef double passing = 1, cost = 0
    cdef int probe
    for probe in range(PROBES):
        if design.groups == LETTERS and probe == 4:
            cost = passing * SECOND_LOOK
        if bucket.counts[probe]:
            passing *= min(
                1.0,
                bucket.counts[probe]
                * (per_letter if design.groups == LETTERS or probe == 0 else per_pair),
            )
    return cost + passing * PER_CANDIDATE


cdef void write_bucket(const Design* design, const Bucket* bucket, int number) noexcept:
    cdef int probe, index
    # The letters kernel indexes by the code itself, so its keys repeat through the table.
    cdef int mask = key_mask(design.backend) if design.groups == LETTERS else TABLE_BYTES - 1
    for probe in range(PROBES):
        for index in range(TABLE_BYTES):
            if not bucket.counts[probe] or bucket.allowed[probe] >> (index & mask) & 1:
                design.tables.buckets[number // 8][probe][index] |= 1 << number % 8
