"""Guardrails for the OpenAI Agents SDK, and a stream that never leaks a blocked word."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, cast
from weakref import WeakKeyDictionary

from agents import (
    Agent,
    AgentHooks,
    GuardrailFunctionOutput,
    InputGuardrail,
    InputGuardrailResult,
    InputGuardrailTripwireTriggered,
    ItemHelpers,
    ModelResponse,
    OutputGuardrail,
    OutputGuardrailResult,
    OutputGuardrailTripwireTriggered,
    RawResponsesStreamEvent,
    RunContextWrapper,
    RunHooks,
    RunItemStreamEvent,
    RunResultStreaming,
    StreamEvent,
)

from wordgate import Guard, ValidationError
from wordgate.gateway.gate import EventGate
from wordgate.integrations.agents_history import admit, without_blocked
from wordgate.integrations.objects import as_json
from wordgate.integrations.screening import RESPONSES, Side

NAME = "wordgate"

Guards = Guard | Iterable[Guard]
Context = RunContextWrapper[Any]


def input_guardrail(guard: Guards) -> InputGuardrail[Any]:
    """Trips before a blocked prompt or tool result reaches a model. `output_info` is the error."""
    return _InputScreen(Side("input", guard, RESPONSES)).as_guardrail()


def output_guardrail(guard: Guards) -> OutputGuardrail[Any]:
    """Trips on a blocked final output. A streamed run also needs `stream_events`."""
    return _OutputScreen(Side("output", guard, RESPONSES)).as_guardrail()


def clean_history(guard: Guards) -> Callable[[list[Any], list[Any]], list[Any]]:
    """A `session_input_callback` that leaves what is blocked out of a session's history."""
    side = Side("input", guard, RESPONSES)
    return lambda history, turn: without_blocked(side, history) + turn


class GuardHooks(RunHooks[Any]):
    """Screens each model call and tool result of a run, whichever agent makes it."""

    def __init__(self, *, input: Guards = (), output: Guards = ()) -> None:
        self._input = _InputScreen(Side("input", input, RESPONSES))
        self._output = _OutputScreen(Side("output", output, RESPONSES))

    async def on_llm_start(
        self, context: Context, agent: Agent[Any], system_prompt: str | None, input_items: list[Any]
    ) -> None:
        self._input.before_model(input_items)

    async def on_llm_end(
        self, context: Context, agent: Agent[Any], response: ModelResponse
    ) -> None:
        self._output.after_model(agent, response)

    async def on_tool_end(
        self, context: Context, agent: Agent[Any], tool: object, result: object
    ) -> None:
        self._output.after_tool(agent, result)


@dataclass(frozen=True)
class _InputScreen:
    side: Side

    def as_guardrail(self) -> InputGuardrail[Any]:
        # The SDK's default races the guardrail against the model, which then has the prompt.
        return InputGuardrail(self, name=NAME, run_in_parallel=False)

    def __call__(self, context: Context, agent: Agent[Any], prompt: Any) -> GuardrailFunctionOutput:
        _watch(agent)
        _input_screens.setdefault(context, {})[self] = None
        try:
            admit(self.side, ItemHelpers.input_to_new_input_list(prompt))
        except ValidationError as error:
            return _verdict(error)
        return _verdict(None)

    def before_model(self, items: list[Any]) -> None:
        """`items` is the very list that the SDK goes on to send."""
        try:
            items[:] = admit(self.side, items)
        except ValidationError as error:
            result = InputGuardrailResult(self.as_guardrail(), _verdict(error))
            raise InputGuardrailTripwireTriggered(result) from None


@dataclass(frozen=True)
class _OutputScreen:
    side: Side

    def as_guardrail(self) -> OutputGuardrail[Any]:
        return OutputGuardrail(self, name=NAME)

    def __call__(self, context: Context, agent: object, output: object) -> GuardrailFunctionOutput:
        message = {"type": "message", "content": _as_text(output)}
        return _verdict(self.side.check({"output": [message]}))

    def after_model(self, agent: Agent[Any], response: ModelResponse) -> None:
        if error := self.side.check({"output": response.output}):
            raise self.tripwire(agent, error)

    def after_tool(self, agent: Agent[Any], result: object) -> None:
        item = {"type": "function_call_output", "output": _as_text(result)}
        if error := self.side.check({"output": [item]}):
            raise self.tripwire(agent, error)

    def tripwire(self, agent: Agent[Any], error: ValidationError) -> Exception:
        result = OutputGuardrailResult(
            guardrail=self.as_guardrail(), agent_output=None, agent=agent, output=_verdict(error)
        )
        return OutputGuardrailTripwireTriggered(result)


# By run, in the order of the guardrails. An agent may serve other runs at the same time.
_input_screens: WeakKeyDictionary[Context, dict[_InputScreen, None]] = WeakKeyDictionary()


def _watch(agent: Agent[Any]) -> None:
    """The SDK shows a guardrail only a run's two ends, and an agent's hooks all that is between."""
    if not isinstance(agent.hooks, _Watcher):
        agent.hooks = _Watcher(agent.hooks or AgentHooks())


class _Watcher(AgentHooks[Any]):
    """Applies the guardrails in mid-run, and stands in for the agent's own hooks."""

    def __init__(self, own: Any) -> None:
        self._own = own

    def __getattr__(self, name: str) -> Any:
        return getattr(super().__getattribute__("_own"), name)

    async def on_llm_start(
        self, context: Context, agent: Agent[Any], system_prompt: str | None, input_items: list[Any]
    ) -> None:
        for screen in _input_screens.get(context, ()):
            screen.before_model(input_items)
        await self._own.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(
        self, context: Context, agent: Agent[Any], response: ModelResponse
    ) -> None:
        await self._own.on_llm_end(context, agent, response)
        for screen in _output_screens(agent):
            screen.after_model(agent, response)

    async def on_tool_end(
        self, context: Context, agent: Agent[Any], tool: object, result: object
    ) -> None:
        await self._own.on_tool_end(context, agent, tool, result)
        for screen in _output_screens(agent):
            screen.after_tool(agent, result)

    async def on_handoff(self, context: Context, agent: Agent[Any], source: Agent[Any]) -> None:
        _watch(agent)
        await self._own.on_handoff(context, agent=agent, source=source)

    async def on_start(self, context: Context, agent: Agent[Any]) -> None:
        await self._own.on_start(context, agent)

    async def on_end(self, context: Context, agent: Agent[Any], output: object) -> None:
        await self._own.on_end(context, agent, output)

    async def on_tool_start(self, context: Context, agent: Agent[Any], tool: object) -> None:
        await self._own.on_tool_start(context, agent, tool)


def _output_screens(agent: Agent[Any]) -> list[_OutputScreen]:
    functions = (guardrail.guardrail_function for guardrail in agent.output_guardrails)
    return [function for function in functions if isinstance(function, _OutputScreen)]


def _as_text(output: object) -> str:
    value = as_json(output)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


async def stream_events(result: RunResultStreaming, guard: Guards) -> AsyncIterator[StreamEvent]:
    """The events of `result.stream_events()`, each held back until its text is safe.

    On a match it cancels the run and raises `OutputGuardrailTripwireTriggered`.
    """
    side = Side("output", guard, RESPONSES)
    events = cast(AsyncGenerator[StreamEvent, None], result.stream_events())
    try:
        async with aclosing(events):
            try:
                async for event in _screened(events, side):
                    yield event
            except BaseException:
                result.cancel()  # or closing the events would wait for the run to finish
                raise
    except ValidationError as error:
        raise _OutputScreen(side).tripwire(result.current_agent, error) from None


async def _screened(events: AsyncIterator[StreamEvent], side: Side) -> AsyncIterator[StreamEvent]:
    def checked(safe: list[StreamEvent]) -> list[StreamEvent]:
        if gate.rejection is not None:
            raise side.error(gate.rejection)
        return safe

    gate = EventGate[StreamEvent](side.checkpoint)
    async for event in events:
        payload = event.data if isinstance(event, RawResponsesStreamEvent) else None
        safe = []
        # Each model call is a reply of its own, whose items count from 0 again.
        if payload is not None and payload.type == "response.created":
            safe += checked(gate.close())
            gate = EventGate(side.checkpoint)
        # No raw event carries a tool's output, and it may become the final one.
        if isinstance(event, RunItemStreamEvent) and event.name == "tool_output":
            error = side.check({"output": [as_json(event.item.raw_item)]})
            if error is not None:
                raise error
        for released in safe + checked(gate.feed(event, payload)):
            yield released
    for released in checked(gate.close()):
        yield released


def _verdict(error: ValidationError | None) -> GuardrailFunctionOutput:
    return GuardrailFunctionOutput(output_info=error, tripwire_triggered=error is not None)
