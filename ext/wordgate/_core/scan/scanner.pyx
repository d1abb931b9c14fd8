"""The pipeline that every guard shares: str, codes, prefilter, automaton.

The prefilters find candidates: places where a pattern may start. The automaton reads the original
text from each until no prefix that began at a candidate is alive, and never reads a character
twice. So the answer is exact, and the time is linear however many candidates there are.
"""

from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport uint8_t, uintptr_t
from libc.string cimport memset

from wordgate._core.base.gil cimport share_gil
from wordgate._core.scan.alphabet cimport DELETED, EXPANDS, INNER, PAYLOAD_SHIFT
from wordgate._core.scan.automaton cimport Transitions, step
from wordgate._core.text.fold cimport Fold, Pages, value_at
from wordgate._core.text.hangul cimport compose
from wordgate._core.base.kernels cimport (
    BLOCK, GRAM, IRREGULAR, REACH, Plane, lowest_bit, selected, unit_of
)
from wordgate._core.scan.choice cimport LANES, SKIP, allowed, names_of, note_built
from wordgate._core.scan.patterns cimport Pattern
from wordgate._core.scan.prefilter cimport Gram, Prefix, has_bit, set_bit
from wordgate._core.scan.teddy cimport plan_teddy
from wordgate._core.text.view cimport char_at, slice_of, view

cdef enum:
    DENSE = 48  # with more than one candidate in this many starts, the lanes take a second look
    SHORT_TEXT = 256  # Teddy reads this many characters too quickly for skipping to pay
    SHORTEST_SKIP = 64  # a shorter one saves less time than starting another block takes
    TINY = 4  # the automaton reads this many characters in less time than a prefilter starts

# How the starts of a pattern become candidates.
cdef enum Route:
    BY_CODES  # through Teddy or the lanes
    BY_UNITS  # through the syllable filters
    BY_IRREGULAR  # it holds an irregular character, and the text around each of those is read


cdef class Scanner:
    """Finds `patterns`, which are already folded, in text seen through `fold`.

    `boundary` is a character imagined before and after the text. For `aliases` and `wildcard`,
    see Alphabet. `composes_hangul` suits a fold that decomposes Hangul, if no match can start or
    end inside a syllable: the prefilter then reads whole syllables, and only jamo are irregular.
    """

    def __cinit__(
        self,
        Fold fold,
        Patterns patterns,
        *,
        dict aliases=None,
        wildcard=None,
        boundary=None,
        bint composes_hangul=False,
    ):
        self.arena = Arena()
        self.alphabet = Alphabet(fold, patterns, aliases or {}, wildcard, composes_hangul)
        self.automaton = Automaton(patterns, self.alphabet.size)
        self.states = self.automaton.transitions.states
        self.reach = max(1U, min(patterns.longest, <uint32_t>REACH))
        self.ring_size = 1
        while self.ring_size < patterns.longest:
            self.ring_size *= 2
        if boundary is not None:
            self.is_bounded = True
            self.boundary = value_at(self.alphabet.cells, ord(boundary)) >> PAYLOAD_SHIFT
            self.first_state = step(&self.automaton.transitions, 0, self.boundary)
        self.unfiltered = TINY if allowed() else PY_SSIZE_T_MAX
        if allowed():
            self.build_prefilters(patterns)
        note_built(self)

    def trace(self, string):
        """For tests: the names of the prefilters that run on `string`, and its candidates."""
        cdef Text text
        cdef Scan scan
        cdef int ran = 0
        view(string, &text)
        begin(&scan, first_walk(self, NULL), &text, True)
        candidates = []
        for position in range(text.length):
            if position == scan.block_end:
                ran |= filter_block(self, &scan, position)
            if scan.has_candidates and has_bit(scan.candidates, position - scan.block_start):
                candidates.append(position)
        return names_of(ran), candidates

    cdef int build_prefilters(self, Patterns patterns) except -1:
        cdef Arena scratch = Arena()
        cdef Prefix* prefixes = <Prefix*>scratch.take(patterns.count, sizeof(Prefix))
        cdef Gram* grams = <Gram*>scratch.take(patterns.count, sizeof(Gram))
        cdef size_t index, count = 0, gram_count = 0, state_bound = 1
        cdef const Pattern* pattern
        cdef const uint32_t* symbols
        cdef Route route
        for index in range(patterns.count):
            share_gil(index)
            pattern = &patterns.items[index]
            symbols = patterns.symbols + pattern.start
            route = encode_prefix(self.alphabet, symbols, pattern.length, &prefixes[count])
            if route == BY_CODES:
                state_bound += prefixes[count].length - 1
                count += 1
            elif route == BY_UNITS:
                grams[gram_count] = gram_of(self.alphabet, symbols, pattern.length)
                gram_count += 1
        if allowed() & SKIP and needs_letters(self.alphabet, patterns):
            self.skip_letterless = selected().skip_letterless
        if allowed() & SKIP and needs_tokens(self.alphabet, patterns):
            self.skip_tokenless = selected().skip_tokenless
        if gram_count:
            self.syllables = Syllables()
            self.syllables.build(grams, gram_count)
        if count:
            plan_teddy(&self.teddy, prefixes, count, self.arena)
        if count and allowed() & LANES:
            self.lanes = Lanes()
            state_bound = min(state_bound, self.automaton.size)
            self.lanes.build(prefixes, count, state_bound, self.alphabet, self.is_bounded)
        self.reads_raw_ascii = self.alphabet.tables.keeps_ascii or (
            self.alphabet.has_plain_ascii and not self.teddy.kernel
        )
        return 0

    cdef uint32_t advance(self, Scan* scan) noexcept nogil:
        """Reads to the end of the next match and returns its longest output, or 0 at the end."""
        cdef Transitions transitions = self.automaton.transitions
        cdef Pages cells = self.alphabet.cells
        cdef Text text = slice_of(scan.text, 0, scan.text.length)  # a copy can stay in registers
        cdef uint32_t state = scan.walk.state, output = 0, symbol, cell
        cdef Py_ssize_t position = scan.position
        cdef size_t since_candidate = scan.since_candidate
        cdef const uint32_t* expansion = scan.expansion
        cdef const uint32_t* expansion_end = scan.expansion_end

        while not output:
            if expansion != expansion_end:
                symbol = expansion[0]
                expansion += 1
            elif position < text.length:
                if position >= scan.block_end:
                    filter_block(self, scan, position)
                    if not (state or scan.has_candidates):
                        position = scan.block_end
                        continue
                if scan.has_candidates and has_bit(scan.candidates, position - scan.block_start):
                    since_candidate = 0
                elif transitions.states[state].depth > since_candidate:
                    since_candidate += 1
                else:
                    position = find_candidate(self, scan, position)
                    state = since_candidate = 0
                    if position == text.length:
                        continue
                cell = value_at(cells, char_at(&text, position))
                position += 1
                symbol = cell >> PAYLOAD_SHIFT
                if cell & EXPANDS:
                    expansion = self.alphabet.rows + symbol + 1
                    expansion_end = expansion + self.alphabet.rows[symbol]
                    continue
            elif position == text.length and scan.is_last and self.is_bounded:
                symbol = self.boundary
                position += 1
            else:
                break
            if scan.walk.origins:
                scan.walk.origins[scan.walk.symbols & scan.walk.origin_mask] = (
                    scan.walk.offset + position - 1
                )
                scan.walk.symbols += 1
            state = step(&transitions, state, symbol)
            output = transitions.states[state].output

        scan.walk.state, scan.position, scan.since_candidate = state, position, since_candidate
        scan.expansion, scan.expansion_end = expansion, expansion_end
        return output

    cdef Py_ssize_t next_candidate(self, Scan* scan, Py_ssize_t position) noexcept nogil:
        """The first candidate from `position` on, or the text's length."""
        return find_candidate(self, scan, position)


cdef bint needs_letters(Alphabet alphabet, Patterns patterns) except -1:
    """Whether every match in ASCII text has a letter among its first REACH characters."""
    cdef Arena scratch = Arena()
    cdef bint* is_letterless = <bint*>scratch.take(alphabet.size, sizeof(bint))
    cdef uint32_t point, cell, symbol
    cdef Pattern pattern
    for point in range(128):
        cell = value_at(alphabet.cells, point)
        if cell & EXPANDS:
            return False
        is_letterless[cell >> PAYLOAD_SHIFT] |= not c"a" <= point | 0x20 <= c"z"
    for pattern in patterns.items[:patterns.count]:
        for symbol in (patterns.symbols + pattern.start)[:min(pattern.length, <uint32_t>REACH)]:
            if not is_letterless[symbol]:
                break
        else:
            return False
    return True


cdef bint needs_tokens(Alphabet alphabet, Patterns patterns) noexcept:
    """Whether every match in ASCII text is a space, characters that have codes, and a space."""
    cdef uint32_t space = value_at(alphabet.cells, c" ") >> PAYLOAD_SHIFT
    cdef const uint32_t* symbols
    cdef Pattern pattern
    for pattern in patterns.items[:patterns.count]:
        symbols = patterns.symbols + pattern.start
        if pattern.length < 3 or symbols[1] == space:
            return False
        if symbols[0] != space or symbols[pattern.length - 1] != space:
            return False
    return alphabet.has_plain_ascii and alphabet.codes[space] == c" "


cdef Route encode_prefix(
    Alphabet alphabet, const uint32_t* symbols, uint32_t length, Prefix* prefix
) noexcept:
    cdef Route route = BY_CODES
    prefix.length = min(length, <uint32_t>REACH)
    for at in range(prefix.length):
        prefix.codes[at] = alphabet.codes[symbols[at]]
        if prefix.codes[at] == IRREGULAR:
            return BY_IRREGULAR
        if symbols[at] and not prefix.codes[at]:
            route = BY_UNITS
    return route


cdef Gram gram_of(Alphabet alphabet, const uint32_t* symbols, uint32_t length) noexcept:
    cdef Gram gram
    cdef uint32_t symbol, point = 0, composed
    gram.length = 0
    for symbol in symbols[:length]:
        composed = compose(point, alphabet.letters[symbol]) if alphabet.composes_hangul else 0
        if not composed:
            if gram.length == GRAM:
                break
            gram.length += 1
        point = composed or alphabet.letters[symbol]
        gram.units[gram.length - 1] = unit_of(point, alphabet.codes[symbol])
    return gram


cdef inline Py_ssize_t find_candidate(
    Scanner scanner, Scan* scan, Py_ssize_t position
) noexcept nogil:
    cdef uint64_t bits
    cdef size_t at
    while position < scan.text.length:
        if position >= scan.block_end:
            filter_block(scanner, scan, position)
        while scan.has_candidates and position < scan.block_end:
            at = position - scan.block_start
            bits = scan.candidates[at >> 6] >> (at & 63)
            if not bits:
                position += 64 - (at & 63)
            elif position + lowest_bit(bits) < scan.block_end:
                return position + lowest_bit(bits)
            else:
                break
        position = scan.block_end
    return scan.text.length


cdef int filter_block(Scanner scanner, Scan* scan, Py_ssize_t start) noexcept nogil:
    """Finds the candidates of the block that begins at `start`. Returns the prefilters that ran."""
    cdef Plane buffer
    cdef uint64_t[BITMAP_WORDS] irregular
    cdef uint64_t* candidates = scan.candidates
    cdef Py_ssize_t left = scan.text.length - start
    cdef Py_ssize_t count = left
    if count > BLOCK:  # end on a cache line, so that the next block's loads do not straddle two
        count = BLOCK - (<uintptr_t>scan.text.data // scan.text.kind + start) % 64
    cdef Text text = slice_of(scan.text, start, start + min(left, count + REACH))
    # A match may end past this text: in the next chunk, or on the boundary, which has no code.
    cdef bint open_ended = text.length == left and (scanner.is_bounded or not scan.is_last)
    if left <= scanner.unfiltered or open_ended and left < scanner.reach:
        scan.block_start, scan.block_end = start, start + min(left, 64)
        candidates[0], scan.has_candidates = <uint64_t>-1, True
        return 0
    if text.is_ascii and skip(scanner, scan, start):
        return SKIP
    scan.block_start, scan.block_end = start, start + count

    cdef const uint8_t* codes = text.data
    cdef bint has_irregular = False
    if not (text.is_ascii and scanner.reads_raw_ascii):
        has_irregular = scanner.alphabet.encode(&text, buffer.bytes, irregular)
        codes = buffer.bytes

    cdef size_t found = 0
    cdef int ran = scanner.teddy.prefilter
    cdef bint use_lanes = scanner.lanes is not None
    if scanner.teddy.kernel:
        candidates[(text.length - 1) >> 6] = 0
        found = scanner.teddy.kernel(scanner.teddy.tables, codes, count, text.length, candidates)
        use_lanes &= found > <size_t>count // DENSE + 2
    if use_lanes or not scanner.teddy.kernel:
        memset(candidates, 0, (text.length + 63) // 64 * sizeof(uint64_t))
    if use_lanes:
        found = scanner.lanes.add_candidates(codes, text.length, candidates)
        ran |= LANES
    if scanner.syllables is not None and text.kind > 1:
        found += scanner.syllables.add_candidates(&text, codes, candidates)
        ran |= scanner.syllables.prefilters
    if has_irregular:
        add_irregular(scanner, &text, irregular, candidates)
    if open_ended:
        add_starts_before(scanner, &text, text.length, 0, candidates)
    scan.has_candidates = found or has_irregular or open_ended
    return ran


cdef inline bint skip(Scanner scanner, Scan* scan, Py_ssize_t start) noexcept nogil:
    """Makes one block, however long, of a stretch that lacks something that every match needs.

    A table of numbers has no letters. Base64 and most JSON have no word between two spaces.
    """
    cdef Py_ssize_t left = scan.text.length - start, count = 0
    cdef const uint8_t* data = scan.text.data + start
    if left < SHORT_TEXT and scanner.teddy.kernel:
        return False
    if scanner.skip_letterless:
        count = scanner.skip_letterless(data, left)
        if count < left or not scan.is_last:
            count -= REACH  # a match such as `2fast` starts before its first letter
    if scanner.skip_tokenless and count < min(left, <Py_ssize_t>SHORTEST_SKIP):
        count = scanner.skip_tokenless(scanner.alphabet.tables.codes, data, left)
        if count < left or not scan.is_last:
            count -= scanner.ring_size  # no pattern is longer
    if count < min(left, <Py_ssize_t>SHORTEST_SKIP):
        return False
    scan.block_start, scan.block_end, scan.has_candidates = start, start + count, False
    return True


cdef void add_irregular(
    Scanner scanner, const Text* text, const uint64_t* irregular, uint64_t* candidates
) noexcept nogil:
    cdef Py_ssize_t word, index, floor = 0
    cdef uint64_t bits
    for word in range((text.length + 63) // 64):
        bits = irregular[word] & ~harmless(scanner, text, word * 64, irregular[word])
        candidates[word] |= bits
        while bits:
            index = word * 64 + lowest_bit(bits)
            bits &= bits - 1
            add_starts_before(scanner, text, index, floor, candidates)
            floor = index + 1


cdef inline uint64_t harmless(
    Scanner scanner, const Text* text, Py_ssize_t first, uint64_t irregular
) noexcept nogil:
    """The deleted characters whose neighbours no pattern joins, such as most marks in Hindi."""
    cdef Pages cells = scanner.alphabet.cells
    cdef uint64_t found = 0
    cdef uint8_t before, after
    cdef Py_ssize_t index
    while irregular:
        index = first + lowest_bit(irregular)
        irregular &= irregular - 1
        # At an edge of the text the character stands in for its missing neighbour. It is irregular,
        # and so joins anything.
        before = <uint8_t>value_at(cells, char_at(text, max(index - 1, 0)))
        after = <uint8_t>value_at(cells, char_at(text, min(index + 1, text.length - 1)))
        found |= <uint64_t>(
            (value_at(cells, char_at(text, index)) == DELETED)
            > scanner.alphabet.joins[before << 8 | after]
        ) << (index - first)
    return found


cdef inline void add_starts_before(
    Scanner scanner, const Text* text, Py_ssize_t index, Py_ssize_t floor, uint64_t* candidates
) noexcept nogil:
    """Adds the starts, from `floor` on, whose match could run through the character at `index`."""
    floor = max(floor, index + 1 - scanner.reach)
    while index > floor:
        index -= 1
        set_bit(candidates, index)
        if not value_at(scanner.alphabet.cells, char_at(text, index)) & (INNER | EXPANDS):
            break
