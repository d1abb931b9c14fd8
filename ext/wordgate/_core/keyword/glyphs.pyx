"""The generated tables that glyphs are read with."""

from itertools import repeat

cimport cython

from wordgate._core.text.fold cimport PAGE_COUNT, PAGE_SIZE


@cython.final
cdef class Characters:
    """`traits` and `looks` are generated lines of hexadecimal `first last number`."""

    def __cinit__(self, Fold pieces not None, Fold outline not None, bytes traits, bytes looks):
        self.pieces, self.outline = pieces, outline
        self.traits, self.looks = numbers_from(traits), numbers_from(looks)
        self.tables = Tables(pieces.starts.pages, pieces.rows, self.traits.pages, self.looks.pages)


cdef CodeTable numbers_from(bytes lines):
    cdef CodeTable table = CodeTable()
    cdef uint32_t first, last, number, point
    fields = map(int, lines.split(), repeat(16))
    for first, last, number in zip(fields, fields, fields):
        if last >= PAGE_COUNT * PAGE_SIZE:
            raise ValueError("a Unicode table is damaged")
        for point in range(first, last + 1):
            table.slot(point)[0] = number
    return table
