cpdef enum Reading:
    # How a string is put to the guards.
    SKIP  # not at all: it is opaque data or a protocol word
    TEXT  # as PROSE, less what is encoded data: all of it, or a quoted string in it
    PROSE  # as it stands, and again with its escapes resolved
    JSON  # with the escapes resolved, and as it stands only if it proves not to be JSON
    JSON_PROSE  # as JSON, and always as it stands too: a message whose text is a tool's result
    FILE  # it is a file in base64, which is decoded and screened if it is text
    UNREADABLE  # it stands for a prompt that cannot be read


cpdef enum Numbers:
    IGNORE
    SCREEN
    REFUSE  # token ids, which stand for text that cannot be read


cpdef enum Extent:
    # How much of a streamed reply shares one channel.
    PART
    ITEM
    CHOICE


cpdef enum Effect:
    # What a value in a stream says about the channels. To finish a channel is to judge its text
    # as if it ended here and to release its events; the channel may still resume.
    NONE
    FINISH_EARLIER  # this choice has moved on, so finish its channels but those of arguments
    FINISH_ITEM  # finish the channels of this output item
    FINISH_CHOICE  # finish the channels of this choice
    FINISH_ALL
    KEEP_ALIVE  # the event only keeps the connection open, so it may overtake those that wait


cpdef enum Order:
    # The order in which a model writes its texts. Once a later one has begun, the earlier ones
    # are finished: the first word of the answer releases the last word of the reasoning.
    ASIDE
    REASONING
    ANSWER
    ARGUMENTS


cdef class Join:
    cdef str field
    cdef str tag
    cdef str bare_kind
    cdef bint mixes
    cdef frozenset visible_kinds


cdef class Fragment:
    cdef str channel
    cdef Order order
    cdef Extent extent
    cdef bint guessed
    cdef bint alone
    cdef bint repeats
    cdef bint minor
    cdef bint spans_items
    cdef bint is_value
    cdef bint is_restated


cdef class Shape:
    cdef Reading reading
    cdef frozenset known
    cdef Numbers numbers
    cdef readonly dict fields
    cdef Shape rest
    cdef bint user_keys
    cdef tuple tags
    cdef dict variants
    cdef dict signature
    cdef Shape otherwise
    cdef dict proof
    cdef Shape inner
    cdef bint takes_media
    cdef Join joins
    cdef bint is_choice
    cdef bint visible
    cdef str original
    cdef bint copies
    cdef bint is_unchosen
    cdef object narrow
    cdef Fragment fragment
    cdef str choice
    cdef str item
    cdef str part
    cdef str index
    cdef str spelling
    cdef Effect effect


cdef bint is_field_name(object key) except -1
