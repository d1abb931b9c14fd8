"""The vocabulary in which wordgate.gateway.routes describes each API's JSON."""

cdef set FIELD_NAMES = set()


cdef bint is_field_name(object key) except -1:
    """Whether some table names `key`. Any other key may be the user's text."""
    return key in FIELD_NAMES


cdef class Join:
    """How the elements of an array make up longer texts, one for each kind of element.

    field          the field that holds an element's text
    tag            the field that holds its kind, which is None if that field is missing
    bare_kind      the kind of an element that is a string and not an object. With None the array
                   is of no known protocol: strings stay apart, and each text is judged alone too.
    visible_kinds  the kinds whose text the user sees, if the array is `visible`
    mixes          the texts of all kinds are also joined together
    """

    def __init__(
        self,
        str field not None,
        *,
        str tag not None,
        str bare_kind,
        frozenset visible_kinds not None,
        bint mixes=True,
    ):
        self.field = field
        self.tag = tag
        self.bare_kind = bare_kind
        self.visible_kinds = visible_kinds
        self.mixes = mixes


cdef class Fragment:
    """Marks a streamed string as one piece of a channel's text.

    channel  the channel's name; by default the field's
    order    when the model writes this text, among the others
    extent   how much of the reply shares the channel
    guessed  no protocol says what it is: its channel is its place in the event, unless it has a
             name, and it gives way once it has fallen silent
    alone    the strings may be whole texts rather than pieces, so each is screened alone too
    repeats  the string restates a whole part that its channel may already have carried
    minor    it runs beside another channel, as logprobs' tokens do beside the answer, so its
             text finishes no other channel
    spans_items  a client also joins it across the items of its choice
    is_value  it may be a value, such as an id, that every event repeats
    is_restated  later events repeat its whole part, and must be masked alike
    """

    def __init__(
        self,
        str channel=None,
        *,
        Order order=Order.ANSWER,
        Extent extent=Extent.ITEM,
        bint guessed=False,
        bint alone=False,
        bint repeats=False,
        bint minor=False,
        bint spans_items=False,
        bint is_value=False,
        bint is_restated=False,
    ):
        self.channel = channel
        self.order = order
        self.extent = extent
        self.guessed = guessed
        self.alone = alone
        self.repeats = repeats
        self.minor = minor
        self.spans_items = spans_items
        self.is_value = is_value
        self.is_restated = is_restated


cdef class Shape:
    """What to do with the value at one place. An array has the shape of its elements.

    For a string or a number:
        reading, numbers  how it is screened
        known             strings that are protocol words here, where others are not
        visible           it is text that the user sees, which the tone validator judges
        takes_media       a data URI here is a file, though any other string is prose
        copies            skip it if it equals the enclosing `original`
        is_unchosen       it is a token that the model did not choose, or an object whose keys are.
                          One that matches is left out.
        fragment          in a stream, the channel that it belongs to
    For an object:
        fields, rest      the shapes of the named fields, and of all others (by default, text)
        recursive         all other fields have this same shape
        user_keys         the other keys were chosen by the user, and are screened
        tags, variants    the value of one of the fields `tags` picks another shape
        signature         fields, each with its type or the start of its text. An object that has
                          none is not of this protocol: it has the shape `otherwise`, or else
                          nothing in it is skipped.
        proof             as a signature, but nothing is skipped in an object that lacks any field
        inner             the shape that it has, once its proof is checked
        narrow            given a request and a probe's scope, returns a copy that has None for
                          all that is outside the scope
        is_choice         it is one of a reply's alternative answers; its visible texts are joined
        original          the field whose text its descendants may copy
        choice, item, part
                          in a stream, the fields that number the choice, its output item and
                          the item's part
        index             in a stream, the field that keeps guessed channels apart, if it is there
        spelling          in a stream, a field with the token ids of all the earlier events
    For an array:
        joins             the texts of its elements are screened joined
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
        tuple tags=(),
        dict variants=None,
        dict signature=None,
        Shape otherwise=None,
        dict proof=None,
        Shape inner=None,
        bint takes_media=False,
        Join joins=None,
        bint is_choice=False,
        bint visible=False,
        str original=None,
        bint copies=False,
        bint is_unchosen=False,
        narrow=None,
        Fragment fragment=None,
        str choice=None,
        str item=None,
        str part=None,
        str index=None,
        str spelling=None,
        Effect effect=Effect.NONE,
    ):
        if variants is not None and not tags:
            raise ValueError("variants need tags, the fields whose value picks one")
        self.reading = reading
        self.known = known
        self.numbers = numbers
        self.fields = {} if fields is None else fields
        FIELD_NAMES.update(self.fields)
        self.rest = self if recursive else rest
        self.user_keys = user_keys
        self.tags = tags
        self.variants = variants
        self.signature = signature
        self.otherwise = otherwise
        self.proof = proof
        self.inner = inner
        self.takes_media = takes_media
        self.joins = joins
        self.is_choice = is_choice
        self.visible = visible
        self.original = original
        self.copies = copies
        self.is_unchosen = is_unchosen
        self.narrow = narrow
        self.fragment = fragment
        self.choice = choice
        self.item = item
        self.part = part
        self.index = index
        self.spelling = spelling
        self.effect = effect
