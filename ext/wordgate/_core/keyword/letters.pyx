"""The distinct glyphs of a list, and which of them a glyph of the text may be read as."""

cimport cython

from wordgate._core.base.kernels cimport lowest_bit
from wordgate._core.keyword.glyphs cimport COMMON, HAN, HANGUL, LETTER, NO_SCRIPT, OTHER, SPACE
from wordgate._core.text.fold cimport value_at


@cython.final
cdef class Letters:
    """Call `symbol_for` on each glyph of the list, and then `finish`."""

    def __cinit__(self):
        self.storage, self.reading_storage = Buffer(), Buffer()
        self.arena, self.by_base = Arena(), CodeTable()
        cdef Letter* letters = <Letter*>self.storage.reserve(2, sizeof(Letter))
        letters[BETWEEN_WORDS] = Letter(0, 0, 0, 0, 0, SPACE, 0)
        letters[WILDCARD] = Letter(0, 0, 0, 0, 0, OTHER, 0)
        self.index.letters, self.count = letters, 2
        self.index.first_with_base = self.by_base.pages
        self.grow_slots()

    cdef uint32_t symbol_for(self, const Glyph* glyph, uint32_t accents) except 0:
        """`accents` take the place of the glyph's own."""
        cdef bint is_plain = glyph.key < COMMON and not accents
        if is_plain and self.common_symbols[glyph.key]:
            return self.common_symbols[glyph.key]
        cdef uint32_t symbol = slot_for(&self.index, glyph.key)[0]
        while symbol and self.index.letters[symbol].accents != accents:
            symbol = self.index.letters[symbol].next_with_key
        symbol = symbol or self.add(glyph, accents)
        if is_plain:
            self.common_symbols[glyph.key] = symbol
        return symbol

    cdef uint32_t add(self, const Glyph* glyph, uint32_t accents) except 0:
        cdef Letter* letters = <Letter*>self.storage.reserve(self.count + 1, sizeof(Letter))
        cdef uint32_t symbol = self.count
        self.index.letters = letters
        cdef uint32_t* with_key = slot_for(&self.index, glyph.key)
        cdef uint32_t* with_base = self.by_base.slot(glyph.base)
        cdef uint32_t looks = glyph.looks if glyph.kind == LETTER and glyph.key == glyph.base else 0
        letters[symbol] = Letter(
            glyph.key, accents, looks, with_key[0], with_base[0], glyph.kind, glyph.script
        )
        with_key[0] = with_base[0] = symbol
        self.index.has_han |= glyph.script == HAN
        self.index.has_hangul |= glyph.script == HANGUL
        self.count += 1
        if 2 * self.count > self.index.slot_mask:
            self.grow_slots()
        return symbol

    cdef int grow_slots(self) except -1:
        cdef size_t symbol, size = max(4 * (self.index.slot_mask + 1), <size_t>256)
        self.slot_storage = Arena()
        self.index.slots = <uint32_t*>self.slot_storage.take(size, sizeof(uint32_t))
        self.index.slot_mask = size - 1
        for symbol in range(2, self.count):
            slot_for(&self.index, self.index.letters[symbol].key)[0] = symbol
        return 0

    cdef int finish(self, const Tables* tables) except -1:
        cdef LetterIndex* index = &self.index
        cdef uint32_t symbol, look, point, used = 0
        cdef Reading* readings
        lookalikes = []
        for look in range(26):
            for symbol in range(self.count):
                if index.letters[symbol].looks >> look & 1:
                    lookalikes.append(symbol)
            index.lookalike_starts[look + 1] = len(lookalikes)
        index.lookalikes = <uint32_t*>self.arena.take(len(lookalikes), sizeof(uint32_t))
        for look, symbol in enumerate(lookalikes):
            (<uint32_t*>index.lookalikes)[look] = symbol

        cdef uint32_t* chain_lengths = <uint32_t*>self.arena.take(self.count, sizeof(uint32_t))
        for symbol in range(2, self.count):
            chain_lengths[symbol] = 1 + chain_lengths[index.letters[symbol].next_with_base]
            index.most_readings = max(index.most_readings, chain_lengths[symbol])
        index.most_readings += len(lookalikes)

        for point in range(<uint32_t>COMMON):
            readings = <Reading*>self.reading_storage.reserve(
                used + index.most_readings, sizeof(Reading)
            )
            used += find_readings(index, &tables.common[point], False, readings + used)
            index.common_readings, index.common_starts[point + 1] = readings, used
        return 0


cdef inline uint32_t* slot_for(const LetterIndex* index, uint64_t key) noexcept nogil:
    cdef size_t at = key * 0x9E3779B97F4A7C15ULL >> 32
    cdef uint32_t* slot
    while True:
        slot = &index.slots[at & index.slot_mask]
        if slot[0] == 0 or index.letters[slot[0]].key == key:
            return slot
        at += 1


cdef size_t find_readings(
    const LetterIndex* index, const Glyph* glyph, bint any_marks, Reading* readings
) noexcept nogil:
    """A glyph is itself, or a letter of another script that it looks like. Returns how many.

    With `any_marks`, it also gives all that the glyph could be with other marks and accents.
    """
    cdef uint32_t symbol, looks = glyph.looks, accents = glyph.accents | glyph.implied_accents
    cdef int own_script = glyph.script if glyph.kind == LETTER else NO_SCRIPT
    cdef const Letter* letter
    cdef size_t count = 0, at
    cdef int look
    if any_marks:
        symbol, accents = value_at(index.first_with_base, glyph.base), <uint32_t>-1
    else:
        symbol = slot_for(index, glyph.key)[0]
    while symbol:
        letter = &index.letters[symbol]
        if not letter.accents & ~accents:
            readings[count] = Reading(symbol, False, glyph.accents & ~letter.accents != 0)
            count += 1
        symbol = letter.next_with_base if any_marks else letter.next_with_key
    while looks:
        look = lowest_bit(looks)
        looks &= looks - 1
        for at in range(index.lookalike_starts[look], index.lookalike_starts[look + 1]):
            symbol = index.lookalikes[at]
            letter = &index.letters[symbol]
            # A letter that shares several looks with the glyph is taken at the last of them.
            if letter.script == own_script or letter.key == glyph.key or letter.looks & looks:
                continue
            if not letter.accents & ~accents:
                readings[count] = Reading(symbol, True, glyph.accents & ~letter.accents != 0)
                count += 1
    return count
