"""Joins the strings of a stream that no protocol describes, by their place in each event."""

from time import monotonic

cimport cython
from libc.stdint cimport INT32_MAX, INT64_MAX, int64_t, uint64_t

from wordgate.gateway._native.channel cimport Channel, Repeat
from wordgate.gateway._native.event_walk cimport EventWalker
from wordgate.gateway._native.probe cimport Tally
from wordgate.gateway._native.screening cimport Step
from wordgate.gateway._native.shape cimport Effect, Order, Shape
from wordgate.gateway._native.slot cimport Slot

cdef enum:
    MAX_GUESSED_CHANNELS = 4096  # past this, the half that has been silent longest is forgotten
    MAX_POSITIONS = 64  # the elements of an array that each have a guessed channel of their own
    SILENT_EVENTS = 8  # a guessed channel that misses this many events gives way
    MAX_CHOICES = 8  # an index that rises more often than this counts tokens
    FEW_CHOICES = 3  # so many indexes from 0 are choices, unless higher ones follow
    LONGEST_OPENING = 1024

SILENT_SECONDS = 1.0  # a guessed channel gives way after so long, too


cdef inline uint64_t mix(uint64_t so_far, Py_hash_t value) noexcept:
    so_far = (so_far + <uint64_t>value + 1) * <uint64_t>0x9E3779B97F4A7C15
    return so_far ^ so_far >> 32


@cython.final
cdef class Counter:
    """The indexes at one place. Until one fails to rise, they may number tokens and not choices."""

    cdef Py_hash_t first_label, last_label
    cdef Py_ssize_t count
    cdef bint numbers_choices
    cdef str opening  # the end of the first tokens, joined
    cdef list doubts  # (event number, text, slot), from the token that would complete a word

    cdef bint looks_like_choices(self) noexcept:
        return self.first_label == 0 and self.last_label < FEW_CHOICES


@cython.final
cdef class GuessWalker(EventWalker):
    cdef dict channels_by_place
    cdef dict in_doubt  # as a set in order: the channels whose counters have doubts
    cdef object parse_inner
    cdef Shape inner_shape
    cdef bint is_inner
    cdef double patience

    def __init__(self, probes, skip_fields, queue_limit, rewrite, parse_inner, Shape inner_shape):
        """`parse_inner` gives the object that a string spells, or None."""
        EventWalker.__init__(self, probes, skip_fields, queue_limit, rewrite)
        self.parse_inner, self.inner_shape, self.patience = parse_inner, inner_shape, SILENT_SECONDS
        self.channels_by_place, self.in_doubt = {}, {}

    @property
    def deadline(self):
        """When silence will next free an event, by `time.monotonic`. None if it will not."""
        cdef Channel channel
        earliest = None
        for channel in self.open_channels:
            if channel.guessed and not channel.awaits_boundary:
                held = INT64_MAX if channel.result is None else channel.result.first_held(INT64_MAX)
                if channel.first_held(held) < INT64_MAX:
                    earliest = min(channel.last_time, earliest or channel.last_time)
        for channel in self.in_doubt:
            if (<Counter>channel.counter).looks_like_choices():
                earliest = min(channel.last_time, earliest or channel.last_time)
        return None if earliest is None else earliest + SILENT_SECONDS

    def pass_time(self, double now):
        """Have the channels that are silent at `now` give way. Call `queue_event` next."""
        self.free_silent(-1, now)

    cdef int count_silence(self) except -1:
        if self.channels_by_place:
            self.free_silent(self.event_count - SILENT_EVENTS, 0)
        return 0

    cdef int free_silent(self, int64_t last_event, double now) except -1:
        cdef Channel channel
        cdef bint any_closed = False
        if self.in_doubt:
            for channel in list(self.in_doubt):
                if (<Counter>channel.counter).looks_like_choices():
                    if self.is_silent(channel, last_event, now):
                        self.settle(channel, True)
        for channel in self.open_channels:
            if channel.guessed and not channel.awaits_boundary:
                if self.is_silent(channel, last_event, now):
                    channel.give_way()
            any_closed |= not channel.is_open
        return self.drop_closed() if any_closed else 0

    cdef inline bint is_silent(self, Channel channel, int64_t last_event, double now) noexcept:
        return channel.last_event <= last_event or channel.last_time + self.patience <= now

    cdef int visit_guess(self, str text, Shape shape, Slot slot) except -1:
        """A client may join the strings at one position of an array, or all those in the array."""
        if self.is_inner and self.masks and self.matches_alone(text):
            return 0  # it is masked in the text that it came from
        cdef uint64_t exact = self.place(True, True), loose = self.place(False, True)
        cdef Channel channel = self.find_guessed_channel(exact, shape)
        cdef Repeat repeat = channel.classify(text) if shape.fragment.is_value else Repeat.AS_TEXT
        if shape.fragment.alone:
            if repeat == Repeat.AS_TEXT or slot is not None:
                self.screen_alone(text, shape, slot)
        elif repeat == Repeat.IGNORED and slot is not None:
            self.screen_alone(text, shape, slot)  # a mask on its first copy does not hide this one
        self.feed_guess(channel, text, repeat, slot, True)
        if loose != exact:
            self.feed_guess(self.find_guessed_channel(loose, shape), text, repeat, slot, False)
        if not channel.has_own_index:
            self.follow_counter(channel, text, shape, slot)
        if text[0] == "{" and shape.fragment.is_value and repeat != Repeat.IGNORED:
            self.walk_inner(self.parse_inner(text))
        return 0

    cpdef walk_inner(self, value):
        """Join the strings of a value that was parsed out of a text, and has been read as that."""
        outer = self.source, self.screens_keys, self.is_inner
        self.source, self.screens_keys, self.is_inner = None, False, True
        self.visit([value], self.inner_shape)
        self.source, self.screens_keys, self.is_inner = outer

    cdef bint matches_alone(self, str text) except -1:
        for tally in self.word_tallies:
            if (<Tally>tally).probe.first_match(text) is not None:
                return True
        return False

    cdef int feed_guess(
        self, Channel channel, str text, Repeat repeat, Slot slot, bint is_first
    ) except -1:
        if repeat != Repeat.IGNORED:
            self.feed(channel, text, slot, is_first)
            channel.last_time = monotonic()
        if repeat != Repeat.AS_TEXT and channel.is_open:
            channel.give_way()
        return 0

    cdef uint64_t place(self, bint by_position, bint by_label) except? 0:
        """A fingerprint of the keys and indexes that lead to the current value."""
        cdef uint64_t place = mix(mix(mix(0, hash(self.choice)), hash(self.item)), hash(self.part))
        cdef Step* step
        cdef int level
        for level in range(self.depth):
            step = &self.trail[level]
            if step.key != NULL:
                place = mix(mix(place, step.label * by_label), hash(<object>step.key))
            elif by_position and not (level + 1 < self.depth and step[1].has_label):
                place = mix(place, min(step.position, MAX_POSITIONS))
        return place

    cdef Channel find_guessed_channel(self, uint64_t place, Shape shape):
        cdef Channel channel = self.channels_by_place.get(place)
        if channel is None:
            if len(self.channels_by_place) == MAX_GUESSED_CHANNELS:
                self.forget_guesses()
            channel = self.channels_by_place[place] = self.new_channel(self.item, Order.ASIDE)
            channel.guessed = True
            for tally in self.word_tallies:
                channel.add_word_taps(tally, True)
        return channel

    cdef int forget_guesses(self) except -1:
        """A long feed may bring new keys for ever. What may have begun a word is kept longest."""
        cdef Channel channel
        cdef list ranked = []
        for place, channel in self.channels_by_place.items():
            ranked.append((channel.is_mid_word(), channel.last_event, len(ranked), place))
        ranked.sort()
        for _, _, _, place in ranked[:MAX_GUESSED_CHANNELS // 2]:
            channel = self.channels_by_place.pop(place)
            if channel in self.in_doubt:
                self.settle(channel, (<Counter>channel.counter).looks_like_choices())
            channel.finish()
        return self.drop_closed()

    cdef int follow_counter(self, Channel own, str text, Shape shape, Slot slot) except -1:
        """Join the texts across an `index` that has only ever risen.

        Choices begin with 0, 1, 2 as well. So a word that the first few spell waits, unjudged,
        for the indexes after it.
        """
        cdef Py_hash_t label = -1
        cdef int level
        for level in range(self.depth):
            if self.trail[level].has_label:
                label = self.trail[level].label
        if not 0 <= label <= INT32_MAX:  # there is none, or it is a name
            return 0
        cdef Channel channel = self.find_guessed_channel(mix(self.place(True, False), 0), shape)
        cdef Counter counter = channel.counter
        if counter is None:
            counter = channel.counter = Counter.__new__(Counter)
            counter.first_label, counter.last_label, counter.opening = label, -1, ""
        if label <= counter.last_label and counter.count <= MAX_CHOICES:
            self.settle(channel, True)
        if counter.numbers_choices:
            own.has_own_index = True
            return 0
        counter.last_label = label
        counter.count += 1
        cdef Repeat repeat = channel.classify(text) if shape.fragment.is_value else Repeat.AS_TEXT
        if counter.count > MAX_CHOICES:
            self.settle(channel, False)
        elif repeat != Repeat.IGNORED and (counter.doubts or self.spells_word(counter, own, text)):
            counter.doubts = counter.doubts or []
            counter.doubts.append((self.queue.next_number, text, slot))
            self.in_doubt[channel] = None
            self.first_in_doubt = min(self.first_in_doubt, self.queue.next_number)
            channel.awaits_boundary = True
            channel.last_event, channel.last_time = self.event_count, monotonic()
            return 0
        return self.feed_guess(channel, text, repeat, slot, False)

    cdef bint spells_word(self, Counter counter, Channel own, str text) except -1:
        cdef str joined = counter.opening + text
        # A word within one token is in no doubt, unless its boundary is still to come.
        if self.matches_alone(text) and not own.ends_in_word():
            counter.opening = ""
            return False
        counter.opening = joined[max(len(joined) - LONGEST_OPENING, 0):]
        return self.matches_alone(joined)

    cdef int settle(self, Channel channel, bint numbers_choices) except -1:
        cdef Counter counter = channel.counter
        doubts, counter.doubts, counter.numbers_choices = counter.doubts, None, numbers_choices
        if numbers_choices:
            channel.release()
        elif doubts is not None:
            for event_number, text, slot in doubts:
                self.feed_from(event_number, channel, text, slot, False)
            channel.last_event = self.event_count - 1
        if doubts is not None:
            del self.in_doubt[channel]
            if not self.in_doubt:
                self.first_in_doubt = INT64_MAX
        return 0

    cdef int apply(self, Effect effect, choice, item, Order order) except -1:
        cdef Channel channel
        if effect == Effect.FINISH_ALL:
            for channel in list(self.in_doubt):
                self.settle(channel, (<Counter>channel.counter).looks_like_choices())
        return EventWalker.apply(self, effect, choice, item, order)
