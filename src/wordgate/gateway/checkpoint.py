"""The rules that apply at one stage on one path: their verdict, and the operator's log of it."""

import logging
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from wordgate.gateway import rejection
from wordgate.gateway._native.body_walk import BodyWalker, BrokenJson, Unreadable
from wordgate.gateway._native.shape import Shape
from wordgate.gateway.parsing import MAX_REQUEST_VALUES, MAX_RESPONSE_VALUES, parse_json
from wordgate.gateway.rejection import Rejection
from wordgate.gateway.routes import Route
from wordgate.gateway.rules import Rule

logger = logging.getLogger("wordgate")

Observer = Callable[[Rule, str], None]
"""Told each rule's outcome other than a pass: `blocked`, `monitored`, `unreadable` or `error`."""


@dataclass(frozen=True)
class Checkpoint:
    route: Route
    is_request: bool
    rules: tuple[Rule, ...]
    limit: int
    """In bytes."""
    enforces_limit: bool
    skip_fields: frozenset[str]
    observer: Observer | None

    @cached_property
    def blocking(self) -> bool:
        """Without a blocking rule nothing is refused or held back."""
        return any(rule.blocking for rule in self.rules)

    def check(self, body: object, shape: Shape) -> Rejection | None:
        """Judge a body given as bytes or as parsed JSON."""
        if isinstance(body, (bytearray, memoryview)):
            body = bytes(body)
        if isinstance(body, bytes) and len(body) > self.limit:
            return self.refuse_oversize()
        if not self.rules or body == b"":
            return None
        walker = BodyWalker(self.rules, self.skip_fields, self.is_request)
        try:
            if isinstance(body, bytes):
                body = parse_json(
                    body, MAX_REQUEST_VALUES if self.is_request else MAX_RESPONSE_VALUES
                )
            walker.walk(body, shape)
        except Exception as error:
            return self.judge(walker) or self.refuse(error)
        return self.judge(walker) if walker.findings else None

    def judge(self, walker: BodyWalker) -> Rejection | None:
        """Report and clear the walker's findings, in rule order, up to the first that blocks."""
        findings = sorted(walker.findings, key=lambda finding: self.rules.index(finding[0]))
        walker.findings.clear()
        for rule, location, entry, error in findings:
            if error is not None:
                self._report_failure(rule, error)
                verdict = rejection.guard_failed(self.route)
            else:
                self._report_match(rule, entry, location)
                verdict = rejection.blocked(self.route, rule)
            if rule.blocking:
                return verdict
        return None

    def refuse(self, error: Exception) -> Rejection | None:
        """Fail closed, if any rule blocks, on content that could not be screened."""
        if not self.rules:
            return None
        rule = next((rule for rule in self.rules if rule.blocking), self.rules[0])
        if not isinstance(error, Unreadable):
            self._report_failure(rule, error)
            verdict = rejection.guard_failed(self.route)
        else:
            self._report_unreadable(rule, error)
            if self.is_request and isinstance(error, BrokenJson):
                verdict = rejection.broken_json(self.route, str(error))
            else:
                verdict = rejection.blocked(self.route, rule, unreadable=True)
        return verdict if rule.blocking else None

    def refuse_oversize(self) -> Rejection | None:
        verdict = self.refuse(Unreadable(f"the body exceeds max_{self._subject}_bytes"))
        if self.is_request and self.enforces_limit:
            return rejection.too_large(self.route)
        return verdict

    @property
    def _subject(self) -> str:
        return "request" if self.is_request else "response"

    def _report_match(self, rule: Rule, entry: str | None, location: str) -> None:
        action = "blocked" if rule.blocking else "would have blocked"
        details = {"matched_word": entry, "location": location}
        logger.info(f"{rule.plugin}: {action} {self._subject}", extra=details)
        self._count(rule, "blocked" if rule.blocking else "monitored")

    def _report_unreadable(self, rule: Rule, error: Unreadable) -> None:
        action = "refused" if rule.blocking else "could not read"
        # The message only: a handler that keeps the exception would keep the body with it.
        logger.info("%s: %s %s: %s", rule.plugin, action, self._subject, str(error))
        self._count(rule, "unreadable")

    def _report_failure(self, rule: Rule, error: Exception) -> None:
        # An exception's message may quote the user's text; its type and its frames do not.
        frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
        logger.error("%s: screening raised %s\n%s", rule.plugin, type(error).__name__, frames)
        self._count(rule, "error")

    def _count(self, rule: Rule, outcome: str) -> None:
        if self.observer is not None:
            self.observer(rule, outcome)
