"""@guarded: screens the prompt and the reply of an agent run."""

import inspect
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import AsyncExitStack, ExitStack, aclosing
from functools import partial, wraps
from typing import Any, TypeVar, cast

from wordgate.errors import ConfigError
from wordgate.guards.base import Guard
from wordgate.guards.combination import guard_for_side

Run = TypeVar("Run", bound=Callable[..., Any])
Reader = Callable[[tuple[Any, ...], dict[str, Any]], Any]


def guarded(
    *, input: Guard | Iterable[Guard] = (), output: Guard | Iterable[Guard] = ()
) -> Callable[[Run], Run]:
    """Wraps a function from a prompt to a reply: plain, async, or a generator of either kind.

    The prompt is the first argument after any `self` or `cls`; a later one named `prompt` is
    screened too. A blocked prompt raises ValidationError before the function runs; a generator's
    chunks are held back until safe.
    """
    prompt_guard, reply_guard = guard_for_side("input", input), guard_for_side("output", output)

    def decorate(run: Run) -> Run:
        readers = _prompt_readers(run) if prompt_guard else []

        def call(*args: Any, **kwargs: Any) -> Any:
            if prompt_guard:
                first, *named = (read(args, kwargs) for read in readers)
                for prompt in [first, *(each for each in named if each is not None)]:
                    prompt_guard.validate(prompt).unwrap()
            reply = run(*args, **kwargs)
            return _screened(reply_guard, reply) if reply_guard else reply

        return cast(Run, wraps(run)(_of_same_kind(run, call)))

    return decorate


def _prompt_readers(run: Callable[..., Any]) -> list[Reader]:
    parameters = list(enumerate(inspect.signature(run).parameters.values()))
    own = [(index, each) for index, each in parameters if each.name not in ("self", "cls")]
    if not own or own[0][1].kind is inspect.Parameter.VAR_KEYWORD:
        raise ConfigError("input guards need a function whose first parameter is the prompt")
    # Otherwise `run(user_id, prompt)` would have only its `user_id` screened.
    named = [(index, each) for index, each in own[1:] if each.name == "prompt"]
    return [partial(_argument, index, each) for index, each in [own[0], *named]]


def _argument(
    index: int, parameter: inspect.Parameter, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    if index < len(args) and parameter.kind is not parameter.KEYWORD_ONLY:
        return args[index]
    value = kwargs.get(parameter.name, parameter.default)
    if value is parameter.empty:
        raise TypeError(f"missing the prompt, argument {parameter.name!r}")
    return value


def _of_same_kind(run: Callable[..., Any], call: Callable[..., Any]) -> Callable[..., Any]:
    """Frameworks inspect a function to learn how to call it."""

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return await call(*args, **kwargs)

    def generator(*args: Any, **kwargs: Any) -> Iterator[str]:
        yield from call(*args, **kwargs)

    async def async_generator(*args: Any, **kwargs: Any) -> AsyncIterator[str]:
        async with aclosing(call(*args, **kwargs)) as chunks:
            async for chunk in chunks:
                yield chunk

    if inspect.iscoroutinefunction(run):
        return coroutine
    if inspect.isgeneratorfunction(run):
        return generator
    return async_generator if inspect.isasyncgenfunction(run) else call


def _screened(guard: Guard, reply: Any) -> Any:
    """Goes by what came back, since a plain function may return a coroutine or a generator."""
    if not isinstance(reply, str):
        if inspect.isawaitable(reply):
            return _awaited(guard, reply)
        if isinstance(reply, AsyncIterable):
            return _held_back_async(guard, reply)
        if isinstance(reply, Iterator):
            return _held_back(guard, reply)
    return guard.validate(reply).unwrap()


async def _awaited(guard: Guard, reply: Awaitable[Any]) -> Any:
    return _screened(guard, await reply)


def _held_back(guard: Guard, chunks: Iterator[str]) -> Iterator[str]:
    stream = guard.stream()
    with ExitStack() as cleanup:
        if hasattr(chunks, "close"):
            cleanup.callback(chunks.close)
        yield from filter(None, map(stream.feed, chunks))
    if rest := stream.close():
        yield rest


async def _held_back_async(guard: Guard, chunks: AsyncIterable[str]) -> AsyncIterator[str]:
    stream = guard.stream()
    async with AsyncExitStack() as cleanup:
        if hasattr(chunks, "aclose"):
            cleanup.push_async_callback(chunks.aclose)
        async for chunk in chunks:
            if safe := stream.feed(chunk):
                yield safe
    if rest := stream.close():
        yield rest
