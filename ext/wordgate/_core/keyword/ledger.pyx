"""Keeps each occurrence of an entry until it is certain or dismissed.

It waits for three things: the end of the word that its wildcard takes, enough text to tell
whether it lies in encoded data, and the end of any allowed phrase that could cover it.
"""

from libc.string cimport memmove, memset

from wordgate._core.guard.spans cimport Span, offer
from wordgate._core.keyword.encoded cimport lies_in_data
from wordgate._core.keyword.glyphs cimport PIECE_BITS
from wordgate._core.keyword.lexicon cimport NO_RANK
from wordgate._core.keyword.surroundings cimport NOT_YET, YES, Answer, is_emphasised
from wordgate._core.keyword.vector cimport make_room

cdef enum:
    NO_CHANCE = 16  # an entry of so many glyphs, such as a leaked key, is found in encoded data too
    RECENT = 8  # occurrences that a new one may supersede


cdef void begin_ledger(Ledger* ledger) noexcept nogil:
    memset(ledger, 0, sizeof(Ledger))
    ledger.earliest = ledger.open_allowed_from = NOWHERE
    ledger.verdict = NO_RANK


cdef void enter(Ledger* ledger, Occurrence found) noexcept nogil:
    cdef size_t count = ledger.items.count
    if not make_room(&ledger.items, count + 1, sizeof(Occurrence)):
        ledger.out_of_memory = True
        return
    if found.is_open and not ledger.has_open:
        ledger.has_open, ledger.first_open = True, count
    occurrence_at(ledger, count)[0] = found
    ledger.items.count += 1
    ledger.earliest = min(ledger.earliest, found.place)


cdef void excuse(Ledger* ledger, Py_ssize_t allowed_from) noexcept nogil:
    """Dismisses what lies inside an allowed phrase that has just ended."""
    cdef size_t index
    cdef Occurrence* found
    for index in reversed(range(ledger.first, ledger.items.count)):
        found = occurrence_at(ledger, index)
        if found.stem_end <= allowed_from >> PIECE_BITS:
            break
        if found.place >= allowed_from and not found.is_open:
            found.rank = NO_RANK


cdef void end_word(Ledger* ledger, Py_ssize_t end) noexcept nogil:
    """Ends what wildcards were taking."""
    cdef size_t index
    cdef Occurrence* found
    if ledger.has_open:
        for index in range(max(ledger.first_open, ledger.first), ledger.items.count):
            found = occurrence_at(ledger, index)
            if found.is_open:
                found.is_open, found.end = False, end
        ledger.has_open = False
    if ledger.open_allowed_from != NOWHERE:
        excuse(ledger, ledger.open_allowed_from)
        ledger.open_allowed_from = NOWHERE


cdef void settle(
    Ledger* ledger, const Surroundings* around, Py_ssize_t may_excuse_from, Spans* spans
) noexcept nogil:
    """Offers what is certain to `spans` or, with none, makes the first of it the verdict.

    No allowed phrase that is still to end can start before `may_excuse_from`.
    """
    cdef Occurrence* found
    cdef size_t first = ledger.first
    check_surroundings(ledger, around)
    while ledger.first < ledger.first_unchecked:
        found = occurrence_at(ledger, ledger.first)
        if found.rank != NO_RANK:
            if found.place >= min(may_excuse_from, ledger.open_allowed_from):
                break
            if found.is_open and (spans or may_excuse_from != NOWHERE):
                break
            if spans == NULL:
                ledger.verdict = found.rank
                return
            offer(spans, Span(found.place >> PIECE_BITS, found.end, found.rank))
        ledger.first += 1
    if ledger.first != first or ledger.first == ledger.items.count:
        drop_settled(ledger)


cdef inline void check_surroundings(Ledger* ledger, const Surroundings* around) noexcept nogil:
    """Dismisses those whose stars close some emphasis, and those in encoded data."""
    cdef Occurrence* found
    cdef Py_ssize_t last
    cdef Answer answer
    while ledger.first_unchecked < ledger.items.count:
        found = occurrence_at(ledger, ledger.first_unchecked)
        last = found.stem_end - 1
        if found.ends_in_stars and is_emphasised(around, found.place >> PIECE_BITS, last):
            found.rank = NO_RANK
        if found.rank != NO_RANK and found.length < NO_CHANCE:
            answer = lies_in_data(&ledger.measured, around, last + 1 - found.length, last)
            if answer == NOT_YET:
                return
            if answer == YES:
                found.rank = NO_RANK
        ledger.first_unchecked += 1
        drop_superseded(ledger, ledger.first_unchecked - 1)


cdef inline void drop_superseded(Ledger* ledger, size_t newest) noexcept nogil:
    """One entry from one start needs only its longest occurrence, however often it ends."""
    cdef const Occurrence* found = occurrence_at(ledger, newest)
    cdef const Occurrence* older
    cdef size_t index, first = max(ledger.first + RECENT, newest) - RECENT
    for index in reversed(range(first, newest + 1)):
        older = occurrence_at(ledger, index)
        if older.rank == NO_RANK or (
            index < newest and older.place == found.place and older.rank == found.rank
        ):
            ledger.items.count -= 1
            ledger.first_unchecked -= 1
            ledger.first_open -= index < ledger.first_open
            memmove(<void*>older, older + 1, (ledger.items.count - index) * sizeof(Occurrence))
            return


cdef inline void drop_settled(Ledger* ledger) noexcept nogil:
    """It waits until they are half of the items, which keeps the total work linear."""
    cdef size_t index, dropped = ledger.first, left = ledger.items.count - dropped
    if left > dropped:
        return
    if left:
        memmove(ledger.items.items, occurrence_at(ledger, dropped), left * sizeof(Occurrence))
    ledger.items.count, ledger.first, ledger.earliest = left, 0, NOWHERE
    ledger.first_unchecked -= dropped
    ledger.first_open -= min(ledger.first_open, dropped)
    for index in range(left):
        ledger.earliest = min(ledger.earliest, occurrence_at(ledger, index).place)
