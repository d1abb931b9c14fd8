"""Guards made of guards."""

from collections.abc import Iterable
from itertools import chain
from typing import overload

from wordgate._core.guard.combination import CombinedMatcher
from wordgate.errors import ConfigError
from wordgate.guards.base import Guard, WordGuard
from wordgate.guards.results import Match

MAX_DEPTH = 64  # each level is a frame on the C stack, and several on Python's
_NAMES = {True: "all_of", False: "any_of"}


class Combination(Guard):
    __slots__ = ("_depth", "_judges_tone", "_splits_tokens", "all_must_pass", "guards")
    _depth: int
    all_must_pass: bool
    guards: tuple[Guard, ...]

    def __new__(cls, guards: tuple[Guard, ...], all_must_pass: bool) -> "Combination":
        can_mask = all_must_pass and all(isinstance(guard, WordGuard) for guard in guards)
        return super().__new__(WordCombination if can_mask else cls)

    def __init__(self, guards: tuple[Guard, ...], all_must_pass: bool) -> None:
        name = _NAMES[all_must_pass]
        guards = checked_guards(name, guards)
        if not guards:
            raise ConfigError(f"{name} needs at least one guard")
        depth = 1 + max(guard._depth if isinstance(guard, Combination) else 0 for guard in guards)
        if depth > MAX_DEPTH:
            raise ConfigError(
                f"{name} passes the limit of {MAX_DEPTH} nested combinations; "
                "give it many guards in one call"
            )
        super().__init__(
            CombinedMatcher(guards, all_must_pass),
            {"guards": guards, "all_must_pass": all_must_pass},
            entries=tuple(chain.from_iterable(guard.entries for guard in guards)),
            _depth=depth,
            _judges_tone=any(guard._judges_tone for guard in guards),
            _splits_tokens=any(guard._splits_tokens for guard in guards),
            guards=guards,
            all_must_pass=all_must_pass,
        )

    def __repr__(self) -> str:
        return f"{_NAMES[self.all_must_pass]}({', '.join(map(repr, self.guards))})"


class WordCombination(Combination, WordGuard):
    """`all_of` some word guards, which is a word guard itself."""

    __slots__ = ()
    guards: tuple[WordGuard, ...]

    def find(self, text: str) -> list[Match]:
        found = [match for guard in self.guards for match in guard.find(text)]
        matches: list[Match] = []
        for match in sorted(found, key=lambda match: (match.start, -match.end)):
            if not matches or match.start >= matches[-1].end:
                matches.append(match)
        return matches


@overload
def all_of(*guards: WordGuard) -> WordGuard: ...
@overload
def all_of(*guards: Guard) -> Guard: ...
def all_of(*guards: Guard) -> Guard:
    """A guard that passes a text if every one of `guards` does."""
    return Combination(guards, all_must_pass=True)


def any_of(*guards: Guard) -> Guard:
    """A guard that passes a text if one of `guards` does."""
    return Combination(guards, all_must_pass=False)


def checked_guards(name: str, guards: Iterable[Guard]) -> tuple[Guard, ...]:
    if not isinstance(guards, Iterable):
        raise ConfigError(f"{name} must be a list of guards, not {type(guards).__name__}")
    guards = tuple(guards)
    for index, guard in enumerate(guards):
        if not isinstance(guard, Guard):
            raise ConfigError(f"{name}[{index}] must be a guard, not {type(guard).__name__}")
    return guards


def guard_for_side(side: str, guards: Guard | Iterable[Guard]) -> Guard | None:
    """One guard for the "input" or "output" side of a run, or None if it has none."""
    guards = checked_guards(side, [guards] if isinstance(guards, Guard) else guards)
    for index, guard in enumerate(guards):
        if side == "input" and guard._judges_tone:
            raise ConfigError(f"input[{index}]: a ToneValidator screens output only")
    if len(guards) > 1:
        return all_of(*guards)
    return guards[0] if guards else None
