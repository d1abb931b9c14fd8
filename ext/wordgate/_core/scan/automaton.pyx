"""The exact Aho-Corasick automaton: a full table for its shallow states, a sparse trie below.

Its size follows the list, not the alphabet, so it serves every list that the limits allow.
"""

from libc.stdlib cimport qsort

from wordgate._core.base.gil cimport share_gil
from wordgate._core.scan.patterns cimport Pattern

cdef enum:
    DENSE_BUDGET = 1 << 18  # transitions
    FEW_SIBLINGS = 16

cdef uint32_t NONE = 0xFFFFFFFFU


cdef class Automaton:
    def __cinit__(self, Patterns patterns not None, uint32_t symbol_count):
        self.arena = Arena()
        self.storage = Buffer()
        self.grow_trie(patterns, symbol_count)
        self.link(symbol_count)

    cdef int grow_trie(self, Patterns patterns, uint32_t symbol_count) except -1:
        # Until `link`, a state's `fail` heads the list of the patterns that pass through it.
        # The lists count patterns from 1, so that 0 ends them.
        cdef Arena scratch = Arena()
        cdef uint32_t* following = <uint32_t*>scratch.take(patterns.count + 1, sizeof(uint32_t))
        cdef uint32_t* heads = <uint32_t*>scratch.take(symbol_count, sizeof(uint32_t))
        cdef uint32_t* edges = <uint32_t*>scratch.take(symbol_count, sizeof(uint32_t))
        cdef State* states = <State*>self.storage.reserve(2, sizeof(State))
        cdef uint32_t state = 0, size = 1, member, rest, symbol, depth, edge_count, index
        cdef const Pattern* pattern
        for member in range(1, patterns.count):
            following[member] = member + 1
        states[0] = State(0, 0, 1 if patterns.count else 0, 0, 0, NONE)

        while state < size:
            share_gil(state)
            depth, member, edge_count = states[state].depth, states[state].fail, 0
            while member:
                share_gil(member)
                pattern, rest = &patterns.items[member - 1], following[member]
                if pattern.length == depth:
                    states[state].rank = min(states[state].rank, pattern.rank)
                else:
                    symbol = patterns.symbols[pattern.start + depth]
                    if not heads[symbol]:
                        edges[edge_count] = symbol
                        edge_count += 1
                    following[member] = heads[symbol]
                    heads[symbol] = member
                member = rest
            sort(edges, edge_count)
            if (size + edge_count + 1) * sizeof(State) > self.storage.capacity:
                states = <State*>self.storage.reserve(size + edge_count + 1, sizeof(State))
            states[state].first_child = size
            for index in range(edge_count):
                symbol = edges[index]
                states[size] = State(symbol, 0, heads[symbol], depth + 1, 0, NONE)
                heads[symbol] = 0
                size += 1
            state += 1
        states[size].first_child = size
        self.transitions.states, self.size = states, size
        return 0

    cdef int link(self, uint32_t symbol_count) except -1:
        cdef State* states = <State*>self.transitions.states
        cdef uint32_t state, child, fail
        cdef size_t symbol
        cdef size_t dense_count = min(self.size, max(1U, <uint32_t>DENSE_BUDGET // symbol_count))
        cdef uint32_t* dense = <uint32_t*>self.arena.take(
            dense_count * symbol_count, sizeof(uint32_t)
        )
        self.transitions = Transitions(states, dense, dense_count)
        states[0].fail = 0

        for state in range(self.size):
            share_gil(state)
            fail = states[state].fail
            if 0 < state < dense_count:
                for symbol in range(symbol_count):
                    dense[symbol * dense_count + state] = dense[symbol * dense_count + fail]
            for child in range(states[state].first_child, states[state + 1].first_child):
                states[child].fail = (
                    step(&self.transitions, fail, states[child].symbol) if state else 0
                )
                states[child].output = (
                    child if states[child].rank != NONE else states[states[child].fail].output
                )
                if state < dense_count:
                    dense[states[child].symbol * dense_count + state] = child
        return 0


cdef int compare(const void* left, const void* right) noexcept nogil:
    return <int>(<const uint32_t*>left)[0] - <int>(<const uint32_t*>right)[0]


cdef inline void sort(uint32_t* symbols, uint32_t count) noexcept:
    cdef uint32_t index, place, symbol
    if count > FEW_SIBLINGS:
        qsort(symbols, count, sizeof(uint32_t), compare)
        return
    for index in range(1, count):
        symbol, place = symbols[index], index
        while place and symbols[place - 1] > symbol:
            symbols[place] = symbols[place - 1]
            place -= 1
        symbols[place] = symbol
