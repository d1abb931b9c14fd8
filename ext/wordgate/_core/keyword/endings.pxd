# Decides which attempts end at the last glyph stepped, and enters their entries in the ledger.

from libc.stdint cimport int32_t, uint32_t

from wordgate._core.keyword.attempts cimport Attempt, attempt_at, end_of_flock
from wordgate._core.keyword.glyphs cimport DIGIT, KATAKANA, LETTER, Glyph, glyph_at, in_word
from wordgate._core.keyword.ledger cimport (
    NOWHERE, Ledger, Occurrence, end_word, enter, excuse, is_settled, occurrence_at, settle
)
from wordgate._core.keyword.lexicon cimport (
    ENDS_ALLOWED, LEADS_TO_ALLOWED, MAY_END, NO_RANK, OPENS_ALLOWED, ROOT, Node, next_in
)
from wordgate._core.keyword.progress cimport Search, is_boundary, neighbour, spacing_goes_on
from wordgate._core.keyword.spelling cimport (
    NO_GAP, SPACED, Sequel, Spelling, boundary_sequel, has_enough_letters, may_block, may_end,
    may_excuse
)
from wordgate._core.keyword.surroundings cimport NO, NOT_YET, YES, Answer


# The entries that end at one glyph.
cdef struct Ending:
    const Glyph* glyph
    Sequel sequel
    size_t first  # of them in the ledger
    Py_ssize_t allowed_from
    Py_ssize_t last_start  # where tags are revealed, only a match that touches one counts


cdef inline bint judge(Search* search) noexcept nogil:
    """Ends what the last glyph stepped can end. Returns False if that needs more text."""
    cdef Ledger* ledger = &search.ledger
    cdef const Glyph* glyph = glyph_at(&search.reader, search.stepped - 1)
    cdef const Glyph* after = neighbour(search, search.stepped)
    cdef Ending ending
    ending.glyph, ending.first = glyph, ledger.items.count
    ending.allowed_from = ending.last_start = NOWHERE
    if search.reveals_tags and not (after != NULL and after.is_hidden):
        ending.last_start = search.hidden_place
    if search.attempts.may_end and not is_mid_word(search, glyph, after):
        if not end_attempts(search, &ending, after):
            return False
    search.unjudged = search.attempts.may_end = False
    if is_settled(ledger):
        return True
    if after == NULL or not in_word(after):
        end_word(ledger, glyph.end)
    if ending.allowed_from != NOWHERE:
        excuse(ledger, ending.allowed_from)
    if ledger.items.count:
        settle(ledger, &search.around, may_excuse_from(search, glyph, after), search.spans)
    return True


cdef inline bint is_mid_word(
    const Search* search, const Glyph* glyph, const Glyph* after
) noexcept nogil:
    """Whether no entry can end between these two."""
    if after == NULL or after.is_joined:
        return after != NULL
    return in_word(glyph) and not (is_boundary(glyph, after) or search.trie.has_open_ends)


cdef inline bint end_attempts(Search* search, Ending* ending, const Glyph* after) noexcept nogil:
    cdef const Node* nodes = search.trie.nodes
    cdef const Attempt* attempt
    cdef size_t index, count = search.attempts.alive.count
    cdef uint32_t ways = 0
    cdef Answer goes_on = NO
    for index in range(count):
        attempt = attempt_at(&search.attempts, index)
        if attempt.spelling.gap == NO_GAP and nodes[attempt.spelling.node].flags & MAY_END:
            ways |= attempt.spelling.doubts
    if ways & SPACED:
        goes_on = spacing_goes_on(search, search.stepped - 1, +1)
        if goes_on == NOT_YET:
            return False
    ending.sequel = boundary_sequel()
    if after != NULL:
        ending.sequel = Sequel(
            continues_word=not is_boundary(ending.glyph, after),
            is_letter=after.kind == LETTER,
            is_star=after.base == c"*",
            is_digit=after.kind == DIGIT,
            is_katakana=after.script == KATAKANA,
            spacing_goes_on=goes_on == YES,
        )
    # This only saves time, since stars leave many nodes to ask.
    cdef bint stars_may_end = not ending.sequel.is_star and (
        search.trie.has_open_ends or not ending.sequel.continues_word
    )
    cdef const Attempt* end = attempt_at(&search.attempts, count)
    cdef const Attempt* flock_end
    attempt = attempt_at(&search.attempts, 0)
    while attempt != end:
        flock_end = end_of_flock(attempt, end)
        if attempt.spelling.gap == NO_GAP and (stars_may_end or not attempt.spelling.stars):
            if has_enough_letters(&attempt.spelling, ending.sequel.is_letter):
                end_flock(search, ending, attempt, flock_end)
        attempt = flock_end
    return True


cdef inline void end_flock(
    Search* search, Ending* ending, const Attempt* first, const Attempt* end
) noexcept nogil:
    """Stars can spell many entries at once, and the first of them in the list stands for all."""
    cdef const Spelling* word = &first.spelling
    cdef const Attempt* attempt = first
    cdef const Node* node
    cdef const Node* closed = &search.trie.nodes[ROOT]  # it has no rank
    cdef const Node* opened = closed
    cdef uint32_t number
    while attempt != end:
        number = attempt.spelling.node - 1
        while number := next_in(search.trie.ends, number, attempt.spelling.limit):
            node = &search.trie.nodes[number]
            if node.last_letters < word.stars:
                continue
            if precedes(node.rank, closed.rank) and may_end(word, node, &ending.sequel, False):
                closed = node
            if precedes(node.open_rank, opened.open_rank):
                opened = node if may_end(word, node, &ending.sequel, True) else opened
            if node.flags & (ENDS_ALLOWED | OPENS_ALLOWED) and may_excuse(word):
                end_allowed(search, ending, first, node)
        attempt += 1
    if closed.rank != NO_RANK:
        report(search, ending, first, closed, closed.rank, False)
    if opened.open_rank != NO_RANK:
        report(search, ending, first, opened, opened.open_rank, True)


cdef inline bint precedes(int32_t rank, int32_t other) noexcept nogil:
    """NO_RANK comes after all others."""
    return <uint32_t>rank < <uint32_t>other


cdef inline void end_allowed(
    Search* search, Ending* ending, const Attempt* attempt, const Node* node
) noexcept nogil:
    cdef Ledger* ledger = &search.ledger
    if node.flags & ENDS_ALLOWED and may_end(&attempt.spelling, node, &ending.sequel, False):
        ending.allowed_from = min(ending.allowed_from, attempt.place)
    if node.flags & OPENS_ALLOWED and may_end(&attempt.spelling, node, &ending.sequel, True):
        ledger.open_allowed_from = min(ledger.open_allowed_from, attempt.place)


cdef inline void report(
    Search* search, Ending* ending, const Attempt* attempt, const Node* node, int32_t rank,
    bint is_open,
) noexcept nogil:
    """If an entry ends here from several starts, only the first counts."""
    cdef Py_ssize_t end = ending.glyph.end
    cdef size_t index
    if not may_block(&attempt.spelling, node, search.trie.tables.disguises):
        return
    if attempt.place > ending.last_start:
        return
    for index in range(ending.first, search.ledger.items.count):
        if occurrence_at(&search.ledger, index).rank == rank:
            return
    enter(
        &search.ledger,
        Occurrence(attempt.place, end, end, rank, node.length, is_open, attempt.spelling.stars > 0),
    )


cdef inline Py_ssize_t may_excuse_from(
    const Search* search, const Glyph* glyph, const Glyph* after
) noexcept nogil:
    """The first place from which an allowed phrase may yet be found."""
    cdef const Node* nodes = search.trie.nodes
    if after == NULL or not search.trie.has_allowed:
        return NOWHERE
    if in_word(glyph) and nodes[search.trie.anywhere].flags & LEADS_TO_ALLOWED:
        return min(search.word_place, first_attempt(search, LEADS_TO_ALLOWED))
    return min(after.place, first_attempt(search, LEADS_TO_ALLOWED))


cdef inline Py_ssize_t first_attempt(const Search* search, int leads_to) noexcept nogil:
    """The first place of an attempt with that Node flag, or NOWHERE."""
    cdef Py_ssize_t place = NOWHERE
    cdef const Attempt* attempt
    cdef size_t index
    for index in range(search.attempts.alive.count):
        attempt = attempt_at(&search.attempts, index)
        if attempt.spelling.stars or search.trie.nodes[attempt.spelling.node].flags & leads_to:
            place = min(place, attempt.place)
    return place
