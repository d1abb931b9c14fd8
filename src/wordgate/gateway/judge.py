"""Turns what the walkers met into findings and a rejection, and tells the operator of them."""

import logging
import traceback
from collections.abc import Callable
from operator import attrgetter

from wordgate.gateway import rejection
from wordgate.gateway._native.probe import Hit
from wordgate.gateway.errors import BrokenJson, ScreeningFailed, Unreadable
from wordgate.gateway.rejection import ErrorForm, Rejection
from wordgate.gateway.rules import Rule
from wordgate.gateway.verdict import Action, Finding

logger = logging.getLogger("wordgate")

Observer = Callable[[Rule, Finding], None]
"""Told of the first finding of each rule and action in a body or stream."""


class Judge:
    """Follows one body or stream. Each finding is logged and counted as it is made."""

    def __init__(self, rules: tuple[Rule, ...], form: ErrorForm, observer: Observer | None) -> None:
        self.findings: list[Finding] = []
        self.rejection: Rejection | None = None
        self._rules = rules
        self._form = form
        self._observer = observer
        self._observed: set[tuple[Rule, Action]] = set()

    def weigh(self, hits: list[Hit], *, is_doomed: bool = False) -> None:
        """Take `hits` out of their list. Of the rules that block, only the first is reported.

        Nothing counts as masked in text that is refused, now or (if it `is_doomed`) next.
        """
        is_doomed |= any(self._rules[h.probe_number].blocking and not h.is_masked for h in hits)
        for hit in sorted(hits, key=attrgetter("probe_number")):
            rule = self._rules[hit.probe_number]
            if (rule.blocking and self.rejection is not None) or (hit.is_masked and is_doomed):
                continue
            if hit.failure is not None:
                self._add_failure(rule, hit.location, hit.failure)
                continue
            action: Action = "blocked" if rule.blocking else "monitored"
            action = "masked" if hit.is_masked else action
            category = getattr(hit.entry, "category", None)
            finding = Finding(rule.id, hit.entry, hit.location, action, category, hit.objection)
            self._add(rule, finding, rejection.blocked(self._form, rule))
        hits.clear()

    def refuse(self, error: Exception) -> None:
        """Fail closed, if any rule blocks, on content that could not be screened."""
        if self.rejection is not None or not self._rules:
            return
        rule = next((rule for rule in self._rules if rule.blocking), self._rules[0])
        if not isinstance(error, Unreadable):
            self._add_failure(rule, None, error)
            return
        if rule.stage == "before_request" and isinstance(error, BrokenJson):
            refusal = rejection.broken_json(self._form, str(error))
        else:
            refusal = rejection.blocked(self._form, rule, unreadable=error)
        # The copy has no traceback, whose frames would keep the body alive.
        cause = type(error)(str(error))
        self._add(rule, Finding(rule.id, None, None, "unreadable", cause=cause), refusal)

    def _add_failure(self, rule: Rule, location: str | None, error: Exception) -> None:
        # An exception's message may quote the user's text; its type and its frames do not.
        frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
        cause = ScreeningFailed(f"screening raised {type(error).__name__}\n{frames}")
        finding = Finding(rule.id, None, location, "error", cause=cause)
        self._add(rule, finding, rejection.guard_failed(self._form))

    def _add(self, rule: Rule, finding: Finding, refusal: Rejection) -> None:
        self.findings.append(finding)
        if rule.blocking and finding.action != "masked":
            self.rejection = refusal
        _log(rule, finding)
        if self._observer is not None and (rule, finding.action) not in self._observed:
            self._observed.add((rule, finding.action))
            self._observer(rule, finding)


def _log(rule: Rule, finding: Finding) -> None:
    subject = "request" if rule.stage == "before_request" else "response"
    details: dict[str, object] = {"finding": finding}
    if finding.action == "error":
        logger.error("%s: %s", finding.rule, finding.cause, extra=details)
    elif finding.action == "unreadable":
        outcome = "refused" if rule.blocking else "could not read"
        logger.info("%s: %s %s: %s", finding.rule, outcome, subject, finding.cause, extra=details)
    else:
        outcome = finding.action if rule.blocking else "would have blocked"
        details |= {"matched_word": finding.entry, "location": finding.location}
        logger.info("%s: %s %s", finding.rule, outcome, subject, extra=details)
