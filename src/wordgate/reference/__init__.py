"""The guards' rules in plain, slow, obvious Python: the oracle for tests and benchmarks.

It shares no matching code and no generated table with the core, takes its configuration on
trust, and is never a run-time fallback. It needs the `reference` extra.
"""

from wordgate.reference.keyword import KeywordFilter
from wordgate.reference.profanity import ProfanityFilter
from wordgate.reference.tone import ToneValidator
from wordgate.reference.word_filter import WordFilter

__all__ = ["KeywordFilter", "ProfanityFilter", "ToneValidator", "WordFilter"]
