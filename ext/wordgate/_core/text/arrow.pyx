"""Borrows a column's strings through Arrow's PyCapsule interface, with no Arrow library."""

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer


# As Arrow's C data interface lays them out.
cdef struct ArrowSchema:
    const char* format
    const char* name
    const char* metadata
    int64_t flags, n_children
    void* children
    void* dictionary
    void (*release)(ArrowSchema*) noexcept nogil
    void* private_data


cdef struct ArrowStream:
    int (*get_schema)(ArrowStream*, ArrowSchema*) noexcept nogil
    int (*get_next)(ArrowStream*, ArrowArray*) noexcept nogil
    const char* (*get_last_error)(ArrowStream*) noexcept nogil
    void (*release)(ArrowStream*) noexcept nogil
    void* private_data


cdef dict LAYOUTS = {b"u": STRING, b"U": LARGE_STRING, b"vu": STRING_VIEW}


@cython.final
cdef class Chunk:
    """One array of strings, kept alive for as long as this is."""

    def __len__(self):
        return self.array.length

    def __dealloc__(self):
        if self.array.release:
            self.array.release(&self.array)


def chunks_of(column):
    """The chunks of `column`, or None unless it exports an Arrow type of string."""
    if hasattr(column, "__arrow_c_array__"):
        schema, array = column.__arrow_c_array__()
        return from_array(schema, array)
    if hasattr(column, "__arrow_c_stream__"):
        return from_stream(column.__arrow_c_stream__())
    return None


cdef list from_array(schema_capsule, array_capsule):
    cdef ArrowSchema* schema = <ArrowSchema*>PyCapsule_GetPointer(schema_capsule, "arrow_schema")
    cdef ArrowArray* array = <ArrowArray*>PyCapsule_GetPointer(array_capsule, "arrow_array")
    cdef Chunk chunk = Chunk()
    chunk.layout = LAYOUTS.get(schema.format, NOT_TEXT)
    chunk.array = array[0]
    array.release = NULL  # which tells the capsule that the array has a new owner
    return None if chunk.layout == NOT_TEXT else [chunk]


cdef list from_stream(capsule):
    cdef ArrowStream* stream = <ArrowStream*>PyCapsule_GetPointer(capsule, "arrow_array_stream")
    cdef ArrowSchema schema
    cdef Layout layout
    cdef Chunk chunk
    check(stream, stream.get_schema(stream, &schema))
    try:
        layout = LAYOUTS.get(schema.format, NOT_TEXT)
    finally:
        schema.release(&schema)
    if layout == NOT_TEXT:
        return None
    chunks = []
    while True:
        chunk = Chunk()
        chunk.layout = layout
        check(stream, stream.get_next(stream, &chunk.array))
        if chunk.array.release == NULL:
            return chunks
        chunks.append(chunk)


cdef int check(ArrowStream* stream, int status) except -1:
    if status == 0:
        return 0
    cdef const char* reason = stream.get_last_error(stream)
    detail = reason.decode("utf-8", "replace") if reason else "no reason was given"
    raise OSError(status, f"the column could not be read: {detail}")
