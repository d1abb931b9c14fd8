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
from wordgate.integrations.screening import CHAT, Side, as_json

ToolResult = ToolMessage | Command[Any]

_MEDIA_BLOCKS = frozenset(["image", "audio", "video", "file"])
_OPAQUE_KEYS = frozenset(
    ["type", "id", "tool_call_id", "status", "extras", "base64", "file_id", "mime_type"]
)
# Where providers put text that LangChain does not turn into content blocks.
_TEXT_KWARGS = ("refusal", "reasoning_content", "audio", "function_call")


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
        if error := self._input.check({"messages": list(map(_chat_message, messages))}):
            raise error

    def _check_output(self, messages: Iterable[BaseMessage]) -> None:
        choices = [{"message": _chat_message(message)} for message in messages]
        if error := self._output.check({"choices": choices}):
            raise error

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


def _chat_message(message: BaseMessage) -> dict[str, object]:
    """Any provider's message in OpenAI's chat format, less its media and opaque fields."""
    parts, calls = [], []
    for block in as_json(message.content_blocks):
        kind = block["type"]
        if kind in _MEDIA_BLOCKS:
            continue
        part = {key: value for key, value in block.items() if key not in _OPAQUE_KEYS}
        if "args" in part:
            calls.append({"function": {"arguments": part.pop("args"), **part}})
        else:
            parts.append({"type": kind, **part})
    extra = message.additional_kwargs
    calls += [
        {"function": {"arguments": call["args"]}}
        for call in getattr(message, "invalid_tool_calls", ())
    ]
    return {
        "role": "tool" if isinstance(message, ToolMessage) else "user",
        "name": message.name if message.type == "human" else None,
        "content": parts,
        "tool_calls": calls,
        **{key: as_json(extra[key]) for key in _TEXT_KWARGS if key in extra},
    }
