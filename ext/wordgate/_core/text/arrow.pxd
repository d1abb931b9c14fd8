from libc.stdint cimport int32_t, int64_t, uint8_t

from wordgate._core.text.view cimport Text


# As Arrow's C data interface lays it out.
cdef struct ArrowArray:
    int64_t length, null_count, offset, n_buffers, n_children
    const void** buffers
    void* children
    void* dictionary
    void (*release)(ArrowArray*) noexcept nogil
    void* private_data


cdef enum Layout:
    NOT_TEXT
    STRING
    LARGE_STRING
    STRING_VIEW

cdef enum:
    LONGEST_INLINE = 12  # a string_view holds up to this many bytes itself, after its length


cdef struct StringView:
    int32_t length, prefix, buffer, offset


cdef class Chunk:
    cdef ArrowArray array
    cdef Layout layout


cdef inline bint is_null(const ArrowArray* array, int64_t row) noexcept nogil:
    cdef const uint8_t* validity = <const uint8_t*>array.buffers[0]
    row += array.offset
    return validity != NULL and not validity[row >> 3] >> (row & 7) & 1


cdef inline Text utf8_at(const ArrowArray* array, Layout layout, int64_t row) noexcept nogil:
    """The bytes of a row that is not null. They are its characters only if all are ASCII."""
    cdef const StringView* view
    cdef const uint8_t* data
    cdef int64_t start, end
    row += array.offset
    if layout == STRING_VIEW:
        view = <const StringView*>array.buffers[1] + row
        if view.length <= LONGEST_INLINE:
            data = <const uint8_t*>&view.prefix
        else:
            data = <const uint8_t*>array.buffers[2 + view.buffer] + view.offset
        return Text(data, view.length, 1, True)
    if layout == STRING:
        start = (<const int32_t*>array.buffers[1])[row]
        end = (<const int32_t*>array.buffers[1])[row + 1]
    else:
        start = (<const int64_t*>array.buffers[1])[row]
        end = (<const int64_t*>array.buffers[1])[row + 1]
    return Text(<const uint8_t*>array.buffers[2] + start, end - start, 1, True)
