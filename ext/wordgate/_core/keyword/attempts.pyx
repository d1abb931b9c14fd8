"""Carries every attempt to spell an entry along at once, a glyph at a time.

A glyph may be read in several ways: `1` is a digit, an `i` or an `l`, and `|` may also be a gap.
An attempt that an earlier one subsumes is dropped, so their number does not grow with the text.
"""

from cpython.mem cimport PyMem_RawFree
from libc.stdint cimport uint32_t, uint64_t

from wordgate._core.keyword.glyphs cimport LETTER, is_word_kind
from wordgate._core.keyword.letters cimport BETWEEN_WORDS, Reading
from wordgate._core.keyword.lexicon cimport (
    DOUBLES, MAY_END, ROOT, Node, bit_of, child_of, next_in, parents_of
)
from wordgate._core.keyword.spelling cimport (
    FIRST_DOUBTS, LASTING_DOUBTS, MIXED, NOISE, NO_GAP, REPEATED, SPACED, STARRED,
    UNSPACEABLE, add_glyph, add_star, has_enough_letters, is_believable, is_noise, may_be_gap,
    may_leave, may_repeat, may_take, pass_over, subsumes, survives_stars
)
from wordgate._core.keyword.vector cimport make_room

cdef enum:
    BUCKETS = 64


# The attempts that one glyph leads to. Those that may subsume one another share a bucket.
cdef struct Successors:
    Attempts* attempts
    const Trie* trie
    const Node* nodes
    const Step* step
    bint disguises
    uint64_t symbols  # the bits of the glyph's readings, as in Node.onward
    uint64_t buckets_used
    int32_t buckets[BUCKETS]


cdef void free_attempts(Attempts* attempts) noexcept nogil:
    PyMem_RawFree(attempts.alive.items)
    PyMem_RawFree(attempts.spare.items)


cdef void advance(Attempts* attempts, const Trie* trie, const Step* step) noexcept nogil:
    cdef Successors successors
    cdef Vector earlier = attempts.alive
    cdef Attempt* attempt = <Attempt*>earlier.items
    cdef const Attempt* end = attempt + earlier.count
    cdef const Attempt* flock_end
    cdef Attempt fresh
    cdef size_t index
    attempts.alive, attempts.spare, attempts.may_end = attempts.spare, earlier, False
    attempts.alive.count = 0
    successors.attempts, successors.nodes, successors.step = attempts, trie.nodes, step
    successors.disguises, successors.buckets_used = trie.tables.disguises, 0
    successors.trie, successors.symbols = trie, 0
    for index in range(step.reading_count):
        successors.symbols |= bit_of(step.readings[index].symbol)
    while attempt != end:
        if attempt.spelling.doubts & STARRED:
            flock_end = end_of_flock(attempt, end)
            advance_flock(&successors, attempt, flock_end)
            attempt = <Attempt*>flock_end
            continue
        if survives_stars(&attempt.spelling, step):
            if step.reading_count:
                take(&successors, attempt)
            if may_be_gap(step):
                skip(&successors, attempt)
        attempt += 1
    if not (step.reading_count and step.may_start):
        return
    fresh.spelling = Spelling(ROOT, ROOT + 1, step.first_doubts, NO_GAP, 0, MIXED, 0)
    fresh.place = step.place
    start(&successors, &fresh)
    if trie.anywhere:
        fresh.spelling.node, fresh.spelling.doubts = trie.anywhere, step.first_doubts_anywhere
        fresh.place = step.word_place
        start(&successors, &fresh)


cdef inline void start(Successors* successors, Attempt* fresh) noexcept nogil:
    cdef const Step* step = successors.step
    cdef uint32_t root = fresh.spelling.node, doubts = fresh.spelling.doubts, child
    cdef Reading reading
    cdef bint is_mid_word
    for reading in step.readings[:step.reading_count]:
        child = child_of(successors.nodes, root, reading.symbol)
        if child == ROOT or step.is_in_flood and reading.stands_in:
            continue
        is_mid_word = not step.after_boundary and is_word_kind(successors.nodes[child].kind)
        if root != ROOT or not is_mid_word:
            fresh.spelling.doubts = doubts | (UNSPACEABLE if is_mid_word else 0)
            read_as(successors, fresh, root, child, reading)


cdef inline void take(Successors* successors, const Attempt* attempt) noexcept nogil:
    """Reads the glyph as each letter that may come next, and as the last letter again."""
    cdef const Step* step = successors.step
    cdef const Node* nodes = successors.nodes
    cdef const Spelling* word = &attempt.spelling
    cdef uint32_t node = word.node, child
    cdef Reading reading
    if step.is_star and step.after_star and word.gap != NO_GAP:
        return  # stars in a row are all emphasis once one is
    cdef bint goes_on = nodes[node].onward & successors.symbols and may_leave(word, step)
    if not (goes_on or bit_of(nodes[node].symbol) & successors.symbols):
        return
    for reading in step.readings[:step.reading_count]:
        if goes_on and (child := child_of(nodes, node, reading.symbol)):
            read_as(successors, attempt, node, child, reading)
        if nodes[node].symbol == reading.symbol and nodes[node].kind == LETTER:
            if successors.disguises and may_repeat(word, step, reading):
                read_as(successors, attempt, node, node, reading)


cdef inline void read_as(
    Successors* successors, const Attempt* attempt, uint32_t last, uint32_t node, Reading reading
) noexcept nogil:
    cdef Spelling word = attempt.spelling
    if add_glyph(&word, &successors.nodes[last], &successors.nodes[node], successors.step, reading):
        word.node, word.limit = node, node + 1
        if successors.nodes[node].flags & MAY_END:
            successors.attempts.may_end |= is_believable(&word, &successors.nodes[node], True)
        keep(successors, &word, attempt.place)


cdef inline void skip(Successors* successors, const Attempt* attempt) noexcept nogil:
    """Reads the glyph as a star for a letter, as a gap in a word, and as the gap after a word."""
    cdef const Step* step = successors.step
    cdef const Node* nodes = successors.nodes
    cdef Spelling word = attempt.spelling
    cdef uint32_t node = word.node
    if step.is_star and successors.disguises and add_star(&word, &nodes[node]):
        word.node, word.limit = nodes[node].first_child, nodes[node + 1].first_child
        if word.node != word.limit:
            successors.attempts.may_end = True
            keep(successors, &word, attempt.place)
    word = attempt.spelling
    if pass_over(&word, &nodes[node], step, successors.disguises):
        keep(successors, &word, attempt.place)
    word = attempt.spelling
    if word.gap != NO_GAP:
        return
    if successors.disguises and is_noise(&nodes[node], step):
        word.gap = NOISE
        keep(successors, &word, attempt.place)
    if nodes[node].onward & 1 << BETWEEN_WORDS:
        end_word(successors, attempt, node)


cdef inline void end_word(
    Successors* successors, const Attempt* attempt, uint32_t last
) noexcept nogil:
    cdef uint32_t node = successors.nodes[last].first_child
    cdef uint32_t doubts = attempt.spelling.doubts & (LASTING_DOUBTS | SPACED) | FIRST_DOUBTS
    cdef Spelling between = Spelling(node, node + 1, doubts, NO_GAP, 0, MIXED, 0)
    if is_believable(&attempt.spelling, &successors.nodes[last], False):
        if pass_over(&between, &successors.nodes[node], successors.step, successors.disguises):
            keep(successors, &between, attempt.place)


cdef inline void keep(
    Successors* successors, const Spelling* word, Py_ssize_t place
) noexcept nogil:
    cdef Attempts* attempts = successors.attempts
    cdef uint32_t bucket = (word.node + 11 * word.gap + 5 * (word.doubts // REPEATED)) % BUCKETS
    cdef int32_t first = successors.buckets[bucket] if successors.buckets_used >> bucket & 1 else -1
    cdef int32_t index = first
    cdef const Attempt* earlier
    while index >= 0:
        earlier = attempt_at(attempts, index)
        if earlier.spelling.node == word.node:
            if subsumes(&earlier.spelling, word, &successors.nodes[word.node]):
                return
        index = earlier.next_in_bucket
    if append(attempts, Attempt(word[0], place, first, False)):
        successors.buckets[bucket] = attempts.alive.count - 1
        successors.buckets_used |= <uint64_t>1 << bucket


# Words with stars. A star leads to every node one level down, so one attempt becomes hundreds. They
# go on as a flock, for which the rule is asked once. Attempts merge only at their first star.


cdef inline void advance_flock(
    Successors* successors, const Attempt* first, const Attempt* end
) noexcept nogil:
    cdef const Step* step = successors.step
    cdef const Spelling* word = &first.spelling
    cdef const Node* node = &successors.nodes[word.node]
    cdef Reading reading
    for reading in step.readings[:step.reading_count]:
        if may_take(word, step, reading) and may_leave(word, step):
            take_next(successors, first, end, reading)
        if node.symbol == reading.symbol and node.kind == LETTER:
            if may_repeat(word, step, reading):
                take_again(successors, first, end, reading)
    if step.is_star:
        add_stars(successors, first, end)
    if may_be_gap(step) and not (step.is_star and word.stars) and has_enough_letters(word, False):
        end_words(successors, first, end)


cdef inline void take_next(
    Successors* successors, const Attempt* attempt, const Attempt* end, Reading reading
) noexcept nogil:
    cdef const Node* nodes = successors.nodes
    cdef const Spelling* word = &attempt.spelling
    cdef const uint64_t* parents = parents_of(successors.trie, reading.symbol)
    cdef Attempt longer = Attempt(word[0], attempt.place, -1, False)
    cdef uint32_t node, child
    cdef int doubles = -1
    cdef bint survives = False
    while attempt != end:
        node = attempt.spelling.node - 1
        while node := next_in(parents, node, attempt.spelling.limit):
            child = child_of(nodes, node, reading.symbol)
            if child == ROOT or nodes[node].last_letters < word.stars:
                continue
            if nodes[child].flags & DOUBLES != doubles:  # the one thing that the rule tells apart
                doubles, longer.spelling, longer.follows = nodes[child].flags & DOUBLES, word[0], 0
                survives = add_glyph(
                    &longer.spelling, &nodes[node], &nodes[child], successors.step, reading
                )
            if survives:
                join(successors, &longer, child, child + 1)
        attempt += 1


cdef inline void take_again(
    Successors* successors, const Attempt* attempt, const Attempt* end, Reading reading
) noexcept nogil:
    cdef const Node* node = &successors.nodes[attempt.spelling.node]
    cdef Attempt longer = Attempt(attempt.spelling, attempt.place, -1, False)
    if add_glyph(&longer.spelling, node, node, successors.step, reading):
        while attempt != end:
            join(successors, &longer, attempt.spelling.node, attempt.spelling.limit)
            attempt += 1


cdef inline void add_stars(
    Successors* successors, const Attempt* attempt, const Attempt* end
) noexcept nogil:
    cdef const Node* nodes = successors.nodes
    cdef Attempt longer = Attempt(attempt.spelling, attempt.place, -1, False)
    cdef uint32_t node, limit
    if not add_star(&longer.spelling, &nodes[attempt.spelling.node]):
        return
    while attempt != end:
        node = nodes[attempt.spelling.node].first_child
        limit = nodes[attempt.spelling.limit].first_child
        if node != limit:
            join(successors, &longer, node, limit)
        attempt += 1


cdef inline void end_words(
    Successors* successors, const Attempt* attempt, const Attempt* end
) noexcept nogil:
    cdef const uint64_t* parents = parents_of(successors.trie, BETWEEN_WORDS)
    cdef uint32_t node
    while attempt != end:
        node = attempt.spelling.node - 1
        while node := next_in(parents, node, attempt.spelling.limit):
            if successors.nodes[node].last_letters >= attempt.spelling.stars:
                end_word(successors, attempt, node)
        attempt += 1


cdef inline void join(
    Successors* successors, Attempt* model, uint32_t node, uint32_t limit
) noexcept nogil:
    """Adds an attempt like `model` at those nodes. Later ones follow it."""
    cdef Attempts* attempts = successors.attempts
    if append(attempts, model[0]):
        attempt_at(attempts, attempts.alive.count - 1).spelling.node = node
        attempt_at(attempts, attempts.alive.count - 1).spelling.limit = limit
    model.follows = attempts.may_end = True


cdef inline bint append(Attempts* attempts, Attempt attempt) noexcept nogil:
    if not make_room(&attempts.alive, attempts.alive.count + 1, sizeof(Attempt)):
        attempts.out_of_memory = True
        return False
    attempt_at(attempts, attempts.alive.count)[0] = attempt
    attempts.alive.count += 1
    return True
