"""Guardrails for the OpenAI Agents SDK, and a stream that never leaks a blocked word."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Iterable
from contextlib import aclosing
from typing import Any, cast

from agents import (
    GuardrailFunctionOutput,
    InputGuardrail,
    OutputGuardrail,
    OutputGuardrailResult,
    OutputGuardrailTripwireTriggered,
    RawResponsesStreamEvent,
    RunItemStreamEvent,
    RunResultStreaming,
    StreamEvent,
)

from wordgate import Guard, ValidationError
from wordgate.gateway.gate import EventGate
from wordgate.integrations.screening import RESPONSES, Side, as_json

NAME = "wordgate"


def input_guardrail(guard: Guard | Iterable[Guard]) -> InputGuardrail[Any]:
    """Trips on a blocked prompt, before any model is called. `output_info` is the error."""
    side = Side("input", guard, RESPONSES)

    def screen(context: object, agent: object, prompt: object) -> GuardrailFunctionOutput:
        return _verdict(side.check({"input": as_json(prompt)}))

    # The SDK's default races the guardrail against the model, which then has the prompt.
    return InputGuardrail(screen, name=NAME, run_in_parallel=False)


def output_guardrail(guard: Guard | Iterable[Guard]) -> OutputGuardrail[Any]:
    """Trips on a blocked final output. A streamed run also needs `stream_events`."""
    side = Side("output", guard, RESPONSES)

    def screen(context: object, agent: object, output: object) -> GuardrailFunctionOutput:
        value = as_json(output)
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return _verdict(side.check({"output": [{"type": "message", "content": text}]}))

    return OutputGuardrail(screen, name=NAME)


async def stream_events(
    result: RunResultStreaming, guard: Guard | Iterable[Guard]
) -> AsyncIterator[StreamEvent]:
    """The events of `result.stream_events()`, each held back until its text is safe.

    On a match it cancels the run and raises `OutputGuardrailTripwireTriggered`.
    """
    events = cast(AsyncGenerator[StreamEvent, None], result.stream_events())
    try:
        async with aclosing(events):
            try:
                async for event in _screened(events, Side("output", guard, RESPONSES)):
                    yield event
            except BaseException:
                result.cancel()  # or closing the events would wait for the run to finish
                raise
    except ValidationError as error:
        raise OutputGuardrailTripwireTriggered(
            OutputGuardrailResult(
                guardrail=output_guardrail(guard),
                agent_output=None,
                agent=result.current_agent,
                output=_verdict(error),
            )
        ) from None


async def _screened(events: AsyncIterator[StreamEvent], side: Side) -> AsyncIterator[StreamEvent]:
    def checked(safe: list[StreamEvent]) -> list[StreamEvent]:
        if gate.rejection is not None:
            raise side.error(gate.rejection)
        return safe

    gate = EventGate[StreamEvent](side.checkpoint)
    async for event in events:
        payload = as_json(event.data) if isinstance(event, RawResponsesStreamEvent) else None
        safe = []
        # Each model call is a reply of its own, whose items count from 0 again.
        if payload and payload.get("type") == "response.created":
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
