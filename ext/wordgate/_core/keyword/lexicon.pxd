from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from wordgate._core.base.kernels cimport lowest_bit
from wordgate._core.base.memory cimport Arena, Buffer
from wordgate._core.keyword.glyphs cimport Characters, Tables
from wordgate._core.keyword.letters cimport LetterIndex, Letters

cdef enum:
    ROOT = 0
    NO_RANK = -1
    LATER_SYMBOLS = 63  # the bit of Node.onward that stands for this symbol and all after it

# Node.flags
cdef enum:
    ENDS_ALLOWED = 1
    MAY_END = 2  # an entry or an allowed phrase ends here, or in a wildcard after it
    LEADS_TO_ENTRY = 4
    LEADS_TO_ALLOWED = 8
    DOUBLES = 16  # the glyph before is the same
    VARIED = 32  # its word has two different glyphs so far
    ALL_KATAKANA = 64
    OPENS_ALLOWED = 128  # an allowed phrase ends in a wildcard after it


# A prefix of some entries, with what the rule needs to know of its last glyph. Nodes are numbered
# breadth first, so those at any one depth below a node are neighbours. Counts stop at 255.
cdef struct Node:
    uint64_t onward  # a bit for the symbol of each child
    uint32_t symbol
    uint32_t first_child  # its children are in order of symbol, and end where the next node's begin
    int32_t rank  # of the blocked entry that ends here
    int32_t open_rank  # of the one that ends in a wildcard after it
    uint8_t kind
    uint8_t script
    uint8_t flags
    uint8_t length  # in glyphs, with one for each space
    uint8_t glyphs  # without the spaces
    uint8_t word_length
    uint8_t last_letters  # how many letters in a row it ends with


cdef struct Trie:
    const Tables* tables
    const LetterIndex* letters
    const Node* nodes
    # Sets of nodes, a bit for each, so that those under some stars are searched 64 at a time.
    const uint64_t* ends  # those that have MAY_END
    const uint64_t* parents  # for each bit of Node.onward, those that have it
    size_t set_size  # in words
    uint32_t anywhere  # the node of a leading wildcard, or ROOT if no entry has one
    bint has_open_ends  # some entry ends in a wildcard
    bint has_allowed


cdef class Lexicon:
    cdef Characters characters
    cdef Letters letters
    cdef Buffer storage
    cdef Arena arena
    cdef Trie trie
    cdef size_t size
    cdef readonly tuple entries


cdef inline uint64_t bit_of(uint32_t symbol) noexcept nogil:
    return <uint64_t>1 << min(symbol, <uint32_t>LATER_SYMBOLS)


cdef inline uint32_t child_of(const Node* nodes, uint32_t parent, uint32_t symbol) noexcept nogil:
    """ROOT if there is none."""
    cdef uint64_t bit = bit_of(symbol)
    if not nodes[parent].onward & bit:
        return ROOT
    cdef uint32_t child = nodes[parent].first_child
    if nodes[parent].onward & (bit - 1):
        child += count_bits(nodes[parent].onward & (bit - 1))
    if symbol < LATER_SYMBOLS:
        return child
    cdef uint32_t half, siblings = nodes[parent + 1].first_child - child
    while siblings > 1:
        half = siblings // 2
        child += half if nodes[child + half].symbol <= symbol else 0
        siblings -= half
    return child if nodes[child].symbol == symbol else ROOT


cdef inline const uint64_t* parents_of(const Trie* trie, uint32_t symbol) noexcept nogil:
    return trie.parents + min(symbol, <uint32_t>LATER_SYMBOLS) * trie.set_size


cdef inline uint32_t next_in(const uint64_t* members, uint32_t node, uint32_t limit) noexcept nogil:
    """The first of a set of nodes after `node` and before `limit`, or else ROOT."""
    cdef uint64_t bits
    node += 1
    while node < limit:
        if bits := members[node // 64] >> node % 64:
            node += lowest_bit(bits)
            return node if node < limit else ROOT
        node = (node | 63) + 1
    return ROOT


cdef inline uint32_t count_bits(uint64_t bits) noexcept nogil:
    """Not every processor that this code runs on has an instruction for it."""
    bits -= bits >> 1 & 0x5555555555555555ULL
    bits = (bits & 0x3333333333333333ULL) + (bits >> 2 & 0x3333333333333333ULL)
    return (bits + (bits >> 4) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL >> 56
