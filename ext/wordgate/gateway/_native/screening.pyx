"""Puts one text to the guards in each of its readings, and notes where in the body it stands."""

from wordgate.gateway.errors import Unreadable
from wordgate.gateway.pacing import pause

from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM

from wordgate._core.guard.masks cimport Survey
from wordgate.gateway._native.data cimport (
    attached_text,
    blanked,
    is_data,
    may_be_data_uri,
    quoted_data,
)
from wordgate.gateway._native.escapes cimport Unescaped, readings_of, reads_the_same
from wordgate.gateway._native.probe cimport Probe, Tally, new_tally
from wordgate.gateway._native.shape cimport Reading, Shape, is_field_name
from wordgate.gateway._native.slot cimport Page, Slot, cover_runs

cdef enum:
    WORK_BETWEEN_PAUSES = 1 << 15  # in characters
    MAX_FILE_DEPTH = 4  # of data URIs within one another


cdef class Screener:
    """Collects `hits`. A subclass finds the texts, and keeps the `trail` that leads to each."""

    cdef int add_probes(self, tuple probes) except -1:
        cdef Probe probe
        cdef Py_ssize_t number
        self.hits = []
        self.word_tallies = []
        self.tone_tallies = []
        for number in range(len(probes)):
            probe = probes[number]
            tallies = self.tone_tallies if probe.judges_tone else self.word_tallies
            tallies.append(new_tally(probe, number, self.hits))
            self.masks |= probe.masks
            if probe.scope is not None:
                self.tallies_by_scope = {}
        if self.tallies_by_scope is not None:
            for tally in self.word_tallies:
                self.tallies_by_scope.setdefault((<Tally>tally).probe.scope, []).append(tally)
        return 0

    cdef int count_work(self, Py_ssize_t characters) except -1:
        self.work += characters
        if self.work > WORK_BETWEEN_PAUSES:
            self.work = 0
            pause()
        return 0

    cdef int screen_string(self, str text, Shape shape, Reading reading) except -1:
        """Screen the string at the current place, which a mask may rewrite."""
        if not (self.masks or shape.is_unchosen):
            return self.screen(text, reading)
        self.subject, self.subject_shape = text, shape
        self.screen(text, reading)
        self.subject = None
        return 0

    cdef int screen(self, str text, Reading reading) except -1:
        """Screen a whole value: the text file that it may encode, and all of it that is no data."""
        if reading == Reading.UNREADABLE:
            raise Unreadable(f"{self.location()} is a prompt that is not text")
        if reading == Reading.FILE or may_be_data_uri(text):
            self.screen_file(text, reading == Reading.FILE)
        else:
            self.count_work(WORK_FOR_A_VALUE)
        if reading == Reading.SKIP or reading == Reading.FILE:
            return 0
        if reading != Reading.PROSE:
            if is_data(text):
                return 0
            text = self.without_data(text)
        return self.screen_text(text, reading)

    cdef str without_data(self, str text):
        """Screen the text files that are quoted in `text`, and return it with spaces for data."""
        if (found := quoted_data(text)) is None:
            return text
        for _, _, value in found:
            self.screen_file(value, False)
        return blanked(text, found)

    cdef int screen_file(self, str value, bint is_file) except -1:
        self.count_work(WORK_FOR_A_VALUE)
        if (text := attached_text(value, is_file)) is None:
            return 0
        if isinstance(text, Unreadable):
            raise text
        if self.file_depth == MAX_FILE_DEPTH:
            raise Unreadable(f"files are nested more than {MAX_FILE_DEPTH} deep")
        self.file_depth += 1
        self.screen(text, Reading.JSON_PROSE)
        self.file_depth -= 1
        return 0

    cdef int screen_text(self, str text, Reading reading) except -1:
        cdef bint prose = reading == Reading.TEXT or reading == Reading.PROSE
        cdef bint is_hidden
        cdef Unescaped unescaped
        cdef Tally tally
        for tally in self.word_tallies:
            if tally.is_full:
                continue
            is_hidden = False
            if not reads_the_same(text, prose, tally.probe.splits_tokens):
                for unescaped in readings_of(text, prose, tally.probe.splits_tokens):
                    self.ask(tally, unescaped.text, unescaped)
                    is_hidden |= reading == Reading.JSON and unescaped.is_json
            if not is_hidden:
                self.ask(tally, text, None)
        return 0

    cdef int ask(self, Tally tally, str text, Unescaped reading) except -1:
        """`text` is that of the `reading` or, if there is none, as written."""
        if tally.is_full:
            return 0
        self.count_work(len(text))
        try:
            if tally.probe.surveys:
                if (survey := tally.probe.survey(text)) is None:
                    pass
                elif tally.probe.masks:
                    self.mask(tally, survey, reading, len(reading.written if reading else text))
                else:
                    tally.add_survey(self.location(), survey)
            elif (match := tally.probe.first_match(text)) is not None:
                objector, entry = match
                if tally.probe.blocking and self.leave_out():
                    tally.add_masked(self.location(), (entry,))
                else:
                    tally.add_match(self.location(), entry, objector._error(text))
        except Unreadable:
            raise
        except Exception as error:
            tally.add_failure(self.location(), error)
        return 0

    cdef int mask(self, Tally tally, Survey survey, Unescaped reading, Py_ssize_t size) except -1:
        cdef list slots = self.subject_slots
        if self.leave_out():
            return tally.add_masked(self.location(), survey.entries)
        if self.subject_slot is not None:
            slots = [self.subject_slot]
        elif self.subject is not None:
            slots = [self.new_slot(self.subject, self.subject_shape, None)]
        if reading is not None:
            reading.lead_back(&survey.spans)
        if slots is None or self.file_depth or not cover_runs(slots, size, survey, tally):
            return tally.add_match(self.location(), survey.entries[0], None)
        return tally.add_masked(self.location(), survey.entries)

    cdef bint leave_out(self) except -1:
        """Have the subject removed, if it is an unchosen token and the page can be rewritten."""
        if self.subject is None or not self.subject_shape.is_unchosen:
            return False
        if self.source is None:
            self.met_unchosen = True
            return False
        cdef Slot slot = self.new_slot(self.subject, self.subject_shape, None)
        slot.page.mark(slot).is_left_out = True
        return True

    cdef Page new_page(self):
        cdef Page page = Page.__new__(Page)
        page.root, page.source = self.root, self.source
        return page

    cdef Slot new_slot(self, str text, Shape shape, str field):
        """For the string at the current place or, if there is a `field`, in that field of it."""
        cdef Slot slot = Slot.__new__(Slot)
        cdef int level
        cdef Step* step
        slot.text = text
        if self.source is None:
            return slot
        if self.page is None:
            self.page = self.new_page()
        slot.page, slot.number = self.page, self.page.slot_count
        self.page.slot_count += 1
        cdef tuple path = PyTuple_New(self.depth)
        slot.protocol_depth = self.depth + (field is not None)
        for level in range(self.depth):
            step = &self.trail[level]
            if step.key == NULL:
                key = <object>step.position
            else:
                key, slot.is_data = <object>step.key, step.private
                if step.private:
                    slot.protocol_depth = min(slot.protocol_depth, level)
            Py_INCREF(key)
            PyTuple_SET_ITEM(path, level, key)
        slot.path = path if field is None else path + (field,)
        slot.is_in_table = shape.rest is None
        slot.state.is_expected = shape.reading in (Reading.JSON, Reading.JSON_PROSE)
        slot.is_arguments = shape.reading == Reading.JSON and shape.user_keys
        return slot

    cdef str location(self):
        """The current place, as in `messages[0].content`. A key that may be text shows as `*`."""
        cdef list pieces = []
        cdef Step step
        for step in self.trail[:self.depth]:
            if step.key == NULL:
                pieces.append(f"[{step.position}]")
            else:
                key = <object>step.key
                pieces.append(f".{key}" if not step.private and is_field_name(key) else ".*")
        return "".join(pieces).removeprefix(".") or "body"
