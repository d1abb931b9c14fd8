from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from wordgate._core.keyword.glyphs cimport SCRIPTS, Characters, Glyph
from wordgate._core.base.memory cimport Arena, Buffer

cdef enum:
    ROOT = 0
    NO_RANK = -1

# Node.onward says what children there are. Its lowest bits are `a` to `z`, as in Glyph.looks.
cdef enum:
    ONWARD_SPACE = 1 << 26
    ONWARD_LOOKALIKE = 1 << 27
    ONWARD_OTHER = 1 << 28

# Node.flags
cdef enum:
    ENDS_ENTRY = 1
    ENDS_ALLOWED = 2
    LEADS_TO_ALLOWED = 4
    MAY_REPEAT = 8  # a letter that, in some entry, the same letter does not follow


# A prefix of some entries, with what the rule needs to know of its last glyph.
cdef struct Node:
    uint64_t key
    uint32_t parent
    int32_t rank  # of the blocked entry that ends here
    uint32_t onward
    uint32_t looks  # none unless it is a letter with no marks
    uint8_t kind
    uint8_t script
    uint8_t flags
    uint8_t depth  # stops at 4
    uint8_t word_length  # stops at 5


# A letter of the entries that is not Latin, but looks it.
cdef struct Lookalike:
    uint32_t key
    uint32_t looks
    uint8_t script


cdef struct Trie:
    Node* nodes
    uint32_t* slots  # open addressing by parent and key; ROOT marks a free slot
    size_t slot_mask
    Lookalike* lookalikes
    size_t lookalike_count
    uint32_t foreign_looks[<int>SCRIPTS]  # of the look-alikes that are not of this script
    bint starts_with_marked_symbol


cdef class GlyphTrie:
    cdef Characters characters
    cdef bint disguises
    cdef bint has_other_scripts  # than Latin, Cyrillic and Greek
    cdef Trie trie
    cdef size_t size
    cdef Buffer node_storage, lookalike_storage
    cdef Arena slot_storage

    cdef uint32_t add(self, str entry, int32_t rank) except? 0
    cdef uint32_t extend(self, uint32_t parent, const Glyph* glyph) except 0
    cdef int add_lookalike(self, const Node* node) except -1
    cdef int grow_slots(self) except -1


cdef inline uint32_t* slot_for(const Trie* trie, uint32_t parent, uint64_t key) noexcept nogil:
    cdef size_t at = (key + (<uint64_t>parent << 21)) * 0x9E3779B97F4A7C15ULL >> 32
    cdef uint32_t* slot
    cdef const Node* node
    while True:
        slot = &trie.slots[at & trie.slot_mask]
        node = &trie.nodes[slot[0]]
        if slot[0] == ROOT or node.key == key and node.parent == parent:
            return slot
        at += 1


cdef inline uint32_t child_of(const Trie* trie, uint32_t parent, uint64_t key) noexcept nogil:
    """ROOT if there is none."""
    return slot_for(trie, parent, key)[0]
