"""Walks parsed JSON beside its Shape and puts each text to the guards.

Whatever a Shape does not name is screened. Every field name comes from a Shape, so this module
knows no API.
"""

import re
from collections.abc import Mapping

from wordgate.gateway.errors import BrokenJson, Unreadable

from cpython.object cimport PyObject

from wordgate.gateway._native.json_text cimport Unescaper, new_unescaper, reads_the_same
from wordgate.gateway._native.probe cimport Probe, Tally, new_tally
from wordgate.gateway._native.shape cimport Join, Numbers, Reading, Shape

cdef Shape ANY_TEXT = Shape()
cdef object match_data_uri = re.compile(
    r"data:[\w.+/;=-]{0,200};base64,[A-Za-z0-9+/_\r\n-]*={0,2}", re.ASCII
).fullmatch
cdef object match_field_name = re.compile(r"\w{1,40}", re.ASCII).fullmatch

TOO_DEEP = f"it is nested more than {DEPTH_CAPACITY - 1} levels deep"


cdef inline Shape pick_variant(dict members, Shape shape):
    for field in shape.tags:
        tag = members.get(field)
        if isinstance(tag, str) and (variant := shape.variants.get(tag)) is not None:
            return variant
    return shape


cdef class BodyWalker:
    """Collects the `hits` of one body, in the order in which it meets them."""

    def __init__(self, tuple probes not None, frozenset skip_fields not None, bint judges_parts):
        cdef Probe probe
        cdef Py_ssize_t number
        self.hits = []
        self.word_tallies = []
        self.tone_tallies = []
        for number, probe in enumerate(probes):
            tallies = self.tone_tallies if probe.judges_tone else self.word_tallies
            tallies.append(new_tally(probe, number, self.hits))
        self.skip_fields = skip_fields
        self.judges_parts = judges_parts

    def walk(self, value, Shape shape not None):
        try:
            self.visit(value, shape)
        finally:
            self.depth = 0  # the trail only borrows its keys from `value`

    cdef int visit(self, object value, Shape shape) except -1:
        if type(value) is str:
            return self.visit_string(<str>value, shape)
        if type(value) is dict:
            return self.visit_object(<dict>value, shape, None)
        if type(value) is list:
            return self.visit_array(<list>value, shape)
        if value is None or value is True or value is False:
            return 0
        if isinstance(value, (int, float)):
            if shape.numbers == Numbers.REFUSE:
                raise Unreadable(f"{self.location()} is a token id")
            return self.screen(str(value), Reading.PROSE) if shape.numbers == Numbers.SCREEN else 0
        # A body that was built in Python rather than parsed may hold a tuple, or a subclass of str.
        if isinstance(value, str):
            return self.visit_string(str.__str__(value), shape)
        if isinstance(value, Mapping):
            return self.visit_object(dict(value), shape, None)
        if isinstance(value, (list, tuple)):
            return self.visit_array(list(value), shape)
        if shape.reading == Reading.SKIP:
            return 0
        raise Unreadable(f"{self.location()} is not a JSON value")

    cdef int visit_string(self, str text, Shape shape) except -1:
        if self.is_exempt(text, shape):
            return 0
        if shape.visible and self.visible is not None:
            self.visible.append(text)
        return self.screen(text, shape.reading)

    cdef int visit_object(self, dict members, Shape shape, str omit) except -1:
        if shape.variants is not None:
            shape = pick_variant(members, shape)
        outer_original = self.original
        if shape.original is not None:
            original = members.get(shape.original)
            if isinstance(original, list):
                self.original = {token for token in original if isinstance(token, str)}
            else:
                self.original = (original,)
        if shape.is_choice and self.tone_tallies:
            self.visible = []
            self.visit_members(members, shape, omit)
            text = "".join(self.visible)
            self.visible = None
            if text.strip():
                for tally in self.tone_tallies:
                    self.ask(tally, text)
        else:
            self.visit_members(members, shape, omit)
        self.original = outer_original
        return 0

    cdef int visit_members(self, dict members, Shape shape, str omit) except -1:
        cdef Step* step = &self.trail[self.descend()]
        cdef bint may_skip = len(self.skip_fields) and not shape.user_keys
        for key, value in members.items():
            if (may_skip and key in self.skip_fields) or (omit is not None and key == omit):
                continue
            child = shape.fields.get(key)
            step.key = <PyObject*>key
            step.private = child is None and shape.user_keys
            if step.private and not self.is_copy(str(key), shape):
                self.screen(str(key), Reading.PROSE)
            if child is None:
                child = ANY_TEXT if shape.rest is None else shape.rest
            self.visit(value, <Shape?>child)
        self.depth -= 1
        return 0

    cdef int visit_array(self, list elements, Shape shape) except -1:
        if shape.joins is not None:
            return self.visit_parts(elements, shape)
        cdef Step* step = &self.trail[self.descend()]
        for element in elements:
            self.visit(element, shape)
            step.position += 1
        self.depth -= 1
        return 0

    cdef int visit_parts(self, list parts, Shape shape) except -1:
        """Screen the texts of each kind joined and, if `judges_parts`, also one by one."""
        cdef Join join = shape.joins
        cdef dict texts_by_kind = {}
        cdef list texts
        cdef Step* step = &self.trail[self.descend()]
        for part in parts:
            if type(part) is not dict and isinstance(part, Mapping):
                part = dict(part)
            if type(part) is dict:
                text, kind = part.get(join.field), part.get(join.tag)
            else:
                text, kind = part, join.bare_kind
            if isinstance(text, str):
                texts_by_kind.setdefault(kind if isinstance(kind, str) else None, []).append(text)
            if self.judges_parts or not isinstance(text, str):
                self.visit(part, shape)
            elif type(part) is dict:
                self.visit_object(part, shape, join.field)
            step.position += 1
        self.depth -= 1
        for kind, texts in texts_by_kind.items():
            if self.judges_parts and len(texts) == 1:
                continue
            joined = "".join(texts)
            if shape.visible and self.visible is not None and kind in join.visible_kinds:
                self.visible.append(joined)
            if not self.is_copy(joined, shape):
                self.screen(joined, shape.reading)
        return 0

    cdef int descend(self) except -1:
        """Add a step to the trail and return its index."""
        if self.depth == DEPTH_CAPACITY:
            raise BrokenJson(TOO_DEEP)
        self.trail[self.depth] = Step(NULL, 0, False)
        self.depth += 1
        return self.depth - 1

    cdef bint is_exempt(self, str text, Shape shape) except -1:
        if shape.reading == Reading.SKIP or not text or self.is_copy(text, shape):
            return True
        if shape.known is not None and text in shape.known:
            return True
        if shape.reading == Reading.TEXT and text.startswith("data:"):
            return match_data_uri(text) is not None
        return False

    cdef bint is_copy(self, str text, Shape shape) except -1:
        return shape.copies and self.original is not None and text in self.original

    cdef int screen(self, str text, Reading reading) except -1:
        cdef bint prose = reading == Reading.TEXT or reading == Reading.PROSE
        cdef Unescaper unescaper
        cdef Tally tally
        for tally in self.word_tallies:
            if tally.is_full:
                continue
            if not reads_the_same(text, prose, tally.probe.splits_tokens):
                unescaper = new_unescaper(prose, tally.probe.splits_tokens)
                self.ask(tally, unescaper.feed(text))
                if reading == Reading.JSON and not unescaper.malformed:
                    continue
            self.ask(tally, text)
        return 0

    cdef int ask(self, Tally tally, str text) except -1:
        if tally.is_full:
            return 0
        try:
            if tally.probe.surveys:
                if (survey := tally.probe.guard._survey(text)) is not None:
                    tally.add_survey(self.location(), survey)
            elif (match := tally.probe.first_match(text)) is not None:
                objector, entry = match
                tally.add_match(self.location(), entry, objector._error(text))
        except Exception as error:
            tally.add_failure(self.location(), error)
        return 0

    cdef str location(self):
        """The current place, as in `messages[0].content`. A key that may be text shows as `*`."""
        cdef list pieces = []
        cdef Step step
        for step in self.trail[:self.depth]:
            if step.key == NULL:
                pieces.append(f"[{step.position}]")
            else:
                key = str(<object>step.key)
                pieces.append("." + key if not step.private and match_field_name(key) else ".*")
        return "".join(pieces).removeprefix(".") or "body"
