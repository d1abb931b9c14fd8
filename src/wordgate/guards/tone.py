"""ToneValidator: a keyword heuristic for the register of a reply."""

from collections.abc import Iterable, Mapping
from enum import Enum
from functools import cache
from typing import NamedTuple

from wordgate._core.base.kernels import backend
from wordgate._core.guard.tone import ToneMatcher, ToneRules
from wordgate._tables import load
from wordgate.errors import ConfigError, ValidationError
from wordgate.guards.base import Guard
from wordgate.guards.keyword import KeywordFilter


class Tone(str, Enum):
    """In the order in which their rules are tried."""

    EXCITED = "Excited"
    PROFESSIONAL = "Professional"
    CASUAL = "Casual"
    FRIENDLY = "Friendly"
    FORMAL = "Formal"
    NEUTRAL = "Neutral"

    def __str__(self) -> str:
        return self.value


TONES = tuple(Tone)
KEYWORDS = {
    Tone.PROFESSIONAL: ("please", "thank you", "kindly", "regards", "sincerely"),
    Tone.CASUAL: ("hey", "cool", "awesome", "yeah", "nah"),
    Tone.FRIENDLY: ("hi", "hello", "thanks", "appreciate"),
    Tone.FORMAL: ("furthermore", "moreover", "consequently", "therefore"),
}
Keywords = Mapping[Tone, Iterable[str]] | Mapping[str, Iterable[str]]


class Explanation(NamedTuple):
    """`text[start:end]` decided the `tone`. It is empty for a neutral text."""

    tone: Tone
    start: int
    end: int


@cache
def _shared_rules(backend_name: str, replaced: frozenset[Tone]) -> ToneRules:
    """Keyed by backend, since tables are built for one."""
    keywords = [() if tone in replaced else words for tone, words in KEYWORDS.items()]
    return ToneRules(load("unmarked_caseless"), keywords)


class ToneValidator(Guard):
    """Blocks a reply whose tone is not one of `allowed_tones`, given as `Tone`s or their names.

    Most real answers are neutral, so `excluding` suits most uses. `keywords` replaces the words of
    some tones with entries in any language, which are matched as by KeywordFilter.
    """

    __slots__ = ("_matcher", "_own_guards", "_rules", "allowed_tones")
    _matcher: ToneMatcher
    _own_guards: dict[Tone, KeywordFilter]
    _rules: ToneRules
    allowed_tones: tuple[Tone, ...]
    _judges_tone = True

    def __init__(
        self, allowed_tones: Iterable[Tone | str], *, keywords: Keywords | None = None
    ) -> None:
        allowed = _checked_tones("allowed_tones", allowed_tones)
        if not allowed:
            raise ConfigError("allowed_tones is empty: allow at least one tone")
        own = _keyword_guards({} if keywords is None else keywords)
        rules = _shared_rules(backend(), frozenset(own))
        matcher = ToneMatcher(
            rules, map(TONES.index, allowed), {TONES.index(tone): own[tone] for tone in own}
        )
        words = {tone: guard._arguments["words"] for tone, guard in own.items()}
        super().__init__(
            matcher,
            {"allowed_tones": allowed, "keywords": words},
            allowed_tones=allowed,
            _matcher=matcher,
            _own_guards=own,
            _rules=rules,
        )

    @classmethod
    def excluding(cls, *tones: Tone | str, keywords: Keywords | None = None) -> "ToneValidator":
        """Blocks `tones`, and allows all others."""
        return cls(other_tones(tones), keywords=keywords)

    @classmethod
    def professional_only(cls) -> "ToneValidator":
        return cls([Tone.PROFESSIONAL])

    @classmethod
    def professional_or_friendly(cls) -> "ToneValidator":
        return cls([Tone.PROFESSIONAL, Tone.FRIENDLY])

    @classmethod
    def casual_or_friendly(cls) -> "ToneValidator":
        return cls([Tone.CASUAL, Tone.FRIENDLY])

    @classmethod
    def allow_all(cls) -> "ToneValidator":
        return cls(TONES)

    def detect(self, text: str) -> Tone:
        return TONES[self._matcher.detect(text)]

    def explain(self, text: str) -> Explanation:
        """The tone, and its first keyword or, if excited, from its first short piece to a `!`."""
        tone = self.detect(text)
        if tone is Tone.NEUTRAL:
            return Explanation(tone, 0, 0)
        if tone in self._own_guards:
            return Explanation(tone, *self._own_guards[tone].find(text)[0][1:])
        return Explanation(tone, *self._rules.span(text, TONES.index(tone)))

    def _error(self, text: str) -> ValidationError:
        allowed = ", ".join(self.allowed_tones)
        return ValidationError(
            "output", f"Output tone ({self.detect(text)}) not allowed. Allowed tones: {allowed}"
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {', '.join(self.allowed_tones)}>"


def other_tones(blocked: Iterable[Tone | str]) -> list[Tone]:
    blocked = _checked_tones("tones", blocked)
    if not 0 < len(blocked) < len(TONES):
        raise ConfigError("block at least one tone, and leave at least one")
    return [tone for tone in TONES if tone not in blocked]


def _checked_tones(argument: str, given: Iterable[Tone | str]) -> tuple[Tone, ...]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise ConfigError(f"{argument} must be a list of tones, not one {type(given).__name__}")
    tones = [_tone_named(f"{argument}[{index}]", name) for index, name in enumerate(given)]
    if isinstance(given, set | frozenset):
        tones.sort(key=TONES.index)
    return tuple(dict.fromkeys(tones))


def _tone_named(place: str, name: object) -> Tone:
    if not isinstance(name, str) or name.upper() not in Tone.__members__:
        raise ConfigError(f"{place}: {name!r} is not a tone; choose from {', '.join(TONES)}")
    return Tone[name.upper()]


def _keyword_guards(keywords: Keywords) -> dict[Tone, KeywordFilter]:
    if not isinstance(keywords, Mapping):
        raise ConfigError(f"keywords must map tones to lists, not be a {type(keywords).__name__}")
    guards = {}
    for name, words in keywords.items():
        tone = _tone_named("keywords", name)
        if tone not in KEYWORDS:
            raise ConfigError(f"keywords: {tone} has none; choose from {', '.join(KEYWORDS)}")
        if tone in guards:
            raise ConfigError(f"keywords: {tone} is named twice; merge the two")
        try:
            guards[tone] = KeywordFilter(words)
        except ConfigError as error:
            raise ConfigError(f"keywords of {tone}: {error}") from None
    return guards
