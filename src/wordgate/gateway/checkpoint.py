"""The rules that apply at one stage on one path, and their verdict on a whole body."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from wordgate.gateway import rejection
from wordgate.gateway._native.body_walk import BodyWalker
from wordgate.gateway._native.probe import Probe
from wordgate.gateway._native.shape import Shape
from wordgate.gateway._native.slot import Page
from wordgate.gateway.errors import ForeignObject, Unreadable
from wordgate.gateway.judge import Judge, Observer
from wordgate.gateway.multipart import Form, find_boundary, read_form, split_file, write_form
from wordgate.gateway.parsing import parse_json
from wordgate.gateway.rejection import Rejection
from wordgate.gateway.rewriting import dump_json, rewrite
from wordgate.gateway.routes import FORM_FILES, Route
from wordgate.gateway.routes.rewritable import is_fixed
from wordgate.gateway.rules import Rule
from wordgate.gateway.verdict import Verdict

_BUFFERS = (bytearray, memoryview)


@dataclass(frozen=True)
class Checkpoint:
    route: Route
    is_request: bool
    rules: tuple[Rule, ...]
    limit: int
    """In bytes."""
    max_values: int
    enforces_limit: bool
    """A rule blocks on this path at either stage, so a request past the limit is refused."""
    skip_fields: frozenset[str]
    observer: Observer | None

    @cached_property
    def blocking(self) -> bool:
        """Without a blocking rule nothing is refused or held back."""
        return any(rule.blocking for rule in self.rules)

    @cached_property
    def masks(self) -> bool:
        return any(rule.masks for rule in self.rules)

    @cached_property
    def probes(self) -> tuple[Probe, ...]:
        """What a walker needs of each rule, in the rules' order. A rule that masks blocks here."""
        return tuple(_probe(rule, masks=False) for rule in self.rules)

    @cached_property
    def masking_probes(self) -> tuple[Probe, ...]:
        return tuple(_probe(rule, masks=rule.masks) for rule in self.rules)

    @cached_property
    def _starring_probes(self) -> tuple[Probe, ...]:
        rules = (replace(rule, replacement=None) for rule in self.rules)
        return tuple(_probe(rule, masks=rule.masks) for rule in rules)

    def new_judge(self) -> Judge:
        return Judge(self.rules, self.route.errors, self.observer)

    def inspect(self, body: object, shape: Shape, rewrites: bool = False) -> Verdict | None:
        """Judge a body given as bytes or as parsed JSON. None if there is nothing to report.

        Only a caller that `rewrites`, by sending the verdict's body on, gets anything masked.
        Building a Verdict for a clean body would add a third to the cost of a short request.
        """
        value = bytes(body) if isinstance(body, _BUFFERS) else body
        if isinstance(value, bytes) and len(value) > self.limit:
            return self._judge_oversize(body)
        if not self.rules or value == b"":
            return None
        walker = BodyWalker(self.probes, self.skip_fields, self.is_request)
        try:
            if not isinstance(value, bytes):
                content = value
            elif value[0] in b"-\r" and self.is_request and (boundary := find_boundary(value)):
                content = read_form(value, boundary)
            else:
                content = parse_json(value, self.max_values)
            if type(content) is Form:
                self._walk_form(walker, content, None)
            else:
                walker.walk(content, shape)
            if not walker.hits:
                return None
            result = body
            # Finding all that a mask covers costs more, so it waits until there is a match.
            if rewrites and self._may_mask(walker):
                walker, result = self._mask(body, content, shape)
        except ForeignObject as error:
            raise TypeError(str(error)) from None
        except Exception as error:
            return self._judge(body, body, walker, error)
        return self._judge(body, result, walker, None)

    def refuse(self, error: Exception) -> Rejection | None:
        """Fail closed, if any rule blocks, on content that could not be screened."""
        judge = self.new_judge()
        judge.refuse(error)
        return judge.rejection

    def refuse_oversize(self) -> Rejection | None:
        """For a body that is known to pass the limit before all of it has arrived."""
        return self._judge_oversize(None).rejection

    def _may_mask(self, walker: BodyWalker) -> bool:
        return walker.met_unchosen or any(self.rules[hit.probe_number].masks for hit in walker.hits)

    def _mask(self, body: object, content: object, shape: Shape) -> tuple[BodyWalker, object]:
        """If a replacement would form an entry with its neighbours, the body gets stars instead."""
        walker, masked = self._walk_and_rewrite(self.masking_probes, body, content, shape)
        if masked is not None and self._forms_entry(walker, masked, shape):
            walker, masked = self._walk_and_rewrite(self._starring_probes, body, content, shape)
        if masked is None:
            return walker, body
        if isinstance(content, Form):
            return walker, write_form(content, masked)
        return walker, masked if content is body else dump_json(masked)

    def _walk_and_rewrite(
        self, probes: tuple[Probe, ...], body: object, content: object, shape: Shape
    ) -> tuple[BodyWalker, Any]:
        """The second value is None if nothing is masked."""
        walker = BodyWalker(probes, self.skip_fields, self.is_request)
        if isinstance(content, Form):
            page = self._walk_form(walker, content, body)
        else:
            walker.walk(content, shape, body)
            page = walker.page
        if page is None or (masked := rewrite(page)) is page.root:
            return walker, None
        return walker, masked

    def _forms_entry(self, masker: BodyWalker, masked: object, shape: Shape) -> bool:
        if all(self.rules[hit.probe_number].replacement is None for hit in masker.hits):
            return False
        walker = BodyWalker(self.probes, self.skip_fields, self.is_request)
        walker.walk(masked, shape)
        rules = (self.rules[hit.probe_number] for hit in walker.hits)
        return any(rule.blocking and not rule.guard._judges_tone for rule in rules)

    def _walk_form(self, walker: BodyWalker, form: Form, source: object) -> Page | None:
        """Return the page of the fields. The files are never rewritten."""
        walker.walk(form.fields, self.route.request, source)
        page = walker.page
        walker.walk({"filename": form.filenames}, FORM_FILES)
        for text in form.texts:
            for piece in split_file(text, self.max_values):
                walker.walk({"file": piece}, FORM_FILES)
        return page

    def _judge(
        self, body: object, result: object, walker: BodyWalker, error: Exception | None
    ) -> Verdict:
        judge = self.new_judge()
        judge.weigh(walker.hits, is_doomed=error is not None)
        if error is not None:
            judge.refuse(error)
        return Verdict(judge.rejection, body if judge.rejection else result, tuple(judge.findings))

    def _judge_oversize(self, body: object) -> Verdict:
        judge = self.new_judge()
        subject = "request" if self.is_request else "response"
        judge.refuse(Unreadable(f"the body exceeds max_{subject}_bytes"))
        if self.is_request and self.enforces_limit:
            return Verdict(rejection.too_large(self.route.errors), body, tuple(judge.findings))
        return Verdict(judge.rejection, body, tuple(judge.findings))


def _probe(rule: Rule, *, masks: bool) -> Probe:
    guard = rule.guard
    return Probe(
        guard,
        blocking=rule.blocking,
        surveys=masks or not (rule.blocking or guard._judges_tone),
        judges_tone=guard._judges_tone,
        splits_tokens=guard._splits_tokens,
        masks=masks,
        replacement=rule.replacement,
        is_fixed=is_fixed,
        scope=rule.scope,
    )
