"""Walks the events of a streamed reply, and decides how much of the reply may be sent.

Events leave whole, unchanged and in order, and none leaves while a blocking guard still holds a
character of its text.
"""

from wordgate.gateway._native.body_walk import Unreadable
from wordgate.errors import ValidationError

from libc.stdint cimport int64_t

from wordgate.gateway._native.body_walk cimport BodyWalker, Probe
from wordgate.gateway._native.channel cimport Channel, View, digest, new_view
from wordgate.gateway._native.json_text cimport new_unescaper
from wordgate.gateway._native.shape cimport Effect, Fragment, Rank, Reading, Shape, Span

cdef enum:
    MAX_CHANNELS = 1024
    MAX_MINOR_CHANNELS = 2 * MAX_CHANNELS
    MAX_LABEL_LENGTH = 256
    SILENT_EVENTS = 8  # after which a guessed channel gives way to any other


cdef object checked_label(label):
    """Vet a value that tells channels apart, since it is kept for the length of the stream."""
    if label is None:
        return 0
    if isinstance(label, int) or (isinstance(label, str) and len(label) <= MAX_LABEL_LENGTH):
        return label
    raise Unreadable("an index is neither a whole number nor a name")


cdef class EventWalker(BodyWalker):
    """Call `walk` on each value in an event, then `end_event` with the event's bytes."""

    cdef readonly bint keeps_alive
    cdef dict channels
    cdef list open_channels
    cdef Py_ssize_t minor_count
    cdef list effects
    cdef object choice, item, part
    cdef Channel current
    cdef bytearray queue
    cdef int64_t queue_start, queue_limit, event_count

    def __init__(self, rules, frozenset skip_fields not None, int64_t queue_limit):
        BodyWalker.__init__(self, rules, skip_fields, False)
        self.channels = {}
        self.open_channels = []
        self.effects = []
        self.choice = self.item = self.part = 0
        self.queue = bytearray()
        self.queue_limit = queue_limit

    def end_event(self, bytes event not None):
        """Queue an event that has been walked, and return the bytes that are now safe."""
        cdef int64_t safe_end = self.queue_start + len(self.queue) + len(event)
        cdef Py_ssize_t size
        cdef Channel channel
        if self.effects:
            for effect, choice, item, rank in self.effects:
                self.apply(effect, choice, item, rank)
            self.effects.clear()
        self.event_count += 1
        self.keeps_alive = False
        for channel in self.open_channels:
            safe_end = channel.held_from(safe_end)
        size = safe_end - self.queue_start
        self.queue_start = safe_end
        if not self.queue and size == len(event):
            return event
        self.queue += event
        if len(self.queue) - size > self.queue_limit:
            raise Unreadable("the events held back exceed max_response_bytes")
        safe = (<char*>self.queue)[:size]
        del self.queue[:size]
        return safe

    def close_channels(self):
        """Have the current event end the reply's text."""
        self.schedule(Effect.CLOSE_ALL)

    cdef int visit_members(self, dict members, Shape shape, str omit) except -1:
        choice, item, part = self.choice, self.item, self.part
        if shape.choice:
            self.choice = checked_label(members.get("index"))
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
        if shape.visible and self.tone_probes:
            self.feed(self.find_tone_channel(), text)
        if not fragment.minor:
            self.finish_earlier_ranks(fragment.rank)
        return 0

    cdef int finish_earlier_ranks(self, Rank rank) except -1:
        cdef Channel channel
        for channel in self.open_channels:
            if self.gives_way(channel, rank) and channel.choice == self.choice:
                return self.schedule(Effect.FINISH_EARLIER, rank)
        return 0

    cdef inline bint gives_way(self, Channel channel, Rank rank) noexcept:
        """Whether text of `rank` shows that `channel` is finished. Not if both share an event."""
        cdef int64_t silence = self.event_count - channel.last_event
        return (channel.rank < rank and silence) or (channel.guessed and silence >= SILENT_EVENTS)

    cdef Channel find_channel(self, Shape shape):
        cdef Fragment fragment = shape.fragment
        cdef bint prose = shape.reading != Reading.JSON
        cdef Channel channel
        cdef Probe probe
        name = self.field_name() if fragment.channel is None else fragment.channel
        item = None if fragment.span == Span.CHOICE else self.item
        key = (self.choice, item, self.part if fragment.span == Span.PART else None, name)
        channel = self.channels.get(key)
        if channel is None:
            channel = self.add_channel(key, item, fragment.rank, fragment.minor)
            channel.guessed = fragment.guessed
            for probe in self.word_probes:
                if prose:
                    channel.views.append(new_view(probe, None))
                channel.views.append(new_view(probe, new_unescaper(prose, probe.splits_tokens)))
        return channel

    cdef Channel find_tone_channel(self):
        cdef Channel channel = self.channels.get((self.choice,))
        if channel is None:
            # The last rank and no item: nothing short of the choice's end finishes it.
            channel = self.add_channel((self.choice,), None, Rank.ARGUMENTS, True)
            channel.judges_tone = True
            for probe in self.tone_probes:
                channel.views.append(new_view(probe, None))
        return channel

    cdef Channel add_channel(self, tuple key, item, Rank rank, bint minor):
        cdef Channel channel = Channel.__new__(Channel)
        self.channels[key] = channel
        self.minor_count += minor
        if (
            len(self.channels) - self.minor_count > MAX_CHANNELS
            or self.minor_count > MAX_MINOR_CHANNELS
        ):
            raise Unreadable(f"the stream has more than {MAX_CHANNELS} channels")
        channel.views = []
        channel.location = self.location()
        channel.choice = self.choice
        channel.item = item
        channel.rank = rank
        return channel

    cdef object field_name(self):
        cdef int level
        for level in reversed(range(self.depth)):
            if self.trail[level].key != NULL:
                return checked_label(<object>self.trail[level].key)
        return None

    cdef int feed(self, Channel channel, str text) except -1:
        cdef View view
        if not channel.is_open:
            channel.is_open = True
            self.open_channels.append(channel)
        channel.last_event = self.event_count
        channel.has_words = channel.has_words or not text.isspace()
        for view in channel.views:
            if view.probe.spent:
                continue
            try:
                view.feed(text, self.queue_start + len(self.queue))
            except ValidationError:
                self.record(view.probe, channel.location, (view.stream._first_match() or (None, None))[1], None)
            except Exception as error:
                self.record(view.probe, channel.location, None, error)
        return 0

    cdef inline int schedule(self, Effect effect, Rank rank=Rank.ARGUMENTS) except -1:
        # Effects wait for the end of the event, whose fields may come in any order.
        if effect == Effect.KEEP_ALIVE:
            self.keeps_alive = True
        elif effect != Effect.NONE:
            self.effects.append((effect, self.choice, self.item, rank))
        return 0

    cdef int apply(self, Effect effect, choice, item, Rank rank) except -1:
        cdef Channel channel
        for channel in self.open_channels:
            if effect == Effect.CLOSE_ALL or channel.choice == choice and (
                effect == Effect.CLOSE_CHOICE
                or (effect == Effect.FINISH_ITEM and channel.item == item)
                or (effect == Effect.FINISH_EARLIER and self.gives_way(channel, rank))
            ):
                self.finish(channel)
        self.open_channels = [channel for channel in self.open_channels if channel.is_open]
        return 0

    cdef int finish(self, Channel channel) except -1:
        """Judge a channel as if closed and free its events. It may still resume."""
        cdef View view
        channel.is_open = False
        for view in channel.views:
            view.holds.clear()
            if view.probe.spent or (channel.judges_tone and not channel.has_words):
                continue
            try:
                if view.stream.blocks_if_closed():
                    view.stream.close()
            except ValidationError:
                self.record(view.probe, channel.location, (view.stream._first_match() or (None, None))[1], None)
            except Exception as error:
                self.record(view.probe, channel.location, None, error)
        return 0
