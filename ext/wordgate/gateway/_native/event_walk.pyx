"""Walks the events of a streamed reply, and decides which of them may be sent.

Events leave whole and in order, and none leaves while a blocking guard still holds a
character of its text.
"""

from collections import deque

from wordgate.gateway.errors import Unreadable

from libc.stdint cimport INT64_MAX, int64_t

from wordgate.gateway._native.body_walk cimport BodyWalker
from wordgate.gateway._native.channel cimport Channel, digest
from wordgate.gateway._native.data cimport is_data, may_be_data_uri
from wordgate.gateway._native.event_queue cimport EventQueue
from wordgate.gateway._native.probe cimport Tally
from wordgate.gateway._native.recheck cimport new_recheck
from wordgate.gateway._native.runs cimport Runs
from wordgate.gateway._native.shape cimport Effect, Extent, Fragment, Order, Reading, Shape
from wordgate.gateway._native.slot cimport Page, Slot

cdef enum:
    MAX_CHANNELS = 1024
    MAX_MINOR_CHANNELS = 2 * MAX_CHANNELS
    MAX_LABEL_LENGTH = 256
    MEMBER_SIZE = 16  # about what a key, its punctuation and a number take as JSON


cdef object checked_label(label):
    """Vet a value that tells channels apart, since it is kept for the length of the stream."""
    if label is None:
        return 0
    if isinstance(label, int) or (isinstance(label, str) and len(label) <= MAX_LABEL_LENGTH):
        return label
    raise Unreadable("an index is neither a whole number nor a name")


cdef class EventWalker(BodyWalker):
    """Call `walk` on each value in an event, then `end_event` with the event itself.

    An event whose page has marked slots leaves as `rewrite(event, page)`. It follows the
    channels that a protocol names, and leaves the others to its subclass GuessWalker.
    """

    def __init__(
        self, tuple probes not None, frozenset skip_fields not None, int64_t queue_limit, rewrite
    ):
        BodyWalker.__init__(self, probes, skip_fields, False)
        self.channels = {}
        self.open_channels = []
        self.effects = []
        self.choice = self.item = self.part = 0
        self.queue = EventQueue(queue_limit)
        self.last_paged, self.first_in_doubt = -1, INT64_MAX
        self.rewrite = rewrite
        self.is_read_only = rewrite is None
        for tally in self.word_tallies:
            if (<Tally>tally).probe.masks and (<Tally>tally).probe.replacement is not None:
                self.recheck = self.recheck or new_recheck(self.word_tallies, queue_limit)

    @property
    def keeps_alive(self):
        """Whether the current event may overtake those that wait."""
        cdef Channel channel
        if not self.is_keep_alive or self.last_paged == self.queue.next_number:
            return False
        for channel in self.open_channels:
            if channel.last_event == self.event_count and channel.is_mid_word():
                return False
        return True

    def end_event(self, event, int64_t size):
        """Queue the event that was just walked, unless it is None. Return those that are safe.

        They are safe only if `hits` holds nothing that blocks.
        """
        if self.effects:
            for effect, choice, item, order in self.effects:
                self.apply(effect, choice, item, order)
            self.effects.clear()
        self.count_silence()
        self.event_count += 1
        self.is_keep_alive = False
        self.walked_size = 0
        return self.queue_event(event, size)

    cpdef list queue_event(self, event, int64_t size):
        """As `end_event`, for an event that carries nothing and so does not count as one."""
        cdef int64_t first_held = self.first_in_doubt
        cdef Channel channel
        for channel in self.open_channels:
            first_held = channel.first_held(first_held)
        cdef int64_t first_number = self.queue.first_number, total_size = self.queue.size + size
        cdef list released = self.queue.advance(event, size, first_held)
        if released and self.pages is not None:
            self.turn_pages(released)
        if self.recheck is not None and (self.recheck.has_begun or self.recheck.channels):
            return self.recheck.pass_on(released, first_number, total_size - self.queue.size)
        return released

    cdef int turn_pages(self, list released) except -1:
        cdef int64_t first_number = self.queue.first_number - len(released)
        cdef Py_ssize_t index
        cdef Page page
        cdef Slot slot
        while self.pages and (<Page>self.pages[0]).event_number < self.queue.first_number:
            page = self.pages.popleft()
            if page.marked is not None:
                index, slots = page.event_number - first_number, page.marked.values()
                released[index] = self.rewrite(released[index], page)
                for slot in slots:
                    is_whole = slot.is_alone or slot.seam is None and slot.echoed_runs is None
                    if slot.is_replaced and is_whole:
                        self.recheck.screen_alone(slot)
            page.forget()
        return 0

    cdef Page new_page(self):
        cdef Page page = BodyWalker.new_page(self)
        page.is_streamed = True
        page.event_number = self.last_paged = self.queue.next_number
        if self.pages is None:
            self.pages = deque()
        self.pages.append(page)
        return page

    def finish_channels(self):
        """Have the current event end the reply's text."""
        self.schedule(Effect.FINISH_ALL)

    cdef int visit_guess(self, str text, Shape shape, Slot slot) except -1:
        raise NotImplementedError

    cdef int count_silence(self) except -1:
        raise NotImplementedError

    cdef int drop_closed(self) except -1:
        cdef Channel channel
        cdef list still_open = []
        for channel in self.open_channels:
            channel.is_listed = channel.is_open
            if channel.is_open:
                still_open.append(channel)
        self.open_channels = still_open
        return 0

    cdef int visit_members(self, dict members, Shape shape, str omit) except -1:
        cdef Slot slot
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
        if shape.spelling is not None and self.masks and shape.spelling in members:
            slot = self.new_slot("", shape, shape.spelling)
            if slot.page is not None:
                slot.page.mark(slot)  # so that the event is put to `rewrite`
        self.choice, self.item, self.part = choice, item, part
        return 0

    cdef int visit_string(self, str text, Shape shape) except -1:
        if not text:
            return 0
        self.walked_size += len(text)
        self.schedule(shape.effect)
        if shape.fragment is None or shape.reading == Reading.TEXT and is_data(text):
            return BodyWalker.visit_string(self, text, shape)
        if self.is_exempt(text, shape):
            return 0
        cdef Slot slot = self.new_slot(text, shape, None) if self.masks else None
        if shape.fragment.alone:
            pass  # `visit_guess` screens it, unless it has seen it before
        elif shape.reading == Reading.JSON:
            text = self.without_data(text)
        elif may_be_data_uri(text):
            self.screen_file(text, False)
        self.count_work(len(text) + MEMBER_SIZE)
        if shape.visible and self.tone_tallies:
            if not shape.fragment.repeats or self.find_channel(shape).part != self.part:
                self.feed(self.find_tone_channel(), text, None, False)
        if shape.fragment.guessed:
            return self.visit_guess(text, shape, slot)
        return self.visit_fragment(text, shape, slot)

    cdef int screen_alone(self, str text, Shape shape, Slot slot) except -1:
        self.subject_slot = slot
        if slot is not None:
            slot.is_alone = True
        self.screen(text, shape.reading)
        self.subject_slot = None
        return 0

    cdef int visit_fragment(self, str text, Shape shape, Slot slot) except -1:
        cdef Fragment fragment = shape.fragment
        cdef Channel channel = self.find_channel(shape)
        if fragment.repeats and channel.part == self.part:
            if channel.part_digest != digest(0, text):
                self.screen_alone(text, shape, slot)
            elif slot is not None:
                self.echo(slot, channel.part_runs)
            return 0
        channel.enter_part(self.part)
        channel.part_digest = digest(channel.part_digest, text)
        if slot is not None and fragment.is_restated:
            self.follow_part(channel, fragment)
        self.feed(channel, text, slot, True)
        if fragment.spans_items:
            if channel.across_items is None:
                channel.across_items = self.find_channel_across_items(shape)
            self.feed(channel.across_items, text, slot, False)
        if not fragment.minor:
            self.finish_earlier_channels(fragment.order)
        return 0

    cdef int follow_part(self, Channel channel, Fragment fragment) except -1:
        if channel.part_runs is None:
            channel.part_runs = Runs()
            if fragment.spans_items:
                self.answer_parts = self.answer_parts or {}
                if len(self.answer_parts) == MAX_MINOR_CHANNELS:
                    raise Unreadable(f"the answer has more than {MAX_MINOR_CHANNELS} parts")
                self.answer_parts[self.choice, self.item, self.part] = channel.part_runs
        return 0

    cdef int note_part(self, Slot slot, Py_ssize_t position, Shape shape) except -1:
        """A finished item restates its parts, and a word may run on from one into the next item."""
        if shape.visible and self.visible is None and self.answer_parts is not None:
            runs = self.answer_parts.get((self.choice, self.item, position))
            if runs is not None and slot.page is not None:
                self.echo(slot, runs)
        return 0

    cdef int echo(self, Slot slot, Runs part_runs) except -1:
        """Have `slot` masked as its fragments are. They leave first, so their runs are final."""
        if slot.page is None or part_runs is None:
            return self.screen(slot.text, Reading.PROSE)
        slot.page.mark(slot).echoed_runs = part_runs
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
        return channel.order < order and channel.last_event != self.event_count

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
            for tally in self.word_tallies:
                channel.add_word_taps(tally, prose)
        return channel

    cdef Channel find_channel_across_items(self, Shape shape):
        key = (self.choice, shape.fragment.channel)
        cdef Channel channel = self.channels.get(key)
        if channel is None:
            channel = self.add_channel(key, None, shape.fragment.order, True)
            for tally in self.word_tallies:
                channel.add_word_taps(tally, True)
        return channel

    cdef Channel find_tone_channel(self):
        cdef Channel channel = self.channels.get((self.choice,))
        if channel is None:
            # It comes last in order and belongs to no item, so only the choice's end finishes it.
            channel = self.add_channel((self.choice,), None, Order.ARGUMENTS, True)
            channel.judges_tone = True
            for tally in self.tone_tallies:
                channel.add_tap(tally, None, None)
        return channel

    cdef Channel add_channel(self, tuple key, item, Order order, bint minor):
        cdef Channel channel = self.new_channel(item, order)
        self.channels[key] = channel
        self.minor_count += minor
        if (
            len(self.channels) - self.minor_count > MAX_CHANNELS
            or self.minor_count > MAX_MINOR_CHANNELS
        ):
            raise Unreadable(f"the stream has more than {MAX_CHANNELS} channels")
        return channel

    cdef Channel new_channel(self, item, Order order):
        cdef Channel channel = Channel.__new__(Channel)
        channel.taps, channel.sleepers, channel.backlog = [], [], []
        channel.location = self.location()
        channel.choice = self.choice
        channel.item = item
        channel.order = order
        if self.recheck is not None:
            channel.rechecked, channel.tail = self.recheck.channels, []
        return channel

    cdef object field_name(self):
        cdef int level
        for level in reversed(range(self.depth)):
            if self.trail[level].key != NULL:
                return checked_label(<object>self.trail[level].key)
        return None

    cdef inline int feed(self, Channel channel, str text, Slot slot, bint is_first) except -1:
        return self.feed_from(self.queue.next_number, channel, text, slot, is_first)

    cdef inline int feed_from(
        self, int64_t event_number, Channel channel, str text, Slot slot, bint is_first
    ) except -1:
        if slot is not None:
            channel.add_slot(slot, is_first)
        if not channel.is_listed:
            channel.is_listed = True
            self.open_channels.append(channel)
        channel.last_event = self.event_count
        return channel.feed(text, event_number)

    cdef inline int schedule(self, Effect effect, Order order=Order.ARGUMENTS) except -1:
        # Effects wait for the end of the event, whose fields may come in any order.
        if effect == Effect.KEEP_ALIVE:
            self.is_keep_alive = True
        elif effect != Effect.NONE:
            self.effects.append((effect, self.choice, self.item, order))
        return 0

    cdef int apply(self, Effect effect, choice, item, Order order) except -1:
        cdef Channel channel
        for channel in self.open_channels:
            # Some servers mark every chunk as the last, so none ends the text that it carries.
            if channel.last_event == self.event_count:
                continue
            if effect == Effect.FINISH_ALL or channel.choice == choice and (
                effect == Effect.FINISH_CHOICE
                or (effect == Effect.FINISH_ITEM and channel.item == item)
                or (effect == Effect.FINISH_EARLIER and self.gives_way(channel, order))
            ):
                channel.finish()
        return self.drop_closed()
