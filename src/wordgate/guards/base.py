"""What every guard offers, and what the word guards add."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

from wordgate._core.guard.matcher import Checker, Matcher
from wordgate._core.guard.stream import HoldingStream, MaskingStream, SurveyStream
from wordgate.errors import ValidationError
from wordgate.guards.results import Match, Result

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Stream(HoldingStream):
    """Screens one text that arrives in chunks, holding back what could still become a match.

    Send on what `feed` and `close` return. A stream belongs to one thread at a time.
    """

    __slots__ = ()


class MaskStream(MaskingStream):
    """Masks one text that arrives in chunks: what `feed` and `close` return joins to `mask` of it.

    It belongs to one thread at a time.
    """

    __slots__ = ()


class Guard(Checker):
    """Immutable and safe to share between threads. It pickles as its configuration."""

    __slots__ = ("__weakref__", "_arguments")
    _arguments: dict[str, Any]

    # Traits tell the gateway, the adapters and the command line how to put text to a guard.
    _judges_tone = False
    """It judges the whole of a reply's visible text, so it has no use on the input side."""
    _splits_tokens = False
    """Only whitespace ends its tokens, so JSON's punctuation must be turned into spaces."""
    _stays_in_line = False
    """A line break ends every match of a one-line entry, so many lines can be read at once."""

    _stored_defaults: ClassVar[dict[str, Any]] = {}
    """What an argument means for the pickles that were stored before it existed."""

    def __init__(
        self,
        matcher: Matcher,
        arguments: dict[str, Any],
        *,
        entries: tuple[str, ...] | None = None,
        **attributes: object,
    ) -> None:
        """`arguments` are those that build this guard again."""
        super().__init__(matcher, entries, arguments.get("guards", ()))
        for name, value in {"_arguments": arguments, **attributes}.items():
            object.__setattr__(self, name, value)

    def __init_subclass__(cls) -> None:
        if cls.blocks is not Checker.blocks:
            raise TypeError(
                f"{cls.__name__} overrides blocks, which streams, batches and combinations would "
                "ignore; wrap the guard in a function of your own instead"
            )

    def validate(self, text: str) -> Result:
        match = self._first_match(text)
        return Result(text) if match is None else Result(text, _error_of(match[0], text))

    def check(self, text: str) -> str:
        """Returns `text` if it passes, and raises ValidationError if not."""
        return self.validate(text).unwrap()

    def blocks_many(self, texts: Iterable[object], *, threads: int = 1) -> NDArray[np.bool_]:
        """`blocks` for each text of an iterable or column. A missing value is not blocked."""
        from wordgate.guards.batch import blocks_many

        return blocks_many(self, texts, threads)

    def stream(self) -> Stream:
        return Stream(self, _error_of)

    def _error(self, text: str) -> ValidationError:
        """The error for a text that this guard blocks."""
        return ValidationError("input", "Text blocked by content policy")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a guard is immutable")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a guard is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self._arguments)


def _error_of(guard: Guard, text: str) -> ValidationError:
    return guard._error(text)


def _rebuild(kind: type[Guard], arguments: dict[str, Any]) -> Guard:
    """Stored pickles name this function and each guard's class, so neither may move."""
    return kind(**kind._stored_defaults | arguments)


class WordGuard(Guard):
    """A guard that can say where its `entries` occur."""

    __slots__ = ()

    def find(self, text: str) -> list[Match]:
        """The matches: leftmost, then longest, then first configured, and never overlapping."""
        return self._find(text, Match)

    def mask(self, text: str, char: str = "*", *, replacement: str | None = None) -> str:
        """`text` with `char` for each character of every match, overlapping ones too.

        With `replacement`, each run of such characters becomes that string.
        """
        if type(char) is not str or len(char) != 1 or replacement is not None:
            _check_mask(char, replacement)
        return self._mask(text, char, replacement)

    def mask_stream(self, char: str = "*", *, replacement: str | None = None) -> MaskStream:
        _check_mask(char, replacement)
        return MaskStream(self, char, replacement)

    def _survey_stream(self) -> SurveyStream:
        return SurveyStream(self)

    def __repr__(self) -> str:
        options = "".join(
            f", {name}={value}" for name, value in self._arguments.items() if type(value) is bool
        )
        return f"<{type(self).__name__}: {len(self.entries)} entries{options}>"


def _check_mask(char: object, replacement: object) -> None:
    if not isinstance(char, str):
        raise TypeError(f"char must be a str, not {type(char).__name__}")
    if len(char) != 1:
        raise ValueError(f"char must be one character, not {len(char)}; or give a replacement")
    if replacement is not None and type(replacement) is not str:
        raise TypeError(f"replacement must be a str, not {type(replacement).__name__}")
