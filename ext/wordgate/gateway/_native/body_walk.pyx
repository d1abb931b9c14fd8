"""Walks parsed JSON beside its Shape and puts each text to the guards.

Whatever a Shape does not name is screened. Each rule gives at most one finding, and a finding
never holds the user's text.
"""

import re
from collections.abc import Mapping

from wordgate.errors import ValidationError

from cpython.object cimport PyObject

from wordgate.gateway._native.json_text cimport Unescaper, new_unescaper, reads_the_same
from wordgate.gateway._native.shape cimport Numbers, Reading, Shape

cdef Shape ANY_TEXT = Shape()
cdef object match_data_uri = re.compile(
    r"data:[\w.+/;=-]{0,200};base64,[A-Za-z0-9+/_\r\n-]*={0,2}", re.ASCII
).fullmatch
cdef object match_field_name = re.compile(r"\w{1,40}", re.ASCII).fullmatch
cdef frozenset VISIBLE_TYPES = frozenset([None, "text", "output_text"])

TOO_DEEP = f"it is nested more than {DEPTH_CAPACITY - 1} levels deep"


class Unreadable(Exception):
    """Content that cannot be screened. The message gives the cause and quotes nothing."""


class BrokenJson(Unreadable):
    """Text that is not JSON, or that another parser might read differently."""


cdef class Probe:
    """One rule, for the length of one body or stream."""

    def __cinit__(self, rule):
        self.rule = rule
        self.guard = rule.guard
        self.blocking = rule.blocking
        self.splits_tokens = rule.splits_tokens


cdef str find_entry(guard, str text):
    """Name an entry in a blocked text. Unlike `find`, a stream stops at the first match."""
    stream = guard.stream()
    try:
        stream.feed(text)
        stream.close()
    except (ValidationError, ValueError):
        pass
    return (stream._first_match() or (None, None))[1]


cdef inline Shape pick_variant(dict members, Shape shape):
    for field in shape.tags:
        tag = members.get(field)
        if isinstance(tag, str) and (variant := shape.variants.get(tag)) is not None:
            return variant
    return shape


cdef class BodyWalker:
    """Collects `findings`, each (rule, location, entry, exception or None)."""

    def __init__(self, rules, frozenset skip_fields not None, bint judges_parts):
        self.findings = []
        self.word_probes = []
        self.tone_probes = []
        for rule in rules:
            (self.tone_probes if rule.judges_tone else self.word_probes).append(Probe(rule))
        self.skip_fields = skip_fields
        self.judges_parts = judges_parts

    def walk(self, value, Shape shape not None):
        try:
            self.visit(value, shape)
        finally:
            self.depth = 0  # the trail's keys may not outlive the value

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
        # A body that was built in Python rather than parsed may hold near relatives.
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
        if shape.choice and self.tone_probes:
            self.visible = []
            self.visit_members(members, shape, omit)
            text = "".join(self.visible)
            self.visible = None
            if text.strip():
                for probe in self.tone_probes:
                    self.ask(probe, text)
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
        """Screen the texts of one type joined and, in a request, also one by one."""
        cdef dict texts_by_type = {}
        cdef list texts
        cdef Step* step = &self.trail[self.descend()]
        for part in parts:
            if type(part) is not dict and isinstance(part, Mapping):
                part = dict(part)
            if type(part) is dict:
                text, kind = part.get(shape.joins), part.get("type")
            else:
                text, kind = part, "text"
            if isinstance(text, str):
                texts_by_type.setdefault(kind if isinstance(kind, str) else None, []).append(text)
            if self.judges_parts or not isinstance(text, str):
                self.visit(part, shape)
            elif type(part) is dict:
                self.visit_object(part, shape, shape.joins)
            step.position += 1
        self.depth -= 1
        for kind, texts in texts_by_type.items():
            if self.judges_parts and len(texts) == 1:
                continue
            joined = "".join(texts)
            if shape.visible and self.visible is not None and kind in VISIBLE_TYPES:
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
        cdef Probe probe
        for probe in self.word_probes:
            if probe.spent:
                continue
            if not reads_the_same(text, prose, probe.splits_tokens):
                unescaper = new_unescaper(prose, probe.splits_tokens)
                self.ask(probe, unescaper.feed(text))
                if reading == Reading.JSON and not unescaper.malformed:
                    continue
            self.ask(probe, text)
        return 0

    cdef int ask(self, Probe probe, str text) except -1:
        try:
            if not probe.spent and probe.guard.blocks(text):
                self.record(probe, self.location(), find_entry(probe.guard, text), None)
        except Exception as error:
            self.record(probe, self.location(), None, error)
        return 0

    cdef int record(self, Probe probe, str location, str entry, object error) except -1:
        probe.spent = True
        self.findings.append((probe.rule, location, entry, error))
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
