"""Walks the events of a streamed reply, and decides which of them may be sent.

Events leave whole and in order, and none leaves while a blocking guard still holds a
character of its text.
"""

from wordgate.gateway.errors import Unreadable

from libc.stdint cimport INT64_MAX, int64_t

from wordgate.gateway._native.body_walk cimport BodyWalker
from wordgate.gateway._native.channel cimport Channel, digest
from wordgate.gateway._native.event_queue cimport EventQueue
from wordgate.gateway._native.json_text cimport new_unescaper
from wordgate.gateway._native.probe cimport Tally
from wordgate.gateway._native.shape cimport Effect, Extent, Fragment, Order, Reading, Shape

cdef enum:
    MAX_CHANNELS = 1024
    MAX_MINOR_CHANNELS = 2 * MAX_CHANNELS
    MAX_LABEL_LENGTH = 256
    SILENT_EVENTS = 8  # a guessed channel that misses this many events gives way to any other
    MEMBER_SIZE = 16  # about what a key, its punctuation and a number take as JSON


cdef object checked_label(label):
    """Vet a value that tells channels apart, since it is kept for the length of the stream."""
    if label is None:
        return 0
    if isinstance(label, int) or (isinstance(label, str) and len(label) <= MAX_LABEL_LENGTH):
        return label
    raise Unreadable("an index is neither a whole number nor a name")


cdef class EventWalker(BodyWalker):
    """Call `walk` on each value in an event, then `end_event` with the event itself."""

    cdef readonly bint keeps_alive
    cdef readonly int64_t walked_size  # about what the current event's values take as JSON
    cdef dict channels
    cdef list open_channels
    cdef Py_ssize_t minor_count
    cdef list effects
    cdef object choice, item, part
    cdef EventQueue queue
    cdef int64_t event_count  # unlike the queue's numbers, it counts keep-alives that overtake

    def __init__(self, tuple probes not None, frozenset skip_fields not None, int64_t queue_limit):
        BodyWalker.__init__(self, probes, skip_fields, False)
        self.channels = {}
        self.open_channels = []
        self.effects = []
        self.choice = self.item = self.part = 0
        self.queue = EventQueue(queue_limit)

    def end_event(self, event, int64_t size):
        """Queue the event that was just walked, unless it is None. Return those that are safe.

        They are safe only if `hits` holds nothing that blocks.
        """
        cdef int64_t first_held = INT64_MAX
        cdef Channel channel
        if self.effects:
            for effect, choice, item, order in self.effects:
                self.apply(effect, choice, item, order)
            self.effects.clear()
        self.event_count += 1
        self.keeps_alive = False
        self.walked_size = 0
        for channel in self.open_channels:
            first_held = channel.first_held(first_held)
        return self.queue.advance(event, size, first_held)

    def finish_channels(self):
        """Have the current event end the reply's text."""
        self.schedule(Effect.FINISH_ALL)

    cdef int visit_members(self, dict members, Shape shape, str omit) except -1:
        choice, item, part = self.choice, self.item, self.part
        self.walked_size += MEMBER_SIZE * len(members)
        if shape.choice is not None:
            self.choice = checked_label(members.get(shape.choice))
        if shape.item is not None:
            self.item = checked_label(members.get(shape.item))
        if shape.part is not None:
            self.part = checked_label(members.get(shape.part))
        BodyWalker.visit_members(self, members, shape, omit)
        self.schedule(shape.effect)
        self.choice, self.item, self.part = choice, item, part
        return 0

    cdef int visit_string(self, str text, Shape shape) except -1:
        if not text:
            return 0
        self.walked_size += len(text)
        self.schedule(shape.effect)
        if shape.fragment is None or shape.fragment.alone:
            BodyWalker.visit_string(self, text, shape)
        if shape.fragment is not None and not self.is_exempt(text, shape):
            self.visit_fragment(text, shape)
        return 0

    cdef int visit_fragment(self, str text, Shape shape) except -1:
        cdef Fragment fragment = shape.fragment
        cdef Channel channel = self.find_channel(shape)
        if fragment.repeats and channel.part == self.part:
            if channel.part_digest != digest(0, text):
                self.screen(text, shape.reading)
            return 0
        channel.enter_part(self.part)
        channel.part_digest = digest(channel.part_digest, text)
        self.feed(channel, text)
        if shape.visible and self.tone_tallies:
            self.feed(self.find_tone_channel(), text)
        if not fragment.minor:
            self.finish_earlier_channels(fragment.order)
        return 0

    cdef int finish_earlier_channels(self, Order order) except -1:
        cdef Channel channel
        for channel in self.open_channels:
            if self.gives_way(channel, order) and channel.choice == self.choice:
                return self.schedule(Effect.FINISH_EARLIER, order)
        return 0

    cdef inline bint gives_way(self, Channel channel, Order order) noexcept:
        """Whether text of `order` shows that `channel` is finished.

        It does not if the same event has text for `channel`: some servers write both at once.
        """
        cdef int64_t silence = self.event_count - channel.last_event
        return (channel.order < order and silence) or (channel.guessed and silence >= SILENT_EVENTS)

    cdef Channel find_channel(self, Shape shape):
        cdef Fragment fragment = shape.fragment
        cdef bint prose = shape.reading != Reading.JSON
        cdef Channel channel
        cdef Tally tally
        name = self.field_name() if fragment.channel is None else fragment.channel
        item = None if fragment.extent == Extent.CHOICE else self.item
        key = (self.choice, item, self.part if fragment.extent == Extent.PART else None, name)
        channel = self.channels.get(key)
        if channel is None:
            channel = self.add_channel(key, item, fragment.order, fragment.minor)
            channel.guessed = fragment.guessed
            for tally in self.word_tallies:
                if prose:
                    channel.add_tap(tally, None)
                channel.add_tap(tally, new_unescaper(prose, tally.probe.splits_tokens))
        return channel

    cdef Channel find_tone_channel(self):
        cdef Channel channel = self.channels.get((self.choice,))
        if channel is None:
            # It comes last in order and belongs to no item, so only the choice's end finishes it.
            channel = self.add_channel((self.choice,), None, Order.ARGUMENTS, True)
            channel.judges_tone = True
            for tally in self.tone_tallies:
                channel.add_tap(tally, None)
        return channel

    cdef Channel add_channel(self, tuple key, item, Order order, bint minor):
        cdef Channel channel = Channel.__new__(Channel)
        self.channels[key] = channel
        self.minor_count += minor
        if (
            len(self.channels) - self.minor_count > MAX_CHANNELS
            or self.minor_count > MAX_MINOR_CHANNELS
        ):
            raise Unreadable(f"the stream has more than {MAX_CHANNELS} channels")
        channel.taps = []
        channel.location = self.location()
        channel.choice = self.choice
        channel.item = item
        channel.order = order
        return channel

    cdef object field_name(self):
        cdef int level
        for level in reversed(range(self.depth)):
            if self.trail[level].key != NULL:
                return checked_label(<object>self.trail[level].key)
        return None

    cdef int feed(self, Channel channel, str text) except -1:
        if not channel.is_open:
            self.open_channels.append(channel)
        channel.last_event = self.event_count
        return channel.feed(text, self.queue.next_number)

    cdef inline int schedule(self, Effect effect, Order order=Order.ARGUMENTS) except -1:
        # Effects wait for the end of the event, whose fields may come in any order.
        if effect == Effect.KEEP_ALIVE:
            self.keeps_alive = True
        elif effect != Effect.NONE:
            self.effects.append((effect, self.choice, self.item, order))
        return 0

    cdef int apply(self, Effect effect, choice, item, Order order) except -1:
        cdef Channel channel
        cdef list still_open = []
        for channel in self.open_channels:
            if effect == Effect.FINISH_ALL or channel.choice == choice and (
                effect == Effect.FINISH_CHOICE
                or (effect == Effect.FINISH_ITEM and channel.item == item)
                or (effect == Effect.FINISH_EARLIER and self.gives_way(channel, order))
            ):
                channel.finish()
            if channel.is_open:
                still_open.append(channel)
        self.open_channels = still_open
        return 0
