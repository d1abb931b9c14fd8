"""The prefilter's table, which is derived by running the rule itself on columns.

A state is a set of attempts that have lost most of their doubts. That can only add matches, so
the table finds all that the rule does. There are far too many such sets to make them all, and few
that any traffic reaches, so a transition is worked out when a text first needs it.

Threads read the table without a lock. An entry changes at most once, from UNKNOWN to its value,
and both are right: UNKNOWN only leaves more of the text to the search.
"""

cimport cython
from cpython.mem cimport PyMem_RawFree
from cpython.pythread cimport (
    NOWAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock,
    PyThread_release_lock
)
from libc.stdint cimport uint64_t
from libc.string cimport memcmp

from wordgate._core.keyword.attempts cimport Attempt, advance, attempt_at, free_attempts
from wordgate._core.keyword.columns cimport UNJUDGED, UNSEEN
from wordgate._core.keyword.glyphs cimport ENCLOSING, UNSPACED, is_word_kind, scrambled
from wordgate._core.keyword.lexicon cimport MAY_END, NO_RANK, Node
from wordgate._core.keyword.spelling cimport (
    DIGIT_STANDS_IN, FEW_LETTERS, MIXED, NOISE, NO_GAP, NO_LETTER, SPACED, SPACES, STARRED,
    UNDER_TWO_LETTERS, UNSPACEABLE, Sequel, Step, boundary_sequel, may_end, moot_doubts
)
from wordgate._core.keyword.vector cimport make_room


cdef extern from "Python.h":
    void* PyMem_RawCalloc(size_t count, size_t size)

cdef enum:
    # Without these, every table of numbers and every pair of words would be full of candidates.
    KEPT_DOUBTS = NO_LETTER | UNDER_TWO_LETTERS | DIGIT_STANDS_IN | UNSPACEABLE | SPACED | STARRED
    MOST_ATTEMPTS = 24  # in a state
    USUAL_ATTEMPTS = 4  # on average
    PLAIN_ATTEMPTS = 3
    FEWEST_STATES = 1024
    STATES_FOR_A_NODE = 16
    MOST_STATES = 63 << 10
    MOST_TRANSITIONS = 6 << 20


# What a state's attempts could do next.
cdef struct Outlook:
    uint64_t wanted  # a bit, modulo 64, for each symbol that one could take
    bint ends_in_word  # an entry ends if a letter or digit comes next
    bint ends_at_boundary


@cython.final
cdef class Transitions:
    def __cinit__(self, Columns columns not None):
        cdef size_t column, height = FEWEST_STATES + STATES_FOR_A_NODE * columns.lexicon.size
        cdef uint16_t* entries
        height = min(height, <size_t>MOST_STATES, MOST_TRANSITIONS // columns.count)
        self.height = height // 64 * 64 + 32  # so that the columns start in different cache sets
        self.columns, self.arena, self.slot_mask = columns, Arena(), 1
        while self.slot_mask < self.height + self.height // 2:
            self.slot_mask = 2 * self.slot_mask + 1
        self.slots = <uint16_t*>self.arena.take(self.slot_mask + 1, sizeof(uint16_t))
        self.states = <State*>self.arena.take(self.height, sizeof(State))
        # An arena would ask for huge pages, and most of these two is never touched.
        self.spellings = <Spelling*>PyMem_RawCalloc(self.height, USUAL_ATTEMPTS * sizeof(Spelling))
        self.table = <uint16_t*>PyMem_RawCalloc(columns.count * self.height, sizeof(uint16_t))
        self.lock = PyThread_allocate_lock()
        if not (self.spellings and self.table and self.lock):
            raise MemoryError()
        self.state_count, self.states[IDLE_IN_WORD].in_word = IDLE_IN_WORD + 1, True
        for column in range(columns.count):
            entries = self.table + column * self.height
            entries[IDLE] = entries[UNKNOWN] = entries[CANDIDATE] = self.follow(IDLE, column)
            entries[IDLE_IN_WORD] = self.follow(IDLE_IN_WORD, column)
        if self.attempts.out_of_memory:
            raise MemoryError()

    def __dealloc__(self):
        free_attempts(&self.attempts)
        PyMem_RawFree(self.spellings)
        PyMem_RawFree(self.table)
        if self.lock:
            PyThread_free_lock(self.lock)

    cdef size_t work_out(self, size_t state, size_t column) noexcept nogil:
        """Fills in one transition and returns it, unless another thread is at work."""
        if not PyThread_acquire_lock(self.lock, NOWAIT_LOCK):
            return UNKNOWN
        cdef uint16_t* entry = self.table + column * self.height + state
        if entry[0] == UNKNOWN:
            entry[0] = self.follow(state, column)
        state = entry[0]
        PyThread_release_lock(self.lock)
        return state

    cdef size_t follow(self, size_t state, size_t column) noexcept nogil:
        cdef const State* before = &self.states[state]
        cdef const Spelling* spellings = self.spellings + before.first
        cdef Step step = self.columns.steps[column]
        cdef size_t index
        if column == UNSEEN or column == UNJUDGED:
            return state if column == UNSEEN else CANDIDATE
        if not make_room(&self.attempts.alive, before.count, sizeof(Attempt)):
            return CANDIDATE
        self.attempts.alive.count = before.count
        for index in range(before.count):
            attempt_at(&self.attempts, index)[0] = Attempt(spellings[index], 0, 0, False)
        step.after_boundary = not before.in_word
        advance(&self.attempts, &self.columns.lexicon.trie, &step)
        if self.attempts.out_of_memory:
            return CANDIDATE
        # A tail may yet change a Hangul syllable, so the search must never restart right after one.
        if self.attempts.alive.count or step.kind == UNSPACED and self.columns.has_hangul:
            return self.state_for(is_word_kind(step.kind))
        return IDLE_IN_WORD if is_word_kind(step.kind) else IDLE

    cdef size_t state_for(self, bint in_word) noexcept nogil:
        """The state of the attempts that are alive, or CANDIDATE if there is no room for it."""
        cdef Spelling* spellings = self.spellings + self.spelling_count  # the room stays free
        cdef size_t index, state, count = 0
        cdef uint64_t digest = in_word
        cdef const State* known
        cdef Spelling word
        for index in range(self.attempts.alive.count):
            if count == MOST_ATTEMPTS:
                return CANDIDATE
            word = attempt_at(&self.attempts, index).spelling
            count += insert(spellings, count, loosened(word, self.columns.lexicon.trie.nodes))
        for index in range(count):
            digest = scrambled(digest + order_of(&spellings[index]))
        while state := self.slots[digest & self.slot_mask]:
            known = &self.states[state]
            if known.count == count and known.in_word == in_word:
                if not memcmp(self.spellings + known.first, spellings, count * sizeof(Spelling)):
                    return state
            digest += 1
        state = self.state_count + (IDLE_IN_WORD + 1 if self.state_count % 256 == 0 else 0)
        # Half of the table is kept for plain words, so that junk cannot crowd them out.
        cdef size_t room = self.height if are_plain(spellings, count) else self.height // 2
        if state >= room or self.spelling_count + count + MOST_ATTEMPTS > USUAL_ATTEMPTS * room:
            return CANDIDATE
        self.slots[digest & self.slot_mask], self.state_count = state, state + 1
        self.states[state] = State(self.spelling_count, count, in_word)
        self.spelling_count += count
        self.fill_plain_transitions(state)
        return state

    cdef void fill_plain_transitions(self, size_t state) noexcept nogil:
        """Those on which an entry ends, and those on a letter that ends every attempt.

        They are most of a state's transitions, and none needs a new state.
        """
        cdef const State* known = &self.states[state]
        cdef Outlook outlook = Outlook(0, False, False)
        cdef size_t index, column
        cdef uint16_t* entries
        cdef int kind
        for index in range(known.first, known.first + known.count):
            look_ahead(&outlook, self.columns.lexicon.trie.nodes, &self.spellings[index])
        for column in range(self.columns.count):
            entries, kind = self.table + column * self.height, self.columns.steps[column].kind
            if column == UNSEEN:
                entries[state] = state
            elif outlook.ends_in_word if is_word_kind(kind) else outlook.ends_at_boundary:
                entries[state] = CANDIDATE
            elif is_word_kind(kind) or kind == UNSPACED or kind == ENCLOSING:
                if not outlook.wanted & self.columns.symbols[column]:
                    entries[state] = entries[IDLE_IN_WORD if known.in_word else IDLE]


cdef inline Spelling loosened(Spelling word, const Node* nodes) noexcept nogil:
    """A spelling that can do all that `word` can, and that many others also come to."""
    word.doubts &= KEPT_DOUBTS & ~moot_doubts(&word, &nodes[word.node])
    if nodes[word.node].word_length > 1 and not word.doubts & (DIGIT_STANDS_IN | STARRED):
        word.doubts &= ~FEW_LETTERS
    if SPACES < word.gap < NOISE:
        word.gap = SPACES
    word.sort = MIXED
    return word


cdef inline bint are_plain(const Spelling* spellings, size_t count) noexcept nogil:
    """Whether ordinary prose could lead to these: a word, and perhaps a stem inside it."""
    cdef size_t index
    for index in range(count):
        if spellings[index].doubts & (DIGIT_STANDS_IN | SPACED | STARRED):
            return False
    return count <= PLAIN_ATTEMPTS


cdef inline uint64_t order_of(const Spelling* word) noexcept nogil:
    return <uint64_t>word.node << 32 ^ word.doubts ^ word.gap << 24 ^ word.stretch << 28


cdef inline bint insert(Spelling* spellings, size_t count, Spelling word) noexcept nogil:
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


cdef inline void look_ahead(
    Outlook* outlook, const Node* nodes, const Spelling* word
) noexcept nogil:
    cdef Sequel boundary = boundary_sequel(), letter = boundary
    cdef uint32_t number
    cdef const Node* node
    letter.continues_word = letter.is_letter = True
    outlook.wanted |= <uint64_t>1 << nodes[word.node].symbol % 64
    for number in range(nodes[word.node].first_child, nodes[word.limit].first_child):
        outlook.wanted |= <uint64_t>1 << nodes[number].symbol % 64
    for number in range(word.node, word.limit if word.gap == NO_GAP else 0):
        node = &nodes[number]
        if not node.flags & MAY_END or node.last_letters < word.stars:
            continue
        if node.rank != NO_RANK:
            outlook.ends_in_word |= may_end(word, node, &letter, False)
            outlook.ends_at_boundary |= may_end(word, node, &boundary, False)
        if node.open_rank != NO_RANK:
            outlook.ends_in_word |= may_end(word, node, &letter, True)
            outlook.ends_at_boundary |= may_end(word, node, &boundary, True)
