"""The adapter in real runs of the Agents SDK, with a scripted model."""

import asyncio

import pytest

pytest.importorskip("agents")

from agents import (
    Agent,
    InputGuardrailTripwireTriggered,
    OutputGuardrailTripwireTriggered,
    Runner,
    function_tool,
    set_tracing_disabled,
)
from agents.testing import ScriptedModel, assistant_message, function_call
from pydantic import BaseModel

from wordgate import ConfigError, ProfanityFilter, ToneValidator, WordFilter, all_of, any_of
from wordgate.integrations.openai_agents import input_guardrail, output_guardrail, stream_events

# "assist" and "output_" occur in the protocol's own words, which must not be screened.
WORDS = WordFilter(["badword", "assist", "output_"])
set_tracing_disabled(True)


class Trickle(ScriptedModel):
    """Streams each text, and each tool's arguments, in small pieces."""

    size = 1

    async def stream_response(self, *args, **kwargs):
        async for event in super().stream_response(*args, **kwargs):
            if not event.type.endswith(".delta"):
                yield event
                continue
            for at in range(0, len(event.delta), self.size):
                await asyncio.sleep(0)
                yield event.model_copy(update={"delta": event.delta[at : at + self.size]})


class Note(BaseModel):
    title: str
    lines: list[str]


@function_tool
def shout(text: str) -> str:
    return text[::-1]


def agent_saying(*steps, **options):
    steps = [[assistant_message(step) if isinstance(step, str) else step] for step in steps]
    return Agent(name="test", model=Trickle(steps), tools=[shout], **options)


def call(text):
    return function_call("shout", f'{{"text": "{text}"}}', call_id="call_1")


def run(agent, prompt="hello"):
    return asyncio.run(Runner.run(agent, prompt)).final_output


def stream(agent, received, guard=WORDS, prompt="hello"):
    async def receive():
        result = Runner.run_streamed(agent, prompt)
        async for event in stream_events(result, guard) if guard else result.stream_events():
            received.append(event)
        return result.final_output

    return asyncio.run(receive())


def deltas(events):
    return "".join(getattr(getattr(event, "data", None), "delta", "") for event in events)


def test_a_clean_run_is_unchanged():
    guards = {
        "input_guardrails": [input_guardrail(WORDS)],
        "output_guardrails": [output_guardrail(WORDS)],
    }
    image = {"type": "input_image", "image_url": "data:image/png;base64,badword0", "detail": "low"}
    history = [{"role": "assistant", "content": "hi"}, {"role": "user", "content": [image]}]
    assert run(agent_saying("a bad day", **guards), history) == "a bad day"


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    "prompt",
    [
        "a BADWORD",
        "half an emoji \ud83d, badword",
        [{"role": "user", "content": "badword"}, {"role": "user", "content": "fine"}],
        [{"role": "user", "content": [{"type": "input_text", "text": t} for t in ("bad", "word")]}],
        [{"type": "function_call_output", "call_id": "1", "output": '"b\\u0061dword"'}],
    ],
    ids=["text", "surrogate", "history", "parts", "tool result"],
)
def test_a_blocked_prompt_reaches_no_model(prompt, streamed):
    agent = agent_saying("fine", input_guardrails=[input_guardrail(WORDS)])
    with pytest.raises(InputGuardrailTripwireTriggered) as caught:
        stream(agent, [], prompt=prompt) if streamed else run(agent, prompt)
    assert agent.model.calls == ()
    error = caught.value.guardrail_result.output.output_info
    assert error.detail == "Text blocked by content policy"


@pytest.mark.parametrize("guard", [WORDS, ProfanityFilter(), any_of(WORDS, ProfanityFilter())])
def test_structured_output_is_screened(guard):
    options = {"output_type": Note, "output_guardrails": [output_guardrail(guard)]}
    assert run(agent_saying('{"title": "a", "lines": ["b"]}', **options)).lines == ["b"]
    with pytest.raises(OutputGuardrailTripwireTriggered):
        run(agent_saying('{"title": "a", "lines": ["b\\nbadword"]}', **options))


def test_tone_is_judged_on_output_only():
    guard = all_of(WORDS, ToneValidator.professional_only())
    options = {"output_guardrails": [output_guardrail(guard)]}
    assert run(agent_saying("Please sit.", **options)) == "Please sit."
    with pytest.raises(OutputGuardrailTripwireTriggered) as caught:
        run(agent_saying("Yeah, sit.", **options))
    assert "(Casual)" in caught.value.guardrail_result.output.output_info.detail
    with pytest.raises(ConfigError):
        input_guardrail(guard)


@pytest.mark.parametrize("guard", [WORDS, ProfanityFilter(), ToneValidator.professional_only()])
def test_a_clean_stream_keeps_every_event_in_order(guard):
    steps = call("a bad"), "Please, a bad badwor"
    screened, plain = [], []
    assert stream(agent_saying(*steps), screened, guard) == steps[1]
    stream(agent_saying(*steps), plain, guard=None)
    assert [getattr(event, "data", event.type) for event in screened] == [
        getattr(event, "data", event.type) for event in plain
    ]


@pytest.mark.parametrize("size", [1, 2, 3, 5, 100])
@pytest.mark.parametrize("guard", [WORDS, ProfanityFilter()])
@pytest.mark.parametrize("text", ["this is badword and more", "this is badword"])
def test_no_letter_of_a_blocked_word_is_streamed(text, guard, size):
    agent, received = agent_saying(text, output_guardrails=[output_guardrail(guard)]), []
    agent.model.size = size
    with pytest.raises(OutputGuardrailTripwireTriggered) as caught:
        stream(agent, received, guard)
    assert "this is ".startswith(deltas(received))
    assert "badword" not in f"{[getattr(each, 'data', '') for each in received]} {caught.value}"


def test_text_is_released_before_the_reply_ends():
    received = []
    with pytest.raises(OutputGuardrailTripwireTriggered):
        stream(agent_saying("this is badword"), received)
    assert deltas(received) == "this is "


@pytest.mark.parametrize("text", ["b\\u0061dword", "drowdab"], ids=["arguments", "result"])
def test_tool_traffic_is_screened_in_a_stream(text):
    received = []
    with pytest.raises(OutputGuardrailTripwireTriggered):
        stream(agent_saying(call(text), "fine", tool_use_behavior="stop_on_first_tool"), received)
    assert "\\" not in deltas(received)
    assert "tool_output" not in [getattr(event, "name", None) for event in received]


def test_a_blocked_tone_streams_no_text():
    received = []
    with pytest.raises(OutputGuardrailTripwireTriggered):
        stream(agent_saying("Please sit!"), received, ToneValidator.professional_only())
    assert deltas(received) == ""
