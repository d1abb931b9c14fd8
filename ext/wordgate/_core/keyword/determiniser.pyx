"""Derives the prefilter's table by running the rule itself on every column.

A state is a set of attempts that have lost most of their doubts. That can only add matches, so
the table finds all that the rule does. States are made in order of how likely a text is to reach
them; where an entry ends, or the budget does, the transition is to CANDIDATE.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from wordgate._core.base.memory cimport Arena, Buffer
from wordgate._core.keyword.attempts cimport Attempt, Attempts, advance, attempt_at, free_attempts
from wordgate._core.keyword.columns cimport UNJUDGED, UNSEEN
from wordgate._core.keyword.glyphs cimport (
    DIGIT, ENCLOSING, LETTER, SPACE, UNSPACED, is_word_kind, scrambled
)
from wordgate._core.keyword.letters cimport WILDCARD, Reading
from wordgate._core.keyword.lexicon cimport MAY_END, NO_RANK, Node, Trie, child_of
from wordgate._core.keyword.spelling cimport (
    DIGIT_STANDS_IN, FEW_LETTERS, MIXED, NO_GAP, NO_LETTER, SPACED, STARRED, UNSPACEABLE, Sequel,
    Spelling, Step, may_end
)
from wordgate._core.keyword.vector cimport make_room

cdef enum:
    # Without these, every table of numbers and every pair of words would be full of candidates.
    KEPT_DOUBTS = NO_LETTER | FEW_LETTERS | DIGIT_STANDS_IN | UNSPACEABLE | SPACED | STARRED
    MOST_ATTEMPTS = 12  # in a state
    FEWEST_STATES = 512
    STATES_FOR_A_NODE = 8
    MOST_STATES = 24 << 10
    MOST_TRANSITIONS = 4 << 20
    WIDE_RANGE = 8  # nodes after stars, past which their children are not worth listing


cdef struct State:
    uint64_t wanted  # a bit, modulo 64, for each symbol that an attempt could take
    uint32_t first  # of its spellings
    uint32_t cost  # of the likeliest text that reaches it
    uint8_t count
    uint8_t in_word
    uint8_t ends_in_word  # an entry ends if a letter or digit comes next
    uint8_t ends_at_boundary


cdef size_t state_budget(Columns columns) noexcept:
    cdef size_t budget = FEWEST_STATES + STATES_FOR_A_NODE * columns.lexicon.size
    budget = min(budget, <size_t>MOST_STATES, MOST_TRANSITIONS // columns.count)
    return budget // 64 * 64 + 32  # so that the columns' first states do not share cache sets


cdef int fill_table(Columns columns, uint16_t* table, size_t height) except -1:
    """The state that follows `state` on `column` goes to `table[column * height + state]`."""
    cdef Determiniser determiniser = Determiniser(columns, height)
    cdef size_t[256] done = [0] * 256  # states, for each column
    cdef size_t column, state, unfinished = columns.count
    cdef uint32_t cost = 0, weight
    cdef uint64_t symbols
    cdef const Step* step
    cdef Reading reading
    while unfinished:
        cost, unfinished = cost + 1, 0
        for column in range(columns.count):
            step, state, symbols = &columns.steps[column], done[column], 0
            weight = weight_of(step)
            for reading in step.readings[:step.reading_count]:
                symbols |= <uint64_t>1 << reading.symbol % 64
            while state < determiniser.count and determiniser.states[state].cost + weight <= cost:
                if column == UNSEEN or column == UNJUDGED:
                    table[column * height + state] = unchanged(state) if column == UNSEEN else 0
                else:
                    determiniser.fill(table + column * height, state, step, symbols, cost)
                state += 1
            done[column] = state
        for column in range(columns.count):
            unfinished += done[column] < determiniser.count
    for column in range(columns.count):
        table[column * height + CANDIDATE_IN_WORD] = table[column * height + IDLE_IN_WORD]
    return 0


cdef inline uint32_t weight_of(const Step* step) noexcept:
    """Roughly how many bits of surprise a character of this column is."""
    if step.kind == SPACE:
        return 3
    if step.kind == LETTER:
        return 4
    return 5 if step.kind == DIGIT else 8 if step.kind == UNSPACED or step.reading_count else 6


cdef inline size_t unchanged(size_t state) noexcept:
    return IDLE if state == CANDIDATE else state


@cython.final
cdef class Determiniser:
    cdef const Trie* trie
    cdef Arena arena
    cdef Buffer storage
    cdef State* states
    cdef size_t count, capacity
    cdef Spelling* spellings
    cdef size_t spelling_count
    cdef uint16_t* slots  # open addressing, with 0 for a free slot
    cdef size_t slot_mask
    cdef Attempts attempts

    def __cinit__(self, Columns columns not None, size_t capacity):
        self.trie, self.arena, self.storage = &columns.lexicon.trie, Arena(), Buffer()
        self.states = <State*>self.arena.take(capacity, sizeof(State))
        self.spellings = <Spelling*>self.storage.reserve(MOST_ATTEMPTS, sizeof(Spelling))
        self.count, self.capacity, self.slot_mask = IDLE_IN_WORD + 1, capacity, 1
        self.states[IDLE_IN_WORD].in_word = True
        while self.slot_mask < 2 * capacity:
            self.slot_mask = 2 * self.slot_mask + 1
        self.slots = <uint16_t*>self.arena.take(self.slot_mask + 1, sizeof(uint16_t))

    def __dealloc__(self):
        free_attempts(&self.attempts)

    cdef inline int fill(
        self, uint16_t* column, size_t number, const Step* step, uint64_t symbols, uint32_t cost
    ) except -1:
        cdef const State* state = &self.states[number]
        cdef bint in_word = is_word_kind(step.kind)
        cdef bint is_no_gap = in_word or step.kind == UNSPACED or step.kind == ENCLOSING
        cdef bint all_end = not state.count or is_no_gap and not state.wanted & symbols
        if state.ends_in_word if in_word else state.ends_at_boundary:
            column[number] = CANDIDATE_IN_WORD if in_word else CANDIDATE
        elif number > IDLE_IN_WORD and all_end:
            column[number] = column[IDLE + state.in_word]
        else:
            column[number] = self.follow(state, step[0], cost)
        return 0

    cdef Py_ssize_t follow(self, const State* state, Step step, uint32_t cost) except -1:
        cdef Attempts* attempts = &self.attempts
        cdef size_t index
        if not make_room(&attempts.alive, MOST_ATTEMPTS, sizeof(Attempt)):
            raise MemoryError()
        attempts.alive.count = state.count
        for index in range(state.count):
            attempt_at(attempts, index).spelling = self.spellings[state.first + index]
            attempt_at(attempts, index).place = 0
        step.after_boundary = not state.in_word
        advance(attempts, self.trie, &step)
        if attempts.out_of_memory:
            raise MemoryError()
        return self.state_for(is_word_kind(step.kind), cost)

    cdef Py_ssize_t state_for(self, bint in_word, uint32_t cost) except -1:
        """The state of the attempts that are alive."""
        cdef Spelling* spellings = self.spellings + self.spelling_count
        cdef Py_ssize_t too_many = CANDIDATE_IN_WORD if in_word else CANDIDATE
        cdef size_t index, count = 0
        cdef uint64_t digest = in_word
        cdef const State* known
        if self.attempts.alive.count == 0:
            return IDLE + in_word
        for index in range(self.attempts.alive.count):
            if count == MOST_ATTEMPTS:
                return too_many
            count += insert(spellings, count, loosened(attempt_at(&self.attempts, index).spelling))
        for index in range(count):
            digest = scrambled(digest + order_of(&spellings[index]))
        while self.slots[digest & self.slot_mask]:
            known = &self.states[self.slots[digest & self.slot_mask]]
            if known.count == count and known.in_word == in_word:
                if not memcmp(self.spellings + known.first, spellings, count * sizeof(Spelling)):
                    return self.slots[digest & self.slot_mask]
            digest += 1
        while self.count < self.capacity and self.count % 256 <= IDLE:
            self.states[self.count].cost = cost
            self.count += 1
        if self.count == self.capacity:
            return too_many
        self.slots[digest & self.slot_mask] = self.count
        self.states[self.count] = State(0, self.spelling_count, cost, count, in_word, False, False)
        for index in range(count):
            survey(&self.states[self.count], self.trie.nodes, &spellings[index])
        self.count += 1
        self.spelling_count += count
        self.spellings = <Spelling*>self.storage.reserve(
            self.spelling_count + MOST_ATTEMPTS, sizeof(Spelling)
        )
        return self.count - 1


cdef inline Spelling loosened(Spelling word) noexcept:
    word.doubts &= KEPT_DOUBTS
    word.sort = MIXED
    return word


cdef inline uint64_t order_of(const Spelling* word) noexcept:
    return <uint64_t>word.node << 32 ^ word.doubts ^ word.gap << 24 ^ word.stretch << 28


cdef inline bint insert(Spelling* spellings, size_t count, Spelling word) noexcept:
    """Keeps `spellings` sorted. Returns whether `word` is new."""
    cdef size_t index
    for index in range(count):
        if not memcmp(&spellings[index], &word, sizeof(Spelling)):
            return False
    while count and order_of(&spellings[count - 1]) > order_of(&word):
        spellings[count] = spellings[count - 1]
        count -= 1
    spellings[count] = word
    return True


cdef inline void survey(State* state, const Node* nodes, const Spelling* word) noexcept:
    """Notes what one of a state's attempts could take, and whether it could end."""
    cdef Sequel letter = Sequel(True, True, False, False, False), boundary = Sequel(0, 0, 0, 0, 0)
    cdef uint32_t number, wildcard
    cdef const Node* node
    if word.limit - word.node > WIDE_RANGE:
        state.wanted = <uint64_t>-1
    else:
        state.wanted |= <uint64_t>1 << nodes[word.node].symbol % 64
        for number in range(nodes[word.node].first_child, nodes[word.limit].first_child):
            state.wanted |= <uint64_t>1 << nodes[number].symbol % 64
    if word.gap != NO_GAP:
        return
    for number in range(word.node, word.limit):
        node = &nodes[number]
        if not node.flags & MAY_END or node.last_letters < word.stars:
            continue
        wildcard = child_of(nodes, number, WILDCARD)
        if node.rank != NO_RANK:
            state.ends_in_word |= may_end(word, node, &letter, False)
            state.ends_at_boundary |= may_end(word, node, &boundary, False)
        if wildcard and nodes[wildcard].rank != NO_RANK:
            state.ends_in_word |= may_end(word, node, &letter, True)
            state.ends_at_boundary |= may_end(word, node, &boundary, True)
