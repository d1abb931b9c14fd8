"""Walks parsed JSON beside its Shape and has each text screened.

Whatever a Shape does not name is screened. Every field name comes from a Shape, so this module
knows no API.
"""

from collections.abc import Mapping

from wordgate.gateway.errors import BrokenJson, ForeignObject, Unreadable

from cpython.object cimport PyObject

from wordgate.gateway._native.data cimport is_data, may_be_data_uri
from wordgate.gateway._native.screening cimport DEPTH_CAPACITY, WORK_FOR_A_VALUE, Screener, Step
from wordgate.gateway._native.shape cimport Join, Numbers, Reading, Shape
from wordgate.gateway._native.slot cimport Slot

cdef Shape ANY_TEXT = Shape()
# OpenAI's and Anthropic's SDKs mark an argument that was left out with one of these.
cdef tuple ABSENT = ("NotGiven", "Omit")

TOO_DEEP = f"it is nested more than {DEPTH_CAPACITY - 1} levels deep"


cdef inline Shape pick_variant(dict members, Shape shape):
    for field in shape.tags:
        tag = members.get(field)
        if tag is True or isinstance(tag, str):
            if (variant := shape.variants.get(tag)) is not None:
                return variant
    return shape


cdef inline bint fits(object value, object kind) except -1:
    if type(kind) is not str:
        return isinstance(value, kind)
    return isinstance(value, str) and (<str>value).startswith(<str>kind)


cdef bint has_signature(dict members, Shape shape) except -1:
    for field, kind in shape.signature.items():
        if fits(members.get(field), kind):
            return True
    return False


cdef bint has_proof(dict members, Shape shape) except -1:
    for field, kind in shape.proof.items():
        if not fits(members.get(field), kind):
            return False
    return True


cpdef object as_json(object value):
    """The JSON value that an object built in Python stands for, or else the object itself."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (list, tuple)):
        return list(value)
    if hasattr(type(value), "model_dump"):  # the SDKs' objects are Pydantic's models
        return value.model_dump(mode="json", by_alias=True, exclude_none=True, warnings=False)
    return None if type(value).__name__ in ABSENT else value


cdef class BodyWalker(Screener):
    """Collects the `hits` of one body, in the order in which it meets them."""

    def __init__(self, tuple probes not None, frozenset skip_fields not None, bint judges_parts):
        self.add_probes(probes)
        self.skip_fields, self.has_skip_fields = skip_fields, len(skip_fields)
        self.judges_parts = judges_parts

    def walk(self, value, Shape shape not None, source=None):
        """Only with a `source` can `value` be rewritten. Without one, every match is a block."""
        self.root, self.source, self.page = value, None if self.is_read_only else source, None
        try:
            if self.tallies_by_scope is None:
                self.visit(value, shape)
            else:
                for self.scope, self.word_tallies in self.tallies_by_scope.items():
                    self.visit(value, shape)
        finally:
            self.root = self.source = self.subject = self.subject_slot = self.subject_slots = None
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
            if shape.numbers == Numbers.REFUSE and self.is_token_id(value, shape):
                raise Unreadable(f"{self.location()} is a token id")
            return self.screen(str(value), Reading.PROSE) if shape.numbers == Numbers.SCREEN else 0
        if isinstance(value, Unreadable):
            raise value
        plain = as_json(value)
        if plain is value:
            raise ForeignObject(
                f"{self.location()} must be JSON or an SDK's object, not {type(value).__name__}"
            )
        return self.visit(plain, shape)

    cdef bint is_token_id(self, object number, Shape shape) except -1:
        """Where text may stand too, a score or a lone count is an application's own."""
        if shape.reading == Reading.UNREADABLE:
            return True
        return isinstance(number, int) and self.depth and self.trail[self.depth - 1].key == NULL

    cdef int visit_string(self, str text, Shape shape) except -1:
        if shape.reading == Reading.SKIP and not (self.is_foreign or may_be_data_uri(text)):
            return 0
        if self.is_exempt(text, shape):
            return 0
        if shape.visible and self.visible is not None:
            self.visible.append(text)
            if self.masks:
                self.visible_slots = self.visible_slots or []
                self.visible_slots.append(self.new_slot(text, shape, None))
        if self.is_foreign and shape.reading == Reading.FILE:
            self.screen_file(text, True)
        if (
            self.is_foreign and shape.reading in (Reading.SKIP, Reading.FILE)
            or shape.takes_media and may_be_data_uri(text)
        ):
            return self.screen_string(text, shape, Reading.TEXT)
        return self.screen_string(text, shape, shape.reading)

    cdef int visit_object(self, dict members, Shape shape, str omit) except -1:
        cdef bint was_foreign = self.is_foreign
        if shape.variants is not None:
            shape = pick_variant(members, shape)
        if shape.signature is not None and not has_signature(members, shape):
            if shape.otherwise is not None:
                return self.visit_object(members, shape.otherwise, omit)
            self.is_foreign = True
        elif self.scope is not None and shape.narrow is not None:
            members = shape.narrow(members, self.scope)
        if shape.proof is not None and not has_proof(members, shape):
            self.is_foreign = True
        outer_original = self.original
        if shape.original is not None:
            original = members.get(shape.original)
            if isinstance(original, list):
                self.original = {token for token in original if isinstance(token, str)}
            else:
                self.original = (original,)
        if shape.inner is not None:
            self.visit_object(members, shape.inner, omit)
        elif shape.is_choice:
            self.visit_choice(members, shape, omit)
        else:
            self.visit_members(members, shape, omit)
        self.original, self.is_foreign = outer_original, was_foreign
        return 0

    cdef int visit_choice(self, dict members, Shape shape, str omit) except -1:
        cdef list outer = self.visible, outer_slots = self.visible_slots, texts = []
        self.visible, self.visible_slots = texts, None
        self.visit_members(members, shape, omit)
        text = "".join(texts) if texts else ""
        if len(texts) > 1:
            self.subject_slots = self.visible_slots
            self.screen_text(text, Reading.PROSE)
            self.subject_slots = None
        self.visible, self.visible_slots = outer, outer_slots
        if self.tone_tallies and text.strip():
            for tally in self.tone_tallies:
                self.ask(tally, text, None)
        return 0

    cdef int visit_members(self, dict members, Shape shape, str omit) except -1:
        cdef Step* step = &self.trail[self.descend()]
        cdef bint may_skip = self.has_skip_fields and not shape.user_keys
        if shape.index is not None and isinstance(label := members.get(shape.index), (int, str)):
            step.label, step.has_label = hash(label), True
        for key, value in members.items():
            if (may_skip and key in self.skip_fields) or (omit is not None and key == omit):
                continue
            child = shape.fields.get(key)
            step.key = <PyObject*>key
            step.private = child is None and shape.user_keys
            if child is None:
                if (step.private or self.screens_keys) and not self.is_copy(str(key), shape):
                    if shape.is_unchosen:
                        self.screen_string(str(key), shape, Reading.TEXT)
                    else:
                        self.screen(str(key), Reading.TEXT)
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
        """Screen the texts joined, by kind and all together, and if `judges_parts` one by one."""
        cdef Join join = shape.joins
        cdef dict texts_by_kind = {}, slots_by_kind = {} if self.masks else None
        cdef list texts, all_texts = [], all_slots = []
        cdef bint judges_parts = self.judges_parts or join.bare_kind is None
        cdef Step* step = &self.trail[self.descend()]
        for part in parts:
            if type(part) is not dict:
                part = as_json(part)
            if type(part) is dict:
                text, kind = part.get(join.field), part.get(join.tag)
            else:
                text, kind = None if join.bare_kind is None else part, join.bare_kind
            if isinstance(text, str) and shape.reading != Reading.PROSE and is_data(text):
                text = None
            if isinstance(text, str):
                kind = kind if kind is True or isinstance(kind, str) else None
                texts_by_kind.setdefault(kind, []).append(text)
                all_texts.append(text)
                if self.masks:
                    slot = self.new_slot(text, shape, join.field if type(part) is dict else None)
                    slots_by_kind.setdefault(kind, []).append(slot)
                    all_slots.append(slot)
                    self.note_part(slot, step.position, shape)
            if judges_parts or not isinstance(text, str):
                self.visit(part, shape)
            elif type(part) is dict:
                self.visit_object(part, shape, join.field)
            step.position += 1
        self.depth -= 1
        for kind, texts in texts_by_kind.items():
            if judges_parts and len(texts) == 1:
                continue
            joined = "".join(texts)
            if shape.visible and self.visible is not None and kind in join.visible_kinds:
                self.visible.append(joined)
                if self.masks:
                    self.visible_slots = self.visible_slots or []
                    self.visible_slots += slots_by_kind[kind]
            if not self.is_copy(joined, shape):
                self.subject_slots = slots_by_kind[kind] if self.masks else None
                self.screen(joined, shape.reading)
                self.subject_slots = None
        if join.mixes and len(texts_by_kind) > 1:
            self.subject_slots = all_slots if self.masks else None
            self.screen("".join(all_texts), shape.reading)
            self.subject_slots = None
        return 0

    cdef int note_part(self, Slot slot, Py_ssize_t position, Shape shape) except -1:
        """For a stream, whose earlier events may have carried this part."""
        return 0

    cdef int descend(self) except -1:
        """Add a step to the trail and return its index."""
        if self.depth == DEPTH_CAPACITY:
            raise BrokenJson(TOO_DEEP)
        self.count_work(WORK_FOR_A_VALUE)
        self.trail[self.depth] = Step(NULL, 0, 0, False, False)
        self.depth += 1
        return self.depth - 1

    cdef bint is_exempt(self, str text, Shape shape) except -1:
        if not text or self.is_copy(text, shape):
            return True
        return shape.known is not None and text in shape.known

    cdef bint is_copy(self, str text, Shape shape) except -1:
        return shape.copies and self.original is not None and text in self.original
