"""@guarded: screens the arguments and the reply of an agent run."""

import inspect
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import AsyncExitStack, ExitStack, aclosing
from functools import wraps
from inspect import Parameter
from itertools import chain, islice, repeat
from typing import Any, NamedTuple, TypeVar, cast

from wordgate.errors import ConfigError
from wordgate.guards.base import Guard, MaskStream, Stream, WordGuard
from wordgate.guards.combination import guard_for_side
from wordgate.guards.entries import check_flags
from wordgate.guards.messages import holds_text, rewritten

Run = TypeVar("Run", bound=Callable[..., Any])

_PROMPT_NAMES = ("prompt", "prompts", "messages", "contents")


class _Screen(NamedTuple):
    """One side's way to treat a whole text, and one that arrives in chunks."""

    apply: Callable[[str], str]
    stream: Callable[[], Stream | MaskStream]


def guarded(
    *,
    input: Guard | Iterable[Guard] = (),
    output: Guard | Iterable[Guard] = (),
    arguments: Iterable[str] | None = None,
    mask: bool = False,
) -> Callable[[Run], Run]:
    """Wraps a function from a prompt to a reply: plain, async, or a generator of either kind.

    `input` screens every argument that is text or messages, or only those named in `arguments`.
    A blocked one raises ValidationError before the function runs; a generator's chunks are held
    back until safe. With `mask`, matches are masked and nothing is raised.
    """
    check_flags(mask=mask)
    inward, outward = _screen_of("input", input, mask), _screen_of("output", output, mask)
    names = None if arguments is None else _checked_names(arguments, inward)

    def decorate(run: Run) -> Run:
        screened_arguments = _Arguments(run, names, inward) if inward else None

        def call(*args: Any, **kwargs: Any) -> Any:
            if screened_arguments:
                args, kwargs = screened_arguments(args, kwargs)
            reply = run(*args, **kwargs)
            return _screened(outward, reply) if outward else reply

        return cast(Run, wraps(run)(_of_same_kind(run, call)))

    return decorate


def _screen_of(side: str, guards: Guard | Iterable[Guard], mask: bool) -> _Screen | None:
    guard = guard_for_side(side, guards)
    if guard is None:
        return None
    if not mask:
        return _Screen(guard.check, guard.stream)
    if not isinstance(guard, WordGuard):
        raise ConfigError(f"{side}: only word guards can mask, not a ToneValidator or any_of")
    return _Screen(guard.mask, guard.mask_stream)


def _checked_names(arguments: Iterable[str], inward: _Screen | None) -> frozenset[str]:
    names = [] if isinstance(arguments, str) else list(arguments)
    if not (names and all(isinstance(name, str) for name in names)):
        raise ConfigError("arguments must be a list of one or more names, as in ['prompt']")
    if inward is None:
        raise ConfigError("arguments names what the input guards screen, but there are none")
    return frozenset(names)


class _Arguments:
    """Screens the arguments of one function: those with these `names`, or else all."""

    def __init__(
        self, run: Callable[..., Any], names: frozenset[str] | None, screen: _Screen
    ) -> None:
        parameters = inspect.signature(run).parameters
        kinds = {each.kind: name for name, each in parameters.items()}
        if not parameters.keys() - {"self", "cls"}:
            raise ConfigError("input guards need a function that takes a prompt")
        unknown = names.difference(parameters) if names else None
        if unknown and Parameter.VAR_KEYWORD not in kinds:
            raise ConfigError(
                f"arguments: the function has no {min(unknown)!r}; it has {', '.join(parameters)}"
            )
        self._names, self._apply, self._parameters = names, screen.apply, parameters
        self._positional = [
            name for name, each in parameters.items() if each.kind < Parameter.VAR_POSITIONAL
        ]
        self._more_positional = kinds.get(Parameter.VAR_POSITIONAL, "")
        self._more_keywords = kinds.get(Parameter.VAR_KEYWORD)

    def __call__(
        self, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        names = chain(self._positional, repeat(self._more_positional))
        values = [*args, *kwargs.values()]
        unread, has_text = None, False
        for index, name in enumerate(chain(islice(names, len(args)), kwargs)):
            if values[index] is None or not self._is_chosen(name):
                continue
            if holds_text(values[index]):
                values[index], has_text = rewritten(name, values[index], self._apply), True
            elif self._names or name in _PROMPT_NAMES:
                raise _unreadable(name, values[index])
            elif unread is None:
                unread = name, values[index]
        # With no text in the call, its prompt is in a form that is not known, and would go unseen.
        if unread and not has_text:
            raise _unreadable(*unread)
        return tuple(values[: len(args)]), dict(zip(kwargs, values[len(args) :], strict=True))

    def _is_chosen(self, name: str) -> bool:
        if self._names is None:
            return name not in ("self", "cls")
        is_extra = name not in self._parameters
        return name in self._names or (is_extra and self._more_keywords in self._names)


def _unreadable(name: str, value: object) -> TypeError:
    kind = type(value).__name__
    return TypeError(
        f"the input guards read text or messages, but the argument {name!r} is a {kind}"
    )


def _of_same_kind(run: Callable[..., Any], call: Callable[..., Any]) -> Callable[..., Any]:
    """Frameworks inspect a function to learn how to call it."""

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return await call(*args, **kwargs)

    def generator(*args: Any, **kwargs: Any) -> Iterator[str | None]:
        yield from call(*args, **kwargs)

    async def async_generator(*args: Any, **kwargs: Any) -> AsyncIterator[str | None]:
        async with aclosing(call(*args, **kwargs)) as chunks:
            async for chunk in chunks:
                yield chunk

    if inspect.iscoroutinefunction(run):
        return coroutine
    if inspect.isgeneratorfunction(run):
        return generator
    return async_generator if inspect.isasyncgenfunction(run) else call


def _screened(screen: _Screen, reply: Any) -> Any:
    """Goes by what came back, since a plain function may return a coroutine or a generator."""
    if not isinstance(reply, str):
        if reply is None:
            return None
        if inspect.isawaitable(reply):
            return _awaited(screen, reply)
        if isinstance(reply, AsyncIterable):
            return _held_back_async(screen.stream(), reply)
        if isinstance(reply, Iterator):
            return _held_back(screen.stream(), reply)
    return screen.apply(reply)


async def _awaited(screen: _Screen, reply: Awaitable[Any]) -> Any:
    return _screened(screen, await reply)


def _held_back(stream: Stream | MaskStream, chunks: Iterator[str | None]) -> Iterator[str | None]:
    with ExitStack() as cleanup:
        if hasattr(chunks, "close"):
            cleanup.callback(chunks.close)
        for chunk in chunks:
            if (safe := None if chunk is None else stream.feed(chunk)) != "":
                yield safe
    if rest := stream.close():
        yield rest


async def _held_back_async(
    stream: Stream | MaskStream, chunks: AsyncIterable[str | None]
) -> AsyncIterator[str | None]:
    async with AsyncExitStack() as cleanup:
        if hasattr(chunks, "aclose"):
            cleanup.push_async_callback(chunks.aclose)
        async for chunk in chunks:
            if (safe := None if chunk is None else stream.feed(chunk)) != "":
                yield safe
    if rest := stream.close():
        yield rest
