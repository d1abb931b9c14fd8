"""Fast, rule-based text guardrails for LLM applications."""

from importlib import import_module
from typing import TYPE_CHECKING

from wordgate._core.base.kernels import backend
from wordgate.errors import ConfigError, ValidationError
from wordgate.guards.base import Guard, MaskStream, Stream, WordGuard
from wordgate.guards.combination import all_of, any_of
from wordgate.guards.keyword import KeywordFilter
from wordgate.guards.profanity import ProfanityFilter
from wordgate.guards.results import Match, Result
from wordgate.guards.tone import Tone, ToneValidator
from wordgate.guards.word_filter import WordFilter
from wordgate.lists.entry import Entry
from wordgate.lists.reading import read_words

__all__ = [
    "ConfigError",
    "Entry",
    "Finding",
    "Guard",
    "KeywordFilter",
    "MaskStream",
    "Match",
    "Policy",
    "ProfanityFilter",
    "Rejection",
    "Result",
    "Stream",
    "Tone",
    "ToneValidator",
    "ValidationError",
    "Verdict",
    "WordFilter",
    "WordGuard",
    "all_of",
    "any_of",
    "backend",
    "guarded",
    "read_words",
]

# These cost more to import than all the rest.
_LAZY = {
    "Finding": "wordgate.gateway",
    "Policy": "wordgate.gateway",
    "Rejection": "wordgate.gateway",
    "Verdict": "wordgate.gateway",
    "guarded": "wordgate.guards.decorator",
}

if TYPE_CHECKING:
    from wordgate.gateway import Finding, Policy, Rejection, Verdict
    from wordgate.guards.decorator import guarded
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)
