"""The folded strings that a scanner looks for."""

from wordgate._core.base.gil cimport share_gil
from wordgate._core.text.view cimport Text, char_at, view

from wordgate.errors import ConfigError

cdef enum:
    MAX_TOTAL = 128 << 20


cdef class Patterns:
    """Each pattern has a rank: the index of its entry. Of equal patterns, the lowest rank wins."""

    def __cinit__(self, patterns=()):
        self.item_storage = Buffer()
        self.symbol_storage = Buffer()
        for pattern in patterns:
            share_gil(self.count)
            self.add(pattern, self.count)

    cpdef int add(self, pattern, uint32_t rank) except -1:
        cdef Text text
        cdef Py_ssize_t index
        view(pattern, &text)
        if self.numbered or text.length == 0:
            raise ValueError("a pattern is empty, or comes after its scanner was built")
        if self.total + text.length > MAX_TOTAL:
            raise ConfigError(
                "the list passes the limit of 128 Mi characters once folded, in all its spellings"
            )
        self.items = <Pattern*>self.item_storage.reserve(self.count + 1, sizeof(Pattern))
        self.symbols = <uint32_t*>self.symbol_storage.reserve(
            self.total + text.length, sizeof(uint32_t)
        )
        for index in range(text.length):
            self.symbols[self.total + index] = char_at(&text, index)
        self.items[self.count] = Pattern(self.total, text.length, rank)
        self.count += 1
        self.total += text.length
        self.longest = max(self.longest, <uint32_t>text.length)
        return 0
