"""Middleware for LangChain's `create_agent`."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ModelRequest,
    ModelResponse,
    ToolCallRequest,
)
from langchain_core.callbacks import BaseCallbackHandler, CallbackManager
from langchain_core.messages import BaseMessage, ToolMessage
from langchain_core.runnables.config import ensure_config, patch_config, var_child_runnable_config
from langgraph.constants import TAG_NOSTREAM
from langgraph.types import Command

from wordgate import Guard
from wordgate.integrations.langchain_table import MESSAGES
from wordgate.integrations.objects import as_json
from wordgate.integrations.screening import CHAT, Side

ToolResult = ToolMessage | Command[Any]

# The rest of a message describes the call that made it: its id, its model and its usage.
_SENT_FIELDS = ("type", "content", "tool_calls", "invalid_tool_calls")


class GuardMiddleware(AgentMiddleware[AgentState[Any], Any]):
    """Raises `ValidationError` before a blocked message reaches the model or the caller.

    With output guards, a reply is streamed as one message once it has passed.
    """

    def __init__(
        self, *, input: Guard | Iterable[Guard] = (), output: Guard | Iterable[Guard] = ()
    ) -> None:
        super().__init__()
        self._input = Side("input", input, CHAT)
        self._output = Side("output", output, CHAT)

    def before_agent(self, state: AgentState[Any], runtime: object) -> None:
        """Other middleware, a summariser for one, calls models before `wrap_model_call` runs."""
        self._check_input(state["messages"])

    async def abefore_agent(self, state: AgentState[Any], runtime: object) -> None:
        self._check_input(state["messages"])

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        self._check_input(request.messages)
        with self._tokens_withheld():
            response = handler(request)
        self._check_output(response.result)
        return response

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        self._check_input(request.messages)
        with self._tokens_withheld():
            response = await handler(request)
        self._check_output(response.result)
        return response

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]
    ) -> ToolResult:
        """The caller gets a tool's result too, and with `return_direct` it is the reply."""
        result = handler(request)
        self._check_output(_messages_in(result))
        return result

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        result = await handler(request)
        self._check_output(_messages_in(result))
        return result

    def _check_input(self, messages: Iterable[BaseMessage]) -> None:
        _check(self._input, map(_as_sent, messages))

    def _check_output(self, messages: Iterable[BaseMessage]) -> None:
        _check(self._output, map(_as_returned, messages))

    @contextmanager
    def _tokens_withheld(self) -> Iterator[None]:
        """Hides the model calls made inside from the caller's streams, but not from tracing.

        The tag serves LangGraph's streams. `astream_events` ignores it, so its handler goes.
        """
        if not self._output.checkpoint.rules:
            yield
            return
        config = ensure_config()
        callbacks = CallbackManager.configure(
            config.get("callbacks"), inheritable_tags=[TAG_NOSTREAM]
        )
        for handler in list(filter(_feeds_a_stream, callbacks.handlers)):
            callbacks.remove_handler(handler)
        token = var_child_runnable_config.set(patch_config(config, callbacks=callbacks))
        try:
            yield
        finally:
            var_child_runnable_config.reset(token)


def _feeds_a_stream(handler: BaseCallbackHandler) -> bool:
    return hasattr(handler, "tap_output_aiter")


def _messages_in(result: object) -> Iterator[BaseMessage]:
    if isinstance(result, BaseMessage):
        yield result
    elif isinstance(result, Command):
        yield from _messages_in(result.update)
    elif isinstance(result, dict | list | tuple):
        for part in result.values() if isinstance(result, dict) else result:
            yield from _messages_in(part)


def _check(side: Side, messages: Iterable[dict[str, object]]) -> None:
    if side.checkpoint.rules and (error := side.check({"messages": list(messages)}, MESSAGES)):
        raise error


def _as_sent(message: BaseMessage) -> dict[str, object]:
    """The message as its provider wrote it: `content_blocks` would leave some of its text out."""
    fields = {name: as_json(getattr(message, name, None)) for name in _SENT_FIELDS}
    # LangChain keeps notes of its own there, under names such as `__openai_role__`.
    extra = {key: value for key, value in message.additional_kwargs.items() if key[:2] != "__"}
    name = message.name if message.type == "human" else None
    return fields | {"name": name, "additional_kwargs": as_json(extra)}


def _as_returned(message: BaseMessage) -> dict[str, object]:
    """A tool's artifact goes to the caller, and to no model."""
    return _as_sent(message) | {"artifact": as_json(getattr(message, "artifact", None))}
