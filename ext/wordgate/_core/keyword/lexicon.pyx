"""KeywordFilter's blocked entries and allowed phrases, in one trie of glyphs."""

cimport cython

from wordgate._core.base.gil cimport share_gil
from wordgate._core.keyword.glyphs cimport (
    KATAKANA, LETTER, MARK, SPACE, Glyph, Reader, glyph_at, read_character, start_reading
)
from wordgate._core.keyword.letters cimport BETWEEN_WORDS, WILDCARD, Letter
from wordgate._core.scan.automaton cimport Automaton, State
from wordgate._core.scan.patterns cimport Patterns
from wordgate._core.text.view cimport Text, char_at, str_from, view

from wordgate.errors import ConfigError

cdef enum:
    LONGEST_WITH_ACCENTS = 5  # glyphs; a longer entry also matches without its accents
    LAST_CODE_POINT = 0x10FFFF


@cython.final
cdef class Lexicon:
    """`entries` are the `words` that `allow` does not remove; a rank is an index into them.

    `split_wildcards` gives an entry's stem and whether a wildcard comes before it and after it.
    With None in its place, all stars are literal.
    """

    def __cinit__(
        self,
        Characters characters not None,
        tuple words,
        tuple allow,
        bint disguises,
        split_wildcards,
    ):
        cdef Patterns patterns = Patterns()
        cdef Speller speller
        cdef list entries = [], allowed = []
        cdef set removed = set()
        self.characters, self.letters = characters, Letters()
        self.trie.tables, self.trie.letters = &characters.tables[disguises], &self.letters.index
        speller = Speller(self, split_wildcards)
        for index, phrase in enumerate(allow):
            removed.add(speller.spell(phrase, True, "allow", index))
            for spelling in spellings(phrase):
                allowed.append(speller.spell(spelling, True, "allow", index))
                patterns.add(allowed[len(allowed) - 1], <uint32_t>NO_RANK)
        for index, entry in enumerate(words):
            share_gil(index)
            if removed and speller.spell(entry, True, "words", index) in removed:
                continue
            for spelling in spellings(entry):
                patterns.add(speller.spell(spelling, not disguises, "words", index), len(entries))
            entries.append(entry)
        self.entries = tuple(entries)
        self.letters.finish(self.trie.tables)
        make_nodes(self, Automaton(patterns, self.letters.count))
        for pattern in allowed:
            mark_allowed(<Node*>self.trie.nodes, pattern)
        note_ends(<Node*>self.trie.nodes, self.size)
        make_sets(self)
        self.trie.anywhere = child_of(self.trie.nodes, ROOT, WILDCARD)
        self.trie.has_open_ends, self.trie.has_allowed = speller.saw_open_end, bool(allow)


cdef tuple spellings(entry):
    cdef Text text
    view(entry, &text)
    if not text.is_ascii and ("ß" in entry or "ẞ" in entry):
        return entry, entry.replace("ß", "ss").replace("ẞ", "ss")
    return (entry,)


@cython.final
cdef class Speller:
    """Spells entries in the symbols of a lexicon's letters."""

    cdef Letters letters
    cdef const Tables* tables
    cdef object split_wildcards
    cdef bint saw_open_end
    cdef Buffer glyph_storage, symbol_storage

    def __cinit__(self, Lexicon lexicon not None, split_wildcards):
        self.letters, self.tables = lexicon.letters, lexicon.trie.tables
        self.split_wildcards = split_wildcards
        self.glyph_storage, self.symbol_storage = Buffer(), Buffer()

    cdef str spell(self, entry, bint keeps_accents, str name, index):
        """A character for each symbol. `name` and `index` say where the entry is, for errors."""
        cdef bint any_start = False, any_end = False
        cdef size_t at, length = 0, count, blanks = 0
        if self.split_wildcards is not None and "*" in entry:
            entry, any_start, any_end = self.split_wildcards(entry)
            self.saw_open_end |= any_end
        count = self.read(entry)
        cdef const Glyph* glyphs = <Glyph*>self.glyph_storage.data
        cdef uint32_t* symbols = <uint32_t*>self.symbol_storage.reserve(count + 2, sizeof(uint32_t))
        for at in range(count):
            blanks += is_blank(&glyphs[at])
        if blanks == count:
            raise ConfigError(f"{name}[{index}] is empty or blank once normalised")
        keeps_accents |= count - blanks <= LONGEST_WITH_ACCENTS
        symbols[0], length = WILDCARD, any_start
        for at in range(count):
            if is_blank(&glyphs[at]):
                continue
            if length > <size_t>any_start and is_blank(&glyphs[at - 1]):
                symbols[length] = BETWEEN_WORDS
                length += 1
            symbols[length] = self.letters.symbol_for(
                &glyphs[at], glyphs[at].accents if keeps_accents else 0
            )
            length += 1
        symbols[length] = WILDCARD
        if self.letters.count > LAST_CODE_POINT:
            raise ConfigError("the list passes the limit of 1,114,000 different letters")
        return str_from(4, symbols, length + any_end)

    cdef Py_ssize_t read(self, entry) except -1:
        """Puts the entry's glyphs in `glyph_storage`, and returns their number."""
        cdef Reader reader
        cdef Text text
        cdef Py_ssize_t index, copied = 0
        cdef uint32_t point
        view(entry, &text)
        cdef Glyph* glyphs = <Glyph*>self.glyph_storage.reserve(4 * text.length, sizeof(Glyph))
        start_reading(&reader, self.tables)
        for index in range(text.length):
            point = char_at(&text, index)
            read_character(&reader, c"i" if point == c"I" else point, index)
            while copied < reader.count - (index + 1 < text.length):
                glyphs[copied] = glyph_at(&reader, copied)[0]
                copied += 1
        return copied


cdef inline bint is_blank(const Glyph* glyph) noexcept:
    """A mark is a glyph only when nothing comes before it."""
    return glyph.kind == SPACE or glyph.kind == MARK


cdef int make_nodes(Lexicon lexicon, Automaton automaton) except -1:
    """The automaton's states are the trie, in the order that nodes need."""
    cdef const State* states = automaton.transitions.states
    cdef size_t parent, child
    lexicon.storage, lexicon.size = Buffer(), automaton.size
    cdef Node* nodes = <Node*>lexicon.storage.reserve(lexicon.size + 1, sizeof(Node))
    lexicon.trie.nodes = nodes
    nodes[ROOT] = Node(0, BETWEEN_WORDS, 0, NO_RANK, NO_RANK, SPACE, 0, ALL_KATAKANA, 0, 0, 0, 0)
    for parent in range(lexicon.size):
        share_gil(parent)
        nodes[parent].first_child = states[parent].first_child
        for child in range(states[parent].first_child, states[parent + 1].first_child):
            nodes[child] = extended(&nodes[parent], states[child].symbol, lexicon.trie.letters)
            nodes[child].rank = states[child].rank
            nodes[parent].onward |= bit_of(states[child].symbol)
    nodes[lexicon.size].first_child = lexicon.size
    return 0


cdef inline Node extended(const Node* parent, uint32_t symbol, const LetterIndex* index) noexcept:
    cdef const Letter* letter = &index.letters[symbol]
    cdef Node node = Node(0, symbol, 0, NO_RANK, NO_RANK, letter.kind, letter.script, 0, 0, 0, 0, 0)
    if symbol == WILDCARD:  # an entry that starts with one goes on as from the root
        node.flags = ALL_KATAKANA
        return node
    node.length, node.glyphs = one_more(parent.length), parent.glyphs
    if symbol == BETWEEN_WORDS:
        return node
    node.glyphs, node.word_length = one_more(parent.glyphs), one_more(parent.word_length)
    node.last_letters = one_more(parent.last_letters) if letter.kind == LETTER else 0
    node.flags = parent.flags & (VARIED | (ALL_KATAKANA if letter.script == KATAKANA else 0))
    if parent.word_length:
        node.flags |= DOUBLES if symbol == parent.symbol else VARIED
    return node


cdef inline uint8_t one_more(uint8_t count) noexcept:
    return count + (count < 255)


cdef int mark_allowed(Node* nodes, str pattern) except -1:
    cdef uint32_t node = ROOT
    cdef Py_UCS4 symbol
    for symbol in pattern:
        node = child_of(nodes, node, symbol)
        nodes[node].flags |= LEADS_TO_ALLOWED
    nodes[node].flags |= ENDS_ALLOWED
    return 0


cdef void note_ends(Node* nodes, size_t size) noexcept:
    """Children first, so that each node learns what lies below it."""
    cdef size_t number, child
    cdef Node* node
    for number in reversed(range(size)):
        node = &nodes[number]
        if node.rank != NO_RANK:
            node.flags |= LEADS_TO_ENTRY | MAY_END
        if node.flags & ENDS_ALLOWED:
            node.flags |= MAY_END
        if number != ROOT and (child := child_of(nodes, number, WILDCARD)):
            node.open_rank = nodes[child].rank
            node.flags |= MAY_END | (OPENS_ALLOWED if nodes[child].flags & ENDS_ALLOWED else 0)
        for child in range(node.first_child, nodes[number + 1].first_child):
            node.flags |= nodes[child].flags & LEADS_TO_ENTRY


cdef int make_sets(Lexicon lexicon) except -1:
    cdef size_t node, size = lexicon.size // 64 + 1
    cdef uint64_t onward, bit
    lexicon.arena = Arena()
    cdef uint64_t* ends = <uint64_t*>lexicon.arena.take(size, sizeof(uint64_t))
    cdef size_t rows = min(lexicon.letters.count, <uint32_t>LATER_SYMBOLS + 1)
    cdef uint64_t* parents = <uint64_t*>lexicon.arena.take(rows * size, sizeof(uint64_t))
    lexicon.trie.ends, lexicon.trie.parents, lexicon.trie.set_size = ends, parents, size
    for node in range(lexicon.size):
        bit, onward = <uint64_t>1 << node % 64, lexicon.trie.nodes[node].onward
        ends[node // 64] |= bit if lexicon.trie.nodes[node].flags & MAY_END else 0
        while onward:
            parents[lowest_bit(onward) * size + node // 64] |= bit
            onward &= onward - 1
    return 0
