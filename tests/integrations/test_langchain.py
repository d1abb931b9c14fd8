"""The middleware in real LangChain agents, with a fake model."""

import asyncio
import base64
import random

import pytest

pytest.importorskip("langchain")

from langchain.agents import create_agent
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool

from wordgate import ConfigError, ProfanityFilter, ToneValidator, ValidationError, WordFilter
from wordgate.integrations.langchain import GuardMiddleware

# "tool" and "text" occur in the protocol's own words, which must not be screened.
WORDS = WordFilter(["badword", "tool", "text"])


class Model(GenericFakeChatModel):
    calls: int = 0

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, *args, **kwargs):
        self.calls += 1
        return super()._generate(*args, **kwargs)


@tool
def flip(value: str) -> str:
    """Reverses a value."""
    return value[::-1]


def call(value):
    return AIMessage("", tool_calls=[{"name": "flip", "args": {"value": value}, "id": "tool_1"}])


def build(*replies, **guards):
    plain = all(isinstance(reply, str) for reply in replies)
    model = Model(messages=iter(replies), disable_streaming=not plain)
    return create_agent(model, [flip], middleware=[GuardMiddleware(**guards)]), model


async def drain(events, received):
    async for event in events:
        received.append(event)


MODES = ["messages", "updates", "values"]
WAYS = {
    "invoke": lambda agent, state, out: out.append(agent.invoke(state)),
    "ainvoke": lambda agent, state, out: out.append(asyncio.run(agent.ainvoke(state))),
    "stream": lambda agent, state, out: out.extend(agent.stream(state, stream_mode=MODES)),
    "astream": lambda agent, state, out: asyncio.run(
        drain(agent.astream(state, stream_mode=MODES), out)
    ),
    "astream_events": lambda agent, state, out: asyncio.run(
        drain(agent.astream_events(state, version="v2"), out)
    ),
}


@pytest.fixture(params=WAYS)
def run(request):
    def run(agent, messages="hello", received=None):
        received = [] if received is None else received
        WAYS[request.param](agent, {"messages": messages}, received)
        return repr(received)

    return run


def test_a_clean_run_delivers_its_reply(run):
    agent, _ = build(call("abc"), "a bad day", input=[WORDS], output=[WORDS])
    image = {"type": "image", "base64": "badword0", "mime_type": "image/png"}
    url = {"type": "image_url", "image_url": {"url": "https://example.com/badword.png"}}
    assert "a bad day" in run(agent, [HumanMessage([{"type": "text", "text": "hi"}, image, url])])


@pytest.mark.parametrize(
    "messages",
    [
        "a BADWORD",
        [("user", "badword"), ("ai", "no"), ("user", "fine")],
        [HumanMessage([{"type": "text", "text": "bad"}, "word"])],
        [HumanMessage([{"type": "text-plain", "text": "badword", "mime_type": "text/plain"}])],
        [HumanMessage([{"type": "new_kind", "note": "badword"}])],
        [HumanMessage("hi", name="badword")],
        [call("x"), ToolMessage('{"a": "b\\u0061dword"}', tool_call_id="tool_1")],
    ],
    ids=["text", "history", "parts", "document", "unknown block", "name", "tool result"],
)
def test_a_blocked_prompt_reaches_no_model(run, messages):
    agent, model = build("fine", input=[ProfanityFilter(), WORDS])
    with pytest.raises(ValidationError) as caught:
        run(agent, messages)
    assert model.calls == 0
    assert caught.value.detail == "Input contains inappropriate content"


def test_a_tool_result_is_screened_before_the_next_call(run):
    agent, model = build(call("drowdab"), "fine", input=[WORDS])
    with pytest.raises(ValidationError):
        run(agent)
    assert model.calls == 1


@pytest.mark.parametrize(
    "reply",
    [
        "this is zany badword and more",
        call("zany\nbadword"),
        AIMessage([{"type": "reasoning", "reasoning": "zany badword"}]),
        AIMessage("", additional_kwargs={"refusal": "zany badword"}),
        AIMessage(
            "", invalid_tool_calls=[{"name": "flip", "args": '{"zany": "badword', "id": "1"}]
        ),
    ],
    ids=["text", "tool call", "reasoning", "refusal", "broken tool call"],
)
def test_nothing_of_a_blocked_reply_reaches_the_caller(run, reply):
    agent, _ = build(reply, output=[ProfanityFilter()])
    received = []
    with pytest.raises(ValidationError):
        run(agent, received=received)
    assert "zany" not in repr(received)


def test_a_blocked_tool_result_is_not_streamed():
    received = []
    for way in ("stream", "astream"):
        agent, _ = build(call("drowdab"), "fine", output=[WORDS])
        with pytest.raises(ValidationError):
            WAYS[way](agent, {"messages": "hello"}, received)
    assert "badword" not in repr(received)


def test_input_guards_leave_the_reply_streaming():
    agent, _ = build("no badword here", input=[WORDS])
    chunks = [chunk.text for chunk, _ in agent.stream({"messages": "hi"}, stream_mode="messages")]
    assert len(chunks) > 1
    assert "".join(chunks) == "no badword here"


def test_a_passed_reply_is_streamed_once_and_still_traced():
    class Tracer(BaseCallbackHandler):
        replies = 0

        def on_llm_end(self, response, **details):
            self.replies += 1

    agent, tracer = build("a bad day", output=[WORDS])[0], Tracer()
    events = agent.stream({"messages": "hi"}, {"callbacks": [tracer]}, stream_mode="messages")
    assert [message.text for message, _ in events] == ["a bad day"]
    assert tracer.replies == 1


def test_tone_is_judged_on_what_the_model_says(run):
    tone = [ToneValidator.professional_only()]
    assert "Please sit." in run(build(call("yeah"), "Please sit.", output=tone)[0])
    with pytest.raises(ValidationError, match=r"\(Casual\)"):
        run(build("Yeah, sit.", output=tone)[0])
    with pytest.raises(ConfigError):
        GuardMiddleware(input=tone)


def from_provider(name, *blocks):
    return AIMessage(list(blocks), response_metadata={"model_provider": name})


def noise(seed):
    """Encoded data that holds an entry by chance."""
    data = base64.b64encode(random.Random(seed).randbytes(3000)).decode()
    return data[:2000] + "text" + data[2000:]


REASONING = {"type": "reasoning", "id": "rs_1", "summary": []}
MCP_CALL = {"type": "mcp_call", "id": "1", "name": "f", "arguments": "{}", "server_label": "s"}
IMAGE_CALL = {
    "type": "image_generation_call",
    "id": "1",
    "result": noise(1),
    "output_format": "png",
}
DOCUMENT = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "a"}}


def provider_messages(text):
    file = base64.b64encode(text.encode()).decode()
    thought = [{"type": "reasoning_text", "text": text}]
    messages = [
        from_provider("openai", REASONING | {"content": thought, "encrypted_content": noise(2)}),
        from_provider("openai", MCP_CALL | {"error": text}),
        from_provider("openai", IMAGE_CALL | {"revised_prompt": text}),
        from_provider("anthropic", DOCUMENT | {"context": text}),
        from_provider(
            "anthropic",
            {"type": "redacted_thinking", "data": noise(3)},
            {"type": "thinking", "thinking": text, "signature": noise(4)},
        ),
        AIMessage([{"type": "file", "base64": file, "mime_type": "text/plain"}]),
        AIMessage("", additional_kwargs={"reasoning": REASONING | {"content": thought}}),
        AIMessage([{"type": "new_kind", "note": text, "signature": noise(5)}]),
    ]
    return messages + [AIMessage(content_blocks=each.content_blocks) for each in messages[:5]]


@pytest.mark.parametrize("number", range(len(provider_messages(""))))
def test_a_providers_blocks_are_read_by_its_table(number):
    clean, blocked = (provider_messages(text)[number] for text in ("fine", "a badword"))
    build(clean, input=[WORDS], output=[WORDS])[0].invoke({"messages": [clean, "hi"]})
    with pytest.raises(ValidationError):
        build("fine", input=[WORDS])[0].invoke({"messages": [blocked, "hi"]})
    with pytest.raises(ValidationError):
        build(blocked, output=[WORDS])[0].invoke({"messages": "hi"})


@pytest.mark.parametrize("wrap", [str, str.encode, lambda text: [Document(text)]])
def test_an_artifact_is_screened_as_output(wrap):
    @tool("flip", response_format="content_and_artifact")
    def fetch(value: str):
        """Fetches a value."""
        return "done", {"found": wrap(value[::-1]), "image": noise(6), "raw": b"\0text"}

    def invoke(value, **guards):
        model = Model(messages=iter([call(value), "fine"]))
        agent = create_agent(model, [fetch], middleware=[GuardMiddleware(**guards)])
        return agent.invoke({"messages": "hi"})["messages"][-1].text

    assert invoke("abc", output=[WORDS]) == invoke("drowdab", input=[WORDS]) == "fine"
    with pytest.raises(ValidationError):
        invoke("drowdab", output=[WORDS])
