"""KeywordFilter's blocked entries and allowed phrases, in one trie of glyphs."""

cimport cython
from libc.string cimport memset

from wordgate._core.keyword.glyphs cimport (
    LETTER, MARK, OTHER_SCRIPT, SPACE, UNSPACED, Reader, add_piece, glyph_at, look_of, pieces_of,
    start_reading
)

from wordgate.errors import ConfigError

cdef enum:
    FIRST_SLOTS = 256
    MAX_NODES = 64 << 20

cdef Glyph BETWEEN_WORDS
BETWEEN_WORDS.key = BETWEEN_WORDS.base = c" "
BETWEEN_WORDS.kind = SPACE


@cython.final
cdef class GlyphTrie:
    def __cinit__(self, Characters characters not None, bint disguises):
        self.characters, self.disguises = characters, disguises
        self.node_storage, self.lookalike_storage = Buffer(), Buffer()
        self.trie.nodes = <Node*>self.node_storage.reserve(1, sizeof(Node))
        memset(self.trie.nodes, 0, sizeof(Node))
        self.size = 1
        self.grow_slots()

    cdef uint32_t add(self, str entry, int32_t rank) except? 0:
        """Adds a blocked entry, or with NO_RANK an allowed one. Returns ROOT if it is blank."""
        cdef Reader reader
        cdef uint32_t point, node = ROOT
        cdef const uint32_t* pieces
        cdef const Glyph* finished
        cdef bint after_space = False
        start_reading(&reader, &self.characters.tables, self.disguises)
        for point in entry + " ":  # the space finishes the last glyph
            for at in range(pieces_of(reader.tables, &point, &pieces)):
                if add_piece(&reader, pieces[at], 0, False) == NULL or reader.count == 1:
                    continue
                finished = glyph_at(&reader, reader.count - 2)
                if finished.kind == SPACE or finished.kind == MARK:
                    after_space = node != ROOT
                    continue
                if after_space:
                    node, after_space = self.extend(node, &BETWEEN_WORDS), False
                node = self.extend(node, finished)
        if node != ROOT:
            end_entry(self.trie.nodes, node, rank)
        return node

    cdef uint32_t extend(self, uint32_t parent, const Glyph* glyph) except 0:
        cdef uint32_t* slot = slot_for(&self.trie, parent, glyph.key)
        cdef uint32_t child = slot[0]
        if child != ROOT:
            return child
        if self.size == MAX_NODES:
            raise ConfigError("the list passes the limit of 64 Mi characters once folded")
        self.trie.nodes = <Node*>self.node_storage.reserve(self.size + 1, sizeof(Node))
        slot[0] = child = self.size
        self.size += 1

        cdef bint is_marked = glyph.key != glyph.base
        cdef uint32_t looks = glyph.looks if glyph.kind == LETTER and not is_marked else 0
        cdef Node* above = &self.trie.nodes[parent]
        cdef Node* node = &self.trie.nodes[child]
        node[0] = Node(glyph.key, parent, NO_RANK, 0, looks, glyph.kind, glyph.script, 0, 0, 0)
        node.depth = min(above.depth + 1, 4)
        node.word_length = 0 if node.kind == SPACE else min(above.word_length + 1, 5)
        if above.kind == LETTER and above.key != node.key:
            above.flags |= MAY_REPEAT
        if glyph.kind == UNSPACED or glyph.kind == LETTER and glyph.script == OTHER_SCRIPT:
            self.has_other_scripts = True
        if parent == ROOT and is_marked and glyph.kind != LETTER:
            self.trie.starts_with_marked_symbol = True
        if c"a" <= node.key <= c"z":
            above.onward |= look_of(node.key)
        elif node.kind == SPACE:
            above.onward |= ONWARD_SPACE
        else:
            above.onward |= ONWARD_OTHER
            if looks:
                above.onward |= ONWARD_LOOKALIKE
                self.add_lookalike(node)
        if 2 * self.size > self.trie.slot_mask:
            self.grow_slots()
        return child

    cdef int add_lookalike(self, const Node* node) except -1:
        cdef Trie* trie = &self.trie
        cdef size_t index
        for index in range(trie.lookalike_count):
            if trie.lookalikes[index].key == node.key:
                return 0
        trie.lookalikes = <Lookalike*>self.lookalike_storage.reserve(
            trie.lookalike_count + 1, sizeof(Lookalike)
        )
        trie.lookalikes[trie.lookalike_count] = Lookalike(node.key, node.looks, node.script)
        trie.lookalike_count += 1
        for index in range(<size_t>SCRIPTS):
            if index != node.script:
                trie.foreign_looks[index] |= node.looks
        return 0

    cdef int grow_slots(self) except -1:
        cdef size_t index, count = max(2 * (self.trie.slot_mask + 1), <size_t>FIRST_SLOTS)
        cdef const Node* nodes = self.trie.nodes
        self.slot_storage = Arena()
        self.trie.slots = <uint32_t*>self.slot_storage.take(count, sizeof(uint32_t))
        self.trie.slot_mask = count - 1
        for index in range(1, self.size):
            slot_for(&self.trie, nodes[index].parent, nodes[index].key)[0] = index
        return 0


cdef void end_entry(Node* nodes, uint32_t last, int32_t rank) noexcept:
    nodes[last].flags |= ENDS_ENTRY | (MAY_REPEAT if nodes[last].kind == LETTER else 0)
    if rank == NO_RANK:
        nodes[last].flags |= ENDS_ALLOWED
        while last != ROOT:
            nodes[last].flags |= LEADS_TO_ALLOWED
            last = nodes[last].parent
    elif nodes[last].rank == NO_RANK:
        nodes[last].rank = rank
