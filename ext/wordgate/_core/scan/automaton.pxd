from libc.stdint cimport uint32_t

from wordgate._core.base.memory cimport Arena, Buffer
from wordgate._core.scan.patterns cimport Patterns


# States are numbered breadth first from the root, 0, so a state's children are neighbours.
cdef struct State:
    uint32_t symbol  # on the edge from its parent; siblings are sorted by it
    uint32_t first_child  # its children end where the next state's begin
    uint32_t fail
    uint32_t depth
    uint32_t output  # the deepest state on its fail chain, itself included, that ends a pattern
    uint32_t rank  # of the entry whose pattern it ends


cdef struct Transitions:
    const State* states
    # Every transition of the first `dense_count` states, as `dense[symbol][state]`. The symbol is
    # known early, so its multiplication is done while the state is still being loaded.
    const uint32_t* dense
    size_t dense_count


cdef inline uint32_t step(
    const Transitions* transitions, uint32_t state, uint32_t symbol
) noexcept nogil:
    cdef const State* states = transitions.states
    cdef uint32_t child, siblings, half
    while state >= transitions.dense_count:
        child = states[state].first_child
        siblings = states[state + 1].first_child - child
        while siblings > 1:
            half = siblings // 2
            child += half if states[child + half].symbol <= symbol else 0
            siblings -= half
        if siblings and states[child].symbol == symbol:
            return child
        state = states[state].fail
    return (transitions.dense + symbol * transitions.dense_count)[state]


cdef inline uint32_t shorter_output(const State* states, uint32_t output) noexcept nogil:
    """The next pattern that ends where `output` does, or 0."""
    return states[states[output].fail].output


cdef class Automaton:
    cdef Arena arena
    cdef Buffer storage
    cdef Transitions transitions
    cdef uint32_t size

    cdef int grow_trie(self, Patterns patterns, uint32_t symbol_count) except -1
    cdef int link(self, uint32_t symbol_count) except -1
