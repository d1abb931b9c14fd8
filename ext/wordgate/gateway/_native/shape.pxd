cpdef enum Reading:
    SKIP  # opaque data or a protocol word
    TEXT  # as PROSE, unless it is wholly a base64 data URI
    PROSE  # as it stands, and with JSON's escapes resolved
    JSON  # with the escapes resolved; as it stands only if it proves not to be JSON
    JSON_PROSE  # both ways always: a message whose text is a tool's result


cpdef enum Numbers:
    IGNORE
    SCREEN
    REFUSE  # token ids, which stand for text that cannot be read


cpdef enum Span:
    # How much of a streamed reply shares one channel.
    PART
    ITEM
    CHOICE


cpdef enum Effect:
    NONE
    # To finish a channel is to judge it as if closed and release it; it may still resume.
    FINISH_EARLIER  # those of earlier ranks; as the effect of a Shape, all but arguments
    FINISH_ITEM
    CLOSE_CHOICE
    CLOSE_ALL
    KEEP_ALIVE


cpdef enum Rank:
    # Text of a later rank shows that the channels of earlier ranks are finished.
    ASIDE
    REASONING
    ANSWER
    ARGUMENTS


cdef class Fragment:
    cdef str channel
    cdef Rank rank
    cdef Span span
    cdef bint guessed
    cdef bint alone
    cdef bint repeats
    cdef bint minor


cdef class Shape:
    cdef Reading reading
    cdef frozenset known
    cdef Numbers numbers
    cdef readonly dict fields
    cdef Shape rest
    cdef bint user_keys
    cdef tuple tags
    cdef dict variants
    cdef str joins
    cdef bint choice
    cdef bint visible
    cdef str original
    cdef bint copies
    cdef Fragment fragment
    cdef str item
    cdef str part
    cdef Effect effect
