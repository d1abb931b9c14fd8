"""ToneValidator: a keyword heuristic for the register of a reply."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from functools import cache

from wordgate._core.base.kernels import backend
from wordgate._core.guard.tone import ToneMatcher, ToneRules
from wordgate._tables import load
from wordgate.errors import ConfigError, ValidationError
from wordgate.guards.base import Guard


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


@cache
def _shared_rules(backend_name: str) -> ToneRules:
    """Keyed by backend, since tables are built for one."""
    return ToneRules(load("unmarked_caseless"), KEYWORDS.values())


class ToneValidator(Guard):
    """Blocks a reply whose tone is not one of `allowed_tones`, given as `Tone`s or their names."""

    __slots__ = ("_rules", "allowed_tones")
    _rules: ToneRules
    allowed_tones: tuple[Tone, ...]
    _judges_tone = True

    def __init__(self, allowed_tones: Iterable[Tone | str]) -> None:
        allowed = _checked_tones(allowed_tones)
        rules = _shared_rules(backend())
        super().__init__(
            ToneMatcher(rules, map(TONES.index, allowed)),
            {"allowed_tones": allowed},
            allowed_tones=allowed,
            _rules=rules,
        )

    @classmethod
    def professional_only(cls) -> ToneValidator:
        return cls([Tone.PROFESSIONAL])

    @classmethod
    def professional_or_friendly(cls) -> ToneValidator:
        return cls([Tone.PROFESSIONAL, Tone.FRIENDLY])

    @classmethod
    def casual_or_friendly(cls) -> ToneValidator:
        return cls([Tone.CASUAL, Tone.FRIENDLY])

    @classmethod
    def allow_all(cls) -> ToneValidator:
        return cls(TONES)

    def detect(self, text: str) -> Tone:
        return TONES[self._rules.detect(text)]

    def _error(self, text: str) -> ValidationError:
        allowed = ", ".join(self.allowed_tones)
        return ValidationError(
            "output", f"Output tone ({self.detect(text)}) not allowed. Allowed tones: {allowed}"
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {', '.join(self.allowed_tones)}>"


def _checked_tones(given: Iterable[Tone | str]) -> tuple[Tone, ...]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise ConfigError(f"allowed_tones must be a list of tones, not one {type(given).__name__}")
    tones = []
    for index, name in enumerate(given):
        if not isinstance(name, str) or name.upper() not in Tone.__members__:
            raise ConfigError(
                f"allowed_tones[{index}]: {name!r} is not a tone; choose from {', '.join(TONES)}"
            )
        tones.append(Tone[name.upper()])
    if not tones:
        raise ConfigError("allowed_tones is empty: allow at least one tone")
    if isinstance(given, set | frozenset):
        tones.sort(key=TONES.index)
    return tuple(dict.fromkeys(tones))
