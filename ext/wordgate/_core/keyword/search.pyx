"""Runs KeywordFilter's rule over a text, and reads no glyph twice.

It works out what the rule asks about each glyph's neighbours, and steps the attempts. A glyph is
stepped once the next has begun, since marks may follow it.
"""

from cpython.mem cimport PyMem_RawFree
from libc.stdint cimport uint32_t
from libc.string cimport memcpy, memset

from wordgate._core.keyword.attempts cimport Attempt, Attempts, advance, free_attempts
from wordgate._core.keyword.endings cimport first_attempt, judge
from wordgate._core.keyword.glyphs cimport (
    COMMON, DIGIT, EMPHASIS, ENCLOSING, HANGUL, KATAKANA, KIND_MASK, LETTER, MARK, PIECE_BITS,
    SPACE, TAG_OFFSET, UNSPACED, Glyph, Reader, glyph_at, in_word, is_tag, is_word_kind, look_of,
    pieces_of, read_character, start_reading
)
from wordgate._core.keyword.ledger cimport (
    NOWHERE, Occurrence, begin_ledger, is_settled, occurrence_at, settle
)
from wordgate._core.keyword.letters cimport LetterIndex, Reading, find_readings
from wordgate._core.keyword.lexicon cimport LEADS_TO_ENTRY, ROOT, child_of
from wordgate._core.keyword.progress cimport is_boundary, neighbour, spacing_goes_on
from wordgate._core.keyword.spelling cimport (
    AFTER_KATAKANA, FIRST_DOUBTS, FOLLOWS_STARS, NO_STAR_BEFORE, UNSPACEABLE, Step, describe
)
from wordgate._core.keyword.surroundings cimport YES
from wordgate._core.keyword.vector cimport Vector, make_room
from wordgate._core.text.fold cimport value_at
from wordgate._core.text.hangul cimport is_jamo
from wordgate._core.text.view cimport char_at

cdef enum:
    UNREADABLE = 0xFFFD
    CONTEXT = 6  # glyphs: the rule looks back five, and a reading may begin in the middle of one


cdef void begin_search(Search* search, const Trie* trie, bint reveals_tags) noexcept nogil:
    """The caller sets `around` and `spans`."""
    search.trie, search.reveals_tags, search.first_start = trie, reveals_tags, 0
    search.saw_tag = search.at_end = search.unjudged = False
    search.readings = Vector(NULL, 0, 0)
    memset(&search.attempts, 0, sizeof(Attempts))
    begin_ledger(&search.ledger)
    forget_glyphs(search)


cdef inline void forget_glyphs(Search* search) noexcept nogil:
    start_reading(&search.reader, search.trie.tables)
    search.stepped = search.word_place = search.last_spelling_key = search.stars = 0
    search.hidden_place = -1
    search.kind_before_stars = LETTER  # stars that open a text are never blank
    search.strokes = search.in_row = search.row_has_stars = False


cdef void copy_search(Search* copy, const Search* search) noexcept nogil:
    copy[0] = search[0]
    copy.readings = copy.attempts.spare = Vector(NULL, 0, 0)
    copy.attempts.out_of_memory |= not copy_vector(&copy.attempts.alive, sizeof(Attempt))
    copy.ledger.out_of_memory |= not copy_vector(&copy.ledger.items, sizeof(Occurrence))


cdef void reveal_tags(Search* search) noexcept nogil:
    """Makes the second reading of a search that has met no tag, so has found nothing by one."""
    cdef size_t index
    search.reveals_tags = True
    for index in range(search.ledger.items.count):
        occurrence_at(&search.ledger, index).rank = NO_RANK


cdef inline bint copy_vector(Vector* vector, size_t size) noexcept nogil:
    """Gives `vector` items of its own. Returns False if there is no memory."""
    cdef Vector original = vector[0]
    vector[0] = Vector(NULL, 0, 0)
    if not make_room(vector, original.count, size):
        return False
    vector.count = original.count
    if original.count:
        memcpy(vector.items, original.items, original.count * size)
    return True


cdef void free_search(Search* search) noexcept nogil:
    free_attempts(&search.attempts)
    PyMem_RawFree(search.ledger.items.items)
    PyMem_RawFree(search.readings.items)


# Reading. Positions are in the chunk; places and ends are in the whole text.


cdef Py_ssize_t skip_to(Search* search, Py_ssize_t position, Py_ssize_t start) noexcept nogil:
    """Leaves out what it can of the text from `position` on, given that no match starts before
    `start`. Returns where to read on: some glyphs earlier, for the rule to look back at.
    """
    cdef Py_ssize_t index = start
    cdef int glyphs = 0, letters_in_row = 0, kind
    cdef uint32_t point
    cdef const uint32_t* pieces
    while index > position:
        index -= 1
        point = char_at(&search.around.chunk, index)
        if not pieces_of(search.trie.tables, &point, &pieces):
            letters_in_row = 0 if is_tag(point) else letters_in_row
            continue
        kind = value_at(search.trie.tables.traits, pieces[0]) & KIND_MASK
        if kind == MARK or is_jamo(pieces[0]):
            continue
        # First comes the whole row of letters, stand-ins and emphasis that touches `start`.
        if glyphs == 0 and (is_word_kind(kind) or kind == EMPHASIS):
            continue
        if glyphs == 0 and value_at(search.trie.tables.looks, pieces[0]):
            continue
        glyphs += 1
        letters_in_row = letters_in_row + 1 if is_word_kind(kind) or kind == UNSPACED else 0
        # Beyond that row, the rule looks back only over single letters.
        if glyphs == CONTEXT or letters_in_row == 2:
            forget_glyphs(search)
            search.first_start = (search.around.offset + start) << PIECE_BITS
            return index
    return position


cdef Py_ssize_t read_past(Search* search, Py_ssize_t position, Py_ssize_t last) noexcept nogil:
    """Reads from `position` until all that begins by `last` is settled. Returns where it stops,
    which is just after the first character of a glyph, or at the end of the chunk.
    """
    cdef Reader* reader = &search.reader
    cdef Py_ssize_t index, count, offset = search.around.offset
    cdef uint32_t point
    cdef bint is_hidden
    for index in range(position, search.around.chunk.length):
        point, count, is_hidden = char_at(&search.around.chunk, index), reader.count, False
        if is_tag(point) and reader.tables.disguises:
            search.saw_tag, is_hidden = True, search.reveals_tags
            point -= TAG_OFFSET if is_hidden else 0
        read_character(reader, point, offset + index)
        if reader.count == count:
            continue
        if is_hidden:
            glyph_at(reader, count).is_hidden = True
        elif search.reveals_tags and search.saw_tag:
            mute(glyph_at(reader, count))
        catch_up(search)
        if is_over(search):
            return index + 1
        if index > last and search.attempts.alive.count == 0 and is_settled(&search.ledger):
            return index + 1
    return search.around.chunk.length


cdef inline void mute(Glyph* glyph) noexcept nogil:
    """Symbols and strokes can be read in many ways, and the first reading follows them all. In the
    second, each is only itself, as the hyphen of `e-mail` is. A star is not even that.
    """
    if glyph.kind not in (LETTER, UNSPACED, DIGIT, SPACE) or is_stroke(glyph):
        glyph.is_muted, glyph.looks = True, 0
        glyph.kind = DIGIT if glyph.kind == DIGIT else ENCLOSING
    if glyph.base == c"*":
        glyph.key = glyph.base = UNREADABLE


cdef void read_end(Search* search) noexcept nogil:
    search.at_end = search.around.is_last = True
    catch_up(search)
    if not is_over(search):
        settle(&search.ledger, &search.around, NOWHERE, search.spans)


cdef inline void catch_up(Search* search) noexcept nogil:
    """Steps each finished glyph, unless the end of a spaced word needs more text to judge."""
    while not (search.unjudged and not judge(search)) and not is_over(search):
        if search.stepped >= search.reader.count - (not search.at_end):
            break
        step_glyph(search, search.stepped)
        search.stepped += 1


# Stepping


cdef inline void step_glyph(Search* search, Py_ssize_t number) noexcept nogil:
    cdef const Glyph* glyph = glyph_at(&search.reader, number)
    cdef const Glyph* before = neighbour(search, number - 1)
    cdef Step step
    if before == NULL or not in_word(before):
        search.word_place = glyph.place
    if glyph.is_hidden or before != NULL and before.is_hidden:
        search.hidden_place = glyph.place
    step.after_boundary = is_boundary(glyph, before)
    step.may_start = glyph.place >= search.first_start and not glyph.is_joined and (
        step.after_boundary or search.trie.anywhere or not in_word(glyph)
    )
    if search.attempts.alive.count or step.may_start:
        look_up(search, glyph, False, &step)
        if search.attempts.alive.count or step.reading_count:
            describe(&step, glyph)
            describe_context(search, number, &step)
            advance(&search.attempts, search.trie, &step)
            search.unjudged = search.attempts.may_end
    search.unjudged |= not is_settled(&search.ledger)
    note_glyph(search, glyph)


cdef inline void note_glyph(Search* search, const Glyph* glyph) noexcept nogil:
    """Keeps what the rule will ask about this glyph when it is further back."""
    if glyph.base == c"*":
        search.row_has_stars = search.in_row
        search.stars += 1
        return
    search.stars, search.kind_before_stars = 0, glyph.kind
    search.in_row = in_word(glyph) | (glyph.looks != 0)
    search.row_has_stars &= search.in_row
    if search.in_row:
        search.last_spelling_key = glyph.key
    if glyph.kind != EMPHASIS:
        search.strokes = search.strokes + 1 if is_stroke(glyph) else 0


cdef inline void look_up(
    Search* search, const Glyph* glyph, bint any_marks, Step* step
) noexcept nogil:
    cdef const LetterIndex* index = search.trie.letters
    cdef bint is_altered = glyph.accents | glyph.implied_accents | glyph.is_muted != 0
    if glyph.key < COMMON and not (any_marks or is_altered):
        step.readings = index.common_readings + index.common_starts[glyph.key]
        step.reading_count = index.common_starts[glyph.key + 1] - index.common_starts[glyph.key]
    elif make_room(&search.readings, index.most_readings, sizeof(Reading)):
        step.readings = <Reading*>search.readings.items
        step.reading_count = find_readings(index, glyph, any_marks, <Reading*>step.readings)
    else:
        step.reading_count, search.attempts.out_of_memory = 0, True


cdef inline void describe_context(Search* search, Py_ssize_t number, Step* step) noexcept nogil:
    cdef const Glyph* glyph = glyph_at(&search.reader, number)
    cdef const Glyph* before = neighbour(search, number - 1)
    step.place, step.word_place = glyph.place, search.word_place
    step.is_same_again = before != NULL and before.key == glyph.key
    step.echoes = step.is_ambiguous and glyph.key == search.last_spelling_key
    step.after_star = search.stars > 0
    step.after_blank_stars = step.after_loose_stars = False
    if step.after_star and not step.is_star:
        judge_stars(search, glyph, step)
    if not (step.may_start and step.reading_count):
        return
    step.first_doubts = FIRST_DOUBTS | (FOLLOWS_STARS if search.row_has_stars else 0)
    step.first_doubts |= 0 if step.after_star else NO_STAR_BEFORE
    step.is_in_flood = search.strokes >= 3 and is_stroke(glyph)
    if before != NULL and before.base == c"'" and glyph.kind != UNSPACED:
        if number > 1 and in_word(glyph_at(&search.reader, number - 2)):
            step.first_doubts |= UNSPACEABLE  # the `s` of `it's` does not stand alone
    step.first_doubts_anywhere = step.first_doubts
    if spacing_goes_on(search, number, -1) == YES:
        step.first_doubts |= UNSPACEABLE
    if before != NULL and before.script == KATAKANA:
        step.first_doubts |= AFTER_KATAKANA


cdef inline void judge_stars(const Search* search, const Glyph* after, Step* step) noexcept nogil:
    """Stars before this glyph that touch no letter may be a bullet, a product or a mask."""
    if is_word_kind(search.kind_before_stars) or in_word(after):
        return
    step.after_blank_stars = search.stars > 2 or search.kind_before_stars == after.kind == SPACE
    step.after_loose_stars = search.stars == 2 and search.kind_before_stars != SPACE


cdef inline bint is_stroke(const Glyph* glyph) noexcept nogil:
    """`1`, `|` and `!`. Nobody can see where a word starts in a row of these."""
    return glyph.kind != LETTER and glyph.looks & (look_of(c"i") | look_of(c"l"))


# Streams


cdef Py_ssize_t first_unsafe(Search* search) noexcept nogil:
    """The index of the first character read so far that could still be part of a match."""
    cdef Py_ssize_t place = min(search.ledger.earliest, first_attempt(search, LEADS_TO_ENTRY))
    cdef const Trie* trie = search.trie
    cdef const Glyph* glyph = neighbour(search, search.stepped)
    cdef const Glyph* before = neighbour(search, search.stepped - 1)
    cdef bint has_wildcard = trie.anywhere and trie.nodes[trie.anywhere].flags & LEADS_TO_ENTRY
    if glyph == NULL or glyph.place >= place:
        pass
    elif search.unjudged or has_wildcard and in_word(glyph) or may_start(search, glyph, before):
        place = glyph.place
    if has_wildcard and place != NOWHERE and before != NULL and in_word(before):
        place = min(place, search.word_place)
    return min(place >> PIECE_BITS, search.around.offset + search.around.chunk.length)


cdef inline bint may_start(Search* search, const Glyph* glyph, const Glyph* before) noexcept nogil:
    """Whether an entry could start at a glyph that more marks may follow."""
    cdef const Trie* trie = search.trie
    cdef Reading reading
    cdef Step step
    if glyph.kind == SPACE or in_word(glyph) and not is_boundary(glyph, before):
        return False
    look_up(search, glyph, True, &step)
    for reading in step.readings[:step.reading_count]:
        if child_of(trie.nodes, ROOT, reading.symbol):
            return True
        if trie.anywhere and child_of(trie.nodes, trie.anywhere, reading.symbol):
            return True
    return glyph.script == HANGUL and trie.letters.has_hangul  # the next jamo may change it
