"""The rules that apply at one stage on one path, and their verdict on a whole body."""

from dataclasses import dataclass
from functools import cached_property

from wordgate.gateway import rejection
from wordgate.gateway._native.body_walk import BodyWalker
from wordgate.gateway._native.probe import Probe
from wordgate.gateway._native.shape import Shape
from wordgate.gateway.errors import ForeignObject, Unreadable
from wordgate.gateway.judge import Judge, Observer
from wordgate.gateway.multipart import find_boundary, read_form, split_file
from wordgate.gateway.parsing import parse_json
from wordgate.gateway.rejection import Rejection
from wordgate.gateway.routes import FORM_FILES, Route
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
    def probes(self) -> tuple[Probe, ...]:
        """What a walker needs of each rule, in the rules' order."""
        return tuple(map(_probe, self.rules))

    def new_judge(self) -> Judge:
        return Judge(self.rules, self.route.errors, self.observer)

    def inspect(self, body: object, shape: Shape) -> Verdict | None:
        """Judge a body given as bytes or as parsed JSON. None if there is nothing to report.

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
                walker.walk(value, shape)
            elif value[0] in b"-\r" and self.is_request and (boundary := find_boundary(value)):
                self._walk_form(walker, value, boundary)
            else:
                walker.walk(parse_json(value, self.max_values), shape)
        except ForeignObject as error:
            raise TypeError(str(error)) from None
        except Exception as error:
            return self._judge(body, walker, error)
        return self._judge(body, walker, None) if walker.hits else None

    def refuse(self, error: Exception) -> Rejection | None:
        """Fail closed, if any rule blocks, on content that could not be screened."""
        judge = self.new_judge()
        judge.refuse(error)
        return judge.rejection

    def refuse_oversize(self) -> Rejection | None:
        """For a body that is known to pass the limit before all of it has arrived."""
        return self._judge_oversize(None).rejection

    def _walk_form(self, walker: BodyWalker, body: bytes, boundary: bytes) -> None:
        form = read_form(body, boundary)
        walker.walk(form.fields, self.route.request)
        walker.walk({"filename": form.filenames}, FORM_FILES)
        for text in form.texts:
            for piece in split_file(text, self.max_values):
                walker.walk({"file": piece}, FORM_FILES)

    def _judge(self, body: object, walker: BodyWalker, error: Exception | None) -> Verdict:
        judge = self.new_judge()
        judge.weigh(walker.hits)
        if error is not None:
            judge.refuse(error)
        return Verdict(judge.rejection, body, tuple(judge.findings))

    def _judge_oversize(self, body: object) -> Verdict:
        judge = self.new_judge()
        subject = "request" if self.is_request else "response"
        judge.refuse(Unreadable(f"the body exceeds max_{subject}_bytes"))
        if self.is_request and self.enforces_limit:
            return Verdict(rejection.too_large(self.route.errors), body, tuple(judge.findings))
        return Verdict(judge.rejection, body, tuple(judge.findings))


def _probe(rule: Rule) -> Probe:
    guard = rule.guard
    return Probe(
        guard,
        blocking=rule.blocking,
        surveys=not (rule.blocking or guard._judges_tone),
        judges_tone=guard._judges_tone,
        splits_tokens=guard._splits_tokens,
    )
