"""Carries every attempt to spell an entry along at once, a glyph at a time.

A glyph may be read in several ways: `1` is a digit, an `i` or an `l`, and `|` may also be a gap.
An attempt that an earlier one subsumes is dropped, so their number does not grow with the text.
"""

from cpython.mem cimport PyMem_RawFree
from libc.stdint cimport uint32_t, uint64_t

from wordgate._core.keyword.glyphs cimport LETTER, UNSPACED, is_word_kind
from wordgate._core.keyword.letters cimport BETWEEN_WORDS, Reading
from wordgate._core.keyword.lexicon cimport DOUBLES, MAY_END, ROOT, Node, bit_of, child_of
from wordgate._core.keyword.spelling cimport (
    CROSSES_LOOSE_STARS, FIRST_DOUBTS, LASTING_DOUBTS, MIXED, NOISE, NO_GAP, SPACED, STARRED,
    UNSPACEABLE, add_glyph, add_star, has_enough_letters, is_believable, is_noise, may_leave,
    may_repeat, may_take, pass_over, subsumes
)
from wordgate._core.keyword.vector cimport make_room

cdef enum:
    BUCKETS = 64


# The attempts that one glyph leads to. Those at one node are chained in a bucket.
cdef struct Successors:
    Attempts* attempts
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
    cdef Attempt* attempt
    cdef Attempt fresh
    cdef size_t index
    cdef bint may_be_gap = not (is_word_kind(step.kind) or step.kind == UNSPACED)
    attempts.alive, attempts.spare, attempts.may_end = attempts.spare, earlier, False
    attempts.alive.count = 0
    successors.attempts, successors.nodes, successors.step = attempts, trie.nodes, step
    successors.disguises, successors.buckets_used = trie.tables.disguises, 0
    successors.symbols = 0
    for index in range(step.reading_count):
        successors.symbols |= bit_of(step.readings[index].symbol)
    for index in range(earlier.count):
        attempt = <Attempt*>earlier.items + index
        if step.after_star and attempt.spelling.gap != NO_GAP:
            if step.after_blank_stars:
                continue
            attempt.spelling.doubts |= CROSSES_LOOSE_STARS if step.after_loose_stars else 0
        if step.reading_count:
            take(&successors, attempt)
        if may_be_gap:
            skip(&successors, attempt)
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
    if word.stars:
        for reading in step.readings[:step.reading_count]:
            if may_take(word, step, reading):
                take_after_stars(successors, attempt, reading)
        return
    cdef bint goes_on = nodes[node].onward & successors.symbols and may_leave(word, step)
    if not (goes_on or bit_of(nodes[node].symbol) & successors.symbols):
        return
    for reading in step.readings[:step.reading_count]:
        if not may_take(word, step, reading):
            continue
        if goes_on and (child := child_of(nodes, node, reading.symbol)):
            read_as(successors, attempt, node, child, reading)
        if nodes[node].symbol == reading.symbol and nodes[node].kind == LETTER:
            if successors.disguises and may_repeat(word, step, reading):
                read_as(successors, attempt, node, node, reading)


cdef inline void take_after_stars(
    Successors* successors, const Attempt* attempt, Reading reading
) noexcept nogil:
    """There may be hundreds of nodes, so those that the rule cannot tell apart share its answer."""
    cdef const Node* nodes = successors.nodes
    cdef uint32_t node, child
    cdef uint64_t bit = bit_of(reading.symbol)
    cdef Spelling word
    cdef bint is_asked = False, survives = False
    for node in range(attempt.spelling.node, attempt.spelling.limit):
        if not nodes[node].onward & bit or nodes[node].last_letters < attempt.spelling.stars:
            continue
        child = child_of(nodes, node, reading.symbol)
        if child == ROOT:
            continue
        if nodes[child].flags & DOUBLES:
            read_as(successors, attempt, node, child, reading)
            continue
        if not is_asked:
            word, is_asked = attempt.spelling, True
            survives = add_glyph(&word, &nodes[node], &nodes[child], successors.step, reading)
        if survives:
            word.node, word.limit = child, child + 1
            successors.attempts.may_end |= nodes[child].flags & MAY_END
            append(successors.attempts, Attempt(word, attempt.place, -1))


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
    if step.is_star and successors.disguises and add_star(&word, nodes):
        successors.attempts.may_end = True
        append(successors.attempts, Attempt(word, attempt.place, -1))
    if attempt.spelling.stars and step.is_star:
        return
    word = attempt.spelling
    if pass_over(&word, &nodes[node], step, successors.disguises):
        keep(successors, &word, attempt.place)
    word = attempt.spelling
    if word.gap != NO_GAP:
        return
    if successors.disguises and not word.doubts & STARRED and is_noise(&nodes[node], step):
        word.gap = NOISE
        keep(successors, &word, attempt.place)
    for node in range(word.node, word.limit if has_enough_letters(&word, False) else 0):
        if nodes[node].onward & 1 << BETWEEN_WORDS and nodes[node].last_letters >= word.stars:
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
    cdef uint32_t bucket = word.node % BUCKETS
    cdef int32_t first = successors.buckets[bucket] if successors.buckets_used >> bucket & 1 else -1
    cdef int32_t index = first
    cdef const Attempt* earlier
    # Each star leads deeper into the trie, so attempts with stars soon end, and need no merging.
    if word.doubts & STARRED:
        append(attempts, Attempt(word[0], place, -1))
        return
    while index >= 0:
        earlier = attempt_at(attempts, index)
        if earlier.spelling.node == word.node and subsumes(&earlier.spelling, word):
            return
        index = earlier.next_in_bucket
    if append(attempts, Attempt(word[0], place, first)):
        successors.buckets[bucket] = attempts.alive.count - 1
        successors.buckets_used |= <uint64_t>1 << bucket


cdef inline bint append(Attempts* attempts, Attempt attempt) noexcept nogil:
    if not make_room(&attempts.alive, attempts.alive.count + 1, sizeof(Attempt)):
        attempts.out_of_memory = True
        return False
    attempt_at(attempts, attempts.alive.count)[0] = attempt
    attempts.alive.count += 1
    return True
