"""KeywordFilter's rule, a glyph at a time. wordgate.reference.keyword states it more simply.

A glyph may be read in several ways: `1` is a digit, an `i` or an `l`, and `|` may also be a gap.
So every attempt to spell an entry is carried along at once, and attempts that come to the same
spelling are merged. Their number then depends on the list alone, and no glyph is read twice.
"""

from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memmove

from wordgate._core.keyword.glyph_trie cimport (
    ENDS_ALLOWED, ENDS_ENTRY, LEADS_TO_ALLOWED, MAY_REPEAT, NO_RANK, ONWARD_LOOKALIKE,
    ONWARD_OTHER, ONWARD_SPACE, ROOT, Lookalike, Node, child_of
)
from wordgate._core.keyword.glyphs cimport (
    EMPHASIS, LETTER, NO_SCRIPT, OTHER, PIECE_BITS, SPACE, TAG_OFFSET, UNSPACED, Glyph,
    add_piece, glyph_at, in_word, is_tag, look_of, pieces_of, start_reading
)
from wordgate._core.base.kernels cimport lowest_bit
from wordgate._core.keyword.spelling cimport (
    IN_SPACED_RUN, NO_GAP, SPACED, add_glyph, is_believable, is_by_chance, is_same, needs_boundary,
    pass_over
)
from wordgate._core.text.view cimport char_at

cdef enum:
    VOWELS = 1 << 0 | 1 << 4 | 1 << 8 | 1 << 14 | 1 << 20
    BUCKETS = 64

cdef enum Answer:
    NO
    YES
    NOT_YET


# One glyph being offered to the attempts. Those that it leads to are chained in buckets.
cdef struct Step:
    Search* search
    const Glyph* glyph
    uint32_t looks
    int own_script  # whose letters it cannot stand in for
    uint64_t buckets_used
    Py_ssize_t buckets[BUCKETS]


cdef void begin_search(Search* search, GlyphTrie entries, bint reveals_tags) noexcept nogil:
    start_reading(&search.reader, &entries.characters.tables, entries.disguises)
    search.trie, search.reveals_tags, search.rank = &entries.trie, reveals_tags, NO_RANK
    search.saw_tag = search.at_end = search.out_of_memory = search.unjudged = False
    search.blocked = search.logs = False
    search.stepped = search.attempt_count = search.attempt_capacity = search.place = 0
    search.log_count = search.log_capacity = 0
    search.attempts, search.log = NULL, NULL


cdef void copy_search(Search* copy, const Search* search) noexcept nogil:
    """Of a search that keeps no log."""
    copy[0] = search[0]
    copy.attempts, copy.attempt_count, copy.attempt_capacity = NULL, 0, 0
    for index in range(search.attempt_count):
        add_attempt(copy, search.attempts[index])


cdef void free_search(Search* search) noexcept nogil:
    PyMem_RawFree(search.attempts)
    PyMem_RawFree(search.log)


cdef void restart(Search* search, bint inside_word) noexcept nogil:
    """Forgets the glyphs read, to go on elsewhere. No attempt may be in progress."""
    start_reading(&search.reader, search.reader.tables, search.reader.disguises)
    search.stepped = inside_word  # no match starts at that first glyph


cdef Py_ssize_t read_text(
    Search* search, const Text* text, Py_ssize_t offset, Py_ssize_t start, Py_ssize_t last_start
) noexcept nogil:
    """Reads from `start` until all that begins by `last_start` is settled; returns where it stops.

    `offset` is that of `text` in the whole of a stream.
    """
    cdef Reader* reader = &search.reader
    cdef uint32_t point, count, at
    cdef const uint32_t* pieces
    cdef Glyph* glyph
    cdef bint hidden, may_be_l
    cdef Py_ssize_t index
    for index in range(start, text.length):
        point, hidden = char_at(text, index), False
        if is_tag(point) and reader.disguises:
            search.saw_tag, hidden = True, search.reveals_tags
            point -= TAG_OFFSET if hidden else 0
        count = pieces_of(reader.tables, &point, &pieces)
        may_be_l = point == c"I" and reader.after_lower_case and reader.disguises
        if count and not may_be_l:
            reader.after_lower_case = c"a" <= point <= c"z"
        for at in range(count):
            glyph = add_piece(reader, pieces[at], (offset + index) << PIECE_BITS | at, hidden)
            if glyph != NULL:
                if may_be_l:
                    glyph.script, glyph.looks = NO_SCRIPT, look_of(c"i") | look_of(c"l")
                catch_up(search)
        if search.blocked:
            return index + 1
        if index > last_start and search.attempt_count == 0 and search.stepped < reader.count:
            if glyph_at(reader, search.stepped).place >> PIECE_BITS > offset + last_start:
                return index + 1
    return text.length


cdef void read_end(Search* search) noexcept nogil:
    search.at_end = True
    catch_up(search)
    search.blocked |= search.rank != NO_RANK


cdef Py_ssize_t first_unsafe(const Search* search, Py_ssize_t length) noexcept nogil:
    """The first of the `length` characters read so far that could still be part of a match."""
    cdef Py_ssize_t index, place = length << PIECE_BITS
    cdef const Glyph* glyph
    if search.stepped < search.reader.count:
        glyph = glyph_at(&search.reader, search.stepped)
        if search.unjudged or may_start(search.trie, glyph):
            place = glyph.place
    for index in range(search.attempt_count):
        place = min(place, search.attempts[index].place)
    if search.rank != NO_RANK:
        place = min(place, search.place)
    return place >> PIECE_BITS


cdef inline bint may_start(const Trie* trie, const Glyph* unfinished) noexcept nogil:
    if unfinished.kind == SPACE:
        return False
    if unfinished.kind == LETTER or unfinished.kind == UNSPACED or unfinished.looks:
        return True
    return trie.starts_with_marked_symbol or child_of(trie, ROOT, unfinished.key) != ROOT


cdef inline void catch_up(Search* search) noexcept nogil:
    """Takes each finished glyph, unless the end of a spaced word needs more text to judge."""
    while not (search.unjudged and not judge_ends(search)):
        if search.stepped >= search.reader.count - (not search.at_end):
            break
        if search.attempt_count or may_begin(search, search.stepped):
            take_glyph(search, search.stepped)
        search.stepped += 1
        search.unjudged |= search.rank != NO_RANK


cdef inline const Glyph* neighbour(const Search* search, Py_ssize_t number) noexcept nogil:
    return glyph_at(&search.reader, number) if 0 <= number < search.reader.count else NULL


cdef inline bint is_boundary(const Glyph* glyph, const Glyph* beside) noexcept nogil:
    return beside == NULL or not in_word(beside) or glyph.hidden and not beside.hidden


cdef inline bint may_end_word(const Node* node) noexcept nogil:
    return node.flags & ENDS_ENTRY != 0 or node.onward & ONWARD_SPACE != 0


# Spelling


cdef inline bint may_begin(const Search* search, Py_ssize_t number) noexcept nogil:
    cdef const Glyph* glyph = glyph_at(&search.reader, number)
    cdef uint32_t onward = search.trie.nodes[ROOT].onward
    if glyph.kind == SPACE:
        return False
    if in_word(glyph) and not is_boundary(glyph, neighbour(search, number - 1)):
        return False
    if glyph.looks and onward & (glyph.looks | ONWARD_LOOKALIKE):
        return True
    return child_of(search.trie, ROOT, glyph.key) != ROOT


cdef void take_glyph(Search* search, Py_ssize_t number) noexcept nogil:
    cdef const Glyph* glyph = glyph_at(&search.reader, number)
    cdef const Glyph* before = neighbour(search, number - 1)
    cdef Py_ssize_t index, earlier = search.attempt_count
    cdef Step step
    step.search, step.glyph, step.looks, step.buckets_used = search, glyph, glyph.looks, 0
    step.own_script = glyph.script if glyph.kind == LETTER else NO_SCRIPT

    cdef int kind = glyph.kind
    cdef const Glyph* after = neighbour(search, number + 1)
    if kind == EMPHASIS and not search.reader.disguises:
        kind = OTHER
    elif glyph.base == c"*" and before != NULL and after != NULL and before.kind == after.kind:
        if before.kind == SPACE:  # a bullet or a product
            kind = OTHER
        elif before.kind == LETTER:
            step.looks = VOWELS

    cdef Attempt attempt
    cdef Py_ssize_t first_new = earlier if earlier > 1 else 0  # a lone one is replaced in place
    search.attempt_count = first_new
    for index in range(earlier):
        attempt = search.attempts[index]
        if attempt.spelling.run or attempt.spelling.gap != NO_GAP:
            spell_on(&step, &attempt)
        if pass_over(&attempt.spelling, kind, search.reader.disguises):
            keep(&step, attempt.spelling, attempt.place)
    if earlier == 0 or may_begin(search, number):
        attempt.spelling, attempt.place = Spelling(ROOT, 0, 0, 0, 0, NO_GAP, 0), glyph.place
        spell_on(&step, &attempt)
    search.attempt_count -= first_new
    if first_new:
        memmove(search.attempts, search.attempts + earlier, search.attempt_count * sizeof(Attempt))


cdef inline void spell_on(Step* step, const Attempt* attempt) noexcept nogil:
    """Reads the glyph as each letter that may come next, and as the last letter again."""
    cdef const Trie* trie = step.search.trie
    cdef uint32_t parent = attempt.spelling.node, letters
    cdef const Node* node = &trie.nodes[parent]
    cdef uint64_t key = step.glyph.key
    cdef const Lookalike* lookalike
    if c"a" <= key <= c"z":
        letters = look_of(key) | step.looks
    else:
        letters = step.looks
        if node.onward & ONWARD_OTHER and step.glyph.kind != SPACE:
            read_as(step, attempt, child_of(trie, parent, key))
    letters &= node.onward
    while letters:
        read_as(step, attempt, child_of(trie, parent, c"a" + lowest_bit(letters)))
        letters &= letters - 1
    if node.onward & ONWARD_LOOKALIKE and step.looks & trie.foreign_looks[step.own_script]:
        for index in range(trie.lookalike_count):
            lookalike = &trie.lookalikes[index]
            if lookalike.looks & step.looks and lookalike.script != step.own_script:
                read_as(step, attempt, child_of(trie, parent, lookalike.key))
    if node.flags & MAY_REPEAT and step.search.reader.disguises:
        if node.key == key or node.looks & step.looks and node.script != step.own_script:
            read_as(step, attempt, parent)


cdef void read_as(Step* step, const Attempt* attempt, uint32_t target) noexcept nogil:
    cdef Search* search = step.search
    cdef const Glyph* before = neighbour(search, search.stepped - 1)
    cdef Spelling spelling = attempt.spelling
    if target == ROOT:
        return
    if spelling.node == ROOT:
        if needs_boundary(&search.trie.nodes[target]) and not is_boundary(step.glyph, before):
            return
        if spacing_goes_on(search, search.stepped, -1) == YES:
            spelling.flags = IN_SPACED_RUN
    if add_glyph(&spelling, search.trie.nodes, target, step.glyph, before):
        keep(step, spelling, attempt.place)
        search.unjudged |= may_end_word(&search.trie.nodes[target])


cdef inline void keep(Step* step, Spelling spelling, Py_ssize_t place) noexcept nogil:
    """Of two attempts with one spelling, the one that began first stays."""
    cdef Search* search = step.search
    cdef uint32_t bucket = spelling.node % BUCKETS
    cdef Py_ssize_t first = step.buckets[bucket] if step.buckets_used >> bucket & 1 else -1
    cdef Py_ssize_t index = first
    while index >= 0:
        if is_same(&search.attempts[index].spelling, &spelling):
            search.attempts[index].place = min(search.attempts[index].place, place)
            return
        index = search.attempts[index].next_in_bucket
    if add_attempt(search, Attempt(spelling, place, first)):
        step.buckets[bucket] = search.attempt_count - 1
        step.buckets_used |= <uint64_t>1 << bucket


cdef inline bint add_attempt(Search* search, Attempt attempt) noexcept nogil:
    cdef Py_ssize_t count = search.attempt_count
    cdef void** attempts = <void**>&search.attempts
    if not make_room(search, attempts, count, &search.attempt_capacity, sizeof(Attempt)):
        return False
    search.attempts[count] = attempt
    search.attempt_count += 1
    return True


cdef inline bint make_room(
    Search* search, void** items, Py_ssize_t count, Py_ssize_t* capacity, size_t size
) noexcept nogil:
    """For one more item. Without memory the search fails closed."""
    cdef void* moved
    if count == capacity[0]:
        moved = PyMem_RawRealloc(items[0], (2 * count + 16) * size)
        if moved == NULL:
            search.out_of_memory = search.blocked = True
            return False
        items[0], capacity[0] = moved, 2 * count + 16
    return True


# Judging


cdef bint judge_ends(Search* search) noexcept nogil:
    """Ends the words and entries that the last glyph can end. False if that needs more text."""
    cdef Py_ssize_t index, count = search.attempt_count, number = search.stepped - 1
    cdef const Glyph* glyph = glyph_at(&search.reader, number)
    cdef const Node* node
    cdef const Attempt* attempt
    cdef Spelling between_words
    cdef Answer goes_on = NO
    cdef Py_ssize_t allowed_from = -1
    for index in range(count):
        attempt = &search.attempts[index]
        if attempt.spelling.flags & SPACED and attempt.spelling.gap == NO_GAP:
            if search.trie.nodes[attempt.spelling.node].flags & ENDS_ENTRY:
                goes_on = spacing_goes_on(search, number, +1)
    if goes_on == NOT_YET:
        return False

    for index in range(count):
        attempt = &search.attempts[index]
        node = &search.trie.nodes[attempt.spelling.node]
        if attempt.spelling.gap != NO_GAP or not may_end_word(node):
            continue
        if not is_believable(&attempt.spelling, node):
            continue
        if node.flags & ENDS_ENTRY and ends_entry(search, &attempt.spelling, node, goes_on):
            if node.rank != NO_RANK:
                report(search, Occurrence(attempt.place, glyph.end, glyph.place, node.rank))
            if node.flags & ENDS_ALLOWED and not 0 <= allowed_from < attempt.place:
                allowed_from = attempt.place
        if node.onward & ONWARD_SPACE:
            between_words = Spelling(
                child_of(search.trie, attempt.spelling.node, c" "),
                0, 0, 0, 0, NO_GAP, attempt.spelling.flags & SPACED,
            )
            add_attempt(search, Attempt(between_words, attempt.place, -1))
    if allowed_from >= 0:
        report(search, Occurrence(allowed_from, glyph.end, glyph.place, NO_RANK))
    if search.rank != NO_RANK and not may_be_excused(search):
        search.blocked = True
    search.unjudged = False
    return True


cdef inline bint ends_entry(
    const Search* search, const Spelling* word, const Node* node, Answer spacing_goes_on
) noexcept nogil:
    cdef const Glyph* glyph = glyph_at(&search.reader, search.stepped - 1)
    if needs_boundary(node) and not is_boundary(glyph, neighbour(search, search.stepped)):
        return False
    if word.flags & SPACED and spacing_goes_on == YES:
        return False
    return glyph.kind == UNSPACED or not is_by_chance(word, node)


cdef inline Answer spacing_goes_on(
    const Search* search, Py_ssize_t number, int side
) noexcept nogil:
    """Whether single letters beside glyph `number` make a longer word of a spaced one."""
    cdef const Glyph* spacer = neighbour(search, number - side)
    cdef const Glyph* gap = neighbour(search, number + side)
    cdef const Glyph* letter
    cdef const Glyph* beyond
    cdef int distance
    if glyph_at(&search.reader, number).kind == UNSPACED:
        return YES if gap != NULL and gap.kind == UNSPACED else NO
    if side < 0 and gap != NULL and gap.base == c"'":  # the `s` of `it's` does not stand alone
        letter = neighbour(search, number - 2)
        if letter != NULL and in_word(letter):
            return YES
    for distance in range(2, 5, 2):
        if spacer == NULL or gap == NULL or gap.base != spacer.base:
            return NO
        if in_word(gap) or gap.kind == UNSPACED:
            return NO
        letter = neighbour(search, number + side * distance)
        beyond = neighbour(search, number + side * (distance + 1))
        if letter != NULL and letter.kind != LETTER:
            return NO
        if beyond == NULL and side > 0 and not search.at_end:
            return NOT_YET
        if letter == NULL or beyond != NULL and (in_word(beyond) or beyond.base == c"'"):
            return NO
        if distance > 2 or letter.key not in (c"a", c"i", c"u"):  # one of these may be a word
            return YES
        gap = beyond
    return NO


cdef void report(Search* search, Occurrence found) noexcept nogil:
    """An allowed phrase comes after the blocked entries that end with it.

    What excuses the first occurrence excuses the later ones too, so a verdict needs only that.
    """
    cdef Py_ssize_t index = search.log_count
    if not search.logs:
        if found.rank == NO_RANK:
            if found.place <= search.place:
                search.rank = NO_RANK
        elif search.rank == NO_RANK or found.place < search.place:
            search.place, search.rank = found.place, found.rank
        return
    while index and search.log[index - 1].last_place == found.last_place:
        index -= 1
        if search.log[index].rank == found.rank:
            search.log[index].place = min(search.log[index].place, found.place)
            return
    index = search.log_count
    if make_room(search, <void**>&search.log, index, &search.log_capacity, sizeof(Occurrence)):
        search.log[index] = found
        search.log_count += 1


cdef bint may_be_excused(const Search* search) noexcept nogil:
    cdef Attempt attempt
    for attempt in search.attempts[:search.attempt_count]:
        if attempt.place <= search.place:
            if search.trie.nodes[attempt.spelling.node].flags & LEADS_TO_ALLOWED:
                return True
    return False
