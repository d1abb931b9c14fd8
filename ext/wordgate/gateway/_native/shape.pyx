"""The vocabulary in which wordgate.gateway.routes describes each API's JSON."""


cdef class Fragment:
    """Marks a streamed string as one piece of a channel's text.

    channel  its name; by default the field's
    guessed  no protocol says when it ends, so it is finished once it has fallen silent
    alone    the strings may be whole texts rather than pieces, so each is screened alone too
    repeats  the string restates a whole part that its channel may already have carried
    minor    it accompanies another channel: it finishes none, and is counted apart
    """

    def __init__(
        self,
        str channel=None,
        *,
        Rank rank=Rank.ANSWER,
        Span span=Span.ITEM,
        bint guessed=False,
        bint alone=False,
        bint repeats=False,
        bint minor=False,
    ):
        self.channel = channel
        self.rank = rank
        self.span = span
        self.guessed = guessed
        self.alone = alone
        self.repeats = repeats
        self.minor = minor


cdef class Shape:
    """What to do with the value at one place. An array has the shape of its elements.

    For a string or a number:
        reading, numbers  how it is screened
        known             strings that are protocol words here, where others are not
        visible           it is text that the user sees, which the tone validator judges
        copies            skip it if it equals the enclosing `original`
        fragment          in a stream, the channel that it belongs to
    For an object:
        fields, rest      the shapes of the named fields, and of all others (by default, text)
        recursive         all other fields have this same shape
        user_keys         the other keys were chosen by the user, and are screened
        tags, variants    the value of one of the fields `tags` picks another shape
        choice            it is one of a reply's alternative answers
        original          the field whose text its descendants may copy
        item, part        in a stream, the fields that number the output item and its part
    For an array:
        joins             this field of the elements that share a type is screened joined
    In a stream, `effect` follows an object or a string that is not empty.
    """

    def __init__(
        self,
        Reading reading=Reading.TEXT,
        *,
        frozenset known=None,
        Numbers numbers=Numbers.IGNORE,
        dict fields=None,
        Shape rest=None,
        bint recursive=False,
        bint user_keys=False,
        tuple tags=("type",),
        dict variants=None,
        str joins=None,
        bint choice=False,
        bint visible=False,
        str original=None,
        bint copies=False,
        Fragment fragment=None,
        str item=None,
        str part=None,
        Effect effect=Effect.NONE,
    ):
        self.reading = reading
        self.known = known
        self.numbers = numbers
        self.fields = {} if fields is None else fields
        self.rest = self if recursive else rest
        self.user_keys = user_keys
        self.tags = tags
        self.variants = variants
        self.joins = joins
        self.choice = choice
        self.visible = visible
        self.original = original
        self.copies = copies
        self.fragment = fragment
        self.item = item
        self.part = part
        self.effect = effect
