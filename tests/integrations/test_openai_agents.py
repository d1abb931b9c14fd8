"""The adapter in real runs of the Agents SDK, with a scripted model."""

import asyncio

import pytest

pytest.importorskip("agents")

from agents import (
    Agent,
    AgentHooks,
    InputGuardrailTripwireTriggered,
    OutputGuardrailTripwireTriggered,
    RunConfig,
    Runner,
    SQLiteSession,
    function_tool,
    set_tracing_disabled,
)
from agents.testing import ScriptedModel, assistant_message, function_call
from openai.types.responses import ResponseReasoningItem
from pydantic import BaseModel

from wordgate import (
    ConfigError,
    KeywordFilter,
    ProfanityFilter,
    ToneValidator,
    WordFilter,
    all_of,
    any_of,
)
from wordgate.integrations.openai_agents import (
    GuardHooks,
    clean_history,
    input_guardrail,
    output_guardrail,
    stream_events,
)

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


@function_tool
def notes(text: str) -> dict:
    return {"text": f"Notes\n{text[::-1]}: x"}


def turn(agent, prompt, streamed, **options):
    async def take():
        if not streamed:
            return (await Runner.run(agent, prompt, **options)).final_output
        result = Runner.run_streamed(agent, prompt, **options)
        async for _ in result.stream_events():
            pass
        return result.final_output

    return asyncio.run(take())


def taking_notes(text, *steps, **options):
    step = function_call("notes", f'{{"text": "{text}"}}', call_id="call_1")
    return agent_saying(step, *steps, **options).clone(tools=[notes])


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("way", ["agent", "run config", "handoff", "hooks"])
def test_a_blocked_tool_result_reaches_no_model(way, streamed):
    guard = KeywordFilter(["badword"])

    def run_with(worker):
        first, options = worker, {}
        if way == "handoff":
            step = function_call("transfer_to_test", "{}", call_id="call_0")
            first = agent_saying(step, handoffs=[worker]).clone(name="first")
        if way == "hooks":
            options["hooks"] = GuardHooks(input=guard)
        elif way == "run config":
            options["run_config"] = RunConfig(input_guardrails=[input_guardrail(guard)])
        else:
            first.input_guardrails = [input_guardrail(guard)]
        return turn(first, "hello", streamed, **options)

    assert run_with(taking_notes("abc", "fine")) == "fine"
    worker = taking_notes("drowdab", "fine")
    with pytest.raises(InputGuardrailTripwireTriggered):
        run_with(worker)
    assert len(worker.model.calls) == 1


def test_a_guardrail_of_one_run_leaves_other_runs_and_own_hooks_alone():
    class Counter(AgentHooks):
        calls = 0

        async def on_llm_start(self, *details):
            self.calls += 1

    agent = agent_saying("one", "two", hooks=Counter())
    turn(agent, "hello", False, run_config=RunConfig(input_guardrails=[input_guardrail(WORDS)]))
    assert turn(agent, "a badword", False) == "two"
    assert agent.hooks.calls == 2


@pytest.mark.parametrize("way", ["guardrails", "hooks"])
@pytest.mark.parametrize("place", ["reasoning", "tool result"])
def test_all_that_a_run_returns_is_screened(place, way):
    def run_with(text):
        summary = [{"type": "summary_text", "text": text}]
        thought = ResponseReasoningItem(id="rs_1", type="reasoning", summary=summary)
        if place == "reasoning":
            agent = Agent(name="test", model=ScriptedModel([[thought, assistant_message("fine")]]))
        else:
            agent = taking_notes(text[::-1], "fine")
        if way == "hooks":
            return turn(agent, "hello", False, hooks=GuardHooks(output=WORDS))
        agent.input_guardrails = [input_guardrail(WordFilter(["other"]))]
        agent.output_guardrails = [output_guardrail(WORDS)]
        return turn(agent, "hello", False)

    assert run_with("a bad day") == "fine"
    with pytest.raises(OutputGuardrailTripwireTriggered):
        run_with("a badword")


@pytest.mark.parametrize("streamed", [False, True])
def test_a_refused_turn_does_not_end_its_session(streamed):
    session, model = SQLiteSession("a"), agent_saying("one", "two").model

    def say(prompt):
        agent = Agent(name="test", model=model, input_guardrails=[input_guardrail(WORDS)])
        return turn(agent, prompt, streamed, session=session)

    for reply in ("one", "two"):
        for _ in range(2):
            with pytest.raises(InputGuardrailTripwireTriggered):
                say(f"badword, {streamed}")
        assert say("hello") == reply
    assert [item["role"] for item in model.calls[-1].input] == ["user", "assistant", "user"]
    assert "badword" not in repr(model.calls)


@pytest.mark.parametrize("streamed", [False, True])
def test_a_refused_tool_result_does_not_end_its_session(streamed):
    session = SQLiteSession("a")
    agent = taking_notes(f"drowdab {streamed}", "fine", input_guardrails=[input_guardrail(WORDS)])
    with pytest.raises(InputGuardrailTripwireTriggered):
        turn(agent, "hello", streamed, session=session)
    assert turn(agent, "go on", streamed, session=session) == "fine"
    assert agent.model.calls[-1].input[2]["output"] == "[withheld]"


def test_history_that_another_process_refused_is_left_out():
    session = SQLiteSession("a")
    history = [
        {"role": "user", "content": "a stored badword"},
        {"type": "reasoning", "id": "rs_1", "summary": []},
        {"type": "function_call", "call_id": "1", "name": "f", "arguments": '"badword"'},
        {"type": "function_call_output", "call_id": "1", "output": "done"},
    ]
    asyncio.run(session.add_items(history))
    agent = agent_saying("fine", input_guardrails=[input_guardrail(WORDS)])
    config = RunConfig(session_input_callback=clean_history(WORDS))
    assert turn(agent, "hello", False, session=session, run_config=config) == "fine"
    assert agent.model.calls[0].input == [{"role": "user", "content": "hello"}]
